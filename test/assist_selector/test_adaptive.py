import pickle
from dataclasses import replace

import numpy as np
import pytest

from assist_data.table import write_table
from assist_selector.policies.adaptive.constants import Constants
from assist_selector.policies.adaptive.evidence import MERIT, PACE, VARIANCE
from assist_selector.policies.adaptive.policy import Adaptive
from assist_selector.policies.adaptive.regression import Regression, drift, forecast_of, update
from assist_selector.policies.adaptive.terms import FORM, Kind, Layout, priors
from assist_selector.policies.base import Lesson, Situation, draw
from assist_selector.policies.registry import make_policy, policy_factory
from assist_selector.prior import lessons_from
from assist_study.cohorts import synthesize
from assist_study.evaluation.play import play, regret, turns
from assist_study.evaluation.teams import choose_teams


def nobody_measured(names, task_type="grasping"):
    return Situation(task_type, 1, {name: {} for name in names})


def ask(policy, events, situation_at, attempt, seed=0):
    """Who was asked. `attempt` gives a score and a typical duration."""
    rng, asked = np.random.default_rng(seed), []
    for _ in range(events):
        situation = situation_at(rng)
        name = list(situation.candidates)[draw(policy.appraise(situation).probabilities, rng)]
        score, typical_s = attempt(name, situation, rng)
        policy.learn(Lesson(situation, name, score, typical_s * rng.lognormal(0, 0.2)))
        asked.append(name)
    return asked


def at_speeds(policy, events, durations_s):
    situation = nobody_measured(durations_s)
    return ask(policy, events, lambda _: situation, lambda name, *_: (1, durations_s[name]))


def teams_and_luck(grid, count):
    rng = np.random.default_rng(0)
    return choose_teams(len(grid.operators), 4, count, rng), rng.random((count, len(grid.events)))


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_units_change_no_choice(factor):
    grid = synthesize("dropouts", events=60).grid
    grid = replace(grid, score=grid.score * (np.random.default_rng(0).random((60, 17)) > 0.2))
    other = replace(
        grid,
        score=grid.score * 100,
        duration_s=grid.duration_s * factor,
        difficulty=(grid.difficulty + 7) * factor,
        indicators=(grid.indicators + 273) * [factor, 60, 1 / factor, -1],
    )
    make, setting = policy_factory("adaptive"), teams_and_luck(grid, 4)
    assert (play(make, grid, *setting) == play(make, other, *setting)).all()


def test_it_beats_linucb_and_its_intervals_are_about_right():
    regrets, held = [], []
    for name in ("specialists", "stress", "drift", "botched"):
        cohort = synthesize(name, seed=2000)
        grid, (teams, luck) = cohort.grid, teams_and_luck(cohort.grid, 6)
        chosen = []
        for team, draws in zip(teams, luck, strict=True):
            appraisals, seats = zip(*turns(make_policy("adaptive"), grid, team, draws), strict=True)
            errors = np.array([a.estimates for a in appraisals]) - cohort.expected[:, team]
            held.append(np.abs(errors) < 1.645 * np.array([a.uncertainties for a in appraisals]))
            chosen.append(seats)
        both = np.array(chosen), play(policy_factory("linucb"), grid, teams, luck)
        regrets.append([regret(cohort.expected, teams, each)[:, -1].mean() for each in both])
    ours, theirs = np.sum(regrets, axis=0)
    assert ours < 0.7 * theirs
    assert 0.83 < np.mean(held) < 0.96


def test_it_finds_the_indicator_that_matters_against_each_baseline():
    resting = {"a": 55, "b": 75, "c": 95}

    def situation_at(rng):
        noise = ({f"noise_{i}": rng.normal() for i in range(5)} for _ in resting)
        pulses = {n: {"pulse": rng.normal(resting[n], 5), **next(noise)} for n in resting}
        return Situation("grasping", 1, pulses)

    def attempt(name, situation, _):
        return 1, 30 * np.exp(0.05 * (situation.candidates[name]["pulse"] - resting[name]))

    policy = make_policy("adaptive")
    ask(policy, 80, situation_at, attempt)
    calm = dict.fromkeys((f"noise_{i}" for i in range(5)), 0.0)
    pulses = {"a": 62, "b": 75, "c": 87}
    probe = Situation("grasping", 1, {n: {"pulse": pulses[n], **calm} for n in pulses})
    appraisal = policy.appraise(probe)
    assert appraisal.probabilities[2] > 0.9
    assert appraisal.estimates[2] / appraisal.estimates[0] == pytest.approx(np.exp(0.75), rel=0.3)
    pulses = {"a": 55, "b": 75, "c": 95}
    probe = Situation("grasping", 1, {n: {"pulse": pulses[n], **calm} for n in pulses})
    probe.candidates["a"]["pulse"] = 45
    assert "going by lower pulse" in policy.explain(probe, "a")


def test_skill_carries_over_to_a_new_task_type():
    policy = make_policy("adaptive")
    at_speeds(policy, 30, {"slow": 40, "quick": 20})
    slow, quick = policy.appraise(nobody_measured(["slow", "quick"], "digging")).estimates
    assert quick > 1.2 * slow


def test_made_up_task_types_do_not_crowd_out_those_that_recur():
    policy, rng = make_policy("adaptive"), np.random.default_rng(0)
    for number in range(120):
        policy.learn(Lesson(nobody_measured("ab", f"made up {number}"), "ab"[number % 2], 1, 20))
    durations_s = {"dock": {"a": 10, "b": 30}, "lift": {"a": 300, "b": 100}}
    for _ in range(30):
        for task_type, typical_s in durations_s.items():
            for name in "ab":
                duration_s = typical_s[name] * rng.lognormal(0, 0.1)
                policy.learn(Lesson(nobody_measured("ab", task_type), name, 1, duration_s))
    for task_type, typical_s in durations_s.items():
        estimates = policy.appraise(nobody_measured("ab", task_type)).estimates
        assert estimates == pytest.approx([1 / typical_s[name] for name in "ab"], rel=0.15)


@pytest.mark.parametrize("absurd_first", [True, False])
@pytest.mark.parametrize("largest", [1e-9, 100, 1e9, 1e50])
def test_absurd_difficulties_of_one_task_type_do_not_harm_another(largest, absurd_first):
    policy, rng = make_policy("adaptive"), np.random.default_rng(0)

    def situation(task_type, difficulty):
        return Situation(task_type, difficulty, {"a": {}})

    def learn(task_type, difficulty, typical_s):
        duration_s = typical_s * rng.lognormal(0, 0.1)
        policy.learn(Lesson(situation(task_type, difficulty), "a", 1, duration_s))

    for _ in range(20):
        for absurd in (absurd_first, not absurd_first):
            for level in (1, 2, 3):
                if absurd:
                    learn("lift", rng.uniform(0, largest), 30)
                else:
                    learn("dock", level, 10 * 2**level)
    estimates = [policy.appraise(situation("dock", level)).estimates[0] for level in (1, 2, 3)]
    assert estimates == pytest.approx([1 / 20, 1 / 40, 1 / 80], rel=0.15)


def test_a_stray_absurd_difficulty_does_not_blunt_the_rest_of_its_task_type():
    policy, rng = make_policy("adaptive"), np.random.default_rng(0)
    usual = {level: Situation("dock", level, {"a": {}}) for level in (1, 2, 3)}
    for _ in range(20):
        for level, situation in usual.items():
            policy.learn(Lesson(situation, "a", 1, 10 * 2**level * rng.lognormal(0, 0.1)))
        policy.learn(Lesson(Situation("dock", rng.uniform(1e6, 1e9), {"a": {}}), "a", 1, 20))
    estimates = [policy.appraise(situation).estimates[0] for situation in usual.values()]
    assert estimates == pytest.approx([1 / 20, 1 / 40, 1 / 80], rel=0.15)


def test_it_follows_someone_who_tires():
    policy = make_policy("adaptive")
    assert at_speeds(policy, 150, {"a": 20, "b": 30})[-50:].count("a") > 42
    assert at_speeds(policy, 60, {"a": 45, "b": 30}).count("b") > 38


def test_a_newcomer_is_tried_and_a_leaver_is_remembered():
    policy = make_policy("adaptive", {"exploration": 0})
    at_speeds(policy, 60, {"a": 10, "b": 40, "c": 40})
    assert "new" in at_speeds(policy, 20, {"a": 10, "b": 40, "c": 40, "new": 30})
    at_speeds(policy, 60, {"b": 40, "c": 40})
    assert policy.appraise(nobody_measured("bca")).probabilities[2] > 0.9


@pytest.mark.parametrize("failure_s", [0.5, 300])
@pytest.mark.parametrize("success_rate", [0, 0.4])
def test_zero_scores_count_for_what_they_cost_however_long_they_took(failure_s, success_rate):
    def attempt(name, _, rng):
        if name == "steady":
            return 1, 30
        return (1, 22) if rng.random() < success_rate else (0, failure_s)

    policy, situation = make_policy("adaptive"), nobody_measured(["flaky", "steady"])
    assert ask(policy, 100, lambda _: situation, attempt)[-40:].count("steady") > 32
    assert policy.appraise(situation).estimates[1] == pytest.approx(1 / 30, rel=0.2)


def test_scores_alone_decide_when_every_duration_is_the_same():
    policy, situation, rng = (
        make_policy("adaptive"),
        nobody_measured("ab"),
        np.random.default_rng(0),
    )
    for _ in range(60):
        for name, rate in (("a", 0.3), ("b", 0.8)):
            policy.learn(Lesson(situation, name, float(rng.random() < rate), 10))
    appraisal = policy.appraise(situation)
    assert appraisal.estimates == pytest.approx((0.03, 0.08), abs=0.02)
    assert appraisal.probabilities[1] > 0.9


def test_exploration_is_a_floor_under_every_chance():
    policy = make_policy("adaptive", {"exploration": 0.3})
    at_speeds(policy, 40, {"a": 10, "b": 90, "c": 90})
    assert policy.appraise(nobody_measured("abc")).probabilities == pytest.approx((0.8, 0.1, 0.1))


def test_the_reason_says_which_kind_of_choice_it_was():
    policy, pair = make_policy("adaptive"), nobody_measured("ab")
    assert policy.explain(pair, "a") == "nobody has scored yet, so this is a try; not yet asked"
    at_speeds(policy, 30, {"a": 10, "b": 40})
    assert "better than the next person, going by their skill" in policy.explain(pair, "a")
    assert policy.explain(pair, "b").startswith("picked at random, to keep learning")
    assert policy.explain(nobody_measured("b"), "b").startswith("nobody else was")


def test_its_memory_does_not_grow():
    policy = make_policy("adaptive")
    at_speeds(policy, 10, {"a": 10, "b": 12})
    early = len(pickle.dumps(policy))
    at_speeds(policy, 200, {"a": 10, "b": 12})
    assert len(pickle.dumps(policy)) < early + 100


def test_demand_is_presumed_to_cost_until_results_say_otherwise():
    def situation_at(rng):
        return Situation("grasping", 1, {name: {"workload": rng.random()} for name in "ab"})

    def attempt(name, situation, _):
        return 1, 30 * np.exp(-situation.candidates[name]["workload"])

    policy = make_policy("adaptive")
    probe = Situation("grasping", 1, {"a": {"workload": 0.1}, "b": {"workload": 0.9}})
    assert policy.appraise(probe).probabilities[0] > 0.9
    ask(policy, 30, situation_at, attempt)
    assert policy.appraise(probe).probabilities[1] > 0.9


def test_it_starts_from_an_earlier_table(tmp_path):
    cohort = synthesize("specialists", operators=4, events=40)
    write_table(tmp_path / "earlier.csv", cohort.rows())
    policy, grid = make_policy("adaptive"), cohort.grid
    for lesson in lessons_from(tmp_path / "earlier.csv"):
        policy.learn(lesson)
    for task, task_type in enumerate(grid.task_types):
        chances = policy.appraise(nobody_measured(grid.operators, task_type)).probabilities
        truth = cohort.expected[grid.tasks == task].mean(axis=0)
        assert truth @ chances > 0.9 * truth.max()


@pytest.mark.parametrize("unit", [1e-6, -1e6])
def test_a_log_of_peoples_last_results_is_found_within_a_few_events(unit):
    def shortfall(constants, seed):
        rng, policy = np.random.default_rng(seed), Adaptive(0.01, constants)
        errors, lost = rng.normal(size=4), 0.0
        for _ in range(40):
            seen = {
                n: {"error": unit * e, "pulse": rng.normal()}
                for n, e in zip("abcd", errors, strict=True)
            }
            situation = Situation("tracking", 1, seen)
            errors = 0.9 * errors + 0.436 * rng.normal(size=4)
            scores, place = 0.6 - 0.1 * errors, draw(policy.appraise(situation).probabilities, rng)
            policy.learn(Lesson(situation, "abcd"[place], scores[place], 60))
            lost += scores.max() - scores[place]
        return lost, policy

    (deaf, _), (hearing, policies) = (
        zip(*(shortfall(c, s) for s in range(8)), strict=True)
        for c in (Constants(echo_odds=0), Constants())
    )
    assert sum(hearing) < 0.85 * sum(deaf)
    probe = Situation(
        "tracking", 1, {n: {"error": unit * e} for n, e in zip("ab", (-2, 2), strict=True)}
    )
    assert "going by their recent error" in policies[0].explain(probe, "a")


def test_the_regression_is_a_dense_kalman_filter_also_as_it_grows():
    rng, constants = np.random.default_rng(0), Constants()
    regression, layout = Regression(constants), Layout(2, 1)
    size, own = len(layout.shared), len(layout.personal)
    variances = [
        priors(terms, constants)[:, 3] for terms in (layout.shared, *[layout.personal] * 2)
    ]
    covariance = np.diag(prior := np.concatenate(variances))
    mean, keep = np.zeros((size + 2 * own, 2)), np.ones(size + 2 * own)
    mean[[layout.shared.index((Kind.ECHO, output)) for output in (0, 1)], [0, 1]] = 1
    keep[size:].reshape(2, own)[:, FORM] = np.exp(-1 / constants.form_events)
    regression.resize(1, Layout(1, 0))
    for step in range(30):
        if step == 10:
            regression.resize(2, layout)
        seat, outputs, terms = step % 2 * (step > 10), rng.normal(size=2), regression.layout
        shared, personal = (rng.normal(size=(1, len(t))) for t in (terms.shared, terms.personal))
        row = np.zeros(len(mean))
        row[[layout.shared.index(term) for term in terms.shared]] = shared
        row[[size + seat * own + layout.personal.index(term) for term in terms.personal]] = personal
        forecast = forecast_of(regression.posterior, np.array([seat]), shared, personal)
        assert forecast[0, [PACE, MERIT], 3] == pytest.approx(row @ mean)
        assert forecast[0, VARIANCE, 3] == pytest.approx(row @ covariance @ row)
        update(regression.posterior, seat, shared[0], personal[0], forecast[0], *outputs)
        drift(regression.posterior)
        gain = covariance @ row / (row @ covariance @ row + 1)
        mean = keep[:, None] * (mean + np.outer(gain, outputs - row @ mean))
        covariance = np.outer(keep, keep) * (covariance - np.outer(gain, row @ covariance))
        covariance += np.diag(prior * (1 - keep**2))
