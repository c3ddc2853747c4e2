"""From a mission's goals to one lap of subtasks."""

import math
from collections.abc import Sequence

from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.records import Subtask
from assist_common.seeds import generator
from assist_common.subtasks import NAVIGATION
from assist_rover.route import Point, distance_to_leg
from assist_sim.site import CHASSIS, Site

TOLERANCE_M = 1.0
TOOL_TIMEOUT_S = 30.0
_NEAR_M = 2.5


def route_difficulty(site: Site, start: Point, goal: Point) -> int:
    """From 1 to 3, by the rocks beside the straight way and the sand across it."""
    rocks = sum(distance_to_leg((r.x, r.y), start, goal) < _NEAR_M for r in site.rocks)
    sand = sum(distance_to_leg((p.x, p.y), start, goal) < p.radius_m for p in site.sand)
    hazards = rocks + sand
    return 1 + (hazards > 2) + (hazards > 4)


def lap_subtasks(
    mission: Mission, site: Site, rover: Rover, lap: int, start: Point
) -> tuple[Subtask, ...]:
    """Where the file leaves a difficulty open, each of the three comes once in three laps."""
    listed = [s for goal in mission.goals for task in goal.tasks for s in task.subtasks]
    subtasks = []
    for index, settings in enumerate(listed, 1):
        order = generator(mission.seed, rover.id, index, (lap - 1) // 3).permutation(3)
        difficulty = settings.difficulty or int(order[(lap - 1) % 3]) + 1
        rng = generator(mission.seed, rover.id, "subtask", lap, index)
        goal: Sequence[float] = ()
        timeout_s = TOOL_TIMEOUT_S
        if settings.type == NAVIGATION:
            names = [str(name) for name in rng.permutation(sorted(site.places))]
            goal = place = site.places[settings.to or _sample_site(site, names, start, difficulty)]
            difficulty = route_difficulty(site, start, place)
            timeout_s = _drive_timeout_s(rover, math.dist(start, place))
            start = place
        subtasks.append(
            Subtask(
                id=f"{rover.id}-{lap}-{index}",
                name=settings.name or settings.type.replace("_", " ").capitalize(),
                task_type=settings.type,
                difficulty=difficulty,
                status="queued",
                goal=tuple(goal),
                tolerance_m=TOLERANCE_M if goal else 0.0,
                timeout_s=timeout_s,
                seed=int(rng.integers(2**32)),
            )
        )
    return tuple(subtasks)


def cruising_speed_mps(rover: Rover) -> float:
    return min(rover.max_speed_mps, CHASSIS.max_speed_mps)


def _sample_site(site: Site, names: list[str], start: Point, difficulty: int) -> str:
    """Another place than here and home, with the route nearest to the wanted difficulty."""

    def misfit(name: str) -> tuple[bool, bool, int]:
        place = site.places[name]
        gap = abs(route_difficulty(site, start, place) - difficulty)
        return math.dist(start, place) < 2 * TOLERANCE_M, name == "habitat", gap

    return min(names, key=misfit)


def _drive_timeout_s(rover: Rover, distance_m: float) -> float:
    turning_s = 2 * math.tau / min(rover.max_turn_rps, CHASSIS.max_turn_radps)
    return 10 + turning_s + 2.5 * distance_m / cruising_speed_mps(rover)
