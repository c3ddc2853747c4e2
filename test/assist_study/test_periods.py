import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from assist_data.table import Row, Table
from assist_study.analysis.periods import compare_policies


def table(scores, orders):
    """`scores` is by team, period and trial."""
    rows = [
        Row(f"{p}.{n}", f"t{t}_1", "x", 1, score, 1, details=details)
        for t, (periods, order) in enumerate(zip(scores, orders, strict=True))
        for p, (trials, policy) in enumerate(zip(periods, order, strict=True))
        for details in [{"team": f"t{t}", "policy": policy, "policy_period": str(p + 1)}]
        for n, score in enumerate(trials)
    ]
    return Table(Path("teams.csv"), tuple(rows), ())


def test_two_policies_give_the_t_test_of_a_crossover_trial():
    scores = np.random.default_rng(0).uniform(size=(7, 2, 4))
    found = compare_policies(table(scores, ["ab"] * 4 + ["ba"] * 3)).differences[0]
    halves = (scores[:, 0] - scores[:, 1]).mean(axis=1) / 2
    assert found.estimate == pytest.approx(halves[:4].mean() - halves[4:].mean())
    assert (found.df, found.p) == (5, pytest.approx(stats.ttest_ind(halves[:4], halves[4:]).pvalue))


@pytest.mark.parametrize("orders", [["ab", "ba", "ab"] * 2, ["abba", "baab"] * 3])
def test_practice_and_teams_that_differ_are_not_read_as_a_policys_effect(orders):
    rng, periods = np.random.default_rng(1), len(orders[0])
    is_a = np.array([[policy == "a" for policy in order] for order in orders])

    def p(effect):
        liking = rng.normal(effect, 0.1, (6, 1)) * is_a
        means = rng.normal(3, 0.5, (6, 1)) + np.log1p(np.arange(periods)) + liking
        scores = means[..., None] + rng.exponential(0.2, (6, periods, 3))
        return compare_policies(table(scores, orders)).differences[0].p

    assert np.mean([p(0) < 0.05 for _ in range(200)]) < 0.09
    assert np.mean([p(0.5) < 0.05 for _ in range(20)]) > 0.8


def test_one_order_alone_or_part_of_a_period_decides_nothing():
    scores = np.random.default_rng(0).uniform(size=(4, 2, 3)).tolist()
    del scores[3][1][0]
    found = compare_policies(table(scores, ["ab", "ab", "ab", "ba"]))
    assert found.notices == ["Period 2 of t3 has 2 of 3 trials, and is left out."]
    assert math.isnan(found.differences[0].estimate)
    assert "cannot be told" in found.answers[0]
