"""Put the rover at a trial's start, and wait until it rests there."""

import math

from assist_common.pose import Pose

SETTLE_S = 1.0
PLACED_M, PLACED_RAD = 0.25, 0.1


class Placing:
    def __init__(self, start: tuple[float, ...]) -> None:
        self._start = start
        self._placed_s: float | None = None
        self._astray_s = 0.0  # When the rover was last seen away from its start.

    def due(self, now_s: float, pose: Pose | None) -> tuple[float, ...] | None:
        """The x, y and heading at which to place the rover, if it must be placed now."""
        if self._placed_s is None or not self._is_there(pose):
            self._astray_s = now_s
            if self._placed_s is None or now_s - self._placed_s >= SETTLE_S:
                self._placed_s = now_s
                return self._start
        return None

    def settled(self, now_s: float) -> bool:
        return self._placed_s is not None and now_s >= self._astray_s + SETTLE_S

    def _is_there(self, pose: Pose | None) -> bool:
        return (
            pose is not None
            and math.dist((pose.x_m, pose.y_m), self._start[:2]) <= PLACED_M
            and abs(math.remainder(pose.yaw_rad - self._start[2], math.tau)) <= PLACED_RAD
        )
