"""The whole mission as the supervisor hears it, live or from a bag."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from assist_common.pose import Pose
from assist_common.records import (
    Board,
    ControlState,
    Decision,
    Indicators,
    Order,
    Outcome,
    Plan,
    Roster,
    RunInfo,
    SiteMap,
)
from teleop_ui.operator.console import SILENCE_S
from teleop_ui.trail import Trail

SUPERVISOR = "supervisor"
MAX_HISTORY = 1000
MAX_PROBLEMS = 200
PROBLEM_LIFE_S = 5.0
_Event = TypeVar("_Event", Decision, Outcome)


@dataclass(frozen=True)
class Problem:
    """A status on /diagnostics that is not OK."""

    name: str
    message: str
    is_error: bool


class Overview:
    """Mission time is that of the latest Board, so a bag played without /clock reads the same."""

    def __init__(self, send: Callable[[Order], None], steady_s: Callable[[], float]) -> None:
        self.run = RunInfo()
        self.board = Board()
        self.roster = Roster()
        self.site: SiteMap | None = None
        self.plans: dict[str, Plan] = {}
        self.controls: dict[str, ControlState] = {}
        self.trails: dict[str, Trail] = defaultdict(Trail)
        self.indicators: dict[str, Indicators] = {}
        self.decisions: dict[int, Decision] = {}
        self.outcomes: dict[int, Outcome] = {}
        self.revision = 0  # Rises when the decisions or outcomes change.
        self._send = send
        self._steady_s = steady_s
        self._heard_s: dict[tuple[type, str], float] = {}
        self._problems: dict[str, tuple[Problem, float]] = {}

    def hear(self, news: object, owner: str = "") -> None:
        """Take a record. `owner` is the rover or operator whose topic it came on."""
        self._heard_s[type(news), owner] = self._steady_s()
        match news:
            case Board():
                if news.recoveries < self.board.recoveries:  # A new run, or a bag starting over.
                    self.decisions.clear()
                    self.outcomes.clear()
                    self.revision += 1
                self.board = news
            case Roster():
                self.roster = news
            case RunInfo():
                self.run = news
            case SiteMap():
                self.site = news
            case Decision():
                self._keep(self.decisions, news)
            case Outcome():
                self._keep(self.outcomes, news)
            case Plan():
                self.plans[owner] = news
            case ControlState():
                self.controls[owner] = news
            case Indicators():
                self.indicators[owner] = news
            case Pose():
                self.trails[owner].add(news)

    def diagnose(self, name: str, level: int, message: str) -> None:
        self._problems.pop(name, None)
        if level > 0:
            self._problems[name] = Problem(name, message, level > 1), self._steady_s()
            if len(self._problems) > MAX_PROBLEMS:
                del self._problems[next(iter(self._problems))]

    @property
    def problems(self) -> list[Problem]:
        since_s = self._steady_s() - PROBLEM_LIFE_S
        current = [problem for problem, heard_s in self._problems.values() if heard_s > since_s]
        return sorted(current, key=lambda problem: (not problem.is_error, problem.name))

    def silence_s(self, kind: type, owner: str = "") -> float:
        return self._steady_s() - self._heard_s.get((kind, owner), -math.inf)

    @property
    def connected(self) -> bool:
        return self.silence_s(Board) <= SILENCE_S

    def order(self, action: str, *, request_id: str = "", operator: str = "") -> None:
        """Pause, stop or resume every rover, or reassign one request."""
        self._send(
            Order(
                stamp_s=self.board.stamp_s,
                sender=SUPERVISOR,
                action=action,
                request_id=request_id,
                operator=operator,
            )
        )

    def _keep(self, events: dict[int, _Event], event: _Event) -> None:
        events[event.id] = event
        if len(events) > MAX_HISTORY:
            del events[min(events)]
        self.revision += 1
