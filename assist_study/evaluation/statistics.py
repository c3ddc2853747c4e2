"""Tests on final regret, which is one value for each policy and team."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from assist_selector.policies.arrays import Array

CONFIDENCE = 0.95
_RESAMPLES = 2000
_RESOLVED_P = 1e-10


@dataclass(frozen=True)
class Anova:
    f: float
    df_between: int
    df_within: int
    p: float
    eta_squared: float


@dataclass(frozen=True)
class Difference:
    """Mean final regret of `policy` less that of `other`: below 0, `policy` did better."""

    policy: str
    other: str
    mean: float
    tukey_p: float  # Takes teams to be independent, as the paper does.
    low: float  # The interval pairs by team and resamples operators.
    high: float


def anova(finals: Mapping[str, Array]) -> Anova | None:
    """One way, by policy. None where there is no variance to analyse."""
    values = np.array(list(finals.values()))
    if len(values) < 2 or np.ptp(values, axis=1).max() <= 1e-9 * np.abs(values).max():
        return None
    from scipy import stats  # It is slow to load, and the contests start without it.

    f, p = map(float, stats.f_oneway(*values))
    between, within = len(values) - 1, values.size - len(values)
    return Anova(f, between, within, p, f * between / (f * between + within))


def differences(
    finals: Mapping[str, Array], teams: Array, rng: np.random.Generator
) -> list[Difference]:
    """Every pair of policies, the later one less the earlier."""
    test, found = anova(finals), []
    error = math.sqrt(np.var([*finals.values()], axis=1, ddof=1).mean() / len(teams)) if test else 0
    for other, policy in combinations(finals, 2):
        gaps, tukey_p = finals[policy] - finals[other], math.nan
        if test:
            tukey_p = _tukey_p(abs(gaps.mean()) / error, len(finals), test.df_within)
        interval = operator_interval(gaps, teams, rng)
        found.append(Difference(policy, other, float(gaps.mean()), tukey_p, *interval))
    return found


def _tukey_p(q: float, groups: int, df: int) -> float:
    """Bonferroni's bound stands in where it is below what the slow integral can resolve."""
    from scipy import stats

    bound = math.comb(groups, 2) * 2 * float(stats.t.sf(q / math.sqrt(2), df))
    if bound < _RESOLVED_P:
        return bound
    return float(stats.studentized_range.sf(q, groups, df).clip(0, 1))


def operator_interval(values: Array, teams: Array, rng: np.random.Generator) -> tuple[float, float]:
    """An interval for the mean over teams of new operators from the same population.

    Teams that share an operator are not independent. Leaving out an operator, with all their teams,
    gives that operator's jackknife pseudo-value, and those are resampled (a studentised bootstrap).
    """
    inside = (teams[:, :, None] == np.unique(teams)).any(axis=1)
    pool, without = inside.shape[1], ~inside
    if pool < 4 or not without.any(axis=0).all():
        return math.nan, math.nan
    left_out = values @ without / without.sum(axis=0)
    influence = (pool - 1) * (left_out.mean() - left_out)
    error = influence.std(ddof=1) / math.sqrt(pool)
    draws = influence[rng.integers(pool, size=(_RESAMPLES, pool))]
    errors = draws.std(axis=1, ddof=1) / math.sqrt(pool)
    usable = errors > 1e-9 * error
    ratios = np.abs(draws.mean(axis=1))[usable] / errors[usable]
    reach = error * np.quantile(ratios, CONFIDENCE) if error > 0 else 0.0
    return float(values.mean() - reach), float(values.mean() + reach)
