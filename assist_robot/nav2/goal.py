"""Sees one navigation goal through: asks for help when it aborts or stalls, and sends it again."""

import math
import uuid
from dataclasses import dataclass, replace
from enum import auto
from typing import Protocol

from assist_common.records import HelpRequest, Score
from assist_common.states import Answer, Way, Word
from assist_selector.client.asker import Asker

Point = tuple[float, float]
SCORE_WITHIN_S = 3600.0
_WORKED_ON = (Answer.FINISHED, Answer.OUT_OF_TIME)

# Jazzy's error codes, from FollowPath, ComputePathToPose and ComputePathThroughPoses in nav2_msgs.
_CODES = {
    101: "no such controller",
    102: "no transform",
    103: "the path is invalid",
    104: "the controller kept failing",
    105: "no progress",
    106: "no valid velocity",
    107: "the controller timed out",
    309: "no poses were given",
} | {
    hundreds + number: words
    for hundreds in (200, 300)
    for number, words in {
        1: "no such planner",
        2: "no transform",
        3: "the robot is outside the map",
        4: "the goal is outside the map",
        5: "the robot is in an obstacle",
        6: "the goal is in an obstacle",
        7: "the planner timed out",
        8: "there is no path",
    }.items()
}
_IMPOSSIBLE = frozenset({101, 201, 204, 206, 301, 304, 306, 309})  # No driving mends these.


class End(Word):
    SUCCEEDED = auto()
    ABORTED = auto()
    CANCELED = auto()


@dataclass(frozen=True, kw_only=True)
class Settings:
    rover: str
    task_type: str = "navigate_to_pose"
    stall_s: float = 30.0
    stall_m: float = 0.25
    clear_m: float = 2.0  # Autonomy that gets this far on its own has been recovered.
    max_requests: int = 3  # In a row, without getting clear.


class Robot(Protocol):
    def is_halting(self) -> bool:
        """Nav2 aborts a goal that comes while it is cancelling another."""

    def navigate(self) -> None:
        """Send the goal to Nav2."""

    def halt(self) -> None:
        """Cancel it, and report nothing more of that attempt."""

    def ask(self, request: HelpRequest) -> Asker: ...

    def score(self, score: Score) -> None: ...


class HelpedGoal:
    """Call `tick` often until there is an `end`. `why` and `code` then say what went wrong.

    Help that failed scores 0 only once later help has worked, which shows that it could be done.
    """

    def __init__(self, settings: Settings, goal: Point, robot: Robot) -> None:
        self.end: End | None = None
        self.why, self.code = "", 0
        self._settings, self._goal, self._robot = settings, goal, robot
        self._navigating = self._free = False
        self._asker: Asker | None = None
        self._unscored: list[Score] = []  # One for each help since the robot was last clear.
        self._position: Point | None = None
        self._start: Point | None = None  # Of this attempt.
        self._anchor: Point | None = None
        self._now_s = self._moved_s = 0.0

    def tick(self, now_s: float, free: bool) -> None:
        """`free`: the router passes autonomy's commands. A robot that is held has not failed."""
        self._now_s, self._free = now_s, free
        self._moved_s = min(self._moved_s, now_s)
        if self.end:
            return
        if self._asker:
            self._follow(self._asker)
        elif self._navigating and not free:
            self._halt()
        elif free and not self._navigating and not self._robot.is_halting():
            self._navigating, self._moved_s, self.code = True, now_s, 0
            self._start = self._anchor = None
            self._robot.navigate()
        elif self._navigating and now_s - self._moved_s >= self._settings.stall_s:
            self._halt()
            stall_m, stall_s = self._settings.stall_m, self._settings.stall_s
            self._fail(f"moved less than {stall_m:g} m in {stall_s:g} s")

    def hear_position(self, position: Point) -> None:
        if not all(map(math.isfinite, position)):
            return
        self._position = position
        self._start, self._anchor = self._start or position, self._anchor or position
        if math.dist(position, self._anchor) >= self._settings.stall_m:
            self._anchor, self._moved_s = position, self._now_s
        if math.dist(position, self._start) >= self._settings.clear_m:
            self._score()

    def hear_end(self, end: End, why: str, code: int = 0) -> None:
        self._navigating = False
        if end == End.SUCCEEDED:
            self._score()
            self.end = end
            return
        if code:
            self.code, why = code, f"{why}: {_CODES.get(code, 'an error')} (code {code})"
        if end == End.CANCELED or code in _IMPOSSIBLE:
            self.drop(End.ABORTED, why)
        elif self._free:
            self._fail(why)

    def drop(self, end: End, why: str) -> None:
        """The goal is given up. What operators did for it cannot be judged."""
        self.end, self.why = end, why
        if self._navigating:
            self._halt()
        if self._asker:
            self._asker.withdraw()
        for score in self._unscored:
            self._robot.score(replace(score, withdrawn=True))
        self._unscored = []

    def _halt(self) -> None:
        self._navigating = False
        self._robot.halt()

    def _fail(self, why: str) -> None:
        helps = len(self._unscored)
        if helps >= self._settings.max_requests:
            self.drop(End.ABORTED, f"{why}, after {helps} requests for help")
            return
        request = HelpRequest(
            stamp_s=self._now_s,
            id=uuid.uuid4().hex,
            rover=self._settings.rover,
            task_type=self._settings.task_type,
            difficulty=float(helps + 1),
            reason=why,
            goal=self._goal,
            position=self._position or (),
            modes=(Way.DRIVE, Way.PATH),
            score_within_s=SCORE_WITHIN_S,
        )
        self._asker = self._robot.ask(request)

    def _follow(self, asker: Asker) -> None:
        if result := asker.result:
            self._asker = None
            if result.ending in _WORKED_ON:
                rover = self._settings.rover
                self._unscored.append(
                    Score(request_id=result.request_id, rover=rover, lease_id=result.lease_id)
                )
            else:
                why = f"{asker.request.reason}; its request ended as {result.ending}: {result.note}"
                self.drop(End.ABORTED, why.removesuffix(": "))

    def _score(self) -> None:
        """The last help got the robot clear, and those before it did not."""
        for score in self._unscored[:-1]:
            self._robot.score(score)
        for score in self._unscored[-1:]:
            self._robot.score(replace(score, score=1.0, complete=True))
        self._unscored = []
