"""A rover's place and motion on the plane."""

import math
from dataclasses import dataclass
from typing import Any

from assist_common.convert import stamp_s


@dataclass(frozen=True, kw_only=True, slots=True)
class Pose:
    stamp_s: float = 0.0
    x_m: float = 0.0
    y_m: float = 0.0
    yaw_rad: float = 0.0
    speed_mps: float = 0.0
    turn_rps: float = 0.0
    side_mps: float = 0.0


def pose_of(odometry: Any) -> Pose:
    """From a nav_msgs/Odometry."""
    place, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    return Pose(
        stamp_s=stamp_s(odometry.header.stamp),
        x_m=place.x,
        y_m=place.y,
        yaw_rad=math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z)),
        speed_mps=odometry.twist.twist.linear.x,
        turn_rps=odometry.twist.twist.angular.z,
        side_mps=odometry.twist.twist.linear.y,
    )


def tilt_of(orientation: Any) -> float:
    """The angle in radians between a body's up and the world's, from a geometry_msgs/Quaternion."""
    lean = math.hypot(orientation.x, orientation.y)
    return 2 * math.atan2(lean, math.hypot(orientation.z, orientation.w))
