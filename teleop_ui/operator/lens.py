"""Between a camera's picture and the plane that its robot stands on.

A place on the ground is ahead and to the left of the base. A spot in the picture runs from -1 to 1
both ways, to the right and upwards.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from assist_common.records import RobotShape
from assist_common.sensors import Point

NEAR_M, FAR_M = 0.05, 40.0
ROUNDS = 20  # Of undoing the distortion.
CURVE_STEPS = 6  # For each edge that it bends.
Ray = NDArray[np.float64]  # In the optical frame: to the right, down and ahead.


@dataclass(frozen=True, eq=False)
class Lens:
    shape: RobotShape
    turn: NDArray[np.float64]  # From the optical frame to the base's.
    origin: NDArray[np.float64]

    @property
    def aspect(self) -> float:
        return self.shape.pixels[0] / self.shape.pixels[1]

    def ray(self, spot: Point) -> Ray:
        """In the base's frame, as far as one metre ahead of the lens."""
        flat = self._flat(spot)
        return self.turn @ (flat.real, flat.imag, 1.0)

    def place(self, spot: Point) -> complex | None:
        """None at the horizon and above it."""
        ray = self.ray(spot)
        if not ray[2] < 0:
            return None
        x_m, y_m, _ = self.origin - ray * self.origin[2] / ray[2]
        return complex(x_m, y_m) if math.hypot(x_m, y_m) <= FAR_M else None

    def spot(self, place: complex) -> Point | None:
        """None if it is out of view."""
        return next(iter(self.outline([place])), None)

    def outline(self, places: Sequence[complex]) -> tuple[Point, ...]:
        """The part of a convex polygon on the ground that is in view."""
        return self.seen([np.array([place.real, place.imag, 0.0]) for place in places])

    def seen(self, points: Sequence[NDArray[np.float64]]) -> tuple[Point, ...]:
        """The part in view of a point, a line or a convex polygon, anywhere in space."""
        rays = [self.turn.T @ (point - self.origin) for point in points]
        rays = _clipped(rays, (0.0, 0.0, 1.0), NEAR_M)
        left, right = self._flat((-1, 0)).real, self._flat((1, 0)).real
        top, bottom = self._flat((0, 1)).imag, self._flat((0, -1)).imag
        for normal in ((1, 0, -left), (-1, 0, right), (0, 1, -top), (0, -1, bottom)):
            rays = _clipped(rays, normal, 0.0)
        flats = [complex(x / z, y / z) for x, y, z in rays]
        if len(points) == 2 and flats:  # It was clipped as a polygon, there and back.
            start, end = max(combinations(flats * 2, 2), key=lambda ends: abs(ends[0] - ends[1]))
            flats = [start + (end - start) * n / CURVE_STEPS for n in range(CURVE_STEPS + 1)]
        elif any(self.shape.distortion) and len(flats) > 1:
            edges = zip(flats, [*flats[1:], flats[0]], strict=True)
            flats = [a + (b - a) * n / CURVE_STEPS for a, b in edges for n in range(CURVE_STEPS)]
        return tuple(map(self._spot, flats))

    def _spot(self, flat: complex) -> Point:
        (fx, fy, cx, cy), (width, height) = self.shape.lens, self.shape.pixels
        scale, shift = self._distortion(flat)
        bent = flat * scale + shift
        u, v = fx * bent.real + cx + 0.5, fy * bent.imag + cy + 0.5
        return round(2 * u / width - 1, 3), round(1 - 2 * v / height, 3)

    def _flat(self, spot: Point) -> complex:
        """Where its ray is, one metre ahead of the lens."""
        (fx, fy, cx, cy), (width, height) = self.shape.lens, self.shape.pixels
        u, v = (spot[0] + 1) * width / 2 - 0.5, (1 - spot[1]) * height / 2 - 0.5
        flat = bent = complex((u - cx) / fx, (v - cy) / fy)
        for _ in range(ROUNDS if any(self.shape.distortion) else 0):
            scale, shift = self._distortion(flat)
            flat = (bent - shift) / min(max(scale, 0.2), 5.0)
            flat = flat if abs(flat) < 100 else bent
        return flat

    def _distortion(self, flat: complex) -> tuple[float, complex]:
        """The radial and the tangential part of the plumb_bob model."""
        k1, k2, p1, p2, k3 = (*self.shape.distortion, 0.0, 0.0, 0.0, 0.0, 0.0)[:5]
        x, y, r2 = flat.real, flat.imag, abs(flat) ** 2
        shift = complex(
            2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y
        )
        return 1 + r2 * (k1 + r2 * (k2 + r2 * k3)), shift


@lru_cache(maxsize=64)
def lens_of(shape: RobotShape) -> Lens | None:
    """None unless the robot has said how its camera sees, and that it is above the ground."""
    pose = shape.camera_pose
    if not (len(pose) == 6 and all(abs(number) < 1e6 for number in pose) and pose[2] > 0):
        return None
    optical = Rotation.from_euler("xyz", (-math.pi / 2, 0, -math.pi / 2))
    turn = Rotation.from_euler("xyz", shape.camera_pose[3:]) * optical
    return lens_at(shape, np.column_stack([turn.as_matrix(), pose[:3]]))


def lens_at(shape: RobotShape, pose: NDArray[np.float64]) -> Lens | None:
    """`pose` is the optical frame's, as a matrix. None unless the shape says how the lens sees."""
    whole = (len(shape.pixels), len(shape.lens)) == (2, 4)
    if not (whole and all(abs(number) < 1e6 for number in (*shape.lens, *shape.distortion))):
        return None
    return (
        Lens(shape, pose[:3, :3], pose[:3, 3]) if min(*shape.pixels, *shape.lens[:2]) >= 1 else None
    )


def _clipped(rays: list[Ray], normal: Sequence[float], least: float) -> list[Ray]:
    """Sutherland and Hodgman's step: what is left of a polygon on one side of a plane."""
    kept, heights = [], [float(ray @ normal) - least for ray in rays]
    for n, ray in enumerate(rays):
        if heights[n - 1] * heights[n] < 0:
            share = heights[n - 1] / (heights[n - 1] - heights[n])
            kept.append(rays[n - 1] + (ray - rays[n - 1]) * share)
        if heights[n] >= 0:
            kept.append(ray)
    return kept
