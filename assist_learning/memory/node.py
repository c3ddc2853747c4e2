"""The site memory on the bus."""

import math
from collections.abc import Callable
from dataclasses import replace

from assist_common import readers, topics
from assist_common.bus.part import Host, Part
from assist_common.errors import InputError, RefusedError
from assist_common.mission.model import Mission
from assist_common.paths import Stance, frame_of, patches_of, stance_of
from assist_common.pose import Pose
from assist_common.records import (
    Board,
    Instruction,
    Outcome,
    PathReport,
    Receipt,
    Roster,
    RoverInfo,
    Spot,
    Spots,
)
from assist_common.request_key import RequestKey, key_of
from assist_common.sensors import Fix
from assist_common.standard import ERROR, OK
from assist_common.states import MEMORY_ACTIONS, Action, TicketState
from assist_learning.memory.entries import Stored, read_memory, write_memory
from assist_learning.memory.memory import Case, Map, SiteMemory
from assist_tasks.chassis import CHASSIS, chassis_of

TICK_S, FADE_S, POSE_S = 0.25, 60.0, 0.4
MAX_CASES = 5000
ASTRAY_M = 1.0  # A pose further than this from where the robot said it was is of another moment.


class MemoryNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._unreadable = False
        try:
            stored = read_memory(self.out)
        except InputError as error:
            stored, self._unreadable = Stored(), True
            self.diagnose("file", ERROR, f"nothing is recalled or stored: {error}")
        self._memory = SiteMemory(stored)
        self._robots: dict[str, RoverInfo] = {}
        self._stances: dict[str, Stance] = {}
        self._cases: dict[RequestKey, Case] = {}
        self._asking: set[str] = set()  # The robots that have a request on the board.
        self._crossing: dict[str, set[int]] = {}
        self._told: dict[str, tuple[Callable[[Spots], None], tuple[Spot, ...]]] = {}
        self._shown = self._saved = -1
        self._readers = readers.Readers(self.bus, self._hear_pose, POSE_S)
        self._suggest = self.bus.publisher(topics.SUGGESTIONS)
        self._show = self.bus.publisher(topics.MEMORY)
        self._answer = self.bus.publisher(topics.RECEIPTS)
        self.bus.subscribe(topics.ROSTER, self._hear_roster)
        self.bus.subscribe(topics.BOARD, self._hear_board)
        self.bus.subscribe(topics.PATHS, self._hear_path)
        self.bus.subscribe(topics.OUTCOMES, self._hear_outcome)
        self.bus.subscribe(topics.INSTRUCTIONS, self._hear_instruction)
        self.reload(self.mission)
        self.bus.every(TICK_S, self._tick)
        self.bus.every(FADE_S, self._fade)

    def reload(self, mission: Mission) -> None:
        self._radii_m = {each.id: chassis_of(each).radius_m for each in mission.rovers}

    def close(self) -> None:
        self._save()

    def _hear_roster(self, roster: Roster) -> None:
        if (robots := {robot.id: robot for robot in roster.robots}) != self._robots:
            self._robots, self._shown = robots, -1
            self._readers.follow(
                (readers.fixes(each) if each.pose_topic else readers.odometry(each), each.id)
                for each in roster.robots
            )

    def _hear_pose(self, news: Pose | Fix, robot: str) -> None:
        here = stance_of(news.pose if isinstance(news, Fix) else news)
        if robot not in self._robots or not all(map(math.isfinite, here.numbers)):
            return
        self._stances[robot], where = here, self._map(robot)
        on = set() if robot in self._asking else self._memory.crossed(where, here.place)
        for left in self._crossing.get(robot, set()) - on if robot not in self._asking else ():
            self._memory.doubt(where, left, self.now_s())
        self._crossing[robot] = on

    def _hear_board(self, board: Board) -> None:
        self._asking = {ticket.request.rover for ticket in board.tickets}
        for ticket in (each for each in board.tickets if each.request.rover in self._robots):
            request, key = ticket.request, key_of(ticket.request)
            if key not in self._cases:
                radius_m = self._radii_m.get(request.rover, CHASSIS.radius_m)
                self._cases[key] = Case(request, self._map(request.rover), radius_m)
                self._cases = dict([*self._cases.items()][-MAX_CASES:])
            case = self._cases[key]
            if ticket.state in (TicketState.QUEUED, TicketState.OFFERED):
                case.here = case.here or self._stance(case)
                if not ticket.suggestion.source and (known := self._memory.suggest(case)):
                    self._suggest(replace(known, stamp_s=self.now_s()))

    def _stance(self, case: Case) -> Stance | None:
        """A question needs only the place that the robot gave."""
        here, said = self._stances.get(case.request.rover), case.request.position
        if len(said) < 2 or (here and abs(here.place - complex(*said[:2])) < ASTRAY_M):
            return here
        return Stance(complex(*said[:2])) if case.is_question else None

    def _hear_path(self, report: PathReport) -> None:
        if case := self._cases.get(key_of(report)):
            case.paths[report.lease_id, report.number] = report

    def _hear_outcome(self, outcome: Outcome) -> None:
        case = self._cases.get(key_of(outcome))
        if case and outcome.id > self._memory.last_outcome:
            try:
                self._memory.learn(case, outcome, self.now_s())
            except RefusedError as error:
                self.complain("size", str(error))
            self._fade()

    def _hear_instruction(self, order: Instruction) -> None:
        if order.action in MEMORY_ACTIONS:
            receipt = Receipt(id=order.id, sender=order.sender, action=order.action)
            try:
                self._obey(order)
            except RefusedError as error:
                receipt = replace(receipt, refusal=str(error))
            self._answer(replace(receipt, stamp_s=self.now_s()))

    def _obey(self, order: Instruction) -> None:
        if order.rover not in self._robots:
            raise RefusedError(f"there is no robot {order.rover!r:.70}")
        where, patches = self._map(order.rover), patches_of(order.point)
        if order.action == Action.FORGET_ALL:
            self._memory.forget(where, None)
        elif order.action == Action.FORGET:
            self._memory.forget(where, int(order.request_id) if order.request_id.isdecimal() else 0)
        elif patches:
            self._memory.keep_out(where, patches[0], self.now_s(), lasting=True)
        else:
            raise RefusedError("a patch needs an x, a y and a radius above 0, in metres")
        if not self._save():
            raise RefusedError("it holds for now, but could not be stored")

    def _map(self, robot: str) -> Map:
        return self._robots[robot].site, frame_of(self._robots[robot])

    def _fade(self) -> None:
        self._memory.fade(self.now_s())
        self._tick()

    def _tick(self) -> None:
        if self._shown == self._memory.revision:
            return
        self._shown, now_s = self._memory.revision, self.now_s()
        self._show(Spots(stamp_s=now_s, spots=self._memory.spots(now_s)))
        maps = {robot: self._map(robot) for robot in self._robots}
        avoided = {where: self._memory.to_avoid(where, now_s) for where in {*maps.values()}}
        for robot, where in maps.items():
            send, told = self._told.get(robot, (None, ()))
            if avoided[where] != told:
                send = send or self.bus.publisher(topics.TO_AVOID.of(robot))
                send(Spots(stamp_s=now_s, spots=avoided[where]))
                self._told[robot] = send, avoided[where]
        self._save()

    def _save(self) -> bool:
        if self._unreadable:
            return False
        try:
            if self._memory.revision not in (0, self._saved):
                write_memory(self._memory.stored(), self.out)
        except OSError as error:
            self.diagnose("file", ERROR, f"the site memory cannot be stored: {error.strerror}")
            return False
        self._saved = self._memory.revision
        self.diagnose("file", OK, "stored")
        return True
