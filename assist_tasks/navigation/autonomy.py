"""Autonomy at the wheel, with the limits of its perception."""

import math
from collections.abc import Sequence
from dataclasses import replace

from assist_common.mission.team import Rover
from assist_common.paths import Patch
from assist_common.pose import Pose
from assist_common.records import Command, Subtask, ToolState
from assist_tasks.base import perception, share
from assist_tasks.ground import Ground, Point
from assist_tasks.navigation import route
from assist_tasks.navigation.traffic import Traffic

HAZARD_RANGE_M = 4.0
HAZARD_RECALL = 0.75  # The share of unmapped rocks that the hazard camera picks out.
SAND_RECALL = 0.7  # The share of sand patches that are judged soft from orbit.
SAND_PENALTY = 3.0
MEMORY_PENALTY = 10.0  # Below a rock's, since it is only advice.
BACK_OFF_M = 1.5


class Autopilot:
    """Plans on the orbital map, and again for each rock that the hazard camera picks out."""

    def __init__(self, subtask: Subtask, ground: Ground, rover: Rover) -> None:
        rng = perception(subtask)
        self._goal = (subtask.goal[0], subtask.goal[1])
        self._ground, self._rover = ground, rover
        self._patches: list[Patch] = []
        self._speed_mps = route.cruising_speed_mps(rover)
        self._back_off_s = BACK_OFF_M / self._speed_mps if subtask.attempt > 1 else 0.0
        self._known = [
            route.rock(o.x, o.y, o.radius_m, self._rover)
            for o in (*ground.rocks, ground.habitat)
            if o.mapped
        ]
        soft = [patch for patch in ground.sand if rng.random() < SAND_RECALL]
        self._known += [route.Hazard(p.x, p.y, p.radius_m, SAND_PENALTY) for p in soft]
        self._visible = [r for r in ground.rocks if not r.mapped and rng.random() < HAZARD_RECALL]
        self.route: Sequence[Point] = ()
        self._traffic = Traffic(ground, rover.id)
        self._follower: route.Follower | None = None

    def step(self, pose: Pose, tool: ToolState | None, elapsed_s: float) -> Command:
        cruise = self._speed_mps / self._rover.max_speed_mps
        if elapsed_s < self._back_off_s:
            return Command(drive=-cruise)
        here = (pose.x_m, pose.y_m)
        if self._traffic.must_wait(here):
            return Command()
        seen = [r for r in self._visible if math.dist(here, (r.x, r.y)) < HAZARD_RANGE_M]
        marked = self._patches != (patches := [*self._ground.keep_out])
        if self._traffic.look(here) or seen or marked or self._follower is None:
            self._patches = patches
            self._visible = [r for r in self._visible if r not in seen]
            self._known += [route.rock(r.x, r.y, r.radius_m, self._rover) for r in seen]
            hazards = self._known + self._traffic.hazards
            hazards += [
                route.rock(p.centre.real, p.centre.imag, p.radius_m, self._rover) for p in patches
            ]
            hazards += [self._remembered(patch) for patch in self._ground.avoided]
            self.route = route.plan_route(here, self._goal, hazards)
            self._follower = route.Follower(self.route)
        pace, turn_rps = self._follower.steer(*here, pose.yaw_rad)
        return Command(drive=pace * cruise, turn=share(turn_rps, self._rover.max_turn_rps))

    def _remembered(self, patch: Patch) -> route.Hazard:
        hazard = route.rock(patch.centre.real, patch.centre.imag, patch.radius_m, self._rover)
        return replace(hazard, penalty=MEMORY_PENALTY)
