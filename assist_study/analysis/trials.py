"""A table as columns, with each row's place in its operator's sitting."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assist_data.column_names import CONDITION
from assist_data.delimited import to_number
from assist_data.table import Table
from assist_study.analysis.linear import Array

CONTROLS = ("workload", "attention")
OUTCOMES = ("productivity", "score", "duration_s")
HUMAN_S = "human_s"  # An outcome too, in a table that has it.


@dataclass(frozen=True)
class Trials:
    """Rows are in the order of events. A missing number is NaN, and missing text is empty."""

    operators: Array
    columns: Mapping[str, Array]
    indicators: tuple[str, ...]

    @cached_property
    def groups(self) -> Array:
        return np.unique(self.operators, return_inverse=True)[1]

    @cached_property
    def cells(self) -> Array:
        """A number for each pair of task type and difficulty."""
        task, level = (
            np.unique(self.columns[name], return_inverse=True)[1]
            for name in ("task_type", "difficulty")
        )
        return np.unique(task * len(level) + level, return_inverse=True)[1]

    @cached_property
    def _order(self) -> Array:
        """Rows by operator, and then by a `trial` column if that numbers each one's trials."""
        trial = self.columns.get("trial")
        if trial is not None and trial.dtype.kind == "f" and not np.isnan(trial).any():
            order = np.lexsort((trial, self.groups))
            if np.logical_or(np.diff(trial[order]), np.diff(self.groups[order])).all():
                return np.array(order)
        return np.argsort(self.groups, kind="stable")

    @cached_property
    def trial(self) -> Array:
        """1 for each operator's first."""
        groups = self.groups[self._order]
        trial = np.empty(len(groups), int)
        trial[self._order] = np.arange(len(groups)) - np.searchsorted(groups, groups) + 1
        return trial

    @cached_property
    def block(self) -> Array:
        """The trial with which each row's block began: by `block`, else by a change of rate."""
        trial = self.trial[self._order]
        begins = trial == 1
        for name in ("block",) if "block" in self.columns else CONTROLS:
            if name in self.columns:
                values = self.columns[name][self._order]
                begins[1:] |= values[1:] != values[:-1]
        block = np.empty(len(trial), int)
        block[self._order] = trial[begins][np.cumsum(begins) - 1]
        return block

    @cached_property
    def training(self) -> Array:
        """Whether each row came before anybody had met more than the lowest rate."""
        distracted = np.zeros(len(self.trial), bool)
        for name in set(CONTROLS) & set(self.indicators):
            distracted |= self.columns[name] > np.fmin.reduce(self.columns[name])
        return np.array(self.trial < (self.trial[distracted].min() if distracted.any() else 0))


def trials_of(table: Table) -> Trials:
    rows = table.rows
    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row.details):
        cells = [row.details.get(name, "") for row in rows]
        numbers = [to_number(cell) for cell in cells]
        columns[name] = np.array(
            cells if None in numbers or name.startswith(CONDITION) else numbers
        )
    for name in table.indicators:
        columns[name] = np.array([row.indicators.get(name, math.nan) for row in rows], float)
    columns["task_type"] = np.array([row.task_type for row in rows])
    for name in ("difficulty", *OUTCOMES):
        columns[name] = np.array([getattr(row, name) for row in rows], float)
    return Trials(np.array([row.operator for row in rows]), columns, table.indicators)
