"""Where a drive goes, how long it may take, and its score."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assist_common.mission.team import Rover
from assist_common.records import Subtask, Ticket, ToolState
from assist_tasks.base import Detector, Drawing, Result, Skill, Task, Work
from assist_tasks.chassis import CHASSIS
from assist_tasks.ground import Ground, Point
from assist_tasks.navigation.autonomy import Autopilot
from assist_tasks.navigation.detectors import NoProgress, Slip, Tilt, Wedged
from assist_tasks.navigation.difficulty import (
    TOLERANCE_M,
    choose_place,
    draw_route,
    route_difficulty,
)
from assist_tasks.navigation.drawing import RouteDrawing
from assist_tasks.navigation.route import cruising_speed_mps
from assist_tasks.navigation.simulated import Driving


class Navigation(Task):
    advice = "Drive into the goal's ring. Back away from rocks, and go round soft sand."
    has_goal = recoverable = True

    def plan(
        self,
        subtask: Subtask,
        to: str | None,
        start: Point,
        ground: Ground,
        rover: Rover,
        rng: np.random.Generator,
    ) -> Subtask:
        names = [str(name) for name in rng.permutation(sorted(ground.places))]
        goal = ground.places[to or choose_place(ground, names, start, int(subtask.difficulty))]
        turning_s = 2 * math.tau / min(rover.max_turn_rps, CHASSIS.max_turn_radps)
        return replace(
            subtask,
            difficulty=route_difficulty(ground, start, goal),
            goal=tuple(goal),
            tolerance_m=TOLERANCE_M,
            timeout_s=10 + turning_s + 2.5 * math.dist(start, goal) / cruising_speed_mps(rover),
        )

    def stage(self, subtask: Subtask, ground: Ground) -> tuple[Subtask, Sequence[float]]:
        start, goal = draw_route(ground, int(subtask.difficulty), subtask.seed)
        return replace(subtask, goal=goal, tolerance_m=TOLERANCE_M), start

    def autonomy(self, subtask: Subtask, ground: Ground, rover: Rover) -> Skill:
        return Autopilot(subtask, ground, rover)

    def detectors(self) -> list[Detector]:
        return [Tilt(), NoProgress(), Slip(), Wedged()]

    def judge(
        self, subtask: Subtask, start: Sequence[float], here: Point, tool: ToolState | None
    ) -> Result:
        """The share of the distance closed, to the edge of the goal's tolerance."""
        if len(subtask.goal) != 2:
            return Result()
        before_m, after_m = (
            math.dist(p, subtask.goal) - subtask.tolerance_m for p in (start, here)
        )
        if after_m <= 0:
            return Result(score=1.0, complete=True, over=True)
        return Result(score=1 - after_m / before_m if after_m < before_m else 0.0)

    def simulated(
        self, ticket: Ticket, delay_s: float, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> Work | None:
        has_goal = len(ticket.request.goal) == 2
        return Driving(ticket, delay_s, ground, rover, rng) if has_goal else None

    def drawing(
        self, ticket: Ticket, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> Drawing | None:
        return RouteDrawing(ticket, ground, rover, rng) if len(ticket.request.goal) == 2 else None
