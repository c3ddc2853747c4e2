"""The whole mission as the supervisor hears it, live or from a bag."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from assist_common.pose import Pose
from assist_common.records import (
    Board,
    Decision,
    Indicators,
    Order,
    Outcome,
    Plan,
    Refusal,
    Release,
    Roster,
    RunInfo,
    SiteMap,
    Stop,
)
from assist_common.states import Action
from assist_common.stops.rules import SUPERVISOR
from assist_common.stops.sender import SILENCE_S
from teleop_ui.safety import SafetyView
from teleop_ui.supervisor.unhelped import Unhelped
from teleop_ui.trail import Trail
from teleop_ui.words import Status

CLOCK_RESET_S = 1.0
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

    @property
    def text(self) -> str:
        return f"{self.name.lstrip('/')}: {self.message}"


class Overview:
    """Mission time is that of the latest Board, so a bag played without /clock reads the same.

    Call `tick` several times a second, whether or not the panel is in view.
    """

    def __init__(
        self, send: Callable[[Order | Stop | Release], None], steady_s: Callable[[], float]
    ) -> None:
        self.safety = SafetyView(SUPERVISOR, send, steady_s)
        self.unhelped = Unhelped()
        self.run = RunInfo()
        self.board = Board()
        self.roster = Roster()
        self.site: SiteMap | None = None
        self.plans: dict[str, Plan] = {}
        self.controls = self.safety.controls
        self.trails: dict[str, Trail] = defaultdict(Trail)
        self.indicators: dict[str, Indicators] = {}
        self.decisions: dict[int, Decision] = {}
        self.outcomes: dict[int, Outcome] = {}
        self.revision = 0  # Rises when the decisions or outcomes change.
        self._send = send
        self._steady_s = steady_s
        self._recoveries = 0
        self._problems: dict[str, tuple[Problem, float]] = {}

    def hear(self, news: object, owner: str = "") -> None:
        """Take a record. `owner` is the rover or operator whose topic it came on."""
        self.safety.hear(news, owner)
        match news:
            case Board():
                self._on_board(news)
            case Roster():
                self._on_roster(news)
            case RunInfo():
                self._on_run(news)
            case SiteMap():
                self.site = news
            case Decision():
                self._keep(self.decisions, news)
            case Outcome():
                if self._keep(self.outcomes, news):
                    self.unhelped.hear(news)
            case Plan():
                self.plans[owner] = news
            case Refusal():
                self.unhelped.hear(news)
            case Indicators():
                self.indicators[owner] = news
            case Pose():
                self.trails[owner].add(news)

    def tick(self) -> None:
        self.safety.sender.tick()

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
        return self.safety.silence_s(kind, owner)

    @property
    def connected(self) -> bool:
        return self.silence_s(Board) <= SILENCE_S

    @property
    def now_s(self) -> float:
        """While the selector is down, the routers tell the time."""
        if self.connected:
            return self.board.stamp_s
        heard = [each.stamp_s for each in self.controls.values()]
        return max([self.board.stamp_s, *heard])

    def stop_all(self) -> None:
        self.safety.sender.stop("", self.now_s)

    def act(self, action: str, status: Status) -> None:
        """Do one of the actions of the banner on show. What it did not show is left alone."""
        if action not in status.actions:
            return
        if action == "resume":
            stops = [each for each in status.shown if isinstance(each, Stop)]
            self.safety.sender.release(stops, self.now_s)
        elif action == "dismiss":
            self.unhelped.dismiss(status.shown)
        else:
            self._send(Order(stamp_s=self.now_s, sender=SUPERVISOR, action=action))

    def reassign(self, request_id: str, operator: str) -> None:
        self._send(
            Order(
                stamp_s=self.now_s,
                sender=SUPERVISOR,
                action=Action.REASSIGN,
                request_id=request_id,
                operator=operator,
            )
        )

    def _on_board(self, board: Board) -> None:
        """A run that carries on after its simulator's restart keeps its count, and its history."""
        rewound = board.stamp_s < self.board.stamp_s - CLOCK_RESET_S
        if board.recoveries < self._recoveries or (rewound and not board.recoveries):
            self._start_over()
        self.board, self._recoveries = board, board.recoveries

    def _on_roster(self, roster: Roster) -> None:
        self.roster = roster
        operators = [each.id for each in roster.operators]
        for known, current in (
            (self.plans, roster.rovers),
            (self.trails, roster.rovers),
            (self.controls, roster.rovers),
            (self.indicators, operators),
        ):
            for gone in known.keys() - set(current):
                del known[gone]

    def _on_run(self, run: RunInfo) -> None:
        if self.run not in (run, RunInfo()):
            self._start_over()
            self.site = self.site if run.sim_time else None
        self.run = run

    def _keep(self, events: dict[int, _Event], event: _Event) -> bool:
        """Returns whether it is news. An old id with a new time is of a new run."""
        known = events.get(event.id)
        if known and known.stamp_s == event.stamp_s:
            return False
        newest = events[max(events)] if events else event
        if known or (event.id < newest.id and event.stamp_s > newest.stamp_s + CLOCK_RESET_S):
            self._start_over()
        events[event.id] = event
        if len(events) > MAX_HISTORY:
            del events[min(events)]
        self.revision += 1
        return True

    def _start_over(self) -> None:
        self.decisions.clear()
        self.outcomes.clear()
        self.unhelped = Unhelped()
        self._recoveries = 0
        self.revision += 1
