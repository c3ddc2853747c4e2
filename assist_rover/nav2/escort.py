"""Sees one navigation goal through: asks for help when it aborts or stalls, and sends it again."""

import math
import uuid
from dataclasses import dataclass, replace
from enum import auto
from typing import Protocol

from assist_common.client.asker import Asker
from assist_common.records import Ask, HelpRequest, Score
from assist_common.states import AskKind, ResponseKind, Word

Point = tuple[float, float]
SCORE_WITHIN_S = 3600.0
_WORKED_ON = (ResponseKind.FINISHED, ResponseKind.OUT_OF_TIME)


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
    def navigate(self) -> None:
        """Send the goal to Nav2."""

    def halt(self) -> None:
        """Cancel it, and report nothing more of that attempt."""

    def ask(self, ask: Ask) -> Asker: ...

    def score(self, score: Score) -> None: ...


class Escort:
    """Call `tick` often until there is an `end`. `why` then says what went wrong."""

    def __init__(self, settings: Settings, goal: Point, robot: Robot) -> None:
        self.end: End | None = None
        self.why = ""
        self._settings, self._goal, self._robot = settings, goal, robot
        self._navigating = self._free = False
        self._asker: Asker | None = None
        self._unscored: Score | None = None
        self._requests = 0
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
        elif free and not self._navigating:
            self._navigating, self._moved_s = True, now_s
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
            self._requests = 0
            self._score(recovered=True)

    def hear_end(self, end: End, why: str) -> None:
        self._navigating = False
        if end == End.SUCCEEDED:
            self._score(recovered=True)
            self.end = end
        elif end == End.CANCELED:
            self.drop(End.ABORTED, why)
        elif self._free:
            self._fail(why)

    def drop(self, end: End, why: str) -> None:
        """The goal is no longer wanted. What an operator did for it cannot be judged."""
        self.end, self.why = end, why
        if self._navigating:
            self._halt()
        if self._asker:
            self._asker.withdraw()
        if score := self._unscored:
            self._robot.score(Score(request_id=score.request_id, rover=score.rover, withdrawn=True))

    def _halt(self) -> None:
        self._navigating = False
        self._robot.halt()

    def _fail(self, why: str) -> None:
        self._score(recovered=False)
        if self._requests >= self._settings.max_requests:
            self.end, self.why = End.ABORTED, f"{why}, after {self._requests} requests for help"
            return
        self._requests += 1
        request = HelpRequest(
            stamp_s=self._now_s,
            id=uuid.uuid4().hex,
            rover=self._settings.rover,
            task_type=self._settings.task_type,
            difficulty=float(self._requests),
            reason=why,
            goal=self._goal,
            position=self._position or (),
        )
        ask = Ask(request=request, kind=AskKind.DRIVE, score_within_s=SCORE_WITHIN_S)
        self._asker = self._robot.ask(ask)

    def _follow(self, asker: Asker) -> None:
        if result := asker.result:
            self._asker = None
            if result.ending in _WORKED_ON:
                rover = self._settings.rover
                self._unscored = Score(
                    request_id=result.request_id, rover=rover, lease_id=result.lease_id
                )
            else:
                self.end = End.ABORTED
                self.why = f"its request ended as {result.ending}: {result.note}".removesuffix(": ")

    def _score(self, *, recovered: bool) -> None:
        if score := self._unscored:
            self._unscored = None
            self._robot.score(replace(score, score=float(recovered), complete=recovered))
