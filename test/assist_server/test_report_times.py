import random
from pathlib import Path

import pytest

from assist_common import records as r
from assist_data import activity
from assist_data.activity import Activity, ActivityWriter, read_activity
from assist_server.period import WHOLE, Period
from assist_server.runs.log import RunLog
from assist_server.runs.report import ground
from assist_server.runs.report.ground import read_tracks
from assist_server.runs.report.page import run_report
from assist_server.runs.report.times import Times, Use


def watch(folder, from_s, until_s, activities):
    """One process, which ends as if killed."""
    writer = ActivityWriter(folder, 5)
    for second in range(from_s, until_s + 1):
        writer.add(second, activities(second))


def spent(folder, entries=(), rover="r", period=WHOLE):
    log = RunLog(folder, r.RunInfo(), period=period)
    log.add(entries)
    times = Times(log, read_tracks(folder, period), read_activity(folder, period.since_s))
    return {use.name: seconds for use in Use if (seconds := times.seconds(use, rover))}


def test_a_robots_time_is_shared_out(tmp_path):
    first, second = {"request_id": "a", "rover": "r"}, {"request_id": "b", "rover": "r"}
    entries = [
        r.HelpRequest(stamp_s=10, id="a", rover="r"),
        r.Decision(stamp_s=12, id=1, **first),
        r.Outcome(stamp_s=15, id=1, decision_id=1, duration_s=3, pickup_s=3, **first),
        r.Decision(stamp_s=15, id=2, **first),
        r.Outcome(stamp_s=40, id=2, decision_id=2, duration_s=25, pickup_s=5, final=True, **first),
        r.HelpRequest(stamp_s=90, id="b", rover="r"),
        r.Decision(stamp_s=90, id=3, **second),
        r.Reply(stamp_s=93, lease_id=3, answer="accept"),
    ]
    watch(tmp_path, 0, 100, lambda s: {"r": "paused" if 50 <= s < 58 or s == 11 else "autonomy"})
    assert spent(tmp_path, entries) == {"AUTONOMOUS": 52, "WAITING": 13, "DRIVEN": 27, "PAUSED": 8}
    stop = r.Stop(stamp_s=30, owner="ann", origin="console")
    entries += [stop, r.Release(stamp_s=45, sender="ann", stops=(stop,))]
    stopped = {"AUTONOMOUS": 47, "WAITING": 13, "DRIVEN": 17, "PAUSED": 8, "STOPPED": 15}
    assert spent(tmp_path, entries) == stopped


def test_a_killed_robot_and_a_service_that_was_down_are_not_autonomous(tmp_path):
    watch(tmp_path, 0, 100, lambda s: {"r": "autonomy" if s < 40 else "silent", "old": "autonomy"})
    watch(tmp_path, 300, 400, lambda s: {"r": "autonomy", "new": "autonomy"})
    assert spent(tmp_path) == {"AUTONOMOUS": 140, "SILENT": 60, "UNSERVED": 200}
    assert spent(tmp_path, rover="new") == {"AUTONOMOUS": 100}
    assert spent(tmp_path, rover="old") == {"AUTONOMOUS": 100, "UNSERVED": 200}
    assert spent(tmp_path, period=Period(150, 310)) == {"AUTONOMOUS": 10, "UNSERVED": 150}
    html = run_report(RunLog(tmp_path, r.RunInfo()), tmp_path).html()
    assert "42%" in html and "0:06:40" in html  # 340 of 800 s; twice 200 s.


def test_a_folder_with_only_a_track_is_autonomous_only_while_positions_came(tmp_path):
    modes = ["waiting"] * 5 + ["autonomy"] * 15 + ["halted"] * 181
    rows = [f"{s},r,{s},0,{modes[s]}" for s in (*range(31), 200)]
    (tmp_path / "track.csv").write_text("\n".join(["time_s,rover,x_m,y_m,mode", *rows]))
    assert spent(tmp_path) == {"WAITING": 5, "AUTONOMOUS": 15, "STOPPED": 10, "UNRECORDED": 170}


@pytest.mark.parametrize("seed", range(10))
def test_what_was_seen_is_read_back_through_hangs_restarts_and_rotation(
    tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(activity, "MAX_BYTES", 2500)
    rng, writer = random.Random(seed), ActivityWriter(tmp_path, 5)
    now_s, state, worked_s, down_s = 1, Activity.AUTONOMY, 0, 0
    writer.add(now_s, {"r": state})
    for _ in range(300):
        step_s, restarts = rng.choices([1, 9], [20, 1])[0], rng.random() < 0.03
        rotates = (tmp_path / activity.FILE_NAME).stat().st_size > activity.MAX_BYTES
        if restarts or rotates or step_s > 5:
            down_s += step_s
        elif state == Activity.AUTONOMY:
            worked_s += step_s
        writer = ActivityWriter(tmp_path, 5) if restarts else writer
        now_s, state = now_s + step_s, rng.choice([Activity.AUTONOMY, Activity.SILENT])
        writer.add(now_s, {"r": state})
    assert (tmp_path / activity.OLDER_NAME).exists()
    silent_s = now_s - 1 - worked_s - down_s
    assert spent(tmp_path) == {"AUTONOMOUS": worked_s, "UNSERVED": down_s, "SILENT": silent_s}


def test_a_row_that_a_full_disk_cut_short_claims_nothing(tmp_path):
    watch(tmp_path, 0, 50, lambda s: {"r": "autonomy" if s != 20 else "silent"})
    path = tmp_path / activity.FILE_NAME
    path.write_bytes(path.read_bytes()[:-5])
    watch(tmp_path, 80, 90, lambda s: {"r": "autonomy"})
    assert spent(tmp_path) == {"AUTONOMOUS": 30, "SILENT": 1, "UNSERVED": 59}


def test_the_first_version_of_the_file_is_read():
    folder = Path(__file__).parents[1] / "formats" / "activity_v1"
    assert spent(folder) == {"AUTONOMOUS": 30, "SILENT": 10, "STOPPED": 5, "UNSERVED": 50}


@pytest.mark.parametrize("far", [1e308, -1e308, 1e200, float("nan")])
def test_a_position_that_cannot_be_drawn_costs_only_its_mark(tmp_path, far):
    log = RunLog(tmp_path, r.RunInfo())
    places = [(far, -far), (1, 2)]
    log.add(
        r.HelpRequest(stamp_s=n, id=str(n), rover="r", position=place, difficulty=far)
        for n, place in enumerate(places)
    )
    (tmp_path / "track.csv").write_text(f"time_s,rover,x_m,y_m,mode\n0,r,{far},0,\n1,r,0,0,\n")
    assert run_report(log, tmp_path).html().count("<img") == 2


@pytest.mark.parametrize("seed", range(5))
def test_a_period_is_the_same_whether_or_not_what_came_before_is_read(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(activity, "_RESTATE_ROWS", 5)
    monkeypatch.setattr(activity, "_RESTATE_TIMES", 1)
    rng, doing = random.Random(seed), (Activity.AUTONOMY,) * 5 + (Activity.PAUSED,)
    for from_s in (0, 130, 200):  # It is down for a while, and then its clock goes back.
        watch(tmp_path, from_s, from_s + 100, lambda _: {n: rng.choice(doing) for n in "rs"})
    whole = read_activity(tmp_path)
    for since_s in range(5, 300, 10):
        log = RunLog(tmp_path, r.RunInfo(), period=Period(since_s))
        assert Times(log, {}, read_activity(tmp_path, since_s)).uses == Times(log, {}, whole).uses
    assert len(read_activity(tmp_path, 290)["r"]) < len(whole["r"]) / 4


def test_a_track_has_every_row_of_its_period(tmp_path, monkeypatch):
    monkeypatch.setattr(ground, "_STRIDE_BYTES", 100)
    rows = "".join(f"{second},r,1,2,autonomy\n" for second in range(100))
    (tmp_path / "track.csv").write_text(f"time_s,rover,x_m,y_m,mode\n{rows}")
    for since_s in range(100):
        assert [*read_tracks(tmp_path, Period(since_s))["r"].time_s] == [*range(since_s, 100)]
