"""Routes of a given difficulty: between a mission's places, and anywhere for a study."""

import math

import numpy as np

from assist_common.errors import InputError
from assist_tasks.chassis import CHASSIS
from assist_tasks.ground import Ground, Point
from assist_tasks.navigation.route import distance_to_leg

TOLERANCE_M = 1.0
ROUTE_M = {1: 8.0, 2: 14.0, 3: 20.0}
MAX_SLOPE_RAD = 0.25
_TRIES = 2000
_ENOUGH_ROUTES = 40
_NEAR_M = 2.5


def route_difficulty(ground: Ground, start: Point, goal: Point) -> int:
    """From 1 to 3, by the rocks beside the straight way and the sand across it."""
    rocks = sum(distance_to_leg((r.x, r.y), start, goal) < _NEAR_M for r in ground.rocks)
    sand = sum(distance_to_leg((p.x, p.y), start, goal) < p.radius_m for p in ground.sand)
    hazards = rocks + sand
    return 3 if hazards > 4 else 2 if hazards > 2 else 1


def choose_place(ground: Ground, names: list[str], start: Point, difficulty: int) -> str:
    """Another place than here and home, with the route nearest to the wanted difficulty."""

    def misfit(name: str) -> tuple[bool, bool, int]:
        place = ground.places[name]
        gap = abs(route_difficulty(ground, start, place) - difficulty)
        return math.dist(start, place) < 2 * TOLERANCE_M, name == "habitat", gap

    return min(names, key=misfit)


def draw_route(ground: Ground, difficulty: int, seed: int) -> tuple[tuple[float, ...], ...]:
    """A start with its heading, and a goal. Ever longer, with 0, 1 or 2 hazards on the line."""
    rng = np.random.default_rng(seed)
    routes = []
    for _ in range(_TRIES):
        x, y = rng.uniform(-ground.limit_m, ground.limit_m, 2)
        bearing, askew = rng.uniform(-math.pi, math.pi), rng.uniform(-0.8, 0.8)
        along = np.linspace(0, ROUTE_M[difficulty], 41)
        line = np.stack([x + along * math.cos(bearing), y + along * math.sin(bearing)], axis=1)
        if _is_fair(ground, line):
            start, goal = np.round([x, y, bearing + askew], 2), line[-1].round(2)
            miss = abs(_hazards(ground, (x, y), (goal[0], goal[1])) - (difficulty - 1))
            routes.append((miss, tuple(start.tolist()), tuple(goal.tolist())))
            if miss == 0 or len(routes) == _ENOUGH_ROUTES:
                break
    if not routes:
        raise InputError(
            f"site: has no drivable route of {ROUTE_M[difficulty]:g} m; choose flatter ground"
        )
    return min(routes)[1:]


def _is_fair(ground: Ground, line: np.ndarray) -> bool:
    """Firm, open ground at both ends, and neither a steep slope nor the habitat between."""
    if any(ground.clearance_at(*end) < 2.5 or ground.softness_at(*end) for end in line[[0, -1]]):
        return False
    habitat_m = np.hypot(*(line - (ground.habitat.x, ground.habitat.y)).T).min()
    return bool(habitat_m > ground.habitat.radius_m + 2) and all(
        ground.slope_at(*point) < MAX_SLOPE_RAD for point in line[::2]
    )


def _hazards(ground: Ground, start: Point, goal: Point) -> int:
    reaches = [(rock.x, rock.y, rock.radius_m + CHASSIS.width_m / 2) for rock in ground.rocks]
    reaches += [(patch.x, patch.y, patch.radius_m - 0.5) for patch in ground.sand]
    return sum(distance_to_leg((x, y), start, goal) < reach for x, y, reach in reaches)
