import re
import zipfile
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.errors import InputError
from physio_bridge.recordings.file import MAX_BYTES
from physio_bridge.recordings.read import read_recording
from physio_bridge.summary import summarise

RR = [980, 1020] * 10
ENDS = np.cumsum(RR) / 1000


def rows(template, start="2024-01-31 23:59:50"):
    first = datetime.fromisoformat(start)
    return "".join(
        template.format(rr=rr, s=rr / 1000, t=t, at=first + timedelta(seconds=t), unix=1.7e9 + t)
        + "\n"
        for rr, t in zip(RR, ENDS.tolist(), strict=True)
    )


@pytest.fixture
def read(tmp_path):
    def summary(text, name="a.csv", **layout):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return summarise(read_recording(tmp_path / name, **layout))

    return summary


@pytest.mark.parametrize(
    "text",
    [
        rows("{rr}"),
        rows("{s}"),
        rows("{s}").replace(".", ","),
        rows("{rr}").replace("\n", " "),
        "Subject 4, seated\n\n" + rows("{rr}\r"),
        "Heart rate study\nRR (ms)\n" + rows("{rr}"),
        "time,rri\n" + rows("{t},{rr}"),
        "Time [s]\tIBI [s]\n" + rows("{t}\t{s}").replace(".", ","),
        "timestamp,RRInterval\n" + rows("{unix},{s}"),
        "Date,Time,RR\n" + rows("{at:%d/%m/%Y},{at:%H:%M:%S.%f},{rr}"),
        "Time,RR\n" + rows("{at:%m/%d/%y %I:%M:%S.%f %p},{rr}"),
        "Time,RR\n" + rows("{at:%Y-%m-%dT%H:%M:%S.%f}+01:00,{rr}"),
        "Phone timestamp;RR-interval [ms]\n" + rows("{at:%H:%M:%S.%f};{rr}") + "00:0",
        "Time [s],RR [ms]\n" + rows("{t},{rr}\n{t}1,{rr}\n{t}2,{rr}"),
        '"sep=\t"\nS_Timestamp_FormattedUnix_CAL\tS_PPG_IBI_CAL\t\nyyyy/mm/dd hh:mm:ss.000\tms\t\n'
        + rows("{at:%Y/%m/%d %H:%M:%S.%f}\t{rr}\t\n{at:%Y/%m/%d %H:%M:%S.%f}\t-1.0\t"),
        "Name,Alice\nAge,30\n" + rows("{rr}"),
        rows("{t}\t{s}"),
        "date, rr, since start\n" + rows("{at:%Y-%m-%d %H:%M:%S.%f} +0000, {rr}, 0"),
        "Time,RR\n" + rows("{at:%H:%M:%S.%f %d/%m/%Y},{rr}"),
        "Time,RR\n" + rows("{at:%a %b %d %H:%M:%S.%f} GMT+01:00 2024,{rr}"),
        "Time,RR\n" + rows("{at:%M:%S.%f},{rr}", "2024-01-31 10:09:50"),
        "time_s,rr_ms\n" + rows("{t},{rr}").replace("\n2.98,", "\ntime_s,rr_ms\n2.98,"),
        "1700000000.000000, IBI\n" + rows("{t},{s}"),
        "2013-02-20 17:55:19,IBI\n" + rows("{t},{s}"),
        ("1700000000.000000; IBI\n" + rows("{t};{s}")).replace(".", ","),
        "[Params]\nInterval=238\n[IntTimes]\n00:03:05.0\t84\n[HRData]\n" + rows("{rr}"),
    ],
    ids=lambda text: text[:30],
)
def test_the_same_beats_in_every_layout(read, text):
    summary = read(text)
    assert summary.values["heart_rate_bpm"] == pytest.approx(60)
    assert summary.values["rmssd_ms"] == pytest.approx(40)
    assert summary.values["gsr_us"] is None
    assert summary.duration_s == pytest.approx(19.02, abs=0.1)


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("Time (s),GSR (kOhms)\n0,340330\n1,500\n2,500\n3,0\n", {}),
        ("time_ms,gsr_us,gsr_range\n0,2,1\n500,2,1\n", {}),
        ("When,R\n0,500\n1,500\n", {"columns": {"time": "when", "gsr": "r"}}),
        ("0 500\n1 500\n", {"columns": {"time": "1", "gsr": "2"}}),
        ("500\n500\n", {"columns": {"gsr": "1"}, "rate_hz": 4}),
        ("S,S,S\nTimestamp,GSR,GSR\nCAL,RAW,CAL\nmSecs,no units,kOhms\n0,9,500\n8,9,500\n", {}),
    ],
)
def test_the_same_skin_in_every_layout(read, text, layout):
    units = {"gsr": "kohm", "time": "s"} if layout else {}
    assert read(text, units=units, **layout).values["gsr_us"] == pytest.approx(2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_s,gsr\n0,2.5\n1,2.5\n", "no unit.*--unit gsr="),
        ("time_s,Resistance\n0,1200\n1,1200\n", "no unit.*--unit gsr="),
        ("time,gsr_us\n0,2\n1,2\n", "--unit time="),
        ("gsr_us\n2\n2\n", "--rate-hz"),
        ("a,b\n0,800\n1,800\n", "'a', 'b'.*--column"),
        ("0.5,800\n1.5,800\n", "unnamed.*--column"),
        ("S_Time_UNCAL,S_GSR_UNCAL\nTicks,no_units\n0,1200\n", "S_GSR_UNCAL.*uncalibrated"),
        ("70\n71\n72\n", "heart_rate=1"),
        ("1.5001\n1.5002\n1.5004\n", "smooth.*--column gsr=1"),
        ("1.020\n980\n1.010\n990\n", "mixes"),
        ("time_s;gsr_kohm\n0;340.330\n1;500\n", "500 and 340.330.*thousands"),
        ("".join(f"{300 + 9 * n}\n" for n in range(30)), "only rises"),
        ("Time,GSR_Conductance,GSR_Resistance\nms,uS,kOhms\n", "no data below"),
        ("800\n810\nend\n800\n", "line 3"),
        ("time_s,A_IBI_ms,B_IBI_ms\n0,800,800\n", "could each be rr"),
        ("time_s,rr_ms\n" + "".join(f"{9 - n},900\n" for n in range(9)), "oldest first"),
        ("time_s,gsr_us\n0,2\n9999999,2\n", "31 days"),
        ("time_ms,gsr_us\n" + "1.6E+12,2\n" * 30, "spreadsheet"),
        ("1700000000\n4.0\n31.5\n", "E4.*--column gsr=1"),
        ("[Params]\nInterval=204\n[HRData]\n", "lap times"),
        ("[Params]\nInterval=238\n", "HRData"),
        ("Hello\n", "not a known recording"),
        ("", "no samples"),
    ],
)
def test_what_is_doubtful_is_refused_with_its_cure(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_inferred_unit_is_said(read):
    assert "only s fits" in read(rows("{s}")).notices[0]
    assert not read(rows("{s}"), units={"rr": "s"}).notices


def test_a_doubtful_column_that_was_not_asked_for_is_left_out(read):
    summary = read("time_s,rr_ms,gsr\n" + rows("{t},{rr},5"), columns={"rr": "rr_ms"})
    assert summary.values["rmssd_ms"] == 40 and "gsr is left out" in summary.notices[0]


def test_a_clock_that_steps_back_is_a_gap(read):
    later = "".join(f"{0.9 * n:.1f},900\n" for n in range(20))
    summary = read("time_s,rr_ms\n" + "".join(f"{3600 + n},1000\n" for n in range(20)) + later)
    assert summary.values["rmssd_ms"] == 0 and "steps back" in summary.notices[0]


def test_an_hrm_file_of_heart_rates(read):
    summary = read("[Params]\nInterval=5\n[HRData]\n120\t250\t80\n0\t0\t0\n130\t250\t80\n")
    assert (summary.duration_s, summary.values["heart_rate_bpm"]) == (10, 125)
    assert summary.values["rmssd_ms"] is None


def test_an_hrm_files_note_may_be_in_any_code_page(tmp_path):
    text = "[Params]\nInterval=238\n[Note]\nsää\n[HRData]\n" + rows("{rr}")
    (tmp_path / "a.hrm").write_text(text, encoding="cp1252")
    assert read_recording(tmp_path / "a.hrm").tracks["rr_ms"].values.tolist() == RR


def test_polar_flows_summary_is_passed_over(read):
    summary = read(
        "Name,Start time,Average heart rate (bpm),HR max\nA,10:00:00,99,190\n"
        "Sample rate,Time,HR (bpm),Speed (km/h),\n1,00:00:00,60,,\n,00:00:01,62,,\n"
    )
    assert summary.values["heart_rate_bpm"] == 61


@pytest.mark.parametrize("cell", ["980 1020", "980;1020", "[980, 1020]", "0.98|1.02"])
def test_a_cell_may_hold_a_packets_intervals(read, cell):
    summary = read("time_s,rr\n0,[]\n" + "".join(f'{2 * n},"{cell}"\n' for n in range(1, 11)))
    assert [beat.rr_ms for beat in summary.beats] == pytest.approx(RR)
    assert summary.values["rmssd_ms"] == pytest.approx(40)


@pytest.mark.parametrize(
    ("text", "layout", "notice"),
    [
        ("time_s,gsr_us\n0,90\n1,200\n2,300\n3,400\n", {}, "75% of the gsr"),
        ("time_s,rr_ms\n" + "".join(f"{n},600\n" for n in range(20)), {}, "only 0 of 20"),
        ("time_s,rr_ms,hr_bpm\n" + rows("{t},{rr},80"), {}, "60.0 bpm.* 80.0 bpm"),
        ("1700000000, IBI\n" + rows("{t},{s}"), {"units": {"rr": "ms"}}, "yours are not used"),
    ],
)
def test_a_figure_that_may_mislead_comes_with_a_notice(read, text, layout, notice):
    assert re.search(notice, "\n".join(read(text, **layout).notices))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="split it"):
        read_recording(tmp_path / "a.csv")


def test_polars_flags_and_ragged_rows(tmp_path):
    header = (
        "Phone Data RX timestamp;PP-interval [ms];error estimate [ms];blocker;contact;contact\n"
    )
    flags = ["0;1;1", "1;1;1", "0;0;1", "0;0;0"]
    lines = [f"10:00:0{n}.0;1000;5;{flag}\n" for n, flag in enumerate(flags)]
    (tmp_path / "Polar_1_PPI.txt").write_text(header + "".join(lines))
    (tmp_path / "Polar_1_ACC.txt").write_text("not read")
    (tmp_path / "Polar_1_HR.txt").write_text(
        "Phone timestamp;HR [bpm];HRV [ms];Breathing interval [rpm];\n"
        "10:00:00;0\n10:00:01;64;12,1\n"
    )
    summary = summarise(read_recording(tmp_path))
    assert [beat.normal for beat in summary.beats] == [True, False, False, True]
    assert summary.device_heart_rate_bpm == 64


def test_an_e4_zip_with_a_folder_and_no_beats(tmp_path):
    with zipfile.ZipFile(tmp_path / "e4.zip", "w") as archive:
        archive.writestr("s1/EDA.csv", "1700000000.0\n4.0\n0.0\n" + "1.5\n" * 80)
        archive.writestr("s1/HR.csv", "1700000010.0\n1.0\n70\n72\n")
        archive.writestr("s1/TEMP.csv", "1700000000.0\n4.0\n31\n")
        archive.writestr("s1/IBI.csv", "")
        archive.writestr("__MACOSX/s1/._EDA.csv", b"\xff")
    recording = read_recording(tmp_path / "e4.zip")
    assert recording.tracks["heart_rate_bpm"].times_s[0] == 10
    assert list(summarise(recording).values.values())[:4] == [71, None, None, 1.5]


def test_two_recordings_and_a_broken_zip_are_refused(tmp_path):
    for name in ("a_RR.txt", "b_RR.txt", "c.zip"):
        (tmp_path / name).write_text("800\n")
    with pytest.raises(InputError, match="several recordings"):
        read_recording(tmp_path)
    with pytest.raises(InputError, match="cannot be read"):
        read_recording(tmp_path / "c.zip")


PIECES = ["time_s", "rr", "gsr_us", "IBI", "800", "0.8", "-1", "1700000000", "4", "nan", "1e308"]
PIECES += ["10:00:00", ",", ",", ";", "\t", " ", '"', "\n", "\n", "\n", "[HRData]", "Interval=238"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "EDA.csv"
    path.write_text("".join(pieces))
    try:
        recording = read_recording(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert all(np.all(np.diff(track.times_s) >= 0) for track in recording.tracks.values())
        assert all(v is None or np.isfinite(v) for v in summarise(recording).values.values())


def test_real_e4(shared_data):
    folder = shared_data / "empatica_e4"
    times_s, rr_s = np.loadtxt(folder / "IBI.csv", delimiter=",", skiprows=1).T
    adjacent = np.abs(np.diff(times_s) - rr_s[1:]) < 0.01
    summary = summarise(read_recording(folder))
    assert [beat.follows for beat in summary.beats[1:]] == adjacent.tolist()
    expected = 1000 * np.sqrt(np.mean(np.diff(rr_s)[adjacent] ** 2))
    assert summary.values["rmssd_ms"] == pytest.approx(expected, rel=0.02)
    eda_us = np.loadtxt(folder / "EDA.csv", skiprows=2)
    assert summary.values["gsr_us"] == pytest.approx(eda_us.mean(), rel=0.001)


def test_real_polar(shared_data):
    rest = shared_data / "polar_hrm" / "rest_rri.txt"
    expected = np.sqrt(np.mean(np.diff(np.loadtxt(rest)) ** 2))
    assert summarise(read_recording(rest)).values["rmssd_ms"] == pytest.approx(expected)
    noisy = summarise(read_recording(shared_data / "polar_hrm" / "noisy_rri.hrm"))
    assert noisy.duration_s == pytest.approx(40 * 60 + 3, abs=2)  # The file's Length.
    logger = summarise(read_recording(shared_data / "polar_sensor_logger"))
    assert logger.values["heart_rate_bpm"] == pytest.approx(logger.device_heart_rate_bpm, abs=1)


def test_real_shimmer_gives_one_level_from_either_column(shared_data):
    path = shared_data / "shimmer" / "read_test_data.csv"
    by_resistance = read_recording(path, {"gsr": "Shimmer_40AC_GSR_Skin_Resistance_CAL"})
    level_us = summarise(read_recording(path)).values["gsr_us"]
    assert summarise(by_resistance).values["gsr_us"] == pytest.approx(level_us)
    assert 2.4 < level_us < 2.5
