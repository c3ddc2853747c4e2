"""The arm's joints and motors, from which its model is written. At 0 they are in the ready pose."""

import math
from dataclasses import dataclass

from assist_common.pose import Vector
from assist_tasks.mars_arm import FINGER_GAP_M, READY_M

CAMERA_FOV_RAD = 1.3
_SHOULDER_M = (0.22, READY_M[1], 0.58)
_UPPER_ARM_M, _FOREARM_M = 0.6, 0.8
_X, _Y, _Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Motor:
    """A joint that a spring and a damper pull to its target, so that an obstacle can stop it."""

    name: str
    link: str
    place_m: Vector  # In base_link.
    axis: Vector
    limits: tuple[float, float]
    stiffness: float  # N m / rad, or N / m.
    lag_s: float = 0.08
    start: float = 0.0  # Its first target.
    max_speed: float = 3.0

    @property
    def damping(self) -> float:
        return self.stiffness * self.lag_s

    def limb_to(self, other: "Motor") -> tuple[list[float], float]:
        """The pose, in this one's link, and the length of a beam to the other."""
        x, _, z = (b - a for a, b in zip(self.place_m, other.place_m, strict=True))
        return [x / 2, 0.0, z / 2, 0.0, -math.atan2(z, x), 0.0], math.hypot(x, z)


def _above_tool(height_m: float) -> Vector:
    return READY_M[0], READY_M[1], READY_M[2] + height_m


def _elbow(wrist_m: Vector) -> Vector:
    x, y, z = _SHOULDER_M
    span_m = math.dist(_SHOULDER_M, wrist_m)
    cosine = (_UPPER_ARM_M**2 + span_m**2 - _FOREARM_M**2) / (2 * _UPPER_ARM_M * span_m)
    rise_rad = math.atan2(wrist_m[2] - z, wrist_m[0] - x) + math.acos(cosine)
    return x + _UPPER_ARM_M * math.cos(rise_rad), y, z + _UPPER_ARM_M * math.sin(rise_rad)


_WRIST_M = _above_tool(0.24)
ARM = (
    Motor("arm_1", "turret", (*_SHOULDER_M[:2], 0.49), _Z, (-1.0, 2.4), 1000.0),
    Motor("arm_2", "upper_arm", _SHOULDER_M, _Y, (-0.45, 2.8), 1000.0),
    Motor("arm_3", "forearm", _elbow(_WRIST_M), _Y, (-2.5, 0.3), 600.0),
    Motor("arm_4", "wrist", _WRIST_M, _Y, (-2.4, 2.0), 60.0),
    Motor("arm_5", "hand", _above_tool(0.18), _X, (-1.2, 1.2), 60.0),
    Motor("arm_6", "gripper", _above_tool(0.14), _Z, (-6.2, 6.2), 30.0),
)
OPEN_M = FINGER_GAP_M / 2
# A finger that loses touch for one step would, without this limit, leap into what it holds.
FINGER_MPS = 0.08
_FINGER = {"stiffness": 400.0, "lag_s": 0.02, "start": OPEN_M, "max_speed": FINGER_MPS}
FINGERS = tuple(
    Motor(name, f"{name}_pad", READY_M, (0.0, y, 0.0), (-0.005, 0.055), **_FINGER)
    for name, y in (("finger_left", 1.0), ("finger_right", -1.0))
)
MOTORS = (*ARM, *FINGERS)
