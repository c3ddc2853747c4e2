"""How fast a tool may move, for its speed limits and its box.

A velocity is six numbers along the axes of the arm's base: m/s of the tool, and rad/s about it.
"""

import math

import numpy as np

from assist_common.arm.kinematics import Array
from assist_common.mission.arm import Arm

MARGIN_M = 0.002  # The tool comes to rest so far inside, so that noise does not put it outside.
NEAR_WALL_M = 0.01
LAGS = 4  # A lagging arm that is given room / (LAGS x lag) as its speed never overshoots.


def within_speeds(velocity: Array, speed_mps: float, turn_rps: float) -> Array:
    """One that is past a limit is scaled whole, to keep its direction."""
    if not speed_mps or not turn_rps:
        return np.zeros(6)
    over = math.hypot(*velocity[:3]) / speed_mps, math.hypot(*velocity[3:]) / turn_rps
    return velocity / max(1.0, *over)


def within_box(velocity: Array, place: Array, arm: Arm, age_s: float) -> Array:
    """It slows towards a wall, and slides along it. From outside, it only moves in.

    `place` is where the tool was `age_s` ago.
    """
    low, high = _walls(arm)
    time_s = LAGS * (arm.lag_s + age_s)
    least = np.minimum(low + MARGIN_M - place, 0) / time_s
    most = np.maximum(high - MARGIN_M - place, 0) / time_s
    linear = np.clip(velocity[:3], least, most)
    if (beyond := (place < low) | (place > high)).any():
        return np.concatenate([linear * beyond, np.zeros(3)])
    return np.concatenate([linear, velocity[3:]])


def nearest_in_box(place: Array, arm: Arm) -> Array:
    low, high = _walls(arm)
    return np.clip(place, low + MARGIN_M, high - MARGIN_M)


def beyond_m(place: Array, arm: Arm) -> float:
    """How far outside the box it is; below 0, how far inside."""
    low, high = _walls(arm)
    return float(np.maximum(low - place, place - high).max())


def box_warnings(place: Array, arm: Arm) -> tuple[str, ...]:
    if (outside_m := beyond_m(place, arm)) > 0:
        return ("The tool is outside its box, and may only move in",)
    return ("The tool is at a wall of its box",) if outside_m > -NEAR_WALL_M else ()


def _walls(arm: Arm) -> tuple[Array, Array]:
    return np.array(arm.box_m[:3]), np.array(arm.box_m[3:])
