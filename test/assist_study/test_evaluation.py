from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from assist_common.errors import InputError
from assist_selector.policies.base import Appraisal
from assist_selector.policies.fixed import Random
from assist_selector.policies.registry import make_policy, policy_factory
from assist_study.cohorts import synthesize
from assist_study.evaluation.crossover import Crossovers, crossovers
from assist_study.evaluation.play import play, regret
from assist_study.evaluation.sharing import check_sharing, look_alikes
from assist_study.evaluation.static_tables import cross_validated_static, informed_static
from assist_study.evaluation.statistics import anova, differences, operator_interval
from assist_study.evaluation.teams import choose_teams

LEARNERS = ("kl_ucb", "linucb", "adaptive")
GRID = synthesize("dropouts", operators=6, events=50).grid
GRID = replace(GRID, score=GRID.score * (np.random.default_rng(0).random((50, 6)) > 0.15))
TEAMS = np.array([[0, 1, 2], [2, 4, 5]])
LUCK = np.random.default_rng(1).random((2, 50))


class AsLive:
    """Hides the array interface, so that play goes through appraise and learn."""

    def __init__(self, name):
        policy = make_policy(name)
        self.appraise, self.learn = policy.appraise, policy.learn


@pytest.mark.parametrize("name", LEARNERS)
def test_teams_played_together_choose_as_the_live_policy_does(name):
    together = play(policy_factory(name), GRID, TEAMS, LUCK)
    assert (together == play(lambda: AsLive(name), GRID, TEAMS, LUCK)).all()


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_sees_neither_the_future_nor_those_not_asked(name):
    teams, luck = TEAMS[:1], LUCK[:1]
    chosen = play(policy_factory(name), GRID, teams, luck)[0]
    seen = (np.arange(6) == chosen[:, None]) & (np.arange(50) < 30)[:, None]
    indicators = GRID.indicators.copy()
    indicators[31:] *= 50
    other = replace(GRID, score=np.where(seen, GRID.score, 99), indicators=indicators)
    again = play(policy_factory(name), other, teams, luck)[0]
    assert (again[:31] == chosen[:31]).all()


def test_informed_static_counts_wins_and_not_totals():
    score = np.array([[2, 1], [2, 1], [1, 90], [1, 2.0]])
    grid = replace(GRID, events="abcd", tasks=np.array([0, 0, 0, 1]), score=score, duration_s=1)
    teams = np.array([[0, 1]])
    chosen = informed_static(grid, teams)
    assert chosen.tolist() == [[0, 0, 0, 1]]
    assert regret(score, teams, chosen).tolist() == [[0, 0, 89, 89]]


def test_on_pure_noise_only_the_table_fitted_in_hindsight_beats_chance():
    rng = np.random.default_rng(0)
    score = np.repeat(rng.random((30, 1200)), 5, axis=0) + rng.random((150, 1200))  # In blocks.
    grid = replace(GRID, events=range(150), tasks=rng.integers(3, size=150), score=score)
    grid, teams = replace(grid, duration_s=1), np.arange(1200).reshape(-1, 3)
    chance = (score[:, teams].max(axis=2) - score[:, teams].mean(axis=2)).sum(axis=0).mean()
    fitted, held_out = (
        regret(score, teams, table(grid, teams))[:, -1].mean() / chance
        for table in (informed_static, cross_validated_static)
    )
    assert fitted < 0.9
    assert held_out == pytest.approx(1, abs=0.025)


def test_the_cross_validated_table_finds_a_real_difference():
    grid = replace(GRID, score=1.0 + (np.arange(6) == GRID.tasks[:, None]), duration_s=1)
    assert (cross_validated_static(grid, TEAMS[:1]) == GRID.tasks).all()


def test_bad_probabilities_of_a_plug_in_are_reported():
    class Broken(Random):
        def appraise(self, situation):
            return Appraisal([], [], [np.nan] * 3)

    with pytest.raises(InputError, match=r"Broken\.appraise"):
        play(Broken, GRID, TEAMS, LUCK)


def test_the_crossover_is_the_last_one():
    curves = np.array([[2, 2, 4, 4, 4], [1, 2, 3, 3, 3], [0, 0, 0, 0, 6], [2, 2, 2, 2, 2.0]])
    assert crossovers(curves, np.arange(1.0, 6)) == Crossovers((4, 2), 1, 1)


def test_tukey_agrees_with_scipy_from_large_p_values_to_tiny_ones():
    rng = np.random.default_rng(0)
    finals = {str(shift): shift + rng.normal(size=30) for shift in (0, 0.1, 1.5, 4)}
    found = [each.tukey_p for each in differences(finals, np.arange(60).reshape(30, 2), rng)]
    expected = stats.tukey_hsd(*finals.values()).pvalue[np.triu_indices(4, 1)]
    assert found == pytest.approx(expected, abs=1e-10)
    assert min(found) < 1e-10 < 0.01 < max(found)


def test_anova_and_tukey_of_two_policies_are_the_t_test():
    rng = np.random.default_rng(0)
    finals = {"a": rng.normal(0, 1, 30), "b": rng.normal(0.5, 1, 30)}
    table, (t, p) = anova(finals), stats.ttest_ind(*finals.values())
    assert (table.f, table.p, table.df_within) == pytest.approx((t**2, p, 58))
    share = np.corrcoef(np.repeat([0, 1], 30), np.concatenate(list(finals.values())))[0, 1] ** 2
    assert table.eta_squared == pytest.approx(share)
    teams = choose_teams(12, 3, 30, rng)
    assert differences(finals, teams, rng)[0].tukey_p == pytest.approx(p)
    found = differences(finals | {"c": finals["a"]}, teams, rng)
    assert [d.other + d.policy for d in found if d.tukey_p > 0.999] == ["ac"]


def test_no_variance_gives_no_anova():
    assert anova({"a": np.ones(5), "b": np.ones(5)}) is None


def test_intervals_allow_for_shared_operators():
    rng = np.random.default_rng(0)
    teams = choose_teams(17, 4, 100, rng)
    covered, naive = [], []
    for _ in range(200):
        values = rng.standard_normal(17)[teams].sum(axis=1) + rng.standard_normal(100)
        low, high = operator_interval(values, teams, rng)
        covered.append(low < 0 < high)
        naive.append(abs(values.mean()) < 2 * stats.sem(values))
    assert 0.9 < np.mean(covered) < 0.995
    assert np.mean(naive) < 0.6


def test_look_alikes_differ_about_as_much_as_the_real_operators():
    grid = synthesize("specialists").grid
    made = look_alikes(grid, 300, np.random.default_rng(0))
    real, alike = (np.log(g.productivity[g.tasks == 0].mean(axis=0)) for g in (grid, made))
    assert alike.std() == pytest.approx(real.std(), rel=0.25)
    assert alike.mean() == pytest.approx(real.mean(), abs=0.1)


def test_the_sharing_check_ranks_teams_that_never_crossed_too():
    check = check_sharing(GRID, ("adaptive", policy_factory("adaptive")), 3, 30, 0)
    arms = [
        [*arm.points, *[-np.inf] * arm.never_behind, *[np.inf] * arm.never_crossed]
        for arm in (check.shared, check.independent)
    ]
    assert [len(arm) for arm in arms] == [30, 30]
    assert check.shared.never_crossed > 0
    assert (check.h, check.p) == pytest.approx(tuple(stats.kruskal(*arms)))
