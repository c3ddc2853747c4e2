"""What one robot sensed and was told during one request."""

import cmath
import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from assist_common.pose import Pose
from assist_common.records import ArmState, Command, ControlState, ToolCommand, ToolState
from assist_common.sensors import Scan
from assist_common.standard import Velocity

T = TypeVar("T")


@dataclass
class Series(Generic[T]):
    """In order of time, on the mission clock."""

    times_s: list[float] = field(default_factory=list)
    values: list[T] = field(default_factory=list)

    def add(self, time_s: float, value: T) -> None:
        place = bisect_right(self.times_s, time_s)
        self.times_s.insert(place, time_s)
        self.values.insert(place, value)

    def at(self, time_s: float, within_s: float = math.inf) -> T | None:
        """The latest by then, unless it was older than `within_s`."""
        place = bisect_right(self.times_s, time_s) - 1
        fresh = place >= 0 and time_s - self.times_s[place] <= within_s
        return self.values[place] if fresh else None

    def between(self, from_s: float, until_s: float) -> "Series[T]":
        part = slice(bisect_right(self.times_s, from_s), bisect_right(self.times_s, until_s))
        return Series(self.times_s[part], self.values[part])

    def since(self, time_s: float) -> list[T]:
        return self.values[bisect_right(self.times_s, time_s) :]


@dataclass
class Course:
    poses: Series[Pose] = field(default_factory=Series)  # In the map's frame.
    scans: Series[Scan] = field(default_factory=Series)  # From the robot's centre, in degrees.
    control: Series[ControlState] = field(default_factory=Series)
    velocities: Series[Velocity] = field(default_factory=Series)  # What the base was told.
    operator_commands: Series[Command] = field(default_factory=Series)
    autonomy_commands: Series[Command] = field(default_factory=Series)
    autonomy_velocities: Series[Velocity] = field(default_factory=Series)  # Of `autonomy_topic`.
    tool_commands: Series[ToolCommand] = field(default_factory=Series)
    tool_states: Series[ToolState] = field(default_factory=Series)
    arm_states: Series[ArmState] = field(default_factory=Series)


def in_the_map(odometry: Series[Pose], fixes: Series[Pose]) -> Series[Pose]:
    """Odometry carries each of a localiser's fixes on. Before the first, there is no pose."""
    if not odometry.values:
        return fixes
    placed: Series[Pose] = Series()
    for time_s, pose in zip(odometry.times_s, odometry.values, strict=True):
        if (place := bisect_right(fixes.times_s, time_s) - 1) < 0:
            continue
        fix, then = fixes.values[place], odometry.at(fixes.times_s[place]) or odometry.values[0]
        turn_rad = fix.yaw_rad - then.yaw_rad
        step = complex(pose.x_m - then.x_m, pose.y_m - then.y_m) * cmath.rect(1, turn_rad)
        yaw_rad = math.remainder(pose.yaw_rad + turn_rad, math.tau)
        here = replace(pose, x_m=fix.x_m + step.real, y_m=fix.y_m + step.imag, yaw_rad=yaw_rad)
        placed.add(time_s, here)
    return placed
