"""What a stuck robot senses, as a grid around it.

A place is a complex number, ahead and to the left of the robot. Its unit is the robot's radius, so
that what is learned does not depend on the robot's size.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from assist_common.paths import Stance

Places = NDArray[np.complex128]
Numbers = NDArray[np.float64]
CELL, HALF = 1 / 3, 42  # The grid reaches 14 radii each way.
SIDE, EDGE = 2 * HALF + 1, HALF * CELL
_STEPS = CELL * np.arange(-HALF, HALF + 1)
CELLS: Places = (_STEPS[:, None] + 1j * _STEPS).ravel()
FEATURES = ("touching", "close", "near", "hidden", "just_ahead", "ahead", "far_ahead")
_RAYS, _SECTORS = 72, 12


@dataclass(frozen=True, eq=False)
class Scene:
    hits: Places
    goal: complex

    @cached_property
    def clearance(self) -> Numbers:
        """From each cell to the nearest hit."""
        return _distances(CELLS, self.hits)

    def from_hidden(self, places: Places) -> Numbers:
        """From each to the nearest cell that the scan cannot see into."""
        return _distances(places, CELLS[self.hidden])

    @cached_property
    def hidden(self) -> NDArray[np.bool_]:
        """Whether each cell lies behind a hit."""
        return np.asarray(np.abs(CELLS) > self._ranges(_RAYS)[_bearings(CELLS, _RAYS)])

    @cached_property
    def features(self) -> NDArray[np.float32]:
        """Each cell's reasons to be avoided, from 0 to 1. The scan may miss what stopped it."""
        room = np.maximum(self.clearance - 1, 0)
        near = [np.exp(-room / scale) for scale in (0.3, 1, 3)]
        ahead = [np.exp(-(np.abs(CELLS / size - 1.5) ** 2)) for size in (1, 2, 4)]
        return np.column_stack([*near, self.hidden, *ahead]).astype(np.float32)

    @cached_property
    def outline(self) -> Numbers:
        """A few numbers from 0 to 1, which are near those of a scene that looks alike."""
        bearing = np.exp(1j * np.angle(self.goal))
        room = np.log1p(np.minimum(self._ranges(_SECTORS), EDGE)) / math.log1p(EDGE)
        return np.append(room, [(1 + bearing.real) / 2, (1 + bearing.imag) / 2])

    def _ranges(self, count: int) -> Numbers:
        ranges = np.full(count, np.inf)
        np.minimum.at(ranges, _bearings(self.hits, count), np.abs(self.hits))
        return ranges


def scene_of(
    hits_m: Iterable[tuple[float, float]], here: Stance, goal: complex, radius_m: float
) -> Scene:
    """`hits_m` are a scan's points, and `goal` is in the frame of `here`."""
    hits = np.array([complex(*hit) for hit in hits_m], complex)
    return Scene(hits / radius_m, here.inward(goal) / radius_m)


def cells_at(places: Places) -> NDArray[np.intp]:
    """The nearest cell to each."""
    rows, columns = (
        np.rint(np.clip(x / CELL, -HALF, HALF)) + HALF for x in (places.real, places.imag)
    )
    return np.asarray(rows * SIDE + columns, np.intp)


def along(way: Places, distances: Numbers) -> Places:
    """The places that lie so far along a chain of places; its end for any further."""
    travelled = np.append(0, np.cumsum(np.abs(np.diff(way))))
    return np.asarray(np.interp(distances, travelled, way), complex)


def length_of(way: Places) -> float:
    return float(np.abs(np.diff(way)).sum())


def _distances(places: Places, others: Places) -> Numbers:
    others = np.append(others, 10 * EDGE)
    tree = cKDTree(np.column_stack([others.real, others.imag]))
    return np.asarray(tree.query(np.column_stack([places.real, places.imag]))[0])


def _bearings(places: Places, count: int) -> NDArray[np.intp]:
    return np.asarray(np.rint(np.angle(places) / math.tau * count), np.intp) % count
