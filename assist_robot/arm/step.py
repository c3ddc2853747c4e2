"""One straight move of the tool to a target, which the robot follows by itself."""

import math

import numpy as np

from assist_common.arm.kinematics import Array
from assist_common.errors import RefusedError
from assist_common.mission.arm import Arm
from assist_robot.arm.limits import LAGS, beyond_m, nearest_in_box

SPEED_SHARE = 0.5
ARRIVED_M = 0.002
OFF_LINE_M = 0.03
STALL_S, PROGRESS_M = 2.0, 0.0005


class Step:
    """It raises `RefusedError`, with words for the operator, if it cannot start or go on."""

    def __init__(self, arm: Arm, start: Array, target: Array, steady_s: float) -> None:
        if beyond_m(start, arm) > 0:
            raise RefusedError("the tool is outside its box; jog it in first")
        if beyond_m(target, arm) > 0:
            raise RefusedError("the target is outside the tool's box")
        if (length_m := math.dist(start, target)) > arm.step_max_m:
            raise RefusedError(
                f"it is {length_m:.2f} m long, and the limit is {arm.step_max_m:g} m"
            )
        self.target = nearest_in_box(target, arm)
        self._arm, self._start = arm, start
        self._least_m, self._gained_s = math.inf, steady_s

    def arrived(self, place: Array) -> bool:
        return math.dist(place, self.target) <= ARRIVED_M

    def velocity(self, place: Array, share: float, steady_s: float) -> Array:
        """`share` is that of the arm's full speed which is allowed."""
        left, left_m = self.target - place, math.dist(place, self.target)
        if left_m < self._least_m - PROGRESS_M:
            self._least_m, self._gained_s = left_m, steady_s
        if steady_s - self._gained_s > STALL_S + self._arm.lag_s:
            raise RefusedError(f"the arm stalled, {left_m * 1000:.0f} mm from the target")
        if self._off_line_m(place) > OFF_LINE_M:
            raise RefusedError("the tool left the straight line to the target")
        most_mps = self._arm.speed_mps * min(share, SPEED_SHARE)
        speed_mps = min(most_mps, left_m / (LAGS * self._arm.lag_s))
        return np.concatenate([left / left_m * speed_mps, np.zeros(3)])

    def _off_line_m(self, place: Array) -> float:
        line = self.target - self._start
        along = (place - self._start) @ line / max(float(line @ line), ARRIVED_M**2)
        return math.dist(place, self._start + np.clip(along, 0, 1) * line)
