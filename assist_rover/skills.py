"""Autonomy's attempt at each type of subtask, with the limits of its perception."""

import math
from typing import Protocol

import numpy as np

from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import Command, Subtask, ToolState
from assist_common.seeds import generator
from assist_common.subtasks import GRASPING, NAVIGATION, SAMPLE_HANDLING
from assist_rover import route
from assist_rover.itinerary import cruising_speed_mps
from assist_rover.tools import scene
from assist_rover.tools.grasping import ToolPose, best_grip
from assist_sim.site import Site

HAZARD_RANGE_M = 4.0
HAZARD_RECALL = 0.75  # The share of unmapped rocks that the hazard camera picks out.
SAND_RECALL = 0.7  # The share of sand patches that are judged soft from orbit.
SAND_PENALTY = 3.0
BACK_OFF_M = 1.5
CORNER_ERROR_M = 0.009
OBJECT_ERROR_M = 0.017
ANEMOMETER_ERROR_MPS = 0.85

_SERVO_GAIN = 1.5  # Per second.
_SETTLED_M = 0.006
_SETTLED_RAD = 0.03


class Skill(Protocol):
    def step(self, pose: Pose, tool: ToolState | None, elapsed_s: float) -> Command:
        """What to do now, `elapsed_s` into the attempt. `tool` is this attempt's scene."""


class Navigation:
    """Plans on the orbital map, and again for each rock that the hazard camera picks out."""

    def __init__(self, subtask: Subtask, site: Site, rover: Rover) -> None:
        rng = _perception(subtask)
        self._goal = (subtask.goal[0], subtask.goal[1])
        self._rover = rover
        self._speed_mps = cruising_speed_mps(rover)
        self._back_off_s = BACK_OFF_M / self._speed_mps if subtask.attempt > 1 else 0.0
        self._known = [route.rock(o.x, o.y, o.radius_m) for o in site.obstacles if o.mapped]
        soft = [patch for patch in site.sand if rng.random() < SAND_RECALL]
        self._known += [route.Hazard(p.x, p.y, p.radius_m, SAND_PENALTY) for p in soft]
        self._visible = [r for r in site.rocks if not r.mapped and rng.random() < HAZARD_RECALL]
        self._follower: route.Follower | None = None

    def step(self, pose: Pose, tool: ToolState | None, elapsed_s: float) -> Command:
        cruise = self._speed_mps / self._rover.max_speed_mps
        if elapsed_s < self._back_off_s:
            return Command(drive=-cruise)
        here = (pose.x_m, pose.y_m)
        seen = [r for r in self._visible if math.dist(here, (r.x, r.y)) < HAZARD_RANGE_M]
        if seen or self._follower is None:
            self._visible = [r for r in self._visible if r not in seen]
            self._known += [route.rock(r.x, r.y, r.radius_m) for r in seen]
            self._follower = route.Follower(route.plan_route(here, self._goal, self._known))
        pace, turn_rps = self._follower.steer(*here, pose.yaw_rad)
        return Command(drive=pace * cruise, turn=_share(turn_rps, self._rover.max_turn_rps))


class Grasping:
    """Closes on the best grip of the outline that its camera gives, which is a little wrong."""

    def __init__(self, subtask: Subtask) -> None:
        self._rng = _perception(subtask)
        self._target: ToolPose | None = None

    def step(self, pose: Pose, tool: ToolState | None, elapsed_s: float) -> Command:
        if tool is None or tool.done:
            return Command()
        if self._target is None:
            outline = np.reshape(tool.outline, (-1, 2))
            outline = outline + self._rng.normal(0, CORNER_ERROR_M, outline.shape)
            self._target = best_grip(outline + self._rng.normal(0, OBJECT_ERROR_M, 2))
        return _servo(tool, self._target)


class SampleHandling:
    """Aims upwind by the last observation, misread a little, and knows nothing of gusts."""

    def __init__(self, subtask: Subtask) -> None:
        self._error_mps = _perception(subtask).normal(0, ANEMOMETER_ERROR_MPS, 2)

    def step(self, pose: Pose, tool: ToolState | None, elapsed_s: float) -> Command:
        if tool is None or tool.done:
            return Command()
        x, y = (-(self._error_mps + tool.wind_mps) * tool.drift_s).tolist()
        return _servo(tool, ToolPose(x, y), settled_m=3 * _SETTLED_M)


def skill_for(subtask: Subtask, site: Site, rover: Rover) -> Skill | None:
    """None for a subtask that needs no command."""
    if subtask.task_type == NAVIGATION:
        return Navigation(subtask, site, rover)
    if subtask.task_type == GRASPING:
        return Grasping(subtask)
    return SampleHandling(subtask) if subtask.task_type == SAMPLE_HANDLING else None


def _perception(subtask: Subtask) -> np.random.Generator:
    return generator(subtask.seed, "perception", subtask.attempt)


def _servo(tool: ToolState, target: ToolPose, settled_m: float = _SETTLED_M) -> Command:
    x, y, turn_rad = scene.way_to(tool, target)
    if math.hypot(x, y) < settled_m and abs(turn_rad) < _SETTLED_RAD:
        return Command(trigger=True)
    return Command(
        tool_x=_share(_SERVO_GAIN * x, scene.SPEED_MPS),
        tool_y=_share(_SERVO_GAIN * y, scene.SPEED_MPS),
        tool_turn=_share(_SERVO_GAIN * turn_rad, scene.TURN_RPS),
    )


def _share(wanted: float, limit: float) -> float:
    return max(-1.0, min(1.0, wanted / limit))
