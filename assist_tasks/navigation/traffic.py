"""Keeping clear of other rovers: give way to one that moves, and go round one that stands."""

import math

from assist_tasks.chassis import CHASSIS
from assist_tasks.ground import Ground, Point
from assist_tasks.navigation.route import Hazard

_SIGHT_M = 6.0
_GIVE_WAY_M = 3.5
_BERTH_M = 2 * CHASSIS.radius_m + 0.35  # With room for the error of both position fixes.
_MOVED_M = 0.3
_MOVING_MPS, _MOVING_RPS = 0.1, 0.2


class Traffic:
    """The other rovers, as one of them sees them."""

    def __init__(self, ground: Ground, rover: str) -> None:
        self._ground, self._rover = ground, rover
        self._near: dict[str, Point] = {}

    @property
    def hazards(self) -> list[Hazard]:
        return [Hazard(x, y, _BERTH_M, penalty=100.0) for x, y in self._near.values()]

    def look(self, here: Point) -> bool:
        """Whether `hazards` has changed enough for a new route."""
        near = {
            name: (pose.x_m, pose.y_m)
            for name, pose in self._ground.rovers.items()
            if name != self._rover and math.dist(here, (pose.x_m, pose.y_m)) < _SIGHT_M
        }
        changed = near.keys() != self._near.keys() or any(
            math.dist(place, self._near[name]) > _MOVED_M for name, place in near.items()
        )
        if changed:
            self._near = near
        return changed

    def must_wait(self, here: Point) -> bool:
        """Ids settle who goes first, so two never wait for each other."""
        return any(
            name < self._rover
            and math.dist(here, (pose.x_m, pose.y_m)) < _GIVE_WAY_M
            and (abs(pose.speed_mps) > _MOVING_MPS or abs(pose.turn_rps) > _MOVING_RPS)
            for name, pose in self._ground.rovers.items()
        )
