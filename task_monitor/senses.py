"""Odometry, tilt and the drive command, put together into steps."""

import math

from assist_common.pose import Pose
from assist_common.records import Mobility
from assist_tasks.base import Step
from assist_tasks.progress_meter import ProgressMeter

COMMAND_LIFE_S = 0.35  # On the steady clock; after that the drive's watchdog has stopped it.
GAP_S = 2.0
TILT_WARNING_RAD = math.radians(20)
SLIP_WARNING = 0.6


class Senses:
    def __init__(self) -> None:
        self.pose: Pose | None = None
        self._tilt_rad = self._slip = 0.0
        self._command = (0.0, 0.0)
        self._commanded_s = -math.inf
        self._progress = ProgressMeter(window=0.8)
        self._idle_s = 0.0

    def on_tilt(self, tilt_rad: float) -> None:
        if math.isfinite(tilt_rad):
            self._tilt_rad = tilt_rad

    def on_velocity(self, speed_mps: float, turn_rps: float, steady_s: float) -> None:
        self._command = (speed_mps, turn_rps) if math.isfinite(speed_mps + turn_rps) else (0.0, 0.0)
        self._commanded_s = steady_s

    def on_pose(self, pose: Pose, steady_s: float) -> Step | None:
        """The step since the last pose. None after a gap, or if the clock went back."""
        before, self.pose = self.pose, pose
        if before is None or not 0 <= pose.stamp_s - before.stamp_s <= GAP_S:
            self._progress.reset()
            return None
        duration_s = pose.stamp_s - before.stamp_s
        in_force = steady_s - self._commanded_s <= COMMAND_LIFE_S
        speed_mps, turn_rps = self._command if in_force else (0.0, 0.0)
        left_rad = math.remainder(pose.yaw_rad - before.yaw_rad, math.tau)
        east_m, north_m = pose.x_m - before.x_m, pose.y_m - before.y_m
        forward_m = east_m * math.cos(pose.yaw_rad) + north_m * math.sin(pose.yaw_rad)
        step = Step(
            duration_s=duration_s,
            commanded_m=abs(speed_mps) * duration_s,
            moved_m=forward_m * math.copysign(1, speed_mps),
            commanded_rad=abs(turn_rps) * duration_s,
            turned_rad=left_rad * math.copysign(1, turn_rps),
            tilt_rad=self._tilt_rad,
        )
        self._idle_s = 0.0 if speed_mps else self._idle_s + duration_s
        if self._idle_s > 1.0:
            self._progress.reset()
        self._slip = max(0.0, min(1.0, 1 - self._progress.add(step.commanded_m, step.moved_m)))
        return step

    def mobility(self) -> Mobility:
        return Mobility(
            stamp_s=self.pose.stamp_s if self.pose else 0.0,
            tilt_rad=self._tilt_rad,
            slip=self._slip,
            tilt_warning=self._tilt_rad > TILT_WARNING_RAD,
            slip_warning=self._slip > SLIP_WARNING,
        )
