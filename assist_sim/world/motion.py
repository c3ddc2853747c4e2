"""What both bridges work out about a rover's pose and wheels."""

import math
from typing import NamedTuple

from assist_common.pose import Quaternion, Vector, quaternion_of
from assist_sim.site import CHASSIS, Pose, Site
from assist_tasks.chassis import Chassis

SENSOR_HZ = 10
# Gazebo differentiates poses, which spikes on a teleport and as the heading wraps. So a speed above
# this is dropped, and the rates of turn are the IMU's.
JUMP_MPS = 10.0
_DROP_M = 0.05
_SILENCE_S = 0.5


class Placement(NamedTuple):
    """A pose as SDF writes it."""

    x: float
    y: float
    z: float
    roll: float
    pitch: float
    yaw: float

    @property
    def quaternion(self) -> Quaternion:
        return quaternion_of(self.roll, self.pitch, self.yaw)


def model_name(rover: str) -> str:
    """A rover's name inside Gazebo, where ids such as `world` and `site` are taken."""
    return f"model_{rover}"


def props_name(rover: str) -> str:
    """That of the model which holds what is laid out for its arm."""
    return f"props_{rover}"


def placement(site: Site, pose: Pose, chassis: Chassis = CHASSIS) -> Placement:
    """Where to let a rover go: inside the fence, clear of rocks, just above the ground."""
    x, y = _free_spot(site, pose.x, pose.y, chassis.radius_m)
    east, north = site.gradient_at(x, y)
    c, s = math.cos(pose.heading_rad), math.sin(pose.heading_rad)
    pitch = -math.atan(east * c + north * s)
    roll = math.atan((north * c - east * s) * math.cos(pitch))
    return Placement(x, y, site.height_at(x, y) + _DROP_M, roll, pitch, pose.heading_rad)


def _free_spot(site: Site, x: float, y: float, radius_m: float) -> tuple[float, float]:
    limit_m = site.limit_m - radius_m
    x, y = _clamp(x, limit_m), _clamp(y, limit_m)
    for thing in site.obstacles:
        reach_m = thing.radius_m + radius_m
        if math.hypot(x - thing.x, y - thing.y) < reach_m:
            away = math.atan2(y - thing.y, x - thing.x)
            x, y = thing.x + reach_m * math.cos(away), thing.y + reach_m * math.sin(away)
    return x, y


def to_body(vector: Vector, quaternion: tuple[float, float, float, float]) -> Vector:
    """A map-frame vector as a body with that orientation (x, y, z, w) sees it."""
    (a, b, c), (x, y, z, w) = vector, quaternion
    p, q, r = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
    return a + w * p + q * z - r * y, b + w * q + r * x - p * z, c + w * r + p * y - q * x


class Wheels:
    """The speed and turn rate to drive at. A simulator would keep the last command for ever."""

    def __init__(self) -> None:
        self._heard_s = -math.inf

    def command(self, speed_mps: float, turn_radps: float, now_s: float) -> tuple[float, float]:
        """Limit a command to what the motors can do; one that is not a number is a stop."""
        self._heard_s = now_s
        if not (math.isfinite(speed_mps) and math.isfinite(turn_radps)):
            return 0.0, 0.0
        return _clamp(speed_mps, CHASSIS.max_speed_mps), _clamp(turn_radps, CHASSIS.max_turn_radps)

    def silent(self, now_s: float) -> bool:
        return now_s - self._heard_s > _SILENCE_S


def _clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))
