"""Where a rover has been, and which part of the site a map should show."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from assist_common.pose import Pose
from assist_common.sensors import MAX_DISTANCE_M, Backdrop, Fix, Point

STEP_M = 0.25
JUMP_M = 5.0  # Farther in one step, the rover was placed and not driven.
MAX_POINTS = 600
MIN_HALF_M = 7.0
ZOOMS = (-2, 7)  # Each step doubles the least width of the map.


def point_of(values: Sequence[float]) -> Point | None:
    """The x and y that a message holds, if it holds a usable pair."""
    if len(values) >= 2 and all(abs(value) < MAX_DISTANCE_M for value in values[:2]):
        return values[0], values[1]
    return None


class Trail:
    """`by_fixes` puts it in the map's frame, which odometry alone cannot do.

    A localiser such as AMCL speaks only now and then, so odometry carries each fix on.
    """

    def __init__(self, *, by_fixes: bool = False) -> None:
        self.pose: Pose | None = None
        self.points: tuple[Point, ...] = ()
        self.by_fixes = by_fixes
        self._odometry: Pose | None = None

    def add(self, news: Pose | Fix) -> None:
        pose = news.pose if isinstance(news, Fix) else news
        if not (point_of((pose.x_m, pose.y_m)) and math.isfinite(pose.yaw_rad + pose.speed_mps)):
            return
        if isinstance(news, Fix) or not self.by_fixes:
            self._move(pose)
            return
        last, self._odometry = self._odometry, pose
        if last and (here := self.pose):
            step = complex(pose.x_m - last.x_m, pose.y_m - last.y_m)
            step *= cmath.rect(1, here.yaw_rad - last.yaw_rad)
            yaw_rad = math.remainder(here.yaw_rad + pose.yaw_rad - last.yaw_rad, math.tau)
            if abs(step) <= JUMP_M:
                self._move(
                    replace(
                        here, x_m=here.x_m + step.real, y_m=here.y_m + step.imag, yaw_rad=yaw_rad
                    )
                )

    def _move(self, pose: Pose) -> None:
        point = pose.x_m, pose.y_m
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

    def following(self, points: Sequence[Point], least_m: float = MIN_HALF_M) -> "Window":
        """This window while it serves, so that the map holds still; else one that fits."""
        if not points:
            return self
        xs, ys = zip(*points, strict=True)
        half_m = max(0.7 * (max(xs) - min(xs)), 0.7 * (max(ys) - min(ys)), least_m)
        reach_m = max(max(abs(x - self.x_m), abs(y - self.y_m)) for x, y in points)
        if reach_m < 0.88 * self.half_m and self.half_m < 2.2 * half_m:
            return self
        return Window((max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2, half_m)


class Viewport:
    """The window of one map, as its viewer zooms it."""

    def __init__(self) -> None:
        self.window = Window()
        self._zoom = 0

    def zoom(self, steps_out: int) -> None:
        self._zoom = min(max(self._zoom + steps_out, ZOOMS[0]), ZOOMS[1])
        self.window = replace(self.window, half_m=MIN_HALF_M * 2.0**self._zoom)

    def follow(self, points: Sequence[Point]) -> Window:
        """Zoomed in, it keeps only the first point in view."""
        wanted = points[:1] if self._zoom < 0 else points
        self.window = self.window.following(wanted, MIN_HALF_M * 2.0**self._zoom)
        return self.window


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


def extent(markers: Sequence[Marker]) -> list[Point]:
    return [point for each in markers for point in (each.place, each.goal) if point]


@dataclass(frozen=True)
class Ground:
    """A map to draw. Every point is in metres in its frame."""

    backdrop: Backdrop | None = None
    markers: tuple[Marker, ...] = ()
    caption: str = ""
    fault: str = ""
    window: Window = field(default_factory=Window)
    scan: tuple[Point, ...] = ()
