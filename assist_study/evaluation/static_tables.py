"""Baselines that name one operator for each task type, from everybody's results."""

from collections.abc import Callable

import numpy as np

from assist_selector.policies.arrays import Array
from assist_selector.policies.registry import HINDSIGHT
from assist_study.evaluation.grid import Grid

CROSS_VALIDATED = "cross_validated_static"
FOLDS = 10


def informed_static(grid: Grid, teams: Array) -> Array:
    """(team, event): for each task type, the operator who was best most often, in hindsight.

    It is judged on the events that it was fitted on, so it beats chance even on pure noise.
    """
    return _winners(grid, teams, np.ones(len(grid.events), bool))[:, grid.tasks]


def cross_validated_static(grid: Grid, teams: Array) -> Array:
    """The same table, but for each tenth of the events fitted on the other nine.

    A tenth is of consecutive events, as neighbours share a block's rates and a spell of form.
    """
    folds = np.arange(len(grid.events)) * FOLDS // len(grid.events)
    parts = [_winners(grid, teams, folds != f)[:, grid.tasks[folds == f]] for f in np.unique(folds)]
    return np.hstack(parts)


def _winners(grid: Grid, teams: Array, known: Array) -> Array:
    """(team, task type). Members who tie for an event each win it.

    Equal counts go to the higher total productivity.
    """
    winners = []
    for task in range(len(grid.task_types)):
        productivity = grid.productivity[known & (grid.tasks == task)][:, teams]
        wins = productivity >= productivity.max(axis=2, keepdims=True) * (1 - 1e-12)
        counts = wins.sum(axis=0)
        leading = counts == counts.max(axis=1, keepdims=True)
        winners.append(np.where(leading, productivity.sum(axis=0), -np.inf).argmax(axis=1))
    return np.stack(winners, axis=1)


TABLES: dict[str, Callable[[Grid, Array], Array]] = {
    HINDSIGHT: informed_static,
    CROSS_VALIDATED: cross_validated_static,
}
