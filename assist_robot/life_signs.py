"""What a router can tell of its robot: whether it lives, its clock, and whether it is still."""

import math
from collections import deque

from assist_common.pose import Pose

BRAKING_S = 2.0  # On the mission clock, from the stop.
STILL_MPS, STILL_RPS = 0.05, 0.1
STILL_M = 1.0  # Above the wander of a position fix.
ALARM_S = 5.0
SAME_CLOCK_S = 60.0  # A stamp this near to a clock is by that clock.
ODOMETRY_AGE_S = 0.25  # Odometry that seems this much behind is only old.


class LifeSigns:
    def __init__(self) -> None:
        self.has_odometry = False
        self._alive_s: float | None = None
        self._halted_s: float | None = None
        self._rest: Pose | None = None
        self._was_moving = False
        self._moved_s = -math.inf
        self._leads_s: deque[float] = deque(maxlen=8)
        self.simulator_s: float | None = None  # The latest on /clock.
        self._simulated = False  # Whether the robot's stamps are by that.

    def robot_time_s(self, now_s: float) -> float:
        """By its freshest odometry, or by its simulator's clock, which has a pace of its own."""
        if self._simulated and self.simulator_s is not None:
            return self.simulator_s
        lead_s = max(self._leads_s, default=0.0)
        return now_s if -ODOMETRY_AGE_S < lead_s < 0 else now_s + lead_s

    def hear_stamp(self, stamp_s: float, now_s: float) -> None:
        if stamp_s and self.simulator_s is not None:
            near_s, far_s = abs(stamp_s - self.simulator_s), abs(stamp_s - now_s)
            self._simulated = near_s < SAME_CLOCK_S <= far_s

    def silent_s(self, steady_s: float) -> float:
        return -1.0 if self._alive_s is None else steady_s - self._alive_s

    def moves_under_stop(self, steady_s: float) -> bool:
        return steady_s - self._moved_s < ALARM_S

    def note_life(self, steady_s: float) -> None:
        self._alive_s = steady_s

    def note_halt(self, halted: bool, now_s: float) -> None:
        if not halted:
            self._halted_s, self._rest, self._was_moving = None, None, False
        elif not self._halted_s or now_s < self._halted_s:
            self._halted_s = now_s

    def hear_pose(self, pose: Pose, now_s: float, steady_s: float) -> None:
        """Two samples in a row must show speed, so that one glitch raises no alarm."""
        self.has_odometry = True
        self.note_life(steady_s)
        self.hear_stamp(pose.stamp_s, now_s)
        if pose.stamp_s:
            self._leads_s.append(pose.stamp_s - now_s)
        if self._halted_s is None or now_s - self._halted_s < BRAKING_S:
            return
        rest = self._rest = self._rest or pose
        strayed = math.hypot(pose.x_m - rest.x_m, pose.y_m - rest.y_m) > STILL_M
        speed_mps = math.hypot(pose.speed_mps, pose.side_mps)
        moving = speed_mps > STILL_MPS or abs(pose.turn_rps) > STILL_RPS
        if strayed or (moving and self._was_moving):
            self._moved_s, self._rest = steady_s, pose
        self._was_moving = moving
