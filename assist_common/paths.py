"""The geometry of a drawn path, shared by the console that draws it and the router that follows it.

A place in the plane is a complex number of metres. A robot goes straight along each leg, and turns
on the spot between them.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

from assist_common.pose import Pose
from assist_common.records import DrawnPath, RoverInfo, Spots

MAX_WAYPOINTS = 32
MAX_PATCHES = 16
MAX_PLACE_M = 1e7
LEAST_LEG_M = 0.05


@dataclass(frozen=True)
class Stance:
    """Where a robot stands, and which way it faces."""

    place: complex = 0j
    yaw_rad: float = 0.0

    @property
    def numbers(self) -> tuple[float, ...]:
        return self.place.real, self.place.imag, self.yaw_rad

    def outward(self, own: complex) -> complex:
        """A place that is given as ahead and to the left, in the frame that the robot is in."""
        return self.place + own * cmath.rect(1, self.yaw_rad)

    def inward(self, place: complex) -> complex:
        return (place - self.place) * cmath.rect(1, -self.yaw_rad)


@dataclass(frozen=True)
class Leg:
    start: complex
    end: complex
    backwards: bool = False

    @property
    def length_m(self) -> float:
        return abs(self.end - self.start)

    @property
    def yaw_rad(self) -> float:
        """The way that the robot faces on it."""
        return cmath.phase(self.start - self.end if self.backwards else self.end - self.start)

    def at(self, along_m: float) -> complex:
        """It goes on past both ends."""
        return self.start + (self.end - self.start) * along_m / self.length_m

    def along_m(self, place: complex) -> float:
        return ((place - self.start) / (self.end - self.start)).real * self.length_m

    def distance_m(self, place: complex) -> float:
        return abs(place - self.at(min(max(self.along_m(place), 0.0), self.length_m)))


@dataclass(frozen=True)
class Patch:
    """A disc to keep out of."""

    centre: complex
    radius_m: float


def stance_of(pose: Pose) -> Stance:
    return Stance(complex(pose.x_m, pose.y_m), pose.yaw_rad)


def stance_from(numbers: Sequence[float]) -> Stance:
    return Stance(complex(numbers[0], numbers[1]), numbers[2])


def turn_rad(start_rad: float, end_rad: float) -> float:
    """The shorter way round. Positive is to the left."""
    return math.remainder(end_rad - start_rad, math.tau)


def path_fault(path: DrawnPath) -> str:
    """Why the other functions cannot be given this path; empty if they can."""
    numbers = (*path.points, *path.heading, *path.origin, *path.odometry)
    if not all(abs(number) < MAX_PLACE_M for number in numbers):
        return "it holds a number that is not a place"
    if len(path.points) != 2 * len(path.backwards) or len(path.backwards) > MAX_WAYPOINTS:
        return f"it must have up to {MAX_WAYPOINTS} waypoints, each with its direction"
    if (len(path.origin), len(path.odometry)) != (3, 3) or len(path.heading) > 1:
        return "it must have one origin, and one heading at most"
    return "" if path.points or path.heading else "it is empty"


def legs_of(path: DrawnPath) -> list[Leg]:
    """A waypoint that lies on the one before makes no leg."""
    legs, start = [], stance_from(path.origin).place
    for x_m, y_m, backwards in zip(
        path.points[::2], path.points[1::2], path.backwards, strict=True
    ):
        if abs((end := complex(x_m, y_m)) - start) >= LEAST_LEG_M:
            legs.append(Leg(start, end, backwards))
            start = end
    return legs


def length_m(legs: Sequence[Leg]) -> float:
    return sum(leg.length_m for leg in legs)


def flat(places: Sequence[complex]) -> tuple[float, ...]:
    return tuple(number for place in places for number in (place.real, place.imag))


def patches_of(keep_out: Sequence[float]) -> list[Patch]:
    """From `Reply.keep_out`. What is no disc is left out."""
    triples = zip(keep_out[::3], keep_out[1::3], keep_out[2::3], strict=False)
    return [
        Patch(complex(x_m, y_m), radius_m)
        for x_m, y_m, radius_m in triples
        if abs(x_m) + abs(y_m) < MAX_PLACE_M and 0 < radius_m < MAX_PLACE_M
    ][:MAX_PATCHES]


def keep_out_of(patches: Sequence[Patch]) -> tuple[float, ...]:
    return tuple(n for each in patches for n in (*flat([each.centre]), each.radius_m))


def frame_of(robot: RoverInfo) -> str:
    """What a `Spot` calls the frame that the robot's places are in."""
    return "map" if robot.pose_topic or robot.simulated else robot.id


def patches_to_avoid(news: Spots) -> list[Patch]:
    return [patch for each in news.spots for patch in patches_of((*each.centre, each.radius_m))]
