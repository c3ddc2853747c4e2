"""The selector's state, as the sum of its journal. Live and after a restart, `apply` builds it."""

from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from functools import partial

from assist_common.mission.model import Mission
from assist_common.mission.team import Operator
from assist_common.records import (
    SCORED_ENDINGS,
    Decision,
    HelpRequest,
    Instruction,
    Outcome,
    Release,
    Reply,
    RunInfo,
    Stop,
)
from assist_common.states import (
    QUESTION_KINDS,
    Action,
    Answer,
    Ending,
    Method,
    TicketState,
)
from assist_common.stops.book import StopBook
from assist_common.stops.rules import holds
from assist_selector.entries import Entry, Outage, Repair
from assist_selector.guard import GuardedPolicy
from assist_selector.lessons import lesson_of, prior_lessons
from assist_selector.policies.base import Policy
from assist_selector.roster import OperatorState
from assist_selector.stored_stops import enter

CLOCK_RESET_S = 1.0  # A smaller step back is an adjustment, not a reset.
MAX_WITHDRAWALS = 3
MAX_REQUESTS = 50


@dataclass
class OpenRequest:
    """Its times are moved on by each outage, so that no deadline or duration holds one."""

    request: HelpRequest
    opened_s: float
    state: TicketState = TicketState.QUEUED
    decision: Decision | None = None
    offered_s: float = 0.0
    accepted_s: float | None = None
    finished_s: float | None = None
    passed_s: dict[str, float] = field(default_factory=dict)  # When each operator let it go.
    worked_on: bool = False  # An earlier lease may have done part of the job.
    disturbed: bool = False  # An outage fell in this offer or lease.
    note: str = ""  # From the operator who last passed it on.
    reply: Reply = field(default_factory=Reply)  # That with which the operator handed back.

    @property
    def is_question(self) -> bool:
        return self.request.kind in QUESTION_KINDS

    @property
    def promises_score(self) -> bool:
        return not self.request.scores_later or self.request.score_within_s > 0

    @property
    def out_of_time(self) -> bool:
        return self.reply.answer == Answer.OUT_OF_TIME

    @property
    def operator(self) -> str:
        return self.decision.operator if self.decision else ""

    @property
    def lease_id(self) -> int:
        return self.decision.id if self.decision else 0

    def postpone(self, duration_s: float) -> None:
        self.disturbed |= self.state in (TicketState.OFFERED, TicketState.LEASED)
        self.opened_s += duration_s
        self.offered_s += duration_s
        if self.accepted_s is not None:
            self.accepted_s += duration_s
        if self.finished_s is not None:
            self.finished_s += duration_s


class SelectorState:
    """`team` and `rovers` are the mission's. `operators` also has those who have left it."""

    def __init__(self, mission: Mission, policy: Policy) -> None:
        self.policy = GuardedPolicy(mission.policy, policy)
        self.operators: dict[str, OperatorState] = {}
        self.follow(mission)
        self.info: RunInfo | None = None
        self.cases: dict[str, OpenRequest] = {}
        self.answered: dict[str, OpenRequest] = {}  # Off the board, until they are scored.
        self.difficulties: dict[str, float] = {}  # The latest of each task type in use.
        self.taught: dict[str, set[str]] = defaultdict(set)  # By rover: the task types learned.
        self.usual_s: dict[str, float] = {}  # By task type: the last unscored drive to be enough.
        self.paused = False
        self.stops = StopBook()
        # By rover: when its latest requests came, and when it took back those already offered.
        self.asked_s: dict[str, deque[float]] = defaultdict(partial(deque, maxlen=MAX_REQUESTS))
        self.withdrawn_s: dict[str, deque[float]] = defaultdict(
            partial(deque, maxlen=MAX_WITHDRAWALS)
        )
        self.entries = self.decisions = self.outcomes = self.lessons = self.recoveries = 0
        self.latest_s = 0.0

    def follow(self, mission: Mission) -> None:
        self.rovers = {rover.id: rover for rover in mission.rovers}
        self.team = {each.id: self._operator(each.id) for each in mission.operators}
        for each in mission.operators:
            self.team[each.id].settings = each

    @property
    def halted(self) -> set[str]:
        scopes = {stop.rover for stop in self.stops.held.values()}
        return set(self.rovers) if "" in scopes else scopes & self.rovers.keys()

    @property
    def active(self) -> list[OpenRequest]:
        return [case for case in self.cases.values() if case.decision]

    @property
    def open(self) -> list[OpenRequest]:
        return [*self.cases.values(), *self.answered.values()]

    def find(self, request_id: str) -> OpenRequest | None:
        return self.cases.get(request_id) or self.answered.get(request_id)

    def apply(self, entry: Entry) -> None:
        self.entries += 1
        if not isinstance(entry, Stop):  # A stop's stamp is its owner's.
            if 0 < entry.stamp_s < self.latest_s - CLOCK_RESET_S:
                self.forget_times(entry.stamp_s)
            self.latest_s = entry.stamp_s
        if isinstance(entry, Stop | Release | Instruction | Reply):
            halted = self.halted
            enter(self.stops, entry, self.entries, self.rovers)
            self._wait_afresh(halted - self.halted, entry.stamp_s)
        match entry:
            case RunInfo():
                self.info = entry
                for lesson in prior_lessons(entry):
                    self.policy.learn(lesson)
            case HelpRequest():
                self._open(entry)
            case Decision():
                self._offer(entry)
            case Reply():
                self._answer(entry)
            case Outcome():
                self._end(entry)
            case Stop():
                self._stop(entry)
            case Outage():
                for case in self.open:
                    if entry.request_id in ("", case.request.id):
                        case.postpone(entry.duration_s)
            case Instruction():
                self._obey(entry)
            case Repair():
                self._repair(entry)

    def leased(self, operator: str, lease_id: int) -> OpenRequest | None:
        wanted = operator, lease_id
        return next((c for c in self.active if (c.operator, c.lease_id) == wanted), None)

    def forget_times(self, now_s: float) -> None:
        """After the clock went back, earlier times mean nothing."""
        for operator in self.operators.values():
            operator.forget_times()
        for case in self.cases.values():
            case.opened_s = now_s
            case.passed_s.clear()
        self.asked_s.clear()
        self.withdrawn_s.clear()
        self.latest_s = now_s

    def _operator(self, name: str) -> OperatorState:
        if name not in self.operators:
            self.operators[name] = OperatorState(Operator(id=name))
        return self.operators[name]

    def _offer(self, decision: Decision) -> None:
        case = self.cases[decision.request_id]
        case.state, case.decision, case.offered_s = TicketState.OFFERED, decision, decision.stamp_s
        self.decisions = decision.id
        self._operator(decision.operator).asked(decision.stamp_s)

    def _open(self, request: HelpRequest) -> None:
        """A journal of version 2 has some requests twice, the second time in full."""
        if request.id not in self.cases:
            self.asked_s[request.rover].append(request.stamp_s)
        request = replace(request, picture=b"")  # That stays in the journal.
        self.cases[request.id] = OpenRequest(request, opened_s=request.stamp_s)
        self.difficulties[request.task_type] = request.difficulty

    def _answer(self, reply: Reply) -> None:
        if (case := self.leased(reply.operator, reply.lease_id)) is None:
            return
        operator = self.operators[reply.operator]
        operator.missed = False
        if reply.answer == Answer.ACCEPT:
            case.state, case.accepted_s = TicketState.LEASED, reply.stamp_s
        elif reply.answer == Answer.PASSED:
            case.note = f"passed on by {reply.operator}: {reply.note}".removesuffix(": ")
        elif reply.answer != Answer.ON_SITE:
            case.state, case.finished_s, case.reply = TicketState.SCORING, reply.stamp_s, reply
            case.accepted_s = case.accepted_s or reply.stamp_s
            if case.request.scores_later:
                self.answered[case.request.id] = self.cases.pop(case.request.id)
                operator.freed(reply.stamp_s)

    def _end(self, outcome: Outcome) -> None:
        answered = self.answered.pop(outcome.request_id, None)
        case = answered or self.cases[outcome.request_id]
        self.outcomes = outcome.id
        if case.decision:
            operator = self.operators[case.operator]
            if not answered:
                operator.freed(outcome.stamp_s)
            if outcome.ending in (Ending.TIMEOUT, Ending.DECLINED):
                operator.missed = outcome.ending == Ending.TIMEOUT
            case.passed_s[case.operator] = outcome.stamp_s
            if (case.decision.method, outcome.ending) == (Method.WELCOME, Ending.REVOKED):
                operator.ever_asked = False
            if outcome.lesson:
                self.lessons = outcome.lesson
                self.policy.learn(lesson_of(case.decision, outcome))
                self.taught[outcome.rover].add(outcome.task_type)
                if (outcome.ending, outcome.score) == (Ending.UNSCORED, 1):
                    self.usual_s[outcome.task_type] = outcome.duration_s
            if outcome.ending in SCORED_ENDINGS:
                self.recoveries += 1
                operator.recoveries += 1
        if outcome.ending == Ending.WITHDRAWN and case.passed_s:
            self.withdrawn_s[outcome.rover].append(outcome.stamp_s)
        case.worked_on |= case.accepted_s is not None and not case.is_question
        case.state, case.disturbed = TicketState.QUEUED, False
        case.decision = case.accepted_s = case.finished_s = None
        case.reply = Reply()
        if outcome.final and not answered:
            del self.cases[outcome.request_id]
        in_use = [*self.taught.values(), {each.request.task_type for each in self.open}]
        if not any(outcome.task_type in task_types for task_types in in_use):
            self.difficulties.pop(outcome.task_type, None)

    def _stop(self, stop: Stop) -> None:
        """An offer or lease that a stop falls in says nothing of its operator."""
        for case in self.active:
            if holds(stop, case.request.rover) and case.state != TicketState.SCORING:
                case.disturbed = True

    def _obey(self, order: Instruction) -> None:
        """A journal of version 1 also ends a pause with `resume`."""
        if order.action == Action.PAUSE:
            self.paused = True
        elif order.action in (Action.UNPAUSE, "resume") and self.paused and not order.rover:
            self.paused = False
            self._wait_afresh(set(self.rovers), order.stamp_s)

    def _repair(self, repair: Repair) -> None:
        self.decisions, self.outcomes = repair.decisions, repair.outcomes
        self.lessons, self.paused = repair.lessons, self.paused or repair.paused
        for request_id in repair.dropped:
            self.cases.pop(request_id, None)
            self.answered.pop(request_id, None)

    def _wait_afresh(self, rovers: set[str], now_s: float) -> None:
        """Time spent held does not run a request out."""
        for case in self.cases.values():
            if case.request.rover in rovers:
                case.opened_s = now_s
