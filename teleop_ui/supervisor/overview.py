"""The whole mission as the supervisor hears it, live or from a bag."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

from assist_common.pose import Pose
from assist_common.records import (
    SCORED_ENDINGS,
    Board,
    Decision,
    Event,
    Indicators,
    Instruction,
    Link,
    Links,
    Member,
    Outcome,
    Plan,
    Receipt,
    Refusal,
    Release,
    Reply,
    Roster,
    RunInfo,
    SiteMap,
    Sitting,
    Spots,
    Stop,
)
from assist_common.request_key import RequestKey, key_of
from assist_common.sensors import Backdrop, Battery, Fix, GeoFix, NoMap
from assist_common.states import Action, Cause
from assist_common.stops.rules import SUPERVISOR, series
from assist_common.stops.sender import SILENCE_S
from assist_common.stops.sites import part_for, scope_of
from teleop_ui.outdoors import GeoTrail, Plot
from teleop_ui.robots import Robots
from teleop_ui.safety import SafetyView
from teleop_ui.sites import Fence
from teleop_ui.supervisor import links
from teleop_ui.supervisor.instructions import Giver, Instructions
from teleop_ui.supervisor.refusals import Refusals
from teleop_ui.trail import Trail, Viewport
from teleop_ui.words import Status

CLOCK_RESET_S = 1.0
MAX_HISTORY = 1000
MAX_PROBLEMS = 4000
PROBLEM_LIFE_S = 5.0
MAX_MAPPED, MAX_MAPS = 8, 200
WATCH_S = 5.0
AS_SUPERVISOR = " (supervisor)"  # After a name, which may also be an operator's.
ANYONE = Giver()
_Event = TypeVar("_Event", Decision, Outcome)
_Told = TypeVar("_Told", Decision, Outcome, Reply)
_Key = TypeVar("_Key")


@dataclass(frozen=True)
class Problem:
    """A status on /diagnostics that is not OK."""

    name: str
    message: str
    is_error: bool
    rover: str = ""  # Of an escalation's alert, as is its `event`.
    event: str = ""

    @property
    def text(self) -> str:
        return self.message if self.event else f"{self.name.lstrip('/')}: {self.message}"

    @property
    def is_private(self) -> bool:
        """Whether it may tell of a person's physiology."""
        return self.name.partition(": ")[0].endswith("physio_bridge")


class Overview:
    """Mission time is that of the latest Board, so a bag played without /clock reads the same.

    Call `tick` several times a second, whether or not the panel is in view.
    """

    def __init__(
        self,
        send: Callable[[Instruction | Stop | Release | Event], None],
        steady_s: Callable[[], float],
    ) -> None:
        self.safety = SafetyView(SUPERVISOR, send, steady_s)
        self.fence = Fence()
        self._refusals = Refusals()
        self.run = RunInfo()
        self.board = Board()
        self.roster = Roster()
        self.robots = Robots()
        self.site: SiteMap | None = None
        self.memory: Spots | None = None
        self.sitting: Sitting | None = None
        self.maps: dict[str, Backdrop | NoMap] = {}  # By topic.
        self.viewports: dict[tuple[str, ...], Viewport] = {}  # By the rovers on the map.
        self.plots: dict[tuple[str, ...], Plot] = {}
        self.geo_trails: dict[str, GeoTrail] = {}
        self.plans: dict[str, Plan] = {}
        self.batteries: dict[str, Battery] = {}
        self.controls = self.safety.controls
        self.trails: dict[str, Trail] = {}
        self.indicators: dict[str, Indicators] = {}
        self.decisions: dict[int, Decision] = {}
        self.outcomes: dict[int, Outcome] = {}
        self.responses: dict[tuple[str, int], Reply] = {}  # By request and lease.
        self.recorded = False  # It shows a bag, so no order but a stop goes out.
        self.revision = 0  # Rises when the decisions or outcomes change.
        self.on_unanswered: Callable[[Instruction], None] = lambda _: None
        self._send = send
        self._instructions = Instructions(send, steady_s)
        self._steady_s = steady_s
        self._recoveries = 0
        self._watched_s: dict[str, float] = {}
        self._problems: dict[str, tuple[Problem, float]] = {}
        self._links: dict[str, tuple[Link, float]] = {}
        self._origin, self._presses = uuid.uuid4().hex, count(1)

    def within(self, fence: Fence) -> "Overview":
        """What is known now of some sites. Its orders reach no further. It hears nothing more.

        What it shares with the whole is kept by robot or by operator, and is looked up by its own
        roster.
        """
        if not fence.sites:
            return self
        part, roster = copy(self), fence.roster(self.roster)
        part.fence, part.robots, part.sitting = fence, Robots(roster.robots), None
        moved = {key_of(e) for e in self.outcomes.values() if e.site not in ("", *fence.sites)}

        def own(events: dict[_Key, _Told]) -> dict[_Key, _Told]:
            return {
                key: each
                for key, each in events.items()
                if fence.admits(each.rover) and key_of(each) not in moved
            }

        part.decisions, part.outcomes = own(self.decisions), own(self.outcomes)
        part.responses = own(self.responses)
        scored = [each for each in part.outcomes.values() if each.ending in SCORED_ENDINGS]
        part.board = replace(fence.board(self.board), recoveries=len(scored))
        part.roster = replace(roster, operators=_by_record(roster.operators, scored))
        return part

    def hear(self, news: object, owner: str = "") -> None:
        """`owner` is the rover or operator whose topic it came on, or for a map that topic."""
        self.safety.hear(news, owner)
        match news:
            case Receipt():
                self._instructions.hear(news)
            case Board():
                self._on_board(news)
            case Roster():
                self._on_roster(news)
            case RunInfo():
                self._on_run(news)
            case SiteMap():
                self.site = news
            case Spots():
                self.memory = news
            case Sitting():
                self.sitting = news
            case Decision():
                self._keep(self.decisions, news)
            case Outcome():
                self._keep(self.outcomes, news)
            case Plan():
                self.plans[owner] = news
            case Battery():
                self.batteries[owner] = news
            case Refusal():
                self._refusals.hear(news)
            case Indicators():
                self.indicators[owner] = news
            case Reply():
                self.responses[news.request_id, news.lease_id] = news
                if len(self.responses) > MAX_HISTORY:
                    del self.responses[next(iter(self.responses))]
            case Backdrop() | NoMap():
                self.maps[owner] = news
            case Links():
                self._links |= {link.rover: (link, self._steady_s()) for link in news.links}
            case GeoFix():
                self.geo_trails.setdefault(owner, GeoTrail()).add(news)
            case Pose() | Fix():
                by_fixes = bool(self.robots[owner].pose_topic)
                self.trails.setdefault(owner, Trail(by_fixes=by_fixes)).add(news)

    def tick(self) -> None:
        self.safety.sender.tick()
        for unanswered in self._instructions.give_up():
            self.on_unanswered(unanswered)
        since_s = self._steady_s() - WATCH_S
        self._watched_s = {rover: s for rover, s in self._watched_s.items() if s > since_s}
        watched = self.watched
        shown = {self.robots[rover].map_topic for rover in watched}
        self.trails = {rover: trail for rover, trail in self.trails.items() if rover in watched}
        self.maps = {topic: grid for topic, grid in self.maps.items() if topic in shown}
        self.geo_trails = {rover: t for rover, t in self.geo_trails.items() if rover in watched}
        self.viewports = dict([*self.viewports.items()][-MAX_MAPS:])
        self.plots = dict([*self.plots.items()][-MAX_MAPS:])

    def watch(self, rovers: Iterable[str]) -> None:
        """A panel is showing these rovers on its map."""
        self._watched_s |= dict.fromkeys(rovers, self._steady_s())

    @property
    def watched(self) -> set[str]:
        """Those whose poses are wanted. A few simulated ones always are, to keep their trails."""
        rovers = self.roster.rovers
        few = rovers if len(rovers) <= MAX_MAPPED else ()
        return {*self._watched_s, *(rover for rover in few if self.robots[rover].simulated)}

    def diagnose(
        self, name: str, level: int, message: str, rover: str = "", event: str = ""
    ) -> None:
        self._problems.pop(name, None)
        if level > 0:
            self._problems[name] = Problem(name, message, level > 1, rover, event), self._steady_s()
            if len(self._problems) > MAX_PROBLEMS:
                del self._problems[next(iter(self._problems))]

    @property
    def problems(self) -> list[Problem]:
        since_s = self._steady_s() - PROBLEM_LIFE_S
        current = [problem for problem, heard_s in self._problems.values() if heard_s > since_s]
        current = [problem for problem in current if self.fence.admits(problem.rover)]
        return sorted(current, key=lambda problem: (not problem.is_error, problem.name))

    @property
    def refused(self) -> tuple[Refusal, ...]:
        return tuple(each for each in self._refusals.current if self.fence.admits(each.rover))

    def link(self, rover: str) -> Link | None:
        """None unless it has been heard of lately."""
        link, heard_s = self._links.get(rover, (None, 0.0))
        return link if self._steady_s() - heard_s <= links.SILENT_S else None

    def trouble(self, rover: str) -> str:
        """Why the robot cannot be taken to be at work; empty if nothing is known against it."""
        trouble, link = self.safety.trouble(rover), self.link(rover)
        offline = trouble and self.robots[rover].remote and not (link and link.connected)
        return links.OFFLINE if offline else trouble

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

    @property
    def can_release(self) -> bool:
        """Only the selector lifts a stop. A release that waited for it would come as a surprise."""
        return self.connected and not (self.board.frozen or self.recorded)

    def may_release(self, stop: Stop) -> bool:
        """A stop of all robots is not of any one site."""
        return self.can_release and self.fence.admits(stop.rover)

    @property
    def site_stops(self) -> list[Stop]:
        scopes = (scope_of(site.id) for site in self.roster.sites)
        return [stop for stop in self.safety.sender.in_force(scopes) if stop.rover]

    def stop_all(self, owner: str = SUPERVISOR) -> None:
        """A site's robots are also told one by one, as the selector may be down."""
        sender = self.safety.sender
        if not self.fence.sites:
            sender.stop("", self.now_s, owner)
            return
        press = Stop(stamp_s=self.now_s, owner=owner, cause=Cause.PRESSED)
        press = replace(press, number=next(self._presses), reason="STOP ALL")
        stops = []
        for site in self.fence.sites:
            whole = replace(press, rover=scope_of(site), origin=f"{self._origin} {site}")
            stops += [part_for(each.id, whole) for each in self.roster.robots if each.site == site]
            stops.append(whole)
        sender.unstored = [*{series(stop): stop for stop in (*sender.unstored, *stops)}.values()]
        for stop in stops:
            self._send(stop)

    def stop(self, rover: str, giver: Giver = ANYONE) -> None:
        if self.fence.admits(rover):
            self.safety.sender.stop(rover, self.now_s, giver.name)

    def release(self, stops: Iterable[Stop], giver: Giver = ANYONE) -> None:
        own = [stop for stop in stops if self.fence.admits(stop.rover)]
        self.safety.sender.release(own, self.now_s, giver.name)

    def act(self, action: str, status: Status, giver: Giver = ANYONE) -> None:
        """Do one of the actions of the banner on show. What it did not show is left alone."""
        if action not in status.actions:
            return
        if action == "resume":
            self.release([each for each in status.shown if isinstance(each, Stop)], giver)
        elif action == "dismiss":
            self._refusals.dismiss(status.shown)
        elif self.sitting and not self.board.paused:  # A study has one pause, its conductor's.
            self.conduct("pause" if action == Action.PAUSE else "resume", giver.name)
        else:
            self.instruct(Instruction(action=action), giver)

    def reassign(self, key: RequestKey, operator: str, giver: Giver = ANYONE) -> None:
        order = Instruction(action=Action.REASSIGN, request_id=key.id, operator=operator)
        self.instruct(replace(order, rover=key.rover), giver)

    def conduct(self, kind: str, who: str, text: str = "", trial: int = 0) -> None:
        """An experimenter's order to a study's conductor."""
        if not self.fence.sites:
            self._send(Event(stamp_s=self.now_s, operator=who, kind=kind, text=text, value=trial))

    def instruct(self, order: Instruction, giver: Giver) -> None:
        """An order that names no robot is for the whole fleet."""
        team = ("", *(operator.id for operator in self.roster.operators))
        if self.fence.sites and not (self.fence.admits(order.rover) and order.operator in team):
            giver.tell("Refused. That is not of your sites, or has ended.")
            return
        sender = giver.name + (AS_SUPERVISOR if giver.supervises else "")
        signed = replace(order, sender=sender if giver.name else SUPERVISOR, name=giver.name)
        self._instructions.give(replace(signed, stamp_s=self.now_s), giver)

    def _on_board(self, board: Board) -> None:
        """A run that carries on after its simulator's restart keeps its count, and its history."""
        rewound = board.stamp_s < self.board.stamp_s - CLOCK_RESET_S
        if board.recoveries < self._recoveries or (rewound and not board.recoveries):
            self._start_over()
        self.board, self._recoveries = board, board.recoveries

    def _on_roster(self, roster: Roster) -> None:
        same = (roster.robots, roster.rovers) == (self.roster.robots, self.roster.rovers)
        self.roster = roster
        for gone in self.indicators.keys() - {each.id for each in roster.operators}:
            del self.indicators[gone]
        if same:
            return
        before, self.robots = self.robots, Robots(roster.robots)
        for rover in [*self.trails]:
            if before[rover].pose_topic != self.robots[rover].pose_topic:
                del self.trails[rover]
        for known in (self.plans, self.trails, self.batteries, self.controls, self._links):
            for gone in known.keys() - set(roster.rovers):
                del known[gone]

    def _on_run(self, run: RunInfo) -> None:
        if self.run not in (run, RunInfo()):
            self._start_over()
            self.site = self.site if run.sim_time else None
        self.run = run

    def _keep(self, events: dict[int, _Event], event: _Event) -> None:
        """An old id with a new time is of a new run."""
        known = events.get(event.id)
        if known and known.stamp_s == event.stamp_s:
            return
        newest = events[max(events)] if events else event
        if known or (event.id < newest.id and event.stamp_s > newest.stamp_s + CLOCK_RESET_S):
            self._start_over()
        events[event.id] = event
        if len(events) > MAX_HISTORY:
            del events[min(events)]
        self.revision += 1

    def _start_over(self) -> None:
        self.decisions.clear()
        self.outcomes.clear()
        self._refusals = Refusals()
        self._recoveries = 0
        self.revision += 1


def _by_record(operators: tuple[Member, ...], scored: list[Outcome]) -> tuple[Member, ...]:
    """An operator's count and kinds of task would tell of the other sites that they serve."""
    counts, tasks = Counter(each.operator for each in scored), {each.task_type for each in scored}
    return tuple(
        replace(
            operator,
            recoveries=counts[operator.id],
            estimates=tuple(each for each in operator.estimates if each.task_type in tasks),
        )
        for operator in operators
    )
