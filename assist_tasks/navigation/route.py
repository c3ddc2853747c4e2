"""Find a way among round hazards, and steer along it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assist_common.mission.team import Rover
from assist_tasks.chassis import CHASSIS
from assist_tasks.ground import Point

_CORNERS = np.exp(2j * np.pi * np.arange(8) / 8) / math.cos(math.pi / 8)
_MARGIN_M = 0.45
_CORRIDOR_M = 6.0
_MOST_HAZARDS = 30
_LEG_COST_M = 1e-6  # Ties go to fewer legs, and scipy takes a cost of 0 for no leg at all.
_LOOKAHEAD_M = 1.0
_TURN_GAIN = 1.5  # Per second.
_PIVOT_RAD = 0.6  # With the way further to the side than this, the rover turns on the spot.


@dataclass(frozen=True)
class Hazard:
    """A disc for the rover's centre to avoid. A metre in it counts `penalty` more metres."""

    x: float
    y: float
    radius_m: float
    penalty: float


def rock(x: float, y: float, radius_m: float, rover: Rover) -> Hazard:
    return Hazard(x, y, radius_m + rover.width_m / 2 + _MARGIN_M, penalty=100.0)


def cruising_speed_mps(rover: Rover) -> float:
    return min(rover.max_speed_mps, CHASSIS.max_speed_mps)


def distance_to_leg(point: Point, start: Point, end: Point) -> float:
    leg, offset = complex(*end) - complex(*start), complex(*point) - complex(*start)
    share = (offset / leg).real if leg else 0.0
    return abs(offset - leg * max(0.0, min(1.0, share)))


def plan_route(start: Point, goal: Point, hazards: Sequence[Hazard]) -> list[Point]:
    """The cheapest chain of straight legs through the corners of octagons round the hazards."""
    gaps = sorted(
        (distance_to_leg((h.x, h.y), start, goal) - h.radius_m, i) for i, h in enumerate(hazards)
    )
    near = [hazards[i] for gap_m, i in gaps[:_MOST_HAZARDS] if gap_m < _CORRIDOR_M]
    corners = [complex(h.x, h.y) + h.radius_m * _CORNERS for h in near]
    points = np.concatenate([[complex(*start), complex(*goal)], *corners])
    from scipy.sparse.csgraph import dijkstra  # See `load_libraries`.

    _, before = dijkstra(_leg_costs(points, near), indices=0, return_predecessors=True)
    chain = [1]
    while chain[-1] != 0:
        chain.append(max(int(before[chain[-1]]), 0))
    return [(float(points[i].real), float(points[i].imag)) for i in reversed(chain)]


def _leg_costs(points: NDArray[np.complex128], hazards: list[Hazard]) -> NDArray[np.float64]:
    legs = points[None, :] - points[:, None]
    lengths: NDArray[np.float64] = np.abs(legs)
    back = np.conj(legs) / np.maximum(lengths, 1e-9)
    costs = lengths + _LEG_COST_M
    for hazard in hazards:
        centre = (complex(hazard.x, hazard.y) - points[:, None]) * back  # Each leg along +x.
        half = np.sqrt(np.maximum(hazard.radius_m**2 - centre.imag**2, 0))
        inside = np.clip(centre.real + half, 0, lengths) - np.clip(centre.real - half, 0, lengths)
        costs += hazard.penalty * inside
    return costs


class Follower:
    """Pure pursuit of a route."""

    def __init__(self, route: Sequence[Point]) -> None:
        self._points = [complex(*point) for point in route]

    def steer(self, x_m: float, y_m: float, yaw_rad: float) -> tuple[float, float]:
        """The share of cruising speed, and the rate of turn in radians a second."""
        here = complex(x_m, y_m)
        while len(self._points) > 2 and self._left_m(here) < _LOOKAHEAD_M / 2:
            del self._points[0]
        start, end = self._points[:2]
        distance_m = abs(self._points[-1] - here)
        if distance_m < 0.2:
            return 0.0, 0.0
        short_m = max(self._left_m(here) - _LOOKAHEAD_M, 0.0)
        aim = end - (end - start) * short_m / max(abs(end - start), 1e-9) - here
        error_rad = math.remainder(math.atan2(aim.imag, aim.real) - yaw_rad, math.tau)
        pace = max(1 - (error_rad / _PIVOT_RAD) ** 2, 0.0) * min(distance_m, 1.0)
        return pace, _TURN_GAIN * error_rad

    def _left_m(self, here: complex) -> float:
        """Of the leg in hand."""
        start, end = self._points[:2]
        return ((end - here) / (end - start)).real * abs(end - start) if end != start else 0.0
