"""The selector's state, as the sum of its journal. Live and after a restart, `apply` builds it."""

from collections import defaultdict, deque
from dataclasses import replace
from functools import partial

from assist_common.mission.apprentice import APPRENTICE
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
from assist_common.request_key import RequestKey, key_of
from assist_common.states import (
    Action,
    Answer,
    Ending,
    Method,
    TicketState,
)
from assist_common.stops.book import StopBook
from assist_common.stops.rules import holds
from assist_common.stops.sites import scope_of
from assist_selector.entries import Entry, Expired, Outage, Repair
from assist_selector.guard import GuardedPolicy
from assist_selector.lessons import lesson_of, prior_lessons
from assist_selector.open_request import OpenRequest
from assist_selector.policies.base import Lesson, Policy
from assist_selector.policies.modes import ModeModel
from assist_selector.roster import OperatorState
from assist_selector.stored_stops import enter
from assist_selector.trust import TrustBook

CLOCK_RESET_S = 1.0  # A smaller step back is an adjustment, not a reset.
MAX_WITHDRAWALS = 3
MAX_REQUESTS = 50
MAX_MET = 20  # Task types, after which nobody is a newcomer.


class SelectorState:
    """`team` and `rovers` are the mission's. `operators` also has leavers and the apprentice."""

    def __init__(self, mission: Mission, policy: Policy) -> None:
        self.policy = GuardedPolicy(mission.policy, policy)
        self.modes = ModeModel()
        self.trust = TrustBook()
        self.operators = {APPRENTICE: OperatorState(Operator(id=APPRENTICE))}
        self.follow(mission)
        self.info: RunInfo | None = None
        self.cases: dict[RequestKey, OpenRequest] = {}
        self.answered: dict[RequestKey, OpenRequest] = {}  # Off the board, until scored.
        self.difficulties: dict[str, float] = {}  # The latest of each task type in use.
        self.taught: dict[str, set[str]] = defaultdict(set)  # By rover: the task types learned.
        self._ever_taught: set[str] = set()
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
        self.site_scopes = {scope_of(site.id) for site in mission.sites}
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
    def queued(self) -> list[OpenRequest]:
        """Oldest first."""
        return [case for case in self.cases.values() if not case.decision]

    @property
    def busy(self) -> dict[str, OpenRequest]:
        """By operator, the request that occupies them."""
        return {case.operator: case for case in self.cases.values() if case.occupies}

    @property
    def open(self) -> list[OpenRequest]:
        return [*self.cases.values(), *self.answered.values()]

    def find(self, key: RequestKey) -> OpenRequest | None:
        return self.cases.get(key) or self.answered.get(key)

    def apply(self, entry: Entry) -> None:
        self.entries += 1
        if not isinstance(entry, Stop):  # A stop's stamp is its owner's.
            if 0 < entry.stamp_s < self.latest_s - CLOCK_RESET_S:
                self.forget_times(entry.stamp_s)
            self.latest_s = entry.stamp_s
        if isinstance(entry, Release | Instruction):
            halted = self.halted
            enter(self.stops, entry, self.entries, self.rovers)
            self._wait_afresh(halted - self.halted, entry.stamp_s)
        elif isinstance(entry, Stop | Reply):
            enter(self.stops, entry, self.entries, self.rovers)
        match entry:
            case RunInfo():
                self.info = entry
                for lesson in prior_lessons(entry):
                    self._learn(lesson)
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
                    if entry.holds_up(case.key):
                        case.postpone(entry.duration_s)
            case Instruction():
                self._obey(entry)
            case Repair():
                self._repair(entry)
            case Expired():
                self._recall(entry.decision, entry.outcome)

    def leased(self, operator: str, lease_id: int) -> OpenRequest | None:
        for case in self.cases.values():
            if (offer := case.decision) and offer.id == lease_id and offer.operator == operator:
                return case
        return None

    def forget_times(self, now_s: float) -> None:
        """After the clock went back, earlier times mean nothing."""
        for operator in self.operators.values():
            operator.forget_times()
        for case in self.cases.values():
            case.opened_s, case.held_until_s = now_s, 0.0
            case.passed_s.clear()
        self.asked_s.clear()
        self.withdrawn_s.clear()
        self.latest_s = now_s

    def _learn(self, lesson: Lesson) -> None:
        self.policy.learn(lesson)
        self.modes.learn(lesson)

    def _operator(self, name: str) -> OperatorState:
        if name not in self.operators:
            self.operators[name] = OperatorState(Operator(id=name))
        return self.operators[name]

    def _offer(self, decision: Decision) -> None:
        self.cases[key_of(decision)].offer(decision)
        self.decisions = decision.id
        operator = self._operator(decision.operator)
        operator.asked(decision.stamp_s)
        if len(operator.met) < MAX_MET:
            operator.met.add(decision.task_type)

    def _open(self, request: HelpRequest) -> None:
        """A journal of version 2 has some requests twice, the second time in full."""
        if request.picture:  # That stays in the journal.
            request = replace(request, picture=b"")
        case = OpenRequest(request, request.stamp_s, setback=self.trust.is_setback(request))
        if case.key not in self.cases:
            self.asked_s[request.rover].append(request.stamp_s)
        self.cases[case.key] = case
        if not request.opened_by:
            self.difficulties[request.task_type] = request.difficulty

    def _answer(self, reply: Reply) -> None:
        if (case := self.leased(reply.operator, reply.lease_id)) is None:
            return
        operator = self.operators[reply.operator]
        operator.missed = False
        occupied = case.occupies
        self._judge_apprentice(case, reply)
        case.hear(reply)
        handed_back = case.state == TicketState.SCORING and case.request.scores_later
        if handed_back:
            self.answered[case.key] = self.cases.pop(case.key)
        if occupied and (handed_back or not case.occupies):
            operator.freed(reply.stamp_s)

    def _judge_apprentice(self, case: OpenRequest, reply: Reply) -> None:
        """By a reply that is about to take effect. What a robot scores is judged at the outcome."""
        request = case.request
        if (reply.answer, reply.source) == (Answer.PATH, APPRENTICE):
            self.trust.note_path(request, alone=reply.operator == APPRENTICE)
        elif case.source == APPRENTICE and not case.disturbed:
            unscored = reply.answer == Answer.FINISHED and not case.promises_score
            if reply.answer in (Answer.CANCEL_PATH, Answer.PASSED, Answer.ON_SITE):
                self.trust.note_score(request, 0.0)
            elif reply.answer == Answer.RETRY or unscored:
                self.trust.note_hand_back(request, reply.stamp_s)

    def _end(self, outcome: Outcome) -> None:
        answered = self.answered.pop(key := key_of(outcome), None)
        case = answered or self.cases[key]
        self.outcomes = outcome.id
        if case.decision:
            operator = self.operators[case.operator]
            if not answered and case.occupies:
                operator.freed(outcome.stamp_s)
            if outcome.ending in (Ending.TIMEOUT, Ending.DECLINED):
                operator.missed = outcome.ending == Ending.TIMEOUT
            case.passed_s[case.operator] = outcome.stamp_s
            if (case.decision.method, outcome.ending) == (Method.WELCOME, Ending.REVOKED):
                operator.met.discard(outcome.task_type)
            self._count(case.decision, outcome)
            scored = outcome.ending in SCORED_ENDINGS and not case.disturbed
            if scored and case.source == APPRENTICE and (case.promises_score or not answered):
                self.trust.note_score(case.request, outcome.score)
        if outcome.ending == Ending.WITHDRAWN and case.passed_s and not case.request.opened_by:
            self.withdrawn_s[outcome.rover].append(outcome.stamp_s)
        case.requeue()
        if outcome.final and not answered:
            del self.cases[key]
        task_type = outcome.task_type
        if task_type not in self._ever_taught and all(
            each.request.task_type != task_type for each in self.open
        ):
            self.difficulties.pop(task_type, None)

    def _count(self, decision: Decision, outcome: Outcome) -> None:
        if outcome.lesson:
            self.lessons = outcome.lesson
            self._learn(lesson_of(decision, outcome))
            self.taught[outcome.rover].add(outcome.task_type)
            self._ever_taught.add(outcome.task_type)
            if (outcome.ending, outcome.score) == (Ending.UNSCORED, 1):
                self.usual_s[outcome.task_type] = outcome.duration_s - outcome.free_s
        if outcome.ending in SCORED_ENDINGS:
            self.recoveries += 1
            self.operators[decision.operator].recoveries += 1

    def _recall(self, decision: Decision, outcome: Outcome) -> None:
        self.outcomes = max(self.outcomes, outcome.id)
        self.decisions = max(self.decisions, decision.id)
        if decision.id:
            met = self._operator(decision.operator).met
            if len(met) < MAX_MET:
                met.add(decision.task_type)
            if outcome.lesson:
                self.difficulties[decision.task_type] = decision.difficulty
            self._count(decision, outcome)

    def _stop(self, stop: Stop) -> None:
        """An offer or lease that a stop falls in says nothing of its operator."""
        for case in self.active:
            if holds(stop, case.request.rover) and case.state != TicketState.SCORING:
                case.disturbed = True

    def _obey(self, order: Instruction) -> None:
        """A journal of version 1 also ends a pause with `resume`."""
        if order.action == Action.PAUSE:
            self.paused = True
        elif order.action in (Action.ALLOW_APPRENTICE, Action.FORBID_APPRENTICE):
            self.trust.allow(order.rover, order.task_type, order.action == Action.ALLOW_APPRENTICE)
        elif order.action in (Action.UNPAUSE, "resume") and self.paused and not order.rover:
            self.paused = False
            self._wait_afresh(set(self.rovers), order.stamp_s)

    def _repair(self, repair: Repair) -> None:
        self.decisions, self.outcomes = repair.decisions, repair.outcomes
        self.lessons, self.paused = repair.lessons, self.paused or repair.paused
        for key in [case.key for case in self.open if repair.drops(case.key)]:
            self.cases.pop(key, None)
            self.answered.pop(key, None)

    def _wait_afresh(self, rovers: set[str], now_s: float) -> None:
        """Time spent held does not run a request out."""
        for case in self.cases.values():
            if case.request.rover in rovers:
                case.opened_s = now_s
