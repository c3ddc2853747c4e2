"""Robots that have a NavSatFix, on a plot in metres with north up, or on a site's map tiles.

The plot is the Mercator projection that tiles use, scaled to be true at its origin. It is not the
robot's own frame, so nothing is picked on it, and a robot is a dot, as a fix has no heading.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from assist_common.records import SiteInfo
from assist_common.sensors import Backdrop, GeoFix, Point
from teleop_ui import tiles, words
from teleop_ui.screen.map import ROBOT, WHITE, map_pane
from teleop_ui.screen.pane import NIGHT, Chip, Mark, Pane
from teleop_ui.trail import MAX_POINTS, Ground, Window

EARTH_M = 6_378_137.0
MAX_LATITUDE_DEG = 85.05  # Where the tiles end.
STEP_M, JUMP_M = 1.0, 200.0
MIN_HALF_M = 40.0
REACH_M = 50_000.0  # From the origin, within which the scale is true to 1% at 50° of latitude.
GRID = "#3c4553"


def mercator(fix: GeoFix) -> Point:
    """In radians of the equator."""
    latitude_deg = min(max(fix.latitude_deg, -MAX_LATITUDE_DEG), MAX_LATITUDE_DEG)
    return math.radians(fix.longitude_deg), math.asinh(math.tan(math.radians(latitude_deg)))


def offset_m(origin: Point, place: Point) -> Point:
    """To the east and to the north."""
    scale = _scale_m(origin)
    return scale * math.remainder(place[0] - origin[0], math.tau), scale * (place[1] - origin[1])


def _scale_m(origin: Point) -> float:
    return EARTH_M / math.cosh(origin[1])


class GeoTrail:
    def __init__(self) -> None:
        self.fix: GeoFix | None = None  # The last good one.
        self.lost = False
        self.points: tuple[Point, ...] = ()

    def add(self, fix: GeoFix) -> None:
        self.lost = not math.isfinite(fix.latitude_deg + fix.longitude_deg)
        if self.lost:
            return
        self.fix, place = fix, mercator(fix)
        step_m = math.hypot(*offset_m(self.points[-1], place)) if self.points else math.inf
        if step_m > JUMP_M:
            self.points = (place,)
        elif step_m >= STEP_M:
            self.points = (*self.points[1 - MAX_POINTS :], place)


class Plot:
    """It holds still while its robots stay in view."""

    def __init__(self) -> None:
        self._origin: Point | None = None
        self._window = Window(half_m=MIN_HALF_M)
        self._mosaic: tiles.Mosaic | None = None  # Kept until the next has loaded.

    def pane(self, trails: Mapping[str, GeoTrail], site: SiteInfo, caption: str, old: str) -> Pane:
        """`old` says whose place is not live."""
        places = {name: mercator(trail.fix) for name, trail in trails.items() if trail.fix}
        if not places:
            return map_pane(Ground(caption=caption, fault="No satellite fix", window=self._window))
        first = next(iter(places.values()))
        if self._origin is None or math.hypot(*offset_m(self._origin, first)) > REACH_M:
            self._origin, self._mosaic = first, None
        origin = self._origin
        points = {name: _rounded(offset_m(origin, place)) for name, place in places.items()}
        window = self._window = self._window.following([*points.values()], MIN_HALF_M)
        backdrop, fault = self._tiles(site.map_tiles, origin) if site.map_tiles else (None, "")
        lost = [name for name, trail in trails.items() if trail.lost]
        faults = (f"No satellite fix: {words.some(lost, 2)}" if lost else "", old, fault)
        pane = map_pane(Ground(backdrop, (), caption, " · ".join(filter(None, faults)), window))
        marks = [] if backdrop else [*_grid(window)]
        for name, point in points.items():
            trail = tuple(_rounded(offset_m(origin, each)) for each in trails[name].points)
            marks += _robot(name, point, trail)
        told = [_position(trails[name]) for name in points if len(points) == 1]
        high = (*pane.high, Chip(" · ".join(("North is up", *told)), minor=True))
        credit = (Chip(site.map_credit),) if backdrop and site.map_credit else ()
        return replace(pane, marks=(*marks, *pane.marks), high=(*high, *credit))

    def _tiles(self, address: str, origin: Point) -> tuple[Backdrop | None, str]:
        scale, window = _scale_m(origin), self._window
        centre = origin[0] + window.x_m / scale, origin[1] + window.y_m / scale
        loaded, fault = tiles.around(address, centre, window.half_m / scale)
        if (mosaic := loaded or self._mosaic) is None:
            return None, fault
        self._mosaic, corner = mosaic, offset_m(origin, mosaic.corner)
        return Backdrop(mosaic.picture, *corner, scale * mosaic.width, scale * mosaic.height), fault


def _rounded(point: Point) -> Point:
    return round(point[0], 1), round(point[1], 1)


def _position(trail: GeoTrail) -> str:
    return f"{trail.fix.latitude_deg:.5f}, {trail.fix.longitude_deg:.5f}" if trail.fix else ""


def _robot(name: str, point: Point, trail: tuple[Point, ...]) -> Iterator[Mark]:
    yield Mark("line", trail, WHITE, width_px=2, halo=True)
    yield Mark("circle", (point,), NIGHT, ROBOT, 2, radius_px=7)
    yield Mark("tag", (point,), pixels=((0, -20),), text=name, size_px=11)


def _grid(window: Window) -> Iterator[Mark]:
    """Wider than the window, as a pane may be."""
    step_m, reach_m = 10 ** math.floor(math.log10(window.half_m)), 3 * window.half_m
    step_m *= 2 if window.half_m > 5 * step_m else 1
    x, y = (round(each / step_m) * step_m for each in (window.x_m, window.y_m))
    count = math.ceil(reach_m / step_m)
    for at in (step_m * number for number in range(-count, count + 1)):
        yield Mark("line", ((x + at, y - reach_m), (x + at, y + reach_m)), GRID, width_px=1)
        yield Mark("line", ((x - reach_m, y + at), (x + reach_m, y + at)), GRID, width_px=1)
