"""A site, and what can be asked of it. Positions are metres in the map frame: +x east, +y north."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assist_common import pose
from assist_common.errors import InputError
from assist_common.paths import Patch
from assist_tasks.ground import Obstacle, Sand

Grid = NDArray[np.float64]

SIZE_M = 80.0
SAMPLES = 129  # Heightmaps need a side of 2^n + 1.
EDGE_M = 2.0  # The fence stands this far inside the edge of the heights.
SAND_EDGE_M = 0.6
_BAYS = tuple((x, y) for x in (0.0, -2.0, -4.0) for y in (0.0, 2.0, -2.0, 4.0, -4.0))


class Pose(NamedTuple):
    x: float
    y: float
    heading_rad: float


class Place(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Site:
    """A square centred on the origin. `heights[row, column]` has row 0 at -y, column 0 at -x."""

    heights: Grid
    size_m: float
    seed: int
    rocks: tuple[Obstacle, ...]
    sand: tuple[Sand, ...]
    habitat: Obstacle
    places: Mapping[str, Place]
    rovers: Mapping[str, pose.Pose] = field(default_factory=dict)  # Only in a fleet's nodes.
    keep_out: Sequence[Patch] = ()  # These two only in an executive.
    avoided: Sequence[Patch] = ()

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return (*self.rocks, self.habitat)

    @property
    def cell_m(self) -> float:
        return self.size_m / (len(self.heights) - 1)

    @property
    def limit_m(self) -> float:
        """An unseen fence keeps the rovers within this distance of the origin, in x and in y."""
        return self.size_m / 2 - EDGE_M

    def heights_at(self, x: ArrayLike, y: ArrayLike) -> Grid:
        return interpolate(
            self.heights,
            (np.asarray(y) + self.size_m / 2) / self.cell_m,
            (np.asarray(x) + self.size_m / 2) / self.cell_m,
        )

    def height_at(self, x: float, y: float) -> float:
        return float(self.heights_at(x, y))

    def gradient_at(self, x: float, y: float) -> tuple[float, float]:
        """Rise per metre toward +x and +y, over one metre: about what a rover spans."""
        east, west, north, south = self.heights_at(
            (x + 0.5, x - 0.5, x, x), (y, y, y + 0.5, y - 0.5)
        )
        return float(east - west), float(north - south)

    def slope_at(self, x: float, y: float) -> float:
        """The steepest slope there, in radians."""
        return math.atan(math.hypot(*self.gradient_at(x, y)))

    def softness_at(self, x: float, y: float) -> float:
        """0 on firm ground. It rises to a patch's softness over the patch's outer 0.6 m."""
        softness = 0.0
        for patch in self.sand:
            inside_m = patch.radius_m - math.hypot(x - patch.x, y - patch.y)
            if inside_m > 0:
                softness = max(softness, patch.softness * min(inside_m / SAND_EDGE_M, 1.0))
        return softness

    def clearance_at(self, x: float, y: float) -> float:
        """The distance to the nearest obstacle or the fence; negative inside or beyond one."""
        gaps = (math.hypot(x - o.x, y - o.y) - o.radius_m for o in self.obstacles)
        return min(self.limit_m - max(abs(x), abs(y)), *gaps)

    def start_poses(self, count: int) -> tuple[Pose, ...]:
        """Parking bays in front of the habitat, in the order of the mission's simulated rovers."""
        if count > len(_BAYS):
            raise InputError(f"rovers: the site parks {len(_BAYS)} rovers, not {count}; use fewer")
        home = self.places["habitat"]
        return tuple(Pose(home.x + x, home.y + y, 0.0) for x, y in _BAYS[:count])


def interpolate(grid: Grid, rows: ArrayLike, columns: ArrayLike) -> Grid:
    """Bilinear values at fractional indices. Past the edge, the edge's value holds."""
    row = np.clip(np.nan_to_num(rows), 0, grid.shape[0] - 1)
    column = np.clip(np.nan_to_num(columns), 0, grid.shape[1] - 1)
    i = np.minimum(row.astype(int), grid.shape[0] - 2)
    j = np.minimum(column.astype(int), grid.shape[1] - 2)
    v, u = row - i, column - j
    near = grid[i, j] * (1 - u) + grid[i, j + 1] * u
    far = grid[i + 1, j] * (1 - u) + grid[i + 1, j + 1] * u
    return np.asarray(near * (1 - v) + far * v, dtype=float)


def coordinates(size_m: float, samples: int) -> tuple[Grid, Grid]:
    """The x and the y of every sample of a square grid."""
    axis = np.linspace(-size_m / 2, size_m / 2, samples)
    x, y = np.meshgrid(axis, axis)
    return x, y
