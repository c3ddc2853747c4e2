"""The cheapest ways to a scene's goal, given what a step costs in each cell."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from assist_learning.apprentice.scene import (
    CELL,
    CELLS,
    EDGE,
    SIDE,
    Numbers,
    Places,
    Scene,
    along,
    cells_at,
    length_of,
)

ROOM = 0.95  # The least clearance at which a robot fits.
BLOCKED = (
    200.0  # The cost of a step with less. It is finite, so that a robot can leave such a cell.
)
_GOAL = len(CELLS)  # One more node, where every way ends.
_SHORTCUT = 1.02  # A straight leg may cost so much more than the steps that it replaces.


class Ways:
    def __init__(self, scene: Scene, costs: Numbers) -> None:
        self.costs = costs + BLOCKED * np.clip((ROOM - scene.clearance) / CELL, 0, 1)
        starts, ends, lengths, rows = _steps()
        if max(abs(scene.goal.real), abs(scene.goal.imag)) < EDGE:
            exits = cells_at(np.array([scene.goal]))
        else:  # Beyond the grid, the way is taken to be straight and free.
            exits = np.flatnonzero(np.maximum(abs(CELLS.real), abs(CELLS.imag)) > EDGE - CELL / 2)
        weights = lengths * (self.costs[starts] + self.costs[ends]) / 2
        graph = csr_matrix(
            (
                np.append(weights, np.abs(CELLS[exits] - scene.goal) + CELL),
                np.append(ends, exits),
                np.append(rows, len(ends) + len(exits)),
            ),
            shape=(_GOAL + 1, _GOAL + 1),
        )
        self._left, self._next = dijkstra(graph, indices=_GOAL, return_predecessors=True)

    def way_from(self, place: complex) -> Places:
        """From cell to cell, as far as the goal or the grid's edge."""
        cell, cells = cells_at(np.array([place]))[0], []
        while (cell := self._next[cell]) != _GOAL:
            cells.append(cell)
        return np.append(place, CELLS[cells])

    def cost_by(self, start: complex, by: complex) -> float:
        """Of going straight from one place to another, and from there the cheapest way."""
        return self._cost(np.array([start, by])) + float(self._left[cells_at(np.array([by]))[0]])

    def straightened(self, way: Places) -> Places:
        """The few corners of a way, between which straight legs cost no more."""
        corners = [0]
        while (start := corners[-1]) < len(way) - 1:
            ends = range(len(way) - 1, start + 1, -1)
            straight = (
                end
                for end in ends
                if self._cost(way[[start, end]]) <= _SHORTCUT * self._cost(way[start : end + 1])
            )
            corners.append(next(straight, start + 1))
        return way[corners]

    def _cost(self, way: Places) -> float:
        return float(total_along(way, self.costs))


def total_along(way: Places, values: NDArray[Any]) -> Numbers:
    """The integral of the cells' values."""
    length = length_of(way)
    count = math.ceil(2 * length / CELL) + 1
    places = along(way, (np.arange(count) + 0.5) * length / count)
    return np.asarray(values[cells_at(places)].mean(axis=0) * length, float)


@cache
def _steps() -> tuple[NDArray[np.intp], NDArray[np.intp], Numbers, NDArray[np.intp]]:
    """The start, end and length of each step, and where each cell's steps begin."""
    starts = np.repeat(np.arange(_GOAL), 8)
    moves = np.tile([a * SIDE + b for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b], _GOAL)
    ends = np.clip(starts + moves, 0, _GOAL - 1)
    lengths = np.abs(CELLS[ends] - CELLS[starts])
    real = (ends == starts + moves) & (lengths < 2 * CELL)
    starts = starts[real]
    return starts, ends[real], lengths[real], np.searchsorted(starts, np.arange(_GOAL + 1))
