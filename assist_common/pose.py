"""A robot's place and motion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w


@dataclass(frozen=True, kw_only=True, slots=True)
class Pose:
    """Speeds are in the robot's own frame. Most users need only the fields of the plane."""

    stamp_s: float = 0.0
    x_m: float = 0.0
    y_m: float = 0.0
    yaw_rad: float = 0.0
    speed_mps: float = 0.0
    turn_rps: float = 0.0
    side_mps: float = 0.0

    z_m: float = 0.0
    roll_rad: float = 0.0
    pitch_rad: float = 0.0
    climb_mps: float = 0.0
    roll_rps: float = 0.0
    pitch_rps: float = 0.0

    # These are only written: the frames of an Odometry message, and its stated errors.
    frame: str = ""
    child_frame: str = ""
    variance_m2: float = 0.0
    variance_rad2: float = 0.0

    @property
    def tilt_rad(self) -> float:
        """The angle between the robot's up and the world's."""
        return math.acos(math.cos(self.roll_rad) * math.cos(self.pitch_rad))

    @property
    def orientation(self) -> Quaternion:
        return quaternion_of(self.roll_rad, self.pitch_rad, self.yaw_rad)


def quaternion_of(roll_rad: float, pitch_rad: float, yaw_rad: float) -> Quaternion:
    """x, y, z, w."""
    halves = (roll_rad / 2, pitch_rad / 2, yaw_rad / 2)
    (cr, cp, cy), (sr, sp, sy) = map(math.cos, halves), map(math.sin, halves)
    return (
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    )


def pose_from(
    stamp_s: float,
    position: Vector,
    orientation: Quaternion,
    linear: Vector = (0.0, 0.0, 0.0),
    angular: Vector = (0.0, 0.0, 0.0),
) -> Pose:
    x, y, z, w = orientation
    return Pose(
        stamp_s=stamp_s,
        x_m=position[0],
        y_m=position[1],
        z_m=position[2],
        roll_rad=math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
        pitch_rad=math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x)))),
        yaw_rad=math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
        speed_mps=linear[0],
        side_mps=linear[1],
        climb_mps=linear[2],
        roll_rps=angular[0],
        pitch_rps=angular[1],
        turn_rps=angular[2],
    )


def axes_of(orientation: Sequence[float]) -> tuple[Vector, Vector, Vector]:
    """Where the x, y and z of a frame with this quaternion point."""
    x, y, z, w = orientation
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
        (2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
        (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    )
