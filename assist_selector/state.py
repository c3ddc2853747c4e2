"""The selector's state, as the sum of its journal. Live and after a restart, `apply` builds it."""

from dataclasses import dataclass, field

from assist_common.mission.model import Mission
from assist_common.records import (
    SCORED_ENDINGS,
    Decision,
    HelpRequest,
    Order,
    Outcome,
    Reply,
    RunInfo,
)
from assist_selector.journal import Entry
from assist_selector.lessons import lesson_of, prior_lessons
from assist_selector.policies.base import Policy
from assist_selector.roster import OperatorState


@dataclass
class OpenRequest:
    """An open request."""

    request: HelpRequest
    opened_s: float
    state: str = "queued"
    decision: Decision | None = None
    accepted_s: float | None = None
    finished_s: float | None = None
    passed_s: dict[str, float] = field(default_factory=dict)  # When each operator let it go.
    worked_on: bool = False  # An earlier lease may have done part of the job.

    @property
    def operator(self) -> str:
        return self.decision.operator if self.decision else ""

    @property
    def lease_id(self) -> int:
        return self.decision.id if self.decision else 0


class SelectorState:
    def __init__(self, mission: Mission, policy: Policy) -> None:
        self.policy = policy
        self.team = {operator.id: OperatorState(operator) for operator in mission.operators}
        self.rovers = {rover.id: rover for rover in mission.rovers}
        self.info: RunInfo | None = None
        self.cases: dict[str, OpenRequest] = {}
        self.difficulties: dict[str, float] = {}  # The latest of each task type.
        self.paused = False
        self.halted: set[str] = set()
        self.decisions = self.outcomes = self.lessons = self.recoveries = 0
        self.latest_s = 0.0

    def apply(self, entry: Entry) -> None:
        self.latest_s = entry.stamp_s
        if isinstance(entry, RunInfo):
            self.info = entry
            for lesson in prior_lessons(entry):
                self.policy.learn(lesson)
        elif isinstance(entry, HelpRequest):
            self.cases[entry.id] = OpenRequest(entry, opened_s=entry.stamp_s)
            self.difficulties[entry.task_type] = entry.difficulty
        elif isinstance(entry, Decision):
            self._offer(entry)
        elif isinstance(entry, Reply):
            self._answer(entry)
        elif isinstance(entry, Outcome):
            self._end(entry)
        else:
            self._obey(entry)

    def leased(self, operator: str, lease_id: int) -> OpenRequest | None:
        for case in self.cases.values():
            if case.decision and (case.operator, case.lease_id) == (operator, lease_id):
                return case
        return None

    def forget_times(self, now_s: float) -> None:
        """After the clock went back, earlier times mean nothing."""
        for operator_state in self.team.values():
            operator_state.forget_times()
        for case in self.cases.values():
            case.opened_s = now_s
            case.passed_s.clear()
        self.latest_s = now_s

    def _offer(self, decision: Decision) -> None:
        case = self.cases[decision.request_id]
        case.state, case.decision = "offered", decision
        self.decisions = decision.id
        self.team[decision.operator].asked(decision.stamp_s)

    def _answer(self, reply: Reply) -> None:
        if case := self.leased(reply.operator, reply.lease_id):
            if reply.answer == "accept":
                case.state, case.accepted_s = "leased", reply.stamp_s
            else:
                case.state, case.finished_s = "scoring", reply.stamp_s

    def _end(self, outcome: Outcome) -> None:
        case = self.cases[outcome.request_id]
        self.outcomes = outcome.id
        if case.decision:
            operator_state = self.team[case.operator]
            operator_state.freed(outcome.stamp_s)
            case.passed_s[case.operator] = outcome.stamp_s
            if outcome.lesson:
                self.lessons = outcome.lesson
                self.policy.learn(lesson_of(case.decision, outcome))
            if outcome.ending in SCORED_ENDINGS:
                self.recoveries += 1
                operator_state.recoveries += 1
        case.worked_on |= case.accepted_s is not None
        case.state = "queued"
        case.decision = case.accepted_s = case.finished_s = None
        if outcome.final:
            del self.cases[outcome.request_id]

    def _obey(self, order: Order) -> None:
        rovers = {order.rover} if order.rover else set(self.rovers)
        if order.action == "pause":
            self.paused = True
        elif order.action == "stop":
            self.halted |= rovers
        elif order.action == "resume":
            for case in self.cases.values():  # Time spent held does not run a request out.
                if case.request.rover in self.halted & rovers or (self.paused and not order.rover):
                    case.opened_s = order.stamp_s
            self.halted -= rovers
            self.paused &= bool(order.rover)
