"""Names that only seem to be a signal's, and exports with keys, counts and closing lines."""

import re
import shlex

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_common.errors import InputError
from physio_bridge.recordings.names import Column
from physio_bridge.recordings.read import read_recording
from physio_bridge.summary import summarise
from support.made_up_signals import wave
from support.samples import SAMPLES

TIMES_S, ECG = wave("ecg", np.arange(1, 25) / 1.2, 20, 256)
COUNT = len(ECG)


def rows(template):
    return "".join(
        template.format(n=n, s=s, min=s / 60, ms=1000 * s, whole=int(s), ecg=ecg) + "\n"
        for n, (s, ecg) in enumerate(zip(TIMES_S, ECG, strict=True))
    )


@pytest.fixture
def read(tmp_path):
    def summary(text, **layout):
        (tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
        return summarise(read_recording(tmp_path / "a.txt", **layout))

    return summary


@pytest.mark.parametrize(
    ("name", "units", "expected"),
    [
        ("eye_confidence.txt", {"time": "us"}, {"pupil_mm": 4.5}),
        ("amplifier_names.edf", {}, {"gsr_us": 5, "heart_rate_bpm": 72}),
        ("biopac_export.txt", {}, {"gsr_us": 5, "heart_rate_bpm": 72}),
        ("watch_ecg.csv", {}, {"heart_rate_bpm": 72}),
        ("footer_line.txt", {"gsr": "uS"}, {"gsr_us": 5}),
    ],
)
def test_the_samples(name, units, expected):
    if name.endswith("edf"):
        pytest.importorskip("edfio")
    values = summarise(read_recording(SAMPLES / name, units=units)).values
    assert {key: values[key] for key in expected} == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("signal", "names", "others"),
    [
        ("pupil_mm", "ET_PupilLeft|Pupil diameter right [mm]", "Pupil Confidence|Pupil X|pupil_id"),
        ("heart_rate_bpm", "HR|Sensor-G:Heart rate|ECG_Rate", "HR zone|Max HR (bpm)|Resp (bpm)"),
        ("gsr_us", "GSR1|EDA, Y, PPGED-R|Skin (µS)", "Air resistance|EDA phasic (uS)|Lag (us)"),
        ("ecg", "ECG (.5 - 35 Hz)|Faros ECG|Sensor-C:ECG/EKG", "ECG lead off|Has ECG|ECG_R_Peaks"),
        ("ppg", "Plet|PPG100C|Blood volume pulse", "BVP amp.|PPG gain"),
        ("rr_ms", "RR|Zephyr RR (ms)", "Mean RR (ms)|RR count|Cadence RR"),
    ],
)
def test_one_word_of_a_name_is_not_enough(signal, names, others):
    columns = [Column(0, name, ()) for name in f"{names}|{others}".split("|")]
    assert "|".join(c.name for c in columns if c.holds(signal) or c.may_hold(signal)) == names


def test_an_amplifiers_channels_are_read_or_named(tmp_path):
    edfio = pytest.importorskip("edfio")
    pulse = wave("ppg", np.arange(1, 25) / 1.2, 20, 256)[1]
    channels = [
        ("Fp1", "uV", ECG),
        ("GSR1", "nS", 5000 + ECG),
        ("GSR2", "nS", ECG),
        ("Plet", "uV", pulse),
    ]
    signals = [edfio.BdfSignal(v, 256, label=n, physical_dimension=u) for n, u, v in channels]
    edfio.Bdf(signals).write(tmp_path / "a.bdf")
    summary = summarise(read_recording(tmp_path / "a.bdf"))
    assert summary.values["gsr_us"] == pytest.approx(5, abs=0.01) and summary.beats_from == "ppg"
    assert "not read: 'Fp1', 'GSR2';" in "\n".join(summary.notices)


BIOPAC = "a.acq\n3.90625 msec/sample\n3 channels\nECG100C\nmV\nDigital input\n\nSCR\nµS\n"
BIOTRACE = "Client:\tA\nDate:\t01-02-2024\nTime:\t10:00:00\nDuration:\t20\tSeconds.\n"
BIOTRACE += "Output rate:\t256\tSamples/sec.\n\n\t256 SPS\t32 SPS\n"
BIOTRACE += "TIME\tSensor-A:ECG/EKG\tSensor-E:SC/GSR\tEvents\t\n\n"
LABCHART = "Interval=\t0.00390625 s\nExcelDateTime=\t4.5e+04\t01/03/2024 10:00:00\n"
LABCHART += "ChannelTitle=\tECG\tChannel 2\nRange=\t2.000 mV\t10.000 V\nUnitName=\t*\tµS\n"


@pytest.mark.parametrize(
    "text",
    [
        BIOPAC
        + f"min\tCH1\tCH2\tCH9\t\n\t{COUNT}\t{COUNT}\t640\t\n"
        + rows("{min:g}\t{ecg:.3f}\t0\t5\t"),
        BIOPAC + "CH1\tCH2\tCH9\n99999\t99999\t99999\n" + rows("{ecg:.3f}\t0\t5"),
        BIOPAC
        + "milliSec,CH1,CH2,CH9,\n,9 samples,9 samples,9 samples,\n"
        + rows("{ms},{ecg:.3f},0,5,"),
        BIOTRACE + rows("{n}\t{ecg:.3f}\t5") + "\n<end of exported RAW data>\n",
        BIOTRACE + rows("10:00:{whole:02}\t{ecg:.3f}\t5") + "\n<Ende>\n",
        LABCHART + rows("{s}\t{ecg:.3f}\t5").replace("5\n", "5\t#* Start\n", 1),
        f"sec,ECG,EDA (uS)\n,{COUNT},{COUNT}\n".replace("sec", "time (s)")
        + rows("{s},{ecg:.3f},5"),
        f"Sample Rate: 256 Hz\nECG,EDA (uS)\n{COUNT},{COUNT}\n" + rows("{ecg:.3f},5"),
        "time_s,ecg,gsr_us\n" + rows("{s},{ecg:.3f},5") + "Exported by A, B, C, and D\nMean,0,5\n",
    ],
    ids=range(9),
)
def test_the_same_signals_below_keys_and_counts_and_above_closing_lines(read, text):
    summary = read(text, units={"gsr": "uS"} if "SPS" in text else {})
    assert summary.values["heart_rate_bpm"] == pytest.approx(72, abs=0.05)
    assert summary.values["gsr_us"] == 5
    assert summary.duration_s == pytest.approx(TIMES_S[-1], abs=0.002)


@pytest.mark.parametrize("mark", ".,")
def test_a_watchs_keys(read, mark):
    keys = "Name,A\nHeart rate,61 bpm\nSample Rate,256 hertz\n\nLead,Lead I\nUnit,mV\n\n"
    summary = read(keys + rows("{ecg:.3f}").replace(".", mark))
    assert summary.values["heart_rate_bpm"] == pytest.approx(72, abs=0.05)
    assert summary.duration_s == pytest.approx(TIMES_S[-1], abs=0.002)


def test_more_than_a_few_lines_are_no_closing(read):
    with pytest.raises(InputError, match="line 4: gsr_us is 'off'"):
        read("time_s,gsr_us\n0,5\n1,5\n" + "2,off\n" * 30)


@pytest.mark.parametrize(
    ("text", "cure", "filled"),
    [
        ("Messrate,256 Hertz\nEinheit,µV\n" + rows("{ecg:.3f}"), "ecg=[1N]", "--column ecg=1"),
        ("ecg\n" + rows("{ecg:.3f}"), "--rate-hz", "--rate-hz 256"),
        ("when,ecg\n" + rows("{s},{ecg:.3f}"), "--column time=NAME", "--column time=when"),
        ("time_s,Bio\n" + rows("{s},{ecg:.3f}"), "the same for ecg", "--column ecg=Bio"),
        (rows("{s},{ecg:.3f}"), "SIGNAL=N", "--column time=1 --column ecg=2"),
        ("time_s,gsr\n0,5\n1,5\n", "--unit gsr=UNIT .* uS", "--unit gsr=uS"),
        ("time,gsr_us\n0,5\n1,5\n", "--unit time=UNIT .* s,", "--unit time=s"),
        ("time_s,gsr1_us,gsr2_us\n0,5,6\n1,5,6\n", "--column gsr=2", "--column gsr=2"),
        ("time_ms,gsr_us\n" + "1.6E+12,2\n" * 30, "--rate-hz", "--rate-hz 4"),
        ("time_s,ecg\n" + rows("{n},{ecg:.3f}"), "--rate-hz", "--rate-hz 256"),
        ("time_s,gsr_us\n0,2\n9999999,2\n", "--unit time=UNIT", "--unit time=ms"),
        ("1700000000\n4.0\n3.5\n", "--column gsr=1", "--column gsr=1"),
    ],
    ids=range(12),
)
def test_an_option_that_a_refusal_offers_works(tmp_path, capsys, text, cure, filled):
    (tmp_path / "a.txt").write_text(text)
    command = ["physio", str(tmp_path / "a.txt"), "--json"]
    assert main(command) == 2 and re.search(cure, capsys.readouterr().err)
    assert main(command + shlex.split(filled)) == 0, capsys.readouterr().err
