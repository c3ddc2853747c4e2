"""Uncertainty from how operators differ, whatever ties one operator's trials together.

This is the cluster-robust covariance CR2 (Bell and McCaffrey 2002), with the approximate Hotelling
test of Tipton and Pustejovsky (2015). statsmodels has neither, and its own rejects too often with
a few dozen clusters or fewer.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import fdtrc, stdtrit

from assist_study.analysis.linear import Array

CONFIDENCE = 0.95
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class FTest:
    """All is NaN, and `df` is 0, where the data allow no test."""

    f: float = math.nan
    df: int = 0
    df_error: float = math.nan
    p: float = math.nan


class Sandwich:
    """Least squares on orthonormal columns. A contrast is a vector of weights for them."""

    def __init__(self, columns: Array, response: Array, groups: Array) -> None:
        self.coefficients = columns.T @ response
        residuals = response - columns @ self.coefficients
        members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
        self._leverage = np.array([columns[rows].T @ columns[rows] for rows in members])
        shares, axes = np.linalg.eigh(self._leverage)
        gains = np.where(
            shares < 1 - _TOLERANCE, 1 / np.sqrt(np.maximum(1 - shares, _TOLERANCE)), 0
        )
        self._inflation = (axes * gains[:, None]) @ axes.transpose(0, 2, 1)
        scores = np.array([residuals[rows] @ columns[rows] for rows in members])
        self._scores = (self._inflation @ scores[..., None])[..., 0]

    def test(self, contrasts: Array) -> FTest:
        """Are all of these orthonormal contrasts zero?"""
        df = contrasts.shape[1]
        freedom = self._freedom(contrasts) if 0 < df < len(self._scores) else math.nan
        scores, estimates = self._scores @ contrasts, self.coefficients @ contrasts
        if not freedom - df + 1 > 0.5 or np.linalg.matrix_rank(scores) < df:
            return FTest()
        wald = estimates @ np.linalg.solve(scores.T @ scores, estimates)
        df_error = freedom - df + 1
        f = float(wald * df_error / (freedom * df))
        return FTest(f, df, df_error, float(fdtrc(df, df_error, f)))

    def interval(self, contrast: Array) -> tuple[float, float, float]:
        """The estimate, and the ends of its interval."""
        freedom = self._freedom(contrast[:, None] / np.linalg.norm(contrast))
        reach = stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.linalg.norm(self._scores @ contrast)
        estimate = float(self.coefficients @ contrast)
        return estimate, float(estimate - reach), float(estimate + reach)

    def _freedom(self, contrasts: Array) -> float:
        """Of the Wishart distribution that varies as much as the contrasts' covariance does.

        Operators' scores on contrasts s and t have the covariance diag(own[s, t]) - B[s] B[t]'.
        It is NaN if a contrast rests on one operator, whose residuals then hold no trace of it.
        """
        df = contrasts.shape[1]
        inflated = self._inflation @ contrasts
        shared = (self._leverage @ inflated).transpose(2, 0, 1)  # B: contrast, operator, column.
        own = np.einsum("gis,tgi->stg", inflated, shared)
        alone = np.einsum("sgi,tgi->stg", shared, shared)
        if np.linalg.eigvalsh((own - alone).sum(axis=2)).min() < 0.99:
            return math.nan
        total = np.sum(own * (own - 2 * alone)) + np.sum(np.trace(own) * np.trace(own - 2 * alone))
        for s, t in product(range(df), repeat=2):
            cross = shared[s].T @ shared[t]
            total += np.sum(cross * cross.T) + np.sum(cross**2)
        return float(df * (df + 1) / total)
