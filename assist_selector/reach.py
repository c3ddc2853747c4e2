"""In which modes an operator can help a robot, over the links that the two have now."""

import math

from assist_common.mission.model import HelpSettings
from assist_common.records import HelpRequest, Links, Safety
from assist_common.states import QUESTION_KINDS, Way
from assist_selector.legs import Leg, reported
from assist_selector.state import SelectorState

LINK_SILENT_S = 5.0
MOVING_MODES = (Way.DRIVE, Way.PATH, Way.ARM)
_UNHEARD = Leg(), -math.inf


def wanted_modes(request: HelpRequest) -> tuple[str, ...]:
    if request.kind in QUESTION_KINDS:
        return (request.kind,)
    return request.modes or (Way.DRIVE, Way.PATH)


class Reach:
    """A robot on the service's own network counts as having a perfect link."""

    def __init__(self, state: SelectorState) -> None:
        self._state = state
        self._links: dict[str, tuple[Leg, float]] = {}  # With when each was last known to be up.
        self._without_odometry: set[str] = set()

    def hear_links(self, news: Links, steady_s: float) -> None:
        for link in news.links:
            if link.connected and link.rover in self._state.rovers:
                leg = reported(link.round_trip_s, link.jitter_s, link.bits_per_s)
                self._links[link.rover] = leg, steady_s
            elif link.rover in self._links:
                self._links[link.rover] = self.robot(link.rover), -math.inf

    def hear_safety(self, safety: Safety) -> None:
        if safety.has_odometry:
            self._without_odometry.discard(safety.rover)
        elif safety.rover in self._state.rovers:
            self._without_odometry.add(safety.rover)

    def is_down(self, rover: str, steady_s: float) -> bool:
        _, heard_s = self._links.get(rover, _UNHEARD)
        return self._state.rovers[rover].remote and steady_s - heard_s > LINK_SILENT_S

    def robot(self, rover: str) -> Leg:
        return self._links.get(rover, _UNHEARD)[0]

    def between(self, operator: str, rover: str) -> Leg:
        leg = self._state.operators[operator].leg
        return leg.then(self._links[rover][0]) if rover in self._links else leg

    def modes(self, request: HelpRequest, operator: str, limits: HelpSettings) -> tuple[str, ...]:
        leg = self.between(operator, request.rover)
        wanted, rover = wanted_modes(request), self._state.rovers.get(request.rover)
        if request.opened_by and rover and rover.arm:
            wanted = (*wanted, Way.ARM)
        return tuple([mode for mode in wanted if not self.bar(mode, request.rover, leg, limits)])

    def bar(self, mode: str, rover: str, leg: Leg, limits: HelpSettings) -> str:
        """Why the mode cannot be used; empty if it can. An arm's steps suit any link."""
        if mode in (Way.DRIVE, Way.PATH) and mode not in limits.modes:
            return f"the mission does not allow the mode {mode}"
        if mode == Way.PATH and rover in self._without_odometry:
            return "the robot has no odometry to follow a path by"
        settings = self._state.rovers.get(rover)
        arm = settings.arm if settings else None
        if mode == Way.ARM and settings and settings.external and not arm:
            return "the robot has no arm"
        if settings and (mode == Way.DRIVE or (mode == Way.ARM and arm and not arm.step_max_m)):
            if leg.round_trip_s > limits.drive_round_trip_s:
                return f"a round trip of {leg.round_trip_s:.1f} s is too long for driving"
            if 0 < leg.bits_per_s < limits.drive_bits_per_s and settings.cameras != ():
                return f"a link of {leg.bits_per_s / 1000:.0f} kbit/s is too narrow for driving"
        return ""
