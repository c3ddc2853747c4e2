"""Fit a formula, with an intercept for each operator: tests, effect sizes and marginal means."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from assist_common.errors import InputError
from assist_study.analysis.coding import Coding
from assist_study.analysis.formula import PRACTICE, function_of
from assist_study.analysis.linear import (
    Array,
    Term,
    basis_of,
    own_means,
    split_like,
    type_two,
    whiten,
)
from assist_study.analysis.robust import Sandwich

MAX_LEVELS = 5  # A number with more values has its marginal means at three percentiles.
MAX_MEANS = 50
_PERCENTILES = (10, 50, 90)


@dataclass(frozen=True)
class Effect:
    """A term's test and, where one number can say it, its size with a 95% interval.

    `estimate` is for one unit of each variable. `standardised` is for one standard deviation, in
    standard deviations of the residuals.
    """

    term: str
    f: float
    df: int
    df_error: float
    p: float
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    standardised: float = math.nan
    standardised_low: float = math.nan
    standardised_high: float = math.nan


@dataclass(frozen=True)
class Mean:
    """The outcome's mean over the table's rows, had the variable always been at `level`."""

    variable: str
    level: Any
    mean: float
    low: float
    high: float


class Regression:
    """GLS, with the operators' variance estimated by moments. The tests do not rely on that."""

    def __init__(self, coding: Coding) -> None:
        self.coding = coding
        outcome, groups, blocks = coding.outcome, coding.groups, coding.blocks()
        columns = np.hstack(list(blocks.values()))
        basis = basis_of(columns)
        white = whiten(basis, groups, ratio := _variance_ratio(coding, basis))
        root = np.linalg.cholesky(white.T @ white).T
        to_orthonormal = np.linalg.inv(root)
        response = whiten(outcome[:, None], groups, ratio)[:, 0]
        self._fit = Sandwich(white @ to_orthonormal, response, groups)
        self._columns = root @ (basis.T @ columns)  # Whitened, in the orthonormal coordinates.
        self._blocks = split_like(self._columns, blocks)
        self.deviations: Array = outcome - basis @ (to_orthonormal @ self._fit.coefficients)
        self.residuals: Array = self.deviations - own_means(self.deviations, groups)
        self.residual_sd = math.sqrt(self.residuals @ self.residuals / _freedom(coding, basis))

    def effects(self) -> dict[Term, Effect]:
        effects = {}
        for term, added, rest in type_two(self._blocks):
            test = self._fit.test(added)
            sizes = self._sizes(term, rest[:, -1]) if test.df == 1 else ()
            effects[term] = Effect(":".join(term), test.f, test.df, test.df_error, test.p, *sizes)
        return effects

    def means(self) -> list[Mean]:
        """On the log scale they are turned back, to geometric means."""
        inverse = np.linalg.pinv(self._columns, 1e-9)
        back: Any = np.exp if function_of(self.coding.formula.outcome) == "log" else float
        means = []
        for name in self.coding.variables:
            for level in self._levels(name):
                blocks = self.coding.blocks({name: level}).values()
                row = np.concatenate([block.mean(axis=0) for block in blocks])
                contrast = row @ inverse
                if np.allclose(contrast @ self._columns, row, atol=1e-6):  # Else a cell is empty.
                    values = (float(back(value)) for value in self._fit.interval(contrast))
                    means.append(Mean(name, level, *values))
        return means

    def _levels(self, name: str) -> list[Any]:
        variable = self.coding.variables[name]
        if name == PRACTICE or variable.width > MAX_MEANS:
            return []
        levels = np.unique(variable.values)
        if variable.levels is None and len(levels) > MAX_LEVELS:
            levels = np.unique(np.percentile(variable.values, _PERCENTILES))
        return list(levels.tolist())

    def _sizes(self, term: Term, rest: Array) -> list[float]:
        """For a factor of two levels, the second less the first."""
        variables = [self.coding.variables[name] for name in term]
        if any(v.width != (1 if v.levels is None else 2) for v in variables) or rest @ rest < 1e-12:
            return []
        interval = self._fit.interval(rest / (rest @ rest))
        units = (math.prod(v.spread for v in variables), self.residual_sd)
        return [float(value / unit) for unit in units for value in interval]


def _freedom(coding: Coding, basis: Array) -> int:
    return int(len(basis) - basis.shape[1] - coding.groups.max())


def _variance_ratio(coding: Coding, basis: Array) -> float:
    """Between operators, over that within them."""
    sizes = np.bincount(coding.groups)
    freedom = _freedom(coding, basis)
    if freedom < 1:
        raise InputError(
            f"{len(basis)} rows are too few for {coding.formula}; add trials, or use fewer terms"
        )
    residuals = coding.outcome - basis @ (basis.T @ coding.outcome)
    means = np.bincount(coding.groups, residuals) / sizes
    within = np.sum((residuals - means[coding.groups]) ** 2) / freedom
    if math.sqrt(within) <= 1e-9 * np.abs(coding.outcome).max():
        raise InputError(
            f"the fit failed: {coding.formula} leaves no variation to test against; "
            "choose another outcome"
        )
    between = sizes @ means**2 / (len(sizes) - 1)
    return float(max(between / within - 1, 0) / sizes.mean())
