"""A path's figures: the footprint swept along it, its waypoints, and where the last one failed."""

import math
from collections.abc import Iterator, Sequence

from assist_common.paths import Leg, Stance, legs_of, path_fault, turn_rad
from assist_common.records import DrawnPath, PathReport, RobotShape
from assist_common.states import PathState
from teleop_ui.operator.modes.path.draft import Draft, Handle
from teleop_ui.operator.overlay import Figure, disc, footprint, nose

AHEAD, BACK, CHOSEN, FORBIDDEN = "#35c2ff", "#c792ff", "#ffd60a", "#ff2d55"
TURNED_RAD = 0.3  # A smaller turn sweeps little that the legs do not.


def swept(legs: Sequence[Leg], yaw_rad: float, shape: RobotShape) -> Iterator[Figure]:
    for leg in legs:
        colour = BACK if leg.backwards else AHEAD
        yield from _turn(leg.start, turn_rad(yaw_rad, leg.yaw_rad), shape)
        ahead_m, yaw_rad = -leg.length_m if leg.backwards else leg.length_m, leg.yaw_rad
        places = footprint(Stance(leg.start, yaw_rad), shape, ahead_m)
        yield Figure(places, colour, colour, dashed=leg.backwards)


def sent(path: DrawnPath, shape: RobotShape) -> list[Figure]:
    return [] if path_fault(path) else [*swept(legs_of(path), path.origin[2], shape)]


def drafted(draft: Draft, shape: RobotShape) -> Iterator[Figure]:
    legs, end = draft.legs, draft.end
    for n, patch in enumerate(draft.patches):
        line = CHOSEN if draft.selected == Handle("patch", n) else FORBIDDEN
        yield Figure(disc(patch.centre, patch.radius_m), line, FORBIDDEN, 0.3)
        yield Figure((patch.centre,), text="keep out")
    yield from swept(legs, draft.start.yaw_rad, shape)
    arriving_rad = legs[-1].yaw_rad if legs else draft.start.yaw_rad
    yield from _turn(end.place, turn_rad(arriving_rad, end.yaw_rad), shape)
    colour = CHOSEN if draft.selected == Handle("heading") else "#ffffff"
    yield Figure(footprint(end, shape), colour)
    yield Figure(nose(end, shape), "", colour, 0.6)
    for n, waypoint in enumerate(draft.waypoints):
        if draft.selected == Handle("waypoint", n):
            yield Figure(disc(waypoint.place, 0.6 * shape.width_m), CHOSEN, dashed=draft.lifted)
        yield Figure(disc(waypoint.place, 0.1 * shape.width_m), "#ffffff", "#ffffff", 1.0)
        yield Figure((waypoint.place,), text=f"{n + 1}{' back' if waypoint.backwards else ''}")


def failure(report: PathReport | None, shape: RobotShape) -> list[Figure]:
    if not (report and report.state == PathState.FAILED and len(report.position) == 2):
        return []
    place, radius_m = complex(*report.position), shape.length_m
    if not abs(place) < math.inf:
        return []
    return [
        Figure(disc(place, radius_m), FORBIDDEN, dashed=True),
        Figure((place,), text=f"gave up: {report.code.replace('_', ' ')}"),
    ]


def _turn(place: complex, by_rad: float, shape: RobotShape) -> Iterator[Figure]:
    if abs(by_rad) > TURNED_RAD:
        yield Figure(disc(place, math.hypot(shape.length_m, shape.width_m) / 2), "", AHEAD, 0.15)
