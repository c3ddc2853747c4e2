import json
import re
import struct
import sys
from datetime import datetime, time

import numpy as np
import pytest

from assist_common.errors import InputError
from physio_bridge.recordings import text as text_module
from physio_bridge.recordings.read import read_recording
from physio_bridge.summary import summarise
from support.made_up_signals import beat_times, wave, write_xdf

ENDS_S = np.round(beat_times(60), 3)
RR_MS = np.round(1000 * np.diff(ENDS_S, prepend=0))
BPM, RMSSD = 60_000 / RR_MS.mean(), np.sqrt(np.mean(np.diff(RR_MS) ** 2))
TIMES_S, ECG = wave("ecg", ENDS_S, 61, 100)
NOISE = np.random.default_rng(0).normal(size=len(ECG))
UNIX_S = 1_750_000_000


def lines(template, *columns):
    return "".join(template.format(*row) + "\n" for row in zip(*columns, strict=True))


@pytest.fixture
def read(tmp_path):
    def summary(text, **layout):
        (tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
        return summarise(read_recording(tmp_path / "a.txt", **layout))

    return summary


def assert_heart(summary, tolerance=0.01):
    assert summary.values["heart_rate_bpm"] == pytest.approx(BPM, rel=0.002)
    assert summary.values["rmssd_ms"] == pytest.approx(RMSSD, rel=tolerance)


KUBIOS = (
    "HRV ANALYSIS RESULTS\nKubios HRV\nFile name: é.txt\n"
    + "Time, Mean RR, Mean HR\n00:01:00, 500, 120\n" * 70
    + "RR INTERVAL DATA and SPECTRUM ESTIMATES,\n , SAMPLE 1, , ,\n , RR Data, ,FFT spectrum,\n"
    " , Time, RR interval, Frequency,\n , (s), (s), (Hz),\n"
)
DEVICE = {"column": ["nSeq", "A1", "A2"], "sensor": ["ECGBIT", "EDA"], "resolution": [4, 10, 10]}
DEVICE |= {"sampling rate": 100, "date": "2025-6-1", "time": "9:5:1.5"}
OPENSIGNALS = f"# OpenSignals Text File Format\n# {json.dumps({'mac': DEVICE})}\n# EndOfHeader\n"
EMOTIBIT = "LocalTimestamp,EmotiBitTimestamp,TypeTag,"


@pytest.mark.parametrize(
    "text",
    [
        "# Remark:\t\tRR intervals, seated\n# Rate: n/a\n" + lines("{}", RR_MS),
        "# a title, with a comma\n# time rr\n" + lines("{} {}", ENDS_S, RR_MS),
        "% time_s, rr_ms\n" + lines("{}\t{}", ENDS_S, RR_MS),
        "Time (s)   RR interval (ms)\n" + lines("{:8.3f}   {:6.0f}", ENDS_S, RR_MS),
        "time [s] rr [ms]\n" + lines("{:.3f} {:.1f} ", ENDS_S, RR_MS).replace(".", ","),
        "Stamp RR\n" + lines("2025-06-01 10:00:{:06.3f} {}", ENDS_S, RR_MS),
        "deviceTimeMs,beatRRValue\n" + lines("{},{}", 1000 * ENDS_S, RR_MS),
        "time,rr\n" + lines("{:.9f},{}", 45_000.5 + ENDS_S / 86_400, RR_MS),
        "time,rr\n" + lines("{},{:.0f}", UNIX_S + ENDS_S, 1.024 * RR_MS),
        "hr,rr\n" + lines("{:.0f},{:.0f}", 60_000 / RR_MS, 1.024 * RR_MS),
        KUBIOS + lines(" , {}, {}, 0.1,", ENDS_S, RR_MS / 1000) + " , , , 0.5,\n",
        EMOTIBIT + "BI\n" + lines("{},5,BI,{}", UNIX_S + ENDS_S, RR_MS),
        "time,EKG (mV),PPG\n" + lines("{:.0f},{:.3f},0", 1000 * TIMES_S, ECG),
        "# Sampling Rate (Hz):= 100.00\n# Labels:= ECG\n" + lines("{:.3f}", ECG),
        OPENSIGNALS + lines("0\t{:.0f}\t512\t", 400 + 300 * ECG),
        "# RR intervals\n# Device: ECG strap\n# HR monitor: H10\n" + lines("{}", RR_MS),
        "LslTimestamp,LocalTimestamp,rr\n"
        + lines("{},{},{}", 9 + 0 * RR_MS, UNIX_S + ENDS_S, RR_MS),
        "time,rr\n" + lines("{},{:.0f}", ENDS_S + np.arange(len(RR_MS)) // 20, 1.024 * RR_MS),
        "Time (ms);Lead II (uV)\n" + lines("{:.0f};{:.0f}", 1000 * TIMES_S, -1000 * ECG),
    ],
    ids=lambda text: text[:30],
)
def test_the_same_heart_in_every_format(read, text):
    assert_heart(read(text), 0.05 if re.search("E[CK]G|Lead|^time,rr", text) else 0.01)


def test_opensignals_counts_become_microsiemens(read):
    assert read(OPENSIGNALS + "0\t1\t512\n" * 9).values["gsr_us"] == 12.5


def test_a_stated_unit_stands_but_is_questioned(read):
    summary = read("time_s,rr_ms\n" + lines("{},{:.0f}", ENDS_S, 1.024 * RR_MS))
    assert summary.values["heart_rate_bpm"] == pytest.approx(BPM / 1.024, rel=0.002)
    assert "rr=1/1024s" in summary.notices[0]


@pytest.mark.parametrize(
    ("on", "off"), [("True", "FALSE"), ("1", "0"), ("Worn", "NotWorn"), ("WAHR", "FALSCH")]
)
def test_rows_with_no_contact_are_left_out(read, on, off):
    summary = read("time,heart_rate,contact\n" + f"0,70,{on}\n1,70,{on}\n2,150,{off}\n")
    assert summary.values["heart_rate_bpm"] == 70 and "no contact" in summary.notices[-1]


@pytest.mark.parametrize(
    ("text", "layout", "message"),
    [
        (lines("{:.4f}", 1.5 + 0.1 * np.sin(np.arange(200) / 9)), {}, "too smooth"),
        (lines("{:.4f}", np.random.default_rng(0).normal(1.5, 0.004, 200)), {}, "too smooth"),
        (lines("{:.3f}", 1.2 + np.arange(600) / 2000 + NOISE[:600] / 100), {}, "too smooth"),
        (lines("{:.0f}", 700 + 200 * wave("ppg", ENDS_S, 60, 25)[1]), {}, "ppg=N"),
        (lines("{:.0f}", 1000 + 200 * ECG + 8 * NOISE), {}, "ecg=N"),
        (lines("7 {:.0f}", 500 + 300 * ECG), {"columns": {"rr": "2"}}, "ecg=N"),
        (lines("{:.0f}", 700 + 200 * wave("ppg", ENDS_S, 30, 64)[1]), {}, "ppg=N"),
        ("time_s,rr_ms\n" + lines("{},{:.1f}", TIMES_S, 500 + 300 * ECG), {}, "add up to"),
        ("t_s,pulse\n" + lines("{},{:.0f}", TIMES_S, 120 + 50 * np.sin(7 * TIMES_S)), {}, "ppg="),
        ("time_s,ecg\n" + lines("{},0", range(99)), {}, "needs 50"),
        ("Mean RR (ms),Age\n" + lines("{},30", RR_MS), {}, "none of"),
        ("531473,17298,3,PI,1,100,112870,112866\n", {}, "DataParser"),
        (OPENSIGNALS.replace('"', '""') + "0\t1\t2\n", {}, "header is damaged"),
        ("t\0i\0m\0e\0", {}, "UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_does_not_look_like_its_signal_is_refused(read, text, layout, message):
    with pytest.raises(InputError, match=message):
        read(text, **layout)


@pytest.mark.parametrize(
    "template", ["{},{}", "{} {}", "{};{};", '"{}","{}"', "2025-06-01T10:00:{:06.3f},{}"]
)
@pytest.mark.parametrize("decimal_comma", [False, True])
def test_pieces_give_what_the_whole_gives(read, monkeypatch, template, decimal_comma):
    monkeypatch.setattr(text_module, "OPENING", 200)
    monkeypatch.setattr(text_module, "PIECE", 150)
    header = re.sub(r"2025.*:", "", template.replace(":06.3f", "")).format("time_s", "rr_ms")
    text = header + "\n" + lines(template, ENDS_S + 1e-4, RR_MS)
    text = text.replace(",", ";").replace(".", ",") if decimal_comma else text
    assert_heart(read(text), 1e-6)
    rows = text.split("\n")
    rows[50] = re.sub(r"\d+[.,]0\b(?=\D*$)", "x", rows[50])
    with pytest.raises(InputError, match="line 51: rr_ms is 'x'"):
        read("\n".join(rows))


@pytest.mark.parametrize("seed", range(26))
def test_pyarrow_changes_nothing_but_the_speed(tmp_path, monkeypatch, seed):
    pytest.importorskip("pyarrow")
    monkeypatch.setattr(text_module, "OPENING", 200)
    monkeypatch.setattr(text_module, "PIECE", 150)
    rng = np.random.default_rng(seed)
    rows = [[f"{n / 4}", repr(float(rng.uniform(1, 3))), "é"] for n in range(200)]
    odd = ("", " 2.5 ", "+2", "2e0", "nan", "-inf", "1e999", "0x2", "2_0", "NA", "2,3", "2\n", "2.")
    rows[rng.integers(50, 200)][seed // len(odd) % 2] = odd[seed % len(odd)]
    path = tmp_path / "skin.csv"
    path.write_text("time_s,gsr_us,note\n" + "".join(",".join(row) + "\n" for row in rows), "utf-8")

    def outcome():
        try:
            track = read_recording(path).tracks["gsr_us"]
        except InputError as error:
            return str(error)
        return track.times_s.tobytes(), track.values.tobytes()

    quickly = outcome()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert outcome() == quickly


def test_a_folder_is_read_whole_and_names_the_rest(tmp_path):
    minutes = UNIX_S * 1000 + 60_000 * np.arange(4)
    for name, column, value in (
        ("eda", "eda_scl_usiemens", 1.5),
        ("prv", "prv_rmssd_ms", 40),
        ("pulse-rate", "pulse_rate_bpm", 72),
        ("respiratory-rate", "respiratory_rate_brpm", 14),
        ("temperature", "temperature_celsius", 31),
    ):
        rows = lines(f"{{}},{value}", minutes)
        (tmp_path / f"p1_{name}.csv").write_text(f"timestamp_unix,{column}\n{rows}")
    summary = summarise(read_recording(tmp_path))
    assert [value for value in summary.values.values() if value] == [72, 40, 1.5, 14]
    assert re.search("left out.*p1_temperature.csv", "\n".join(summary.notices))
    (tmp_path / "p2_eda.csv").write_text((tmp_path / "p1_eda.csv").read_text())
    with pytest.raises(InputError, match="several recordings"):
        read_recording(tmp_path)


def test_a_folder_says_why_a_signal_is_left_out(tmp_path):
    (tmp_path / "more").mkdir()
    for name, column in (("a", "bpm"), ("b", "conductance"), ("more/c", "gsr_us")):
        (tmp_path / f"{name}.csv").write_text(f"time_s,{column}\n0,70\n1,70\n")
    notices = "\n".join(read_recording(tmp_path).notices)
    assert "b.csv: column 'conductance' has no unit" in notices and "own: 'more/c.csv'" in notices


def test_deep_breaths_are_not_taken_for_a_wave(read):
    sigh = [700, 790, 1000, 950, 820, 750, 700]
    rr_ms = np.concatenate([[*(680 + 20 * NOISE[n : 2 * n]), *sigh] for n in (20, 45, 12, 33, 60)])
    bpm = read(lines("{:.0f}", rr_ms)).values["heart_rate_bpm"]
    assert bpm == pytest.approx(60_000 / rr_ms.mean(), rel=0.01)


def test_intervals_that_a_device_worked_out_are_questioned(read):
    rr_ms = np.repeat([521, 517, 513, 517], 15)
    summary = read("time_s,rr_ms\n" + lines("{},{}", rr_ms.cumsum() / 1000, rr_ms))
    assert "most intervals equal the one before" in summary.notices[0]
    assert summary.values["rmssd_ms"] is summary.values["sdnn_ms"] is None


def test_a_wave_in_a_folder_gives_way_to_beats_unless_it_is_asked_for(tmp_path):
    pulse = wave("ppg", ENDS_S, 61, 64)[1]
    (tmp_path / "BVP.csv").write_text(f"{UNIX_S}\n64\n" + lines("{:.3f}", pulse))
    (tmp_path / "IBI.csv").write_text(f"{UNIX_S}, IBI\n1,1\n2,1\n")
    assert list(read_recording(tmp_path).tracks) == ["rr_ms"]
    summary = summarise(read_recording(tmp_path, {"ppg": "BVP"}))
    assert summary.values["heart_rate_bpm"] == pytest.approx(BPM, rel=0.002)
    assert summary.beats_from == "ppg"


def test_xdf(tmp_path):
    pytest.importorskip("pyxdf", reason="needs pyxdf")
    streams = [("Strap ECG", "", "", 500 + TIMES_S, ECG), ("Cues", "", "", [510.0], ["go"])]
    write_xdf(tmp_path / "a.xdf", [*streams, ("Skin", "GSR", "kOhms", [500, 501], [500.0, 500.0])])
    recording = read_recording(tmp_path / "a.xdf")
    assert_heart(summarise(recording), 0.05)
    assert recording.markers == ((10, "go"),) and summarise(recording).values["gsr_us"] == 2


@pytest.mark.parametrize("kind", ["Edf", "Bdf"])
def test_edf_and_bdf_whole_and_cut_short(tmp_path, kind):
    edfio = pytest.importorskip("edfio", reason="needs edfio")
    signal = getattr(edfio, f"{kind}Signal")(ECG, 100, label="ECG II", physical_dimension="mV")
    day, path = (
        edfio.Recording(startdate=datetime(2025, 6, 1).date()),
        tmp_path / f"a.{kind.upper()}",
    )
    getattr(edfio, kind)([signal], recording=day, starttime=time(10)).write(path)
    recording = read_recording(path)
    assert_heart(summarise(recording), 0.05)
    assert (recording.start_s, recording.zoned, recording.notices) == (1_748_772_000, False, ())
    path.write_bytes(path.read_bytes()[:-3001])
    assert "edfio says" in read_recording(path).notices[0]


def test_embraceplus_files_follow_one_another(tmp_path):
    fastavro = pytest.importorskip("fastavro", reason="needs fastavro")

    def record(name, **fields):
        return {
            "type": "record",
            "name": name,
            "fields": [{"name": k, "type": v} for k, v in fields.items()],
        }

    floats, longs = ({"type": "array", "items": kind} for kind in ("float", "long"))
    even = record("Even", timestampStart="long", samplingFrequency="float", values=floats)
    peaks = record("Peaks", peaksTimeNanos=longs)
    schema = record("File", rawData=record("Raw", eda=even, bvp="Even", systolicPeaks=peaks))
    for start_s, half_s in zip((0, 30), np.split(ENDS_S, [36]), strict=True):
        eda = {"timestampStart": (UNIX_S + start_s) * 10**6, "samplingFrequency": 4}
        raw = {"eda": eda | {"values": [1 + start_s / 30] * 120}, "bvp": eda | {"values": []}}
        raw["systolicPeaks"] = {"peaksTimeNanos": [UNIX_S * 10**9 + int(1e9 * s) for s in half_s]}
        with (tmp_path / f"1-1-A_{UNIX_S + start_s}.avro").open("wb") as file:
            fastavro.writer(file, schema, [{"rawData": raw}])
    summary = summarise(read_recording(tmp_path))
    assert_heart(summary, 0.03)
    assert summary.values["gsr_us"] == 1.5


def test_fit(tmp_path):
    fitdecode = pytest.importorskip("fitdecode", reason="needs fitdecode")
    body = struct.pack("<BBBH7B", 0x40, 0, 0, 20, 2, 253, 4, 0x86, 3, 1, 2)  # Defines a record.
    body += struct.pack("<BBBH4B", 0x41, 0, 0, 78, 1, 0, 2, 0x84)  # And beat intervals.
    for end_s, rr_ms in zip(ENDS_S, RR_MS, strict=True):
        body += struct.pack("<BIBBH", 0, 10**9 + int(end_s), 72, 1, int(rr_ms))
    content = struct.pack("<BBHI4s", 12, 16, 100, len(body), b".FIT") + body
    (tmp_path / "a.fit").write_bytes(
        content + struct.pack("<H", fitdecode.utils.compute_crc(content))
    )
    summary = summarise(read_recording(tmp_path / "a.fit"))
    assert_heart(summary)
    assert summary.device_heart_rate_bpm == 72


@pytest.mark.parametrize(
    ("suffix", "library"),
    {
        "xdf": "pyxdf",
        "edf": "edfio",
        "acq": "bioread",
        "fit": "fitdecode",
        "avro": "fastavro",
    }.items(),
)
def test_a_file_that_is_not_what_it_is_called_is_refused(tmp_path, suffix, library):
    pytest.importorskip(library, reason=f"needs {library}")
    (tmp_path / f"a.{suffix}").write_text("800\n" * 99)
    with pytest.raises(InputError, match=f"a.{suffix}: {library} cannot read it"):
        read_recording(tmp_path / f"a.{suffix}")
