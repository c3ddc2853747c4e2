import math
import pickle
import re
import time
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special

from assist_common.errors import InputError
from assist_selector.policies import compiled
from assist_selector.policies.base import Lesson, Situation
from assist_selector.policies.hybrid import HybridRegression
from assist_selector.policies.kl_ucb import upper_bound
from assist_selector.policies.registry import make_policy, policy_names

LEARNERS = ("kl_ucb", "linucb", "adaptive")


def test_linucb_is_the_direct_ridge_solution():
    rng = np.random.default_rng(0)
    policy = make_policy("linucb", {"scaled": False, "alpha": 0.7})
    history = {"grasping": ([], []), "navigation": ([], [])}
    for _ in range(80):
        task, difficulty = rng.choice(list(history)), rng.integers(1, 4)
        values = rng.random((3, 2)) * (1, 80)
        candidates = {n: {"load": v[0], "pulse": v[1]} for n, v in zip("abc", values, strict=True)}
        situation = Situation(task, difficulty, candidates)
        design = np.zeros((3, 11))
        for arm in range(3):
            design[arm, :2] = 1, difficulty
            design[arm, 2 + 3 * arm : 5 + 3 * arm] = 1, *values[arm]
        seen, rewards = np.reshape(history[task][0], (-1, 11)), np.array(history[task][1])
        inverse = np.linalg.inv(np.eye(11) + seen.T @ seen)
        means = design @ inverse @ seen.T @ rewards
        widths = np.sqrt(np.diag(design @ inverse @ design.T))

        appraisal = policy.appraise(situation)
        assert appraisal.estimates == pytest.approx(means, abs=1e-7)
        assert appraisal.uncertainties == pytest.approx(widths)
        assert appraisal.probabilities[np.argmax(means + 0.7 * widths)] == 1
        arm, score = rng.integers(3), rng.random()
        policy.learn(Lesson(situation, "abc"[arm], score, 2.0))
        history[task][0].append(design[arm])
        history[task][1].append(score / 2)


def test_the_regression_is_a_dense_kalman_filter_also_as_it_grows():
    rng, model = np.random.default_rng(0), HybridRegression.empty(1, shared=2)
    mean, covariance = np.zeros(6), np.eye(6)
    for step in range(30):
        size = 1 if step < 10 else 2
        model = model.with_room(operators=size, own=size)
        seat, (shared, own), result = rng.integers(size), rng.normal(size=(2, 2)), rng.normal()
        own[size:] = 0
        row = np.concatenate([shared, own * (seat == 0), own * (seat == 1)])
        forecast = model.forecast(np.array([seat]), shared[None, None], own[None, None, :size])
        assert forecast.mean.item() == pytest.approx(row @ mean)
        assert forecast.variance.item() == pytest.approx(row @ covariance @ row)
        model.update(np.array([seat]), forecast, np.array([result]))
        gain = covariance @ row / (row @ covariance @ row + 1)
        mean = mean + gain * (result - row @ mean)
        covariance -= np.outer(gain, row @ covariance)


@pytest.mark.parametrize(("rate", "divergence"), [(0.3, 0.1), (0.9, 0.02), (0, 1), (0.5, 3)])
def test_kl_ucb_on_coin_flips_is_the_bernoulli_bound(rate, divergence):
    def excess(q):
        return special.rel_entr([rate, 1 - rate], [q, 1 - q]).sum() - divergence

    found = upper_bound(np.array([[0.0, 1]]), np.array([[1 - rate, rate]]), np.array([divergence]))
    assert found[0] == pytest.approx(optimize.brentq(excess, rate, 1 - 1e-12), abs=1e-5)


def test_static_takes_the_first_who_is_there():
    policy = make_policy("static", {"table": {"grasping": ["c", "b", "a"]}})
    pair = {"a": {}, "b": {}}
    assert policy.appraise(Situation("grasping", 1, pair)).probabilities == (0, 1)
    assert policy.appraise(Situation("other", 1, pair)).probabilities == (0.5, 0.5)


def test_longest_idle_takes_turns():
    policy, team = make_policy("longest_idle"), Situation("t", 1, {name: {} for name in "abc"})
    for name in "ba":
        policy.learn(Lesson(team, name, 1, 10))
    assert policy.appraise(team).probabilities == (0, 0, 1)
    policy.learn(Lesson(team, "c", 1, 10))
    assert policy.appraise(team).probabilities == (0, 1, 0)


@pytest.mark.parametrize(
    ("name", "given_settings", "message"),
    [
        ("adaptiv", {}, "did you mean adaptive"),
        ("informed_static", {}, "hindsight"),
        ("linucb", {"alpha": -1}, "linucb: alpha"),
        ("adaptive", {"explore": 1}, "did you mean exploration"),
        ("random", {"alpha": 1}, "remove alpha"),
        ("static", {}, "table: missing"),
        ("static", {"table": {"grasping": {"a": 1}}}, "table.grasping"),
    ],
)
def test_bad_names_and_settings(name, given_settings, message):
    with pytest.raises(InputError, match=message):
        make_policy(name, given_settings)


def test_a_package_adds_a_policy_through_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "own_policy.py").write_text("def make(settings): return ('made', settings)")
    info = tmp_path / "own_policy-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: own_policy\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[assist.policies]\nown = own_policy:make\nlost = own_policy:absent\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert "own" in policy_names()
    assert make_policy("own", {"a": 1}) == ("made", {"a": 1})
    with pytest.raises(InputError, match="cannot load own_policy:absent"):
        make_policy("lost")


anything = st.floats() | st.sampled_from([0.0, 1.0, 0.5, 30.0])
indicators = st.dictionaries(st.sampled_from(["workload", "attention", "y"]), anything)
teams = st.dictionaries(st.sampled_from("abc"), indicators, min_size=1)
situations = st.builds(Situation, st.sampled_from("st"), anything, teams)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["random", "longest_idle", *LEARNERS])
@settings(max_examples=40)
@given(st.lists(st.tuples(situations, anything, anything), max_size=10))
def test_probabilities_stay_sound_whatever_comes(name, events):
    policy = make_policy(name)
    for situation, score, duration_s in events:
        operator = next(iter(situation.candidates))
        policy.learn(Lesson(situation, operator, score, duration_s))
        appraisal = policy.appraise(situation)
        assert sum(appraisal.probabilities) == pytest.approx(1)
        assert min(appraisal.probabilities) >= 0
        assert not any(map(math.isinf, [*appraisal.estimates, *appraisal.uncertainties]))
        assert policy.explain(situation, operator)


@pytest.mark.parametrize("name", LEARNERS)
def test_looking_changes_nothing(name):
    rng = np.random.default_rng(0)
    watched, alone = make_policy(name), make_policy(name)
    for _ in range(15):
        situation = Situation("t", 1, {n: {"x": rng.random()} for n in "ab"})
        watched.appraise(Situation("other", 3, {"z": {"w": 1.0}, "a": {"x": 9.0}}))
        watched.explain(Situation("t", 3, {"a": {"x": rng.random()}}), "a")
        lesson = Lesson(situation, rng.choice(["a", "b"]), rng.random(), 3.0)
        watched.learn(lesson)
        alone.learn(lesson)
    assert repr(watched.appraise(situation)) == repr(alone.appraise(situation))


@pytest.mark.parametrize("name", LEARNERS)
def test_a_situation_that_is_changed_in_place_is_seen_afresh(name):
    rng = np.random.default_rng(0)
    watched, alone = make_policy(name), make_policy(name)
    situation = Situation("t", 1, {n: {"x": 0.0} for n in "ab"})
    for number in range(15):
        watched.appraise(situation)
        situation.candidates["a"]["x" if number < 9 else "y"] = rng.random()
        lesson = Lesson(situation, "ab"[number % 2], rng.random(), 3.0)
        watched.learn(lesson)
        alone.learn(lesson)
    assert repr(watched.appraise(situation)) == repr(alone.appraise(situation))


@pytest.mark.parametrize("name", LEARNERS)
def test_task_types_that_were_only_appraised_leave_no_trace(name):
    policy, team = make_policy(name), {"a": {"x": 1.0}, "b": {"x": 2.0}}
    policy.learn(Lesson(Situation("t", 1, team), "a", 1, 3.0))
    before = pickle.dumps(policy)
    for task_type in ("t", *map(str, range(150))):
        policy.appraise(Situation(task_type, 1, team))
        policy.explain(Situation(task_type, 1, team | {"c": {"y": 1.0}}), "a")
    assert pickle.dumps(policy) == before


@pytest.mark.parametrize("name", LEARNERS)
def test_a_new_task_type_costs_little_more_among_many(name):
    policy, team = make_policy(name), {operator: {"x": 1.0} for operator in "abcdef"}
    times_s = []
    for number in range(1200):
        start_s = time.thread_time()
        policy.appraise(situation := Situation(str(number), 1, team))
        policy.learn(Lesson(situation, "a", 1, 3.0))
        times_s.append(time.thread_time() - start_s)
    assert np.median(times_s[-100:]) < 4 * np.median(times_s[100:200])


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(st.lists(st.tuples(situations, anything, anything), max_size=12))
def test_adaptive_always_has_a_finite_estimate_and_a_reason(events):
    policy = make_policy("adaptive")
    for situation, score, duration_s in events:
        appraisal = policy.appraise(situation)
        assert all(0 < x < math.inf for x in [*appraisal.estimates, *appraisal.uncertainties])
        for operator in situation.candidates:
            assert not re.search(r"\b(nan|inf)\b", policy.explain(situation, operator))
        policy.learn(Lesson(situation, operator, score, duration_s))


@pytest.mark.filterwarnings("error")
@settings(max_examples=15)
@given(st.lists(st.tuples(situations, anything, anything), max_size=12))
def test_adaptive_gives_the_same_bits_before_its_machine_code_is_loaded(events):
    """As Python, a step would also show an index that is out of bounds."""

    def appraisals():
        policy, found = make_policy("adaptive"), []
        for situation, score, duration_s in events:
            found.append(policy.appraise(situation))
            for operator in list(situation.candidates)[-1:]:
                policy.learn(Lesson(situation, operator, score, duration_s))
        return found

    compiled.load()
    assert compiled._loader.code
    with mock.patch.object(compiled._loader, "code", {}):
        as_python = appraisals()
    assert as_python == appraisals()
