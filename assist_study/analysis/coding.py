"""From a formula's variables to the columns of a regression."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assist_common.errors import InputError
from assist_study.analysis.formula import PRACTICE, Formula, column_of, function_of
from assist_study.analysis.linear import Array, Term, own_means, products
from assist_study.analysis.trials import Trials

MAX_CELLS = 50_000_000
_TRIALS_A_PIECE = 10
_MAX_PIECES = 6


@dataclass(frozen=True)
class Variable:
    """A factor has a column for every level. A number is centred and divided by `spread`."""

    values: Array
    levels: Array | None = None
    spread: float = 1.0

    @property
    def width(self) -> int:
        return int(self.values[0].size) if self.levels is None else len(self.levels)

    def coded(self, at: object = None) -> Array:
        """Its columns, or those that it would have if it were always `at`."""
        values = self.values if at is None else np.full(len(self.values), at)
        if self.levels is not None:
            return np.array(values[:, None] == self.levels, float)
        centred = (values - self.values.mean(axis=0)) / self.spread
        return np.reshape(centred, (len(values), -1))


@dataclass(frozen=True)
class Coding:
    """The rows that have every variable of the formula."""

    formula: Formula
    rows: Array  # Whether each of the table's rows is one.
    groups: Array  # Operators, numbered from 0.
    outcome: Array
    variables: Mapping[str, Variable]

    def blocks(self, at: Mapping[str, object] | None = None) -> dict[Term, Array]:
        coded = {name: v.coded((at or {}).get(name)) for name, v in self.variables.items()}
        return {
            term: products((coded[name] for name in term), len(self.outcome))
            for term in ((), *self.formula.terms)
        }


def coding_of(trials: Trials, formula: Formula) -> Coding:
    rows = np.ones(len(trials.operators), bool)
    for name in {formula.outcome, *formula.variables} - {PRACTICE}:
        values = trials.columns[column_of(name)]
        rows &= ~np.isnan(values) if values.dtype.kind == "f" else values != ""
    operators, groups = np.unique(trials.groups[rows], return_inverse=True)
    if len(operators) < 2:
        raise InputError(
            f"{formula} needs complete rows of at least 2 operators; use fewer columns"
        )
    variables = {name: _variable(trials, rows, groups, name) for name in formula.variables}
    outcome = _variable(trials, rows, groups, formula.outcome)
    if outcome.levels is not None or outcome.width > 1:
        raise InputError(f"the outcome {formula.outcome} is not a number; choose another")
    width = sum(np.prod([float(variables[name].width) for name in t]) for t in formula.terms)
    if width * max(len(groups), width * len(operators)) > MAX_CELLS:
        raise InputError(
            f"{formula} has {width:.0f} columns, too many for {len(groups)} rows of "
            f"{len(operators)} operators; use fewer factors, or split the table"
        )
    return Coding(formula, rows, groups, outcome.values, variables)


def _variable(trials: Trials, rows: Array, groups: Array, name: str) -> Variable:
    if name == PRACTICE:
        return Variable(_practice(trials.trial[rows], trials.training[rows]))
    function, column = function_of(name), column_of(name)
    values = trials.columns[column][rows]
    if values.dtype.kind != "f" and function not in ("", "factor"):
        raise InputError(f"{name}: {column} holds text; use it without {function}")
    if values.dtype.kind != "f" or function == "factor":
        return Variable(values, np.unique(values))
    if function == "log":
        if values.min() <= 0:
            raise InputError(
                f"{name}: {column} is 0 or less in {(values <= 0).sum()} rows, which have no "
                "logarithm; use the plain scale, or another outcome"
            )
        values = np.log(values)
    rounding = 1e-12 * np.abs(values).max()
    if function == "within":
        values = values - own_means(values, groups)
    elif function == "between":
        values = own_means(values, groups)
    return Variable(values, spread=values.std() if values.std() > rounding else np.inf)


def _practice(trial: Array, training: Array) -> Array:
    """A step after the training, a logarithm, and straight pieces that are shortest early on."""
    pieces = min(_MAX_PIECES, trial.max() // _TRIALS_A_PIECE)
    knots = np.linspace(1, np.sqrt(trial.max()), pieces + 1)[:-1] ** 2
    bends = np.maximum(trial[:, None] - knots, 0) / trial.max()
    return np.column_stack([training, np.log(trial), bends])
