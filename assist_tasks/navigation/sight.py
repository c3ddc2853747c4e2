"""What a simulated operator makes out of the ground, whether they drive or draw."""

import math

import numpy as np

from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_tasks.base import Form
from assist_tasks.chassis import CHASSIS
from assist_tasks.ground import Ground, Obstacle
from assist_tasks.navigation import route
from assist_tasks.navigation.traffic import Traffic

SIGHT_M = 8.0
MOST_SETBACKS = 5
BACK_OFF_M = 0.9
SAND_STEP_M = 0.25
_TOUCHING_M = CHASSIS.radius_m + 0.25
_SAND_PENALTY = 5.0
_OVERLOOKED = 0.08  # The share of rocks that an average operator overlooks.
_EYE_ERROR_M = 0.12


class Sight:
    def __init__(self, ground: Ground, rover: Rover, rng: np.random.Generator) -> None:
        self.traffic = Traffic(ground, rover.id)
        self._ground, self._rover, self._rng = ground, rover, rng
        self._known = [route.Hazard(p.x, p.y, p.radius_m, _SAND_PENALTY) for p in ground.sand]
        self._obstacles = self._unseen = [*ground.rocks, ground.habitat]

    @property
    def hazards(self) -> list[route.Hazard]:
        return self._known + self.traffic.hazards

    def look(self, pose: Pose, form: Form, *, at_map: bool = False) -> bool:
        """Take in what has come into sight, and say whether there was anything."""
        sighted = [o for o in self._unseen if _gap_m(pose, o) < SIGHT_M or (at_map and o.mapped)]
        self._unseen = [o for o in self._unseen if o not in sighted]
        for obstacle in sighted:
            if obstacle.mapped or self._rng.random() > _OVERLOOKED * form.error:
                x, y = self._rng.normal((obstacle.x, obstacle.y), _EYE_ERROR_M * form.error)
                self._known.append(route.rock(x, y, obstacle.radius_m, self._rover))
        return bool(sighted)

    def is_hemmed_in(self, pose: Pose) -> bool:
        """By a rock or a rover. A rock that the rover touches is not overlooked."""
        touching = [o for o in self._obstacles if _gap_m(pose, o) < _TOUCHING_M]
        self._known += [route.rock(o.x, o.y, o.radius_m, self._rover) for o in touching]
        self.traffic.look(here := (pose.x_m, pose.y_m))
        crowded = any(math.dist(here, (h.x, h.y)) < h.radius_m for h in self.traffic.hazards)
        return bool(touching) or crowded

    def ruts_m(self, pose: Pose) -> float:
        """How far back the soft sand goes."""
        here = complex(pose.x_m, pose.y_m)
        back = complex(-math.cos(pose.yaw_rad), -math.sin(pose.yaw_rad))
        for sand_m in np.arange(0, 4, SAND_STEP_M).tolist():
            place = here + back * sand_m
            if self._ground.softness_at(place.real, place.imag) < 0.5:
                return float(sand_m)
        return 4.0


def _gap_m(pose: Pose, obstacle: Obstacle) -> float:
    return math.hypot(pose.x_m - obstacle.x, pose.y_m - obstacle.y) - obstacle.radius_m
