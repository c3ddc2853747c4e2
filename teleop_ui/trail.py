"""Where a rover has been, and which part of the site a map should show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assist_common.pose import Pose
from assist_common.records import SiteMap

Point = tuple[float, float]
STEP_M = 0.25
JUMP_M = 5.0  # Farther in one step, the rover was placed and not driven.
MAX_POINTS = 600
MAX_DISTANCE_M = 1e7
MIN_HALF_M = 7.0


def point_of(values: Sequence[float]) -> Point | None:
    """The x and y that a message holds, if it holds a usable pair."""
    if len(values) >= 2 and all(abs(value) < MAX_DISTANCE_M for value in values[:2]):
        return values[0], values[1]
    return None


class Trail:
    def __init__(self) -> None:
        self.pose: Pose | None = None
        self.points: tuple[Point, ...] = ()

    def add(self, pose: Pose) -> None:
        point = point_of((pose.x_m, pose.y_m))
        if point is None or not math.isfinite(pose.yaw_rad + pose.speed_mps):
            return
        step_m = math.dist(point, self.points[-1]) if self.points else math.inf
        if step_m > JUMP_M or (self.pose and pose.stamp_s < self.pose.stamp_s):
            self.points = (point,)
        elif step_m >= STEP_M:
            self.points = (*self.points[1 - MAX_POINTS :], point)
        self.pose = pose


@dataclass(frozen=True)
class Window:
    """A square of the site."""

    x_m: float = 0.0
    y_m: float = 0.0
    half_m: float = 20.0

    def following(self, points: Sequence[Point]) -> "Window":
        """This window while it serves, so that the map holds still; else one that fits."""
        if not points:
            return self
        xs, ys = zip(*points, strict=True)
        half_m = max(0.7 * (max(xs) - min(xs)), 0.7 * (max(ys) - min(ys)), MIN_HALF_M)
        reach_m = max(max(abs(x - self.x_m), abs(y - self.y_m)) for x, y in points)
        if reach_m < 0.88 * self.half_m and self.half_m < 2.2 * half_m:
            return self
        return Window((max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2, half_m)


@dataclass(frozen=True)
class Marker:
    name: str
    place: Point
    yaw_rad: float
    trail: tuple[Point, ...]
    goal: Point | None
    tolerance_m: float


def marker(name: str, trail: Trail, goal: Point | None, tolerance_m: float) -> tuple[Marker, ...]:
    """A rover's marker, once it has a pose, rounded so that sensor noise repaints little."""
    if (pose := trail.pose) is None:
        return ()
    place = round(pose.x_m * 20) / 20, round(pose.y_m * 20) / 20
    tolerance_m = tolerance_m if 0 < tolerance_m < 1e4 else 0.0
    return (Marker(name, place, round(pose.yaw_rad, 2), trail.points, goal, tolerance_m),)


@dataclass(frozen=True)
class Ground:
    site: SiteMap | None = None
    markers: tuple[Marker, ...] = ()
    caption: str = ""
    fault: str = ""
