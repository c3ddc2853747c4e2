import csv
import json
import os
import time
from pathlib import Path

import pytest

from assist_bringup.cli import main
from assist_common import records as r
from assist_common.errors import InputError
from assist_selector.entries import Outage
from assist_server.period import Period, parse_period, show_time
from assist_server.runs.log import RunLog, read_run
from assist_server.runs.report.page import run_report
from assist_server.runs.report.times import Times, Use
from assist_study.replay.reproduce import reproduce
from support.scripted_runs import scripted_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return scripted_run(tmp_path_factory.mktemp("run"), 30, rovers=2, unruly=True, policy="linucb")


def test_periods_share_out_a_run_and_each_replays(run):
    whole = read_run(run)
    cuts = [0, *(whole.decisions[number].stamp_s + 3 for number in (9, 22)), 1e6]
    parts = [read_run(run, Period(*cuts[n : n + 2])) for n in range(3)]
    assert parts[1].carried_over and parts[1].earlier_lessons
    assert [pair for part in parts for pair in part.offers() if pair[1]] == whole.offers()
    assert sum(reproduce(part).reproduced for part in parts) == len(whole.decisions)
    assert sum(len(part.requests) for part in parts) <= len(whole.requests) + 4
    for use in Use:
        *shares, total = (Times(p, {}, {}).seconds(use, "rover_1") for p in (*parts, whole))
        assert sum(shares) == pytest.approx(total)


def test_the_report_is_rebuilt_in_place_or_beside_a_read_only_run(
    run, tmp_path, monkeypatch, capsys
):
    def report(*options):
        assert main(["report", str(run), "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)

    (run / "report.html").write_text("old")
    assert 0 < report("--since", "1200", "--until", "1500")["recoveries"] < 30
    assert "From 1200 to 1500" in (run / "report.html").read_text()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "access", lambda *_: False)
    empty = report("--since", "2h")
    assert Path(empty["report"]).resolve() == tmp_path / "report_001" / "report.html"
    assert "The last was open at" in empty["notes"][1]


def test_the_report_says_who_stopped_what(tmp_path):
    early = r.Stop(stamp_s=1, owner="bo", origin="a", number=1)
    ann = r.Stop(stamp_s=5, owner="ann", rover="r1", origin="b", cause="on_site", reason="a strap")
    log = RunLog(tmp_path, period=Period(10, 100))
    log.add(
        [
            *(early, r.Release(stamp_s=2, sender="bo", stops=(early,)), ann),
            r.Instruction(stamp_s=20, sender="cy", action="stop", rover="r2"),
            r.Instruction(stamp_s=22, sender="cy", action="resume"),
            r.Release(stamp_s=35, sender="supervisor", stops=(ann,), name="sam"),
            Outage(stamp_s=60, duration_s=8),
            r.Stop(stamp_s=70, owner="supervisor", origin="c", number=1),
        ]
    )
    run_report(log, tmp_path).write(tmp_path / "r.html")
    assert "held up requests for 0:00:08" in (tmp_path / "r.html").read_text()
    assert list(csv.reader((tmp_path / "r_files/table_1.csv").read_text().splitlines()))[1:] == [
        ["0:00:05", "ann", "r1", "sam", "30", "on_site", "a strap"],
        ["0:00:20", "cy", "r2", "cy", "2", "", ""],
        ["0:01:10", "supervisor", "every robot", "still in force", "", "", ""],
    ]


def test_times_as_users_type_them():
    assert parse_period("2027-01-15T08:00Z", "2027-01-15 10:00+01:00") == Period(18e8, 18e8 + 3600)
    assert parse_period(show_time(18e8), None).since_s == 18e8
    assert parse_period("90 min", None).since_s == pytest.approx(time.time() - 5400, abs=60)
    for since, until in (("01/02/2026", None), ("nan", None), ("1h", "2h")):
        with pytest.raises(InputError, match="--since"):
            parse_period(since, until)
