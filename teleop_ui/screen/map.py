"""The overhead map as marks: robots with their trails and goals, a scan, and a scale."""

import cmath
import math
from collections.abc import Iterator

from assist_common.sensors import Point
from teleop_ui.screen.pane import NIGHT, Chip, Mark, Pane
from teleop_ui.trail import Ground, Marker

WHITE, ROBOT, GOAL, HIT, UNMAPPED = "#ffffff", "#35c2ff", "#5fd38d", "#ff2d55", "#2b323d"
ARROW = (13, -9 + 9j, -4, -9 - 9j)


def map_pane(ground: Ground, share: int = 1) -> Pane:
    marks = [mark for each in ground.markers for mark in _route(each)]
    if ground.scan:
        marks.append(Mark("dots", ground.scan, HIT, width_px=3.5))
    marks += [mark for each in ground.markers for mark in _robot(each)]
    faults = (Chip(fault, "bad") for fault in ground.fault.split(" · ") if fault)
    return Pane(
        "map",
        "Map",
        share,
        UNMAPPED,
        backdrop=ground.backdrop,
        window=ground.window,
        marks=(*marks, *_scale(ground.window.half_m)),
        high=(Chip(ground.caption), *faults),
    )


def flag(at: Point, colour: str, radius_m: float = 0.0) -> Iterator[Mark]:
    yield Mark("circle", (at,), colour, width_px=2.5, radius=radius_m, radius_px=7, halo=True)
    yield Mark("line", (at,), colour, width_px=2.5, pixels=((0, 0), (0, 24)), halo=True)
    yield Mark("polygon", (at,), NIGHT, colour, 1, pixels=((1, 25), (17, 19), (1, 13)))


def _route(robot: Marker) -> Iterator[Mark]:
    """The trail's last step is a mark of its own, so that a page is not sent the rest again."""
    for points in (robot.trail, (*robot.trail[-1:], robot.place)):
        yield Mark("line", points, WHITE, width_px=2, halo=True)
    if robot.goal:
        yield Mark("line", (robot.place, robot.goal), NIGHT, dashes=(4, 3))
        yield from flag(robot.goal, GOAL, robot.tolerance_m)


def _robot(robot: Marker) -> Iterator[Mark]:
    corners = (corner * cmath.rect(1, robot.yaw_rad) for corner in ARROW)
    pixels = tuple((corner.real, corner.imag) for corner in corners)
    yield Mark("polygon", (robot.place,), NIGHT, ROBOT, 2, pixels)
    if robot.name:
        yield Mark("tag", (robot.place,), pixels=((0, -24),), text=robot.name, size_px=11)


def _scale(half_m: float) -> Iterator[Mark]:
    most_m = half_m / 2
    decade = 10 ** math.floor(math.log10(most_m))
    length_m = decade * next((step for step in (5, 2) if step * decade <= most_m), 1)
    yield Mark("line", ((0, 0), (length_m, 0)), WHITE, width_px=2, halo=True, pinned=True)
    text = f"{length_m:g} m"
    yield Mark("tag", ((0, 0),), pixels=((-30, 0),), pinned=True, text=text, size_px=11)
