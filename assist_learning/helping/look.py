"""The apprentice's look at one robot, from its request until there is something to say."""

from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.mission.apprentice import APPRENTICE
from assist_common.paths import Stance, stance_of, turn_rad
from assist_common.pose import Pose
from assist_common.records import HelpRequest, RobotShape, Suggestion
from assist_common.sensors import Fix, Scan
from assist_learning.apprentice.policy import Apprentice
from assist_learning.helping.learning import radius_m
from assist_learning.helping.rehearsal import path_for

REST_S, REST_M, REST_RAD = 0.4, 0.1, 0.04  # A scan counts once the robot has stood for so long.


class Look:
    """`suggestion` is None until it has made up its mind, and has no path if it declines."""

    def __init__(self, request: HelpRequest, apprentice: Apprentice, *, localised: bool) -> None:
        self.suggestion: Suggestion | None = None
        self._request, self._apprentice, self._localised = request, apprentice, localised
        self._shape = RobotShape()
        self._odometry: Stance | None = None
        self._fix: Stance | None = None
        self._rest: tuple[Stance, float] | None = None  # Where it has stood, and since when.

    def hear(self, news: Pose | Fix | Scan | RobotShape, steady_s: float) -> None:
        match news:
            case RobotShape():
                self._shape = news
            case Fix():
                self._fix = stance_of(news.pose)
            case Pose():
                self._odometry = here = stance_of(news)
                if self._rest is None or not _is_near(self._rest[0], here):
                    self._rest = here, steady_s
            case Scan() if news.mount and not self.suggestion:
                odometry, rests = self._odometry, self._rest and steady_s - self._rest[1] >= REST_S
                here_on_map = self._fix if self._localised else odometry
                if rests and odometry and here_on_map and radius_m(self._shape) > 0:
                    self.suggestion = self._suggest(news, here_on_map, odometry)

    def _suggest(self, scan: Scan, here: Stance, odometry: Stance) -> Suggestion:
        request = self._request
        try:
            path = path_for(self._apprentice, scan, here, complex(*request.goal[:2]), self._shape)
        except RefusedError as error:
            return replace(nothing_for(request), why=str(error))
        path = replace(path, odometry=odometry.numbers, hand_back=True)
        why = f"going by the scan and {len(self._apprentice.precedents)} earlier recoveries"
        return replace(nothing_for(request), path=path, why=why)


def nothing_for(request: HelpRequest) -> Suggestion:
    return Suggestion(request_id=request.id, rover=request.rover, source=APPRENTICE)


def _is_near(one: Stance, other: Stance) -> bool:
    turned_rad = abs(turn_rad(one.yaw_rad, other.yaw_rad))
    return abs(one.place - other.place) <= REST_M and turned_rad <= REST_RAD
