"""Make a site from a seed, on made-up ground or on given heights."""

import math
from dataclasses import dataclass

import numpy as np

from assist_sim.site import relief
from assist_sim.site.model import SAMPLES, SIZE_M, Grid, Place, Site, coordinates
from assist_tasks.chassis import CHASSIS
from assist_tasks.ground import Obstacle, Sand

HABITAT = Obstacle(x=-10.0, y=0.0, radius_m=3.0, height_m=3.4, mapped=True)
STEEPEST_RAD = math.radians(22)
_YARD = Place(-3.0, 0.0)
_YARD_RADIUS_M = 6.5
_PLACE_RADIUS_M = 3.0
_PASSAGE_M = 2 * CHASSIS.radius_m + 0.5  # Between any two obstacles, a rover can turn round.


@dataclass(frozen=True)
class _Route:
    """The straight way from the habitat to a sample site. Hazards are (share of the way, ...)."""

    bearing_deg: float
    length_m: float
    rocks: tuple[tuple[float, float], ...]  # (..., metres to one side)
    sand: tuple[tuple[float, float, float, float], ...] = ()  # (..., aside, radius, softness)
    rise_m: float = 0.0

    def at(self, share: float, aside_m: float = 0.0) -> Place:
        bearing = math.radians(self.bearing_deg)
        c, s, along_m = math.cos(bearing), math.sin(bearing), share * self.length_m
        return Place(along_m * c - aside_m * s, along_m * s + aside_m * c)


_ROUTES = {
    "site_1": _Route(0, 18, rocks=((0.5, 0.4), (0.72, -2.6))),
    "site_2": _Route(
        60, 22, rocks=((0.36, 0.6), (0.42, -2.2), (0.8, -1.2)), sand=((0.6, -1.0, 2.4, 0.85),)
    ),
    "site_3": _Route(
        -60,
        26,
        rocks=((0.27, 0.5), (0.35, -1.7), (0.4, 2.2), (0.72, -0.4), (0.8, 2.0), (0.83, -2.2)),
        sand=((0.54, 0.4, 2.8, 1.0),),
        rise_m=2.0,
    ),
}


def generate(seed: int, ground: Grid | None = None) -> Site:
    """The habitat at the origin, and three sample sites across ever harder ground."""
    rng = np.random.default_rng(seed)
    mirror = int(rng.choice((-1, 1)))
    routes = {
        name: _Route(
            mirror * r.bearing_deg + rng.uniform(-8, 8), r.length_m, r.rocks, r.sand, r.rise_m
        )
        for name, r in _ROUTES.items()
    }
    places = {"habitat": Place(0.0, 0.0), **{name: r.at(1) for name, r in routes.items()}}
    heights = _ground(rng, list(routes.values())) if ground is None else ground
    sand = _sand(rng, list(routes.values()), list(places.values()))
    return Site(
        heights=heights - heights[SAMPLES // 2, SAMPLES // 2],
        size_m=SIZE_M,
        seed=seed,
        rocks=_rocks(rng, list(routes.values()), list(places.values()), sand),
        sand=sand,
        habitat=HABITAT,
        places=places,
    )


def _ground(rng: np.random.Generator, routes: list[_Route]) -> Grid:
    x, y = coordinates(SIZE_M, SAMPLES)
    heights = 0.4 * relief.noise(rng, SAMPLES, 14, 70) + 0.025 * relief.noise(rng, SAMPLES, 4, 10)
    for route in routes:
        top = route.at(1.1)
        heights += route.rise_m * relief.smoothstep(np.hypot(x - top.x, y - top.y), 19, 3)
    taken = [(*_YARD, 10.0)] + [(*r.at(s), 2.0) for r in routes for s in (0.4, 0.6, 0.8, 1)]
    for radius_m in (7.0, 5.5, 4.5, 4.0, 3.5, 3.0, 3.0, 2.5, 2.5):
        for cx, cy in rng.uniform((-25, -30), (33, 30), (40, 2)):
            if all(math.hypot(cx - tx, cy - ty) > 1.2 * radius_m + r for tx, ty, r in taken):
                heights += relief.crater(np.hypot(x - cx, y - cy), radius_m)
                taken.append((cx, cy, radius_m))
                break
    yard = relief.smoothstep(np.hypot(x + 5, y), 17, 7)
    heights += yard * (np.average(heights, weights=yard) - heights)
    steepest = relief.slopes(heights, SIZE_M / (SAMPLES - 1)).max()
    return heights * min(1.0, math.tan(STEEPEST_RAD) / math.tan(steepest))


def _is_open(x: float, y: float, radius_m: float, places: list[Place]) -> bool:
    """Whether a disc leaves the yard, the habitat and the places free."""
    return (
        math.dist((x, y), _YARD) > _YARD_RADIUS_M + radius_m
        and math.hypot(x - HABITAT.x, y - HABITAT.y) > HABITAT.radius_m + radius_m + _PASSAGE_M
        and all(math.dist((x, y), place) > _PLACE_RADIUS_M + radius_m for place in places)
    )


def _sand(rng: np.random.Generator, routes: list[_Route], places: list[Place]) -> tuple[Sand, ...]:
    patches = [
        Sand(*route.at(share, aside_m + rng.uniform(-0.5, 0.5)), radius_m, softness)
        for route in routes
        for share, aside_m, radius_m, softness in route.sand
    ]
    ways = [route.at(share) for route in routes for share in (0.2, 0.4, 0.6, 0.8)]
    for x, y, radius_m, softness in rng.uniform((-33, -33, 1.8, 0.4), (33, 33, 3.5, 1), (16, 4)):
        apart = all(math.hypot(x - p.x, y - p.y) > radius_m + p.radius_m + 3 for p in patches)
        if apart and _is_open(x, y, radius_m + 1, places + ways):
            patches.append(Sand(float(x), float(y), float(radius_m), float(softness)))
    return tuple(patches)


def _rocks(
    rng: np.random.Generator, routes: list[_Route], places: list[Place], sand: tuple[Sand, ...]
) -> tuple[Obstacle, ...]:
    """Rocks under a metre across escape the orbital map; boulders do not."""
    wanted = [
        (*route.at(share + rng.uniform(-0.02, 0.02), aside_m + rng.uniform(-0.15, 0.15)), 0.42)
        for route in routes
        for share, aside_m in route.rocks
    ]
    ways = [route.at(share / 10) for route in routes for share in range(2, 10)]
    for x, y, size in rng.uniform((-34, -34, 0), (34, 34, 1), (110, 3)):
        if _is_open(x, y, 0.5, ways):
            wanted.append((float(x), float(y), float(0.3 + 0.9 * size**3)))
    rocks: list[Obstacle] = []
    for x, y, radius_m in wanted:
        if (
            _is_open(x, y, radius_m, places)
            and all(
                math.hypot(x - r.x, y - r.y) > radius_m + r.radius_m + _PASSAGE_M for r in rocks
            )
            and all(math.hypot(x - p.x, y - p.y) > radius_m + p.radius_m + 0.5 for p in sand)
        ):
            height_m = radius_m * rng.uniform(1.1, 1.5)
            rocks.append(Obstacle(x, y, radius_m, height_m, mapped=radius_m >= 0.5))
    return tuple(rocks)
