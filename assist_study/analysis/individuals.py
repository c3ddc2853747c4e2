"""Do operators differ by more than each of them does from one stretch of trials to the next?

Trials of one block, and of one good or bad spell, are alike. So the units of this analysis of
variance are a few long stretches of whole blocks, not trials.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, fdtrc, fdtri

from assist_study.analysis.linear import Array
from assist_study.analysis.regression import Regression
from assist_study.analysis.robust import CONFIDENCE
from assist_study.analysis.trials import Trials

STRETCHES = 5


@dataclass(frozen=True)
class Individuals:
    """`sd` is that of operators' own levels, with a 95% interval by Tukey and Williams."""

    f: float = math.nan
    df: int = 0
    df_error: int = 0
    p: float = math.nan
    sd: float = math.nan
    low: float = math.nan
    high: float = math.nan
    share: float = math.nan  # Of the variance that the formula's terms leave.


def individuals(trials: Trials, fit: Regression) -> Individuals:
    groups, stretch = fit.coding.groups, _stretches(trials)[fit.coding.rows]
    cells, cell = np.unique(groups * STRETCHES + stretch, return_inverse=True)
    sizes, who = np.bincount(cell), cells // STRETCHES
    means = np.bincount(cell, fit.deviations) / sizes
    values = np.column_stack([np.eye(STRETCHES)[cells % STRETCHES], means])
    own = np.stack([np.bincount(who, sizes * v) / np.bincount(who, sizes) for v in values.T], 1)
    pooled, pooled_df = _unexplained(values, sizes)
    apart, apart_df = _unexplained(values - own[who], sizes)
    df_error = apart_df - int(who.max()) - 1
    df = pooled_df - df_error
    if min(df, df_error) < 1:
        return Individuals()
    # Stretches vary at least as much as their trials make them; less is luck of a small sample.
    between, within = (pooled - apart) / df, max(apart / df_error, fit.residual_sd**2)
    counts = np.bincount(groups)
    typical = (len(groups) - counts @ counts / len(groups)) / (len(counts) - 1)
    low, high = (
        (between - fdtri(df, df_error, 1 - tail) * within) * df / chdtri(df, tail)
        for tail in ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)
    )
    sd, low, high = (math.sqrt(max(v, 0) / typical) for v in (between - within, low, high))
    f = max(between / within, 0)
    share = float(sd**2 / (sd**2 + fit.residual_sd**2))
    return Individuals(f, df, df_error, float(fdtrc(df, df_error, f)), sd, low, high, share)


def _stretches(trials: Trials) -> Array:
    """A block that is most of a sitting is no block, and is cut anywhere."""
    longest = trials.trial.max()
    _, block, sizes = np.unique(
        trials.groups * (longest + 1) + trials.block, return_inverse=True, return_counts=True
    )
    start = np.where(sizes[block] > longest / 2, trials.trial, trials.block)
    return np.array((start - 1) * STRETCHES // longest)


def _unexplained(values: Array, weights: Array) -> tuple[float, int]:
    """The squares and degrees of freedom that the other columns leave of the last."""
    weighted = values * np.sqrt(weights)[:, None]
    slopes, _, rank, _ = np.linalg.lstsq(weighted[:, :-1], weighted[:, -1], rcond=1e-9)
    return float(np.sum((weighted @ np.append(-slopes, 1)) ** 2)), len(values) - int(rank)
