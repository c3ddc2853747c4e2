import json
import math
from dataclasses import replace

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_data.table import Row, write_table
from assist_selector.policies.registry import policy_factory
from assist_study.staffing import sweep as sweeping
from assist_study.staffing.recoveries import Recoveries
from assist_study.staffing.sweep import Fleet, sweep
from assist_study.workers import Workers
from support.scripted_runs import scripted_run

pytest.importorskip("tqdm")


def rows_of(durations_s, score=1.0, task_type="dock"):
    return [
        Row(f"{name}{task_type}{event}", name, task_type, 1, score, float(duration_s))
        for name, values in durations_s.items()
        for event, duration_s in enumerate(values)
    ]


def machine_repair(robots, operators, load):
    """The mean numbers of robots that are down, and that wait."""
    odds = np.cumprod([1] + [(robots - n) * load / min(n + 1, operators) for n in range(robots)])
    down = np.arange(robots + 1)
    return odds @ down / odds.sum(), odds @ np.maximum(down - operators, 0) / odds.sum()


@pytest.fixture
def staff(tmp_path, capsys):
    def staff(rows, options, mission=None):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        write_table(folder / "table.csv", rows)
        arguments = ["staff", folder / "table.csv", *options.split(), "--out", folder / "out"]
        if mission:
            rovers = {"rovers": [{"id": "r", "external": True}]}
            (folder / "mission.yaml").write_text(json.dumps(rovers | mission))
            arguments += ["--mission", folder / "mission.yaml"]
        status, printed = main([*map(str, arguments), "--json"]), capsys.readouterr()
        return printed.err if status else json.loads(printed.out)["results"]

    return staff


def test_equal_people_give_the_machine_repair_queue(staff):
    exponential_s = -60 * np.log((np.arange(2000) + 0.5) / 2000)
    options = "--robots 8 --operators 1 2 --autonomy-s 400 --hours 250 --policy longest_idle"
    for result in staff(rows_of({"a": exponential_s}), options):
        down, waiting = machine_repair(8, result["operators"], 60 / 400)
        rate = (8 - down) / 400
        assert result["availability"] == pytest.approx(1 - down / 8, abs=0.01)
        assert result["wait_s"] == pytest.approx(waiting / rate, rel=0.1)
        assert result["load"] == pytest.approx(rate * 60 / result["operators"], abs=0.015)
        hours = (8 - down) / result["operators"]
        assert result["robot_hours_per_operator_hour"] == pytest.approx(hours, rel=0.02)
        assert result["wait_p50_s"] <= result["wait_p90_s"] < result["wait_p99_s"]
        low, high = result["availability_interval"]
        assert low < result["availability"] < high < low + 0.03


def test_a_policy_that_learns_finds_the_specialists(staff):
    rows = rows_of({"a": [10] * 5, "b": [60] * 5}) + rows_of(
        {"a": [60] * 5, "b": [10] * 5}, 1, "lift"
    )
    options = "--robots 6 --operators 2 --autonomy-s 200 --hours 10"
    policies = "--policy Longest-Idle --policy adaptive --policy adaptive+look_ahead"
    idle, adaptive, ahead = (r["availability"] for r in staff(rows, f"{options} {policies}"))
    assert idle + 0.02 < adaptive < ahead - 0.02


@pytest.mark.parametrize(
    ("operator", "cycle_s"),
    [({}, 20), ({"link_delay_s": 5}, 30), ({"min_gap_s": 30}, 50), ({"max_per_hour": 36}, 100)],
)
def test_a_missions_delays_and_rests_limit_an_overloaded_operator(staff, operator, cycle_s):
    options = "--robots 30 --operators 1 --autonomy-s 100 --hours 20 --policy longest_idle"
    (result,) = staff(rows_of({"a": [20] * 5}), options, {"operators": [{"id": "x", **operator}]})
    assert result["availability"] == pytest.approx(100 / cycle_s / 30, rel=0.1)


def test_an_incomplete_recovery_is_asked_for_again(staff):
    rows = rows_of({"a": [50] * 5}) + rows_of({"b": [50] * 5}, score=0)
    options = "--robots 1 --operators 2 --autonomy-s 100 --hours 100 --policy longest_idle"
    assert staff(rows, options)[0]["availability"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("count", "options", "mission", "message"),
    [
        (2, "", None, "give at least 5"),
        (5, "--robots 0", None, "--robots"),
        (5, "--autonomy-s nan", None, "--autonomy-s"),
        (5, "--hours 100000 --robots 99", None, "limit of"),
        (5, "--policy adaptiv", None, "did you mean adaptive"),
        (5, "", {"operators": [{"id": "x", "qualifications": ["lift"]}]}, "qualified for 'dock'"),
    ],
)
def test_bad_input_is_named(staff, count, options, mission, message):
    given = f"--robots 3 --operators 1 --autonomy-s 100 {options}"
    assert message in staff(rows_of({"a": [20] * count}), given, mission)


def test_results_do_not_depend_on_the_workers(monkeypatch):
    monkeypatch.setattr(sweeping, "SHIFT_REQUESTS", 100)
    recoveries = Recoveries(rows_of({"a": range(10, 20), "b": range(20, 30)}), "")
    fleet = Fleet(recoveries=recoveries, robots=5, autonomy_s=100, hours=2, seed=3)
    one, two = (sweep(fleet, [1, 2], {"p": policy_factory("adaptive")}, Workers(n)) for n in (1, 2))
    assert one == two
    assert math.isclose(one[1].requests, 0.95 * fleet.requests(2), rel_tol=0.15)


def test_a_run_serves_as_the_table_and_its_limits_are_said(tmp_path, capsys):
    run = scripted_run(tmp_path / "run", 12)
    options = "--robots 4 --operators 1 2 --autonomy-s 300 --hours 2 --out"
    assert main(["staff", str(run), *options.split(), str(tmp_path / "out")]) == 0
    page = (tmp_path / "out" / "report.html").read_text()
    for text in (capsys.readouterr().out, page):
        assert "simulated" in text and "known only to about" in text and "raise --hours" in text


def test_a_path_keeps_the_robot_down_but_not_its_operator(staff):
    rows = [replace(row, details={"human_s": "10"}) for row in rows_of({"ann": [100] * 5})]
    (found,) = staff(rows, "--robots 5 --operators 1 --autonomy-s 900 --policy longest_idle")
    assert found["availability"] == pytest.approx(0.9, abs=0.005)
    assert found["load"] == pytest.approx(5 * 10 / 1000, abs=0.003)
