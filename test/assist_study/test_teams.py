import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assist_study.evaluation.teams import choose_teams, largest_overlap


@settings(max_examples=60)
@given(st.integers(2, 24), st.integers(2, 24), st.integers(1, 60), st.integers(0, 9))
def test_teams_differ_and_are_balanced(pool, size, count, seed):
    size = min(size, pool)
    teams = choose_teams(pool, size, count, np.random.default_rng(seed))
    assert len({frozenset(team) for team in teams.tolist()}) == min(count, math.comb(pool, size))
    assert (np.diff(teams, axis=1) > 0).all()
    assert np.ptp(np.bincount(teams.ravel(), minlength=pool)) <= 1


@pytest.mark.parametrize(
    ("pool", "size", "count", "overlap"),
    [(18, 3, 6, 0), (60, 6, 10, 0), (17, 3, 30, 1), (10, 3, 100, 2), (17, 4, 100, 2)],
)
def test_overlap_is_the_least_possible(pool, size, count, overlap):
    assert largest_overlap(choose_teams(pool, size, count, np.random.default_rng(0))) == overlap
