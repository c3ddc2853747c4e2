import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assist_bringup.cli import main
from assist_data.table import write_table
from assist_selector.policies.base import Lesson, Situation
from assist_selector.policies.registry import make_policy, policy_factory
from assist_selector.prior import lessons_from, recovery_rows
from assist_server.runs.log import read_run
from assist_study.replay.estimators import effective_size, weighted_mean
from assist_study.replay.reproduce import reproduce
from assist_study.replay.what_if import what_if
from support.scripted_runs import OPERATORS, TASKS, scripted_run

# The mean of score / duration in scripted runs, for an expert; it is half that for the others.
EXPERT = 0.85 / 12 * 1.015


def earlier():
    return [Lesson(Situation("grasping", 1, {"sim_b": {"workload": 0.5}}), "sim_b", 0.9, 7.0)] * 3


@pytest.mark.parametrize(
    "policy", ["random", "longest_idle", "static", "kl_ucb", "linucb", "adaptive"]
)
@pytest.mark.parametrize(("rovers", "method"), [(1, "override"), (2, "joint")])
def test_every_decision_is_reproduced(tmp_path, policy, rovers, method):
    settings = {"table": {"grasping": "sim_b"}} if policy == "static" else {}
    mission = {"policy": policy, "policy_settings": settings, "seed": 4}
    run = scripted_run(tmp_path, 20, rovers=rovers, unruly=True, prior=earlier, **mission)
    log = read_run(run)
    assert method in {decision.method for decision in log.decisions.values()}
    result = reproduce(log)
    assert result.reproduced == result.decisions > 20


def test_modes_are_reproduced_and_people_s_time_is_counted_apart(tmp_path, capsys):
    run = scripted_run(tmp_path / "run", 60, rovers=2, unruly=True, paths=True)
    assert main(["replay", str(run), "--json", "--policy", "random"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["reproduced"] == found["decisions"]
    drive, path = found["modes"]
    assert drive["human_s"] == drive["downtime_s"]
    assert path["switched_to"] and path["human_s"] < 0.8 * path["downtime_s"]
    log = read_run(run)
    last = [d for d in log.decisions.values() if len(d.candidates[0].modes) > 1][-1]
    wrong = replace(last.candidates[0], mode="drive")
    log.decisions[last.id] = replace(last, candidates=(wrong, *last.candidates[1:]))
    assert "the mode path, not drive" in reproduce(log).different[last.id]


def test_a_table_teaches_the_modes_that_its_run_did(tmp_path):
    run = scripted_run(tmp_path / "run", 30, unruly=True, paths=True)
    write_table(tmp_path / "t.csv", rows := recovery_rows([read_run(run).offers()]))
    assert lessons_from(tmp_path / "t.csv", pytest.fail) == lessons_from(run)
    by_path = [row for row in rows if row.details["mode"] == "path"]
    assert by_path and all(float(row.details["human_s"]) < row.duration_s for row in by_path)


def test_changes_to_the_record_are_found(tmp_path):
    run = scripted_run(tmp_path, 20, prior=earlier, policy="linucb")
    log = read_run(run)
    other = OPERATORS[OPERATORS.index(log.decisions[20].operator) - 1]
    log.decisions[20] = replace(log.decisions[20], operator=other)
    assert list(reproduce(log).different) == [20]
    log = read_run(run)
    log.info = replace(log.info, prior_lessons="")
    assert reproduce(log).different
    log = read_run(run)
    del log.outcomes[15]
    result = reproduce(log)
    assert (result.reproduced, result.unchecked) == (15, [16, 17, 18, 19, 20])


@pytest.fixture(scope="module")
def random_run(tmp_path_factory):
    return scripted_run(tmp_path_factory.mktemp("random"), 300, policy="random")


def test_all_three_estimates_find_a_known_value(random_run, tmp_path, capsys):
    settings = {"best": dict(zip(TASKS, OPERATORS, strict=True))}
    settings["worst"] = dict(zip(TASKS, OPERATORS[1:] + OPERATORS[:1], strict=True))
    for name, truth, verdict in (("best", EXPERT, "better"), ("worst", 0.85 / 22 * 1.02, "worse")):
        path = tmp_path / f"{name}.yaml"
        path.write_text(json.dumps({"static": {"table": settings[name]}}))
        main(["replay", str(random_run), "--policy", "static", "--settings", str(path), "--json"])
        result = json.loads(capsys.readouterr().out)
        (static,) = result["estimates"]
        for estimator in ("replay", "snips", "doubly_robust"):
            assert static[estimator]["low"] < truth < static[estimator]["high"]
            assert static[estimator]["value"] == pytest.approx(truth, rel=0.08)
            assert 70 < static[estimator]["effective_n"] < 130
        assert static["verdict"] == verdict
        assert result["ranking"].index("static") == (verdict == "worse")


def test_the_recorded_policy_is_estimated_at_its_own_mean(random_run):
    result = what_if(read_run(random_run), {"random": policy_factory("random")})
    (same,) = result.prospects
    assert same.snips.value == pytest.approx(result.recorded.value)
    assert same.replay.effective_n == pytest.approx(300)
    assert same.verdict == "unclear"


def test_simultaneous_requests_are_assigned_jointly_for_the_other_policy_too(tmp_path):
    log = read_run(scripted_run(tmp_path, 40, rovers=2, policy="linucb"))
    (same,) = what_if(log, {"linucb": policy_factory("linucb")}).prospects
    assert same.unsupported == 0
    assert same.snips.effective_n == pytest.approx(40)


@pytest.mark.parametrize(
    ("policy", "count", "cause"),
    [
        ("linucb", 80, "no chance"),
        ("random", 12, "effective sample size"),
        ("random", 0, "no choice"),
    ],
)
def test_no_ranking_from_a_log_that_cannot_support_one(tmp_path, policy, count, cause, capsys):
    run = str(scripted_run(tmp_path, count, policy=policy))
    assert main(["replay", run, "--policy", "random"]) == 0
    text = capsys.readouterr().out
    assert cause in text
    assert "No ranking" in text
    main(["replay", run, "--policy", "random", "--json"])
    assert json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["ranking"] is None


def test_a_policy_that_needs_settings_says_where_to_give_them(random_run, capsys):
    assert main(["replay", str(random_run), "--policy", "Static"]) == 2
    assert "table: missing; add this key with --settings" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["absent", ".", "notes.txt"])
def test_what_is_no_run_gets_a_message(tmp_path, name, capsys):
    (tmp_path / "notes.txt").write_text("hello")
    assert main(["replay", str(tmp_path / name)]) == 2
    assert str(tmp_path) in capsys.readouterr().err


@given(st.lists(st.floats(0.01, 1), min_size=3, max_size=40), st.floats(0.1, 10))
def test_equal_weights_give_students_interval(rewards, weight):
    values = np.array([*rewards, 0.0])
    estimate = weighted_mean(values, np.full(len(values), weight))
    interval = stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))
    assert (estimate.low, estimate.high) == pytest.approx(interval, abs=1e-7)
    assert 1 <= round(effective_size(values), 9) <= len(rewards)


def test_a_policy_that_raises_is_named_and_not_judged(tmp_path, monkeypatch):
    log = read_run(scripted_run(tmp_path, 5, policy="random"))
    monkeypatch.setattr(type(make_policy("random")), "learn", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in reproduce(log).fault
    (prospect,) = what_if(log, {"mine": lambda: make_policy("random")}).prospects
    assert "policy mine" in prospect.refusal


def test_a_default_run_gets_a_labelled_answer_from_a_model_and_a_report(tmp_path, capsys):
    run, out = str(scripted_run(tmp_path / "run", 60)), tmp_path / "out"
    assert main(["replay", run, "--out", str(out), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    random = result["estimates"][0]
    assert (random["verdict"], random["model_verdict"]) == ("unknown", "worse")
    truth = (EXPERT + 2 * 0.85 / 22 * 1.02) / 3
    assert random["model_based"]["low"] < truth < random["model_based"]["high"]
    slower, quicker = random["remedies"]
    assert slower["choices"] > quicker["choices"] >= 30
    page = (out / "report.html").read_text()
    assert "By a model of the log, random would have done worse" in page
    assert "simulated" in page and page.count("data:image/svg") == 2
    assert main(["replay", run, "--out", str(out)]) == 2

    explored = {"exploration": slower["exploration"]}
    again = scripted_run(tmp_path / "again", 2 * slower["choices"], policy_settings=explored)
    (prospect,) = what_if(read_run(again), {"random": policy_factory("random")}).prospects
    assert prospect.verdict == "worse"


@pytest.mark.parametrize("count", [0, 3])
def test_a_run_too_short_for_a_model_still_gets_its_report(tmp_path, count, capsys):
    run = str(scripted_run(tmp_path / "run", count))
    assert main(["replay", run, "--out", str(tmp_path / "out")]) == 0
    assert "By a model" not in capsys.readouterr().out
    assert (tmp_path / "out" / "report.html").exists()
