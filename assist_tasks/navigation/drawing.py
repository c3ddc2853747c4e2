"""A simulated operator who draws the way: back out, and then round what they can see."""

import numpy as np

from assist_common.mission.team import Rover
from assist_common.paths import MAX_WAYPOINTS, flat, stance_of
from assist_common.pose import Pose
from assist_common.records import DrawnPath, Ticket
from assist_tasks.base import Form
from assist_tasks.ground import Ground
from assist_tasks.navigation import route
from assist_tasks.navigation.sight import BACK_OFF_M, MOST_SETBACKS, Sight

_CLICK_ERROR_M = 0.1  # About three pixels of the map.
_SPARE = 0.9  # Of the longest path that the rover takes.


class RouteDrawing:
    """They see unmapped rocks no further than a driver does, so the far legs may meet one."""

    def __init__(
        self, ticket: Ticket, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> None:
        self._goal = (ticket.request.goal[0], ticket.request.goal[1])
        self._rover, self._rng = rover, rng
        self._sight = Sight(ground, rover, rng)
        self._paths = 0

    def draw(self, pose: Pose, form: Form) -> DrawnPath | None:
        if self._paths > MOST_SETBACKS:
            return None
        sight, stance = self._sight, stance_of(pose)
        back_m = sight.ruts_m(pose) + (BACK_OFF_M if sight.is_hemmed_in(pose) else 0.0)
        sight.look(pose, form, at_map=True)
        start = stance.outward(-back_m)
        way = route.plan_route((start.real, start.imag), self._goal, sight.hazards)
        places, left_m = [start] if back_m else [], _SPARE * self._rover.path_max_m - back_m
        for point in way[1:MAX_WAYPOINTS]:
            leg = complex(*self._rng.normal(point, _CLICK_ERROR_M * form.error)) - start
            places.append(start := start + leg * min(left_m / abs(leg), 1.0))
            if (left_m := left_m - abs(leg)) <= 0:
                break
        self._paths += 1
        backwards = tuple(n == 0 and back_m > 0 for n in range(len(places)))
        return DrawnPath(points=flat(places), backwards=backwards)
