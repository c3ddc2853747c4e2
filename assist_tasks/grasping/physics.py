"""Parallel jaws against a convex polygon."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assist_tasks.arm.scene import ToolPose

Outline = NDArray[np.float64]  # One corner a row, anticlockwise.

JAW_GAP_M = 0.16
JAW_WIDTH_M = 0.03


@dataclass(frozen=True)
class Grip:
    """Each jaw's angle to the facet it meets, or none on a miss, and the offset from the centre."""

    contact_rad: tuple[float, ...]
    offset_m: float


def make_object(difficulty: int, rng: np.random.Generator) -> Outline:
    """A box (1), a hexagonal canister (2), or a wide rock with two short parallel facets (3)."""
    half = rng.uniform(0.025, 0.03) + (0.01, 0.02, 0.038)[difficulty - 1]
    if difficulty == 1:
        end = rng.uniform(0.045, 0.055)
        corners = [(half, -end), (half, end), (-half, end), (-half, -end)]
    elif difficulty == 2:
        end, tip = rng.uniform(0.044, 0.05), rng.uniform(0.095, 0.11)
        corners = [(half, -end), (half, end), (0, tip), (-half, end), (-half, -end), (0, -tip)]
    else:
        end, tip, lean = rng.uniform((0.01, 0.085, 0.0), (0.014, 0.1, 0.015))
        corners = [(half, -end), (half, end), (lean, tip), (-half, end), (-half, -end)]
        corners += [(-0.55 * half, -0.75 * tip), (0.3 * half, -0.8 * tip)]
    turn = rng.choice((-1, 1)) * rng.uniform(0.3, 0.4 + 0.38 * difficulty)
    centre = rng.uniform(-0.04 * difficulty, 0.05 * difficulty, 2)
    placed: Outline = np.array(corners) @ _rotation(turn).T + centre
    return placed


def centroid(outline: Outline) -> NDArray[np.float64]:
    following = np.roll(outline, -1, axis=0)
    cross = outline[:, 0] * following[:, 1] - outline[:, 1] * following[:, 0]
    centre: NDArray[np.float64] = cross @ (outline + following) / (3 * cross.sum())
    return centre


def between_jaws(outline: Outline, pose: ToolPose) -> list[tuple[float, float]]:
    """The ends of each facet's part between the jaws: place along the grip, and angle to a jaw."""
    local = _seen_from(pose, outline)
    facets = zip(local, np.roll(local, -1, axis=0), strict=True)
    return [touch for start, end in facets for touch in _within_jaws(start, end)]


def close_jaws(outline: Outline, pose: ToolPose) -> Grip:
    """Lower the open jaws and close them. They miss if they land on the object or beside it."""
    offset_m = abs(float(centroid(_seen_from(pose, outline))[1]))
    touches = between_jaws(outline, pose)
    if not touches or max(abs(along) for along, _ in touches) > JAW_GAP_M / 2:
        return Grip((), offset_m)
    extremes = min(touches)[0], max(touches)[0]
    contacts = (min(a for along, a in touches if abs(along - e) < 1e-9) for e in extremes)
    return Grip(tuple(contacts), offset_m)


def best_grip(outline: Outline) -> ToolPose:
    """Through the centre, across the most nearly opposed facets that the jaws can span."""
    centre = centroid(outline)
    edges = np.roll(outline, -1, axis=0) - outline
    normals = np.arctan2(-edges[:, 0], edges[:, 1])
    angles = [
        math.remainder(first + math.remainder(second - first, math.pi) / 2, math.pi)
        for index, first in enumerate(normals)
        for second in normals[:index]
        if math.cos(second - first) < 0
    ]

    def misfit(pose: ToolPose) -> float:
        """Tried to either side, so that a grip on the very end of a facet loses."""
        x, y = _rotation(pose.angle_rad) @ (0, 0.6 * JAW_WIDTH_M)
        tries = (ToolPose(pose.x + s * x, pose.y + s * y, pose.angle_rad) for s in (-1, 1))
        angles = (sum(close_jaws(outline, tried).contact_rad or (math.pi,)) for tried in tries)
        return sum(angles) + 0.05 * abs(pose.angle_rad)

    return min((ToolPose(centre[0], centre[1], angle) for angle in angles), key=misfit)


def _seen_from(pose: ToolPose, outline: Outline) -> Outline:
    return (outline - (pose.x, pose.y)) @ _rotation(pose.angle_rad)


def _rotation(angle_rad: float) -> NDArray[np.float64]:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array([[cos, -sin], [sin, cos]])


def _within_jaws(start: NDArray[np.float64], end: NDArray[np.float64]) -> list[tuple[float, float]]:
    (u0, v0), (u1, v1) = start.tolist(), end.tolist()
    low, high = max(min(v0, v1), -JAW_WIDTH_M / 2), min(max(v0, v1), JAW_WIDTH_M / 2)
    if low >= high:
        return []
    angle = math.atan2(abs(u1 - u0), abs(v1 - v0))
    return [(u0 + (u1 - u0) * (v - v0) / (v1 - v0), angle) for v in (low, high)]
