"""The life of a request: queue, offer, lease, score. Every change is journalled first."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeGuard

from assist_common.errors import RefusedError, RefusedRequestError
from assist_common.mission.model import Mission
from assist_common.records import (
    Decision,
    HelpRequest,
    Indicators,
    Instruction,
    Outcome,
    Presence,
    Release,
    Reply,
    Score,
    Stop,
)
from assist_common.states import (
    Action,
    Answer,
    Availability,
    Cause,
    Ending,
    Method,
    RefusalCode,
    TicketState,
    option_of,
)
from assist_common.stops.book import new_stop
from assist_selector.admission import MAX_NAME, admit, admit_reply
from assist_selector.dispatch import Dispatcher
from assist_selector.endings import ASKS_AGAIN_S, implied_score, outcome_of
from assist_selector.entries import Entry
from assist_selector.journal import Journal, JournalWriteError
from assist_selector.outages import Outages
from assist_selector.state import CLOCK_RESET_S, OpenRequest, SelectorState
from assist_selector.stop_keeper import StopKeeper

SCORING_TIMEOUT_S = 30.0
CLOCK_STEP_S = 0.5  # By which the wall clock must outrun the steady one, to have been set.
EXPIRY = "expired request"  # The owner of the stop that `on_expiry: hold` makes.
_SIMPLE = (Answer.ACCEPT, Answer.DECLINE, Answer.FINISH, Answer.CONTINUE)  # These carry nothing.
Announcement = Decision | Outcome | Reply


def is_announced(entry: object) -> TypeGuard[Announcement]:
    """Of replies, those that end an operator's part, which alone name their request."""
    return isinstance(entry, Decision | Outcome) or (
        isinstance(entry, Reply) and bool(entry.request_id)
    )


class Selector:
    """Call `set_time` before anything else, then whenever time has passed.

    A message that is out of date has no effect. One that is wrong raises `RefusedError`. When the
    journal cannot be written, `JournalWriteError` is raised, nothing has changed, and the selector
    is `frozen` until `thaw` succeeds.
    """

    def __init__(
        self,
        mission: Mission,
        state: SelectorState,
        journal: Journal,
        announce: Callable[[Announcement], None],
    ) -> None:
        self.mission = mission
        self.state = state
        self.revision = self.clock_resets = 0
        self.now_s = self.steady_s = 0.0
        self.journal = journal
        self.frozen = False
        self.damage = ""  # What the supervisor is told of a repaired journal.
        self.stops = StopKeeper(state, journal.path.parent, self.commit, self._revoke_all)
        self._pause = Instruction()
        self._outages = Outages(state, self.commit)
        self._announce = announce
        self._started = False

    def set_time(self, now_s: float, steady_s: float) -> None:
        """`now_s` is the mission clock, 0 until known. A simulation keeps `steady_s` 0."""
        step_s = (now_s - self.now_s) - (steady_s - self.steady_s)
        on_wall_clock = self.now_s and self.steady_s and not self.mission.simulated_rovers
        if on_wall_clock and step_s > CLOCK_STEP_S:
            self._outages.begin(now_s - step_s)
        self.now_s, self.steady_s = now_s, steady_s
        self.stops.set_time(now_s, steady_s)
        if not now_s:
            return
        if not self._started:  # After a restart, those at work get time to be heard again.
            self._started = True
            for case in self.state.active:
                self.state.operators[case.operator].heard_s = steady_s
            if self.state.open:
                self._outages.begin(max(self.state.latest_s, self.journal.pulse_s()))
        if now_s < self.state.latest_s - CLOCK_RESET_S:
            for case in self.state.active:
                self._end(case, Ending.REVOKED)
            for case in list(self.state.answered.values()):
                self._end(case, Ending.UNSCORED)
            self.state.forget_times(now_s)
            self.clock_resets += 1
        self.state.latest_s = max(self.state.latest_s, now_s)

    def wake(self, stalled_s: float) -> None:
        """The process has not run for so long. Call this before `set_time`."""
        for operator in self.state.operators.values():
            operator.heard_s += stalled_s
        self.stops.interrupt()
        self._outages.begin(self.now_s)

    def pulse(self) -> None:
        """Call each second, so that a restart can tell how long the selector was gone."""
        if self.state.open and self.now_s and not self._outages.under_way:
            with self._writing():
                self.journal.pulse(self.now_s)

    def thaw(self) -> None:
        self.journal.probe()
        self.stops.store()
        self.frozen = False
        self.revision += 1

    def reload(self, mission: Mission) -> None:
        """What a rover or operator that has left was doing is ended by `expire`."""
        self.mission = mission
        self.state.follow(mission)
        self.revision += 1

    def hear_presence(self, presence: Presence) -> None:
        if presence.operator not in self.state.team:
            raise RefusedError(f"operator {presence.operator!r:.70} is not in the mission")
        self.state.team[presence.operator].hear(presence, self.steady_s)

    def hear_indicators(self, operator: str, indicators: Indicators) -> None:
        self.state.operators[operator].hear_indicators(indicators)

    def hear_request(self, request: HelpRequest) -> None:
        if not self._is_new(request):
            return
        request = admit(request, self.state, self.now_s)
        for case in list(self.state.answered.values()):
            earlier = case.request
            same = earlier.rover == request.rover and earlier.task_type == request.task_type
            if same and not case.promises_score:
                self._end(case, Ending.UNSCORED, implied_score(case, request))
        self.commit(request)

    def hear_reply(self, reply: Reply) -> None:
        """An offer can be answered without being accepted, which saves a long link a round trip."""
        case = self.state.leased(reply.operator, reply.lease_id)
        if case is None or case.state == TicketState.SCORING or not self._ready():
            return
        step = case.state, reply.answer
        if step == (TicketState.OFFERED, Answer.ACCEPT):
            accepted = Reply(operator=case.operator, lease_id=case.lease_id, answer=Answer.ACCEPT)
            self.commit(replace(accepted, stamp_s=self.now_s))
        elif step == (TicketState.OFFERED, Answer.DECLINE):
            self._end(case, Ending.DECLINED)
        elif step == (TicketState.LEASED, Answer.FINISH):
            unanswered = Reply(answer=Answer.PASSED, note="no answer was given")
            self._respond(case, unanswered if case.is_question else Reply(answer=Answer.FINISHED))
        elif reply.answer not in _SIMPLE and option_of(reply.answer) is None:
            self._respond(case, admit_reply(reply, case.request))

    def hear_score(self, score: Score) -> None:
        case = self.state.find(score.request_id)
        if case is None or not self._ready():
            return
        if score.rover != case.request.rover:
            raise RefusedError(f"{score.rover!r:.70} scored a request of {case.request.rover}")
        if score.withdrawn:
            self._end(case, Ending.WITHDRAWN)
        elif not 0 <= score.score <= 1:
            raise RefusedError(f"score {score.score} from {score.rover} is not from 0 to 1")
        elif case.accepted_s is not None and score.lease_id == case.lease_id:
            self._end(case, Ending.RECOVERED if score.complete else Ending.INCOMPLETE, score.score)

    def hear_instruction(self, order: Instruction) -> None:
        order = replace(order, sender=order.sender[:MAX_NAME], rover="", id="")
        stored = replace(order, stamp_s=self.state.latest_s, request_id="", operator="")
        if order.action == Action.REASSIGN:
            self._reassign(replace(order, stamp_s=self.state.latest_s))
        elif order.action == Action.PAUSE:
            self._pause = max(self._pause, order, key=lambda pause: pause.stamp_s)
            if not self.state.paused:
                self.commit(stored)
        elif order.action != Action.UNPAUSE:
            raise RefusedError(
                f"{order.action!r:.70} is not one of {', '.join(Action)}. "
                "To stop a robot, publish a Stop on assist/stop"
            )
        elif self.state.paused:
            if order.sender in self.state.team and order.sender != self._pause.sender:
                raise RefusedError(f"{order.sender} cannot end a pause that another began")
            if 0 < order.stamp_s < self._pause.stamp_s <= self.now_s + 1:
                raise RefusedError("the instruction to unpause was made before the pause")
            self.commit(stored)
            self._pause = Instruction()

    def expire(self) -> None:
        """End whatever has run out of time, or has lost its operator or its rover."""
        self.stops.read_files()
        if not self._ready() or self._outages.under_way:
            return
        self._outages.watch_leases(self.now_s, self.stops.hindered, self.mission.help)
        for case in list(self.state.answered.values()):
            if self.now_s >= self.deadline_s(case):
                self._end(
                    case, Ending.UNSCORED, None if case.promises_score else implied_score(case)
                )
        halted = self.state.halted
        for case in list(self.state.cases.values()):
            late = self.now_s >= self.deadline_s(case)
            rover = self.state.rovers.get(case.request.rover)
            if rover is None:
                self._end(case, Ending.WITHDRAWN)
            elif case.state == TicketState.QUEUED:
                if late and not self.state.paused and rover.id not in halted:
                    why = f"Nobody took its request in time: {case.request.reason}"
                    stop = new_stop(EXPIRY, rover.id, Cause.EXPIRED, why, self.now_s)
                    holds = [stop] if rover.on_expiry == "hold" else []
                    self._end(case, Ending.EXPIRED, 0.0, *holds)
            elif case.state == TicketState.SCORING:
                if late:
                    self._end(case, Ending.UNSCORED)
            elif case.operator not in self.state.team:
                self._end(case, Ending.REVOKED)
            elif not (operator := self.state.team[case.operator]).present(self.steady_s):
                self._end(case, Ending.LOST)
            elif late and (case.state == TicketState.OFFERED or case.is_question):
                self._end(case, Ending.TIMEOUT)
                operator.leave(self.now_s)
            elif late:
                self._respond(case, Reply(answer=Answer.OUT_OF_TIME))

    def dispatch(self) -> None:
        """Make every offer that can be made."""
        while any(c.state == TicketState.QUEUED for c in self.state.cases.values()):
            if not (self._ready() and (offers := self.dispatcher().next_offers())):
                return
            self.commit(*offers)

    def dispatcher(self) -> Dispatcher:
        return Dispatcher(self.mission, self.state, self.now_s, self.steady_s)

    def deadline_s(self, case: OpenRequest) -> float:
        limits = self.mission.help
        if case.decision is None:
            return case.opened_s + limits.request_timeout_s
        if case.finished_s is not None:
            if not case.request.scores_later:
                return case.finished_s + SCORING_TIMEOUT_S
            watch_s = 0.0 if case.is_question or case.out_of_time else ASKS_AGAIN_S
            return case.finished_s + (case.request.score_within_s or watch_s)
        if case.accepted_s is not None:
            return case.accepted_s + limits.recovery_limit_s
        round_trip_s = 2 * self.state.operators[case.operator].settings.link_delay_s
        return case.offered_s + limits.offer_timeout_s + round_trip_s

    def commit(self, *entries: Entry) -> None:
        self.revision += 1
        with self._writing():
            self.journal.append(*entries)
        for entry in entries:
            if is_announced(entry):
                self._announce(entry)
            self.state.apply(entry)
        if any(isinstance(entry, Stop | Release) for entry in entries):
            self.stops.save()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except JournalWriteError:
            self.frozen = True
            self._outages.begin(self.now_s)
            raise

    def _ready(self) -> bool:
        """Whether times can be taken now. Any outage is first taken out of them."""
        if not self.now_s or self.frozen:
            return False
        self._outages.catch_up(self.now_s, self.steady_s)
        return True

    def _is_new(self, request: HelpRequest) -> bool:
        """A robot that repeats a request that has left the board is told again how it went."""
        if not self._ready():
            return False
        case = self.state.find(request.id)
        earlier = case.request if case else self.journal.closing_outcome(request.id)
        if not isinstance(earlier, HelpRequest | Outcome):
            return True
        if earlier.rover != request.rover:
            why = f"two robots use the request id {request.id!r}"
            raise RefusedRequestError(RefusalCode.ID_IN_USE, why)
        told = [earlier.reply, earlier] if isinstance(earlier, Outcome) else [case and case.reply]
        for entry in told:
            if is_announced(entry):
                self._announce(entry)
        return False

    def _respond(self, case: OpenRequest, reply: Reply) -> None:
        """A robot that needs someone on site is stopped, since they will walk up to it."""
        reply = replace(
            reply,
            stamp_s=self.now_s,
            request_id=case.request.id,
            rover=case.request.rover,
            operator=case.operator,
            lease_id=case.lease_id,
        )
        if reply.answer == Answer.PASSED:
            self._end(case, Ending.PASSED, 0.0, reply)
        elif reply.answer == Answer.ON_SITE:
            stop = new_stop(case.operator, reply.rover, Cause.ON_SITE, reply.note, self.now_s)
            self._end(case, Ending.ON_SITE, 0.0, stop, reply)
        else:
            self.commit(reply)

    def _revoke_all(self) -> None:
        for case in self.state.active:
            if case.state != TicketState.SCORING and self.now_s:
                self._end(case, Ending.REVOKED)

    def _reassign(self, order: Instruction) -> None:
        case = self.state.cases.get(order.request_id)
        operator = self.state.team.get(order.operator)
        if case is None or case.state == TicketState.SCORING or not self._ready():
            raise RefusedError(f"cannot reassign {order.request_id!r:.70}: it has ended")
        if case.operator == order.operator and operator:
            return
        others = [other for other in self.state.active if other is not case]
        gone = (Availability.ABSENT, Availability.AWAY)
        if operator is None or case.request.rover not in self.state.rovers:
            problem = "not in the mission"
        elif not operator.qualified(case.request.task_type):
            problem = f"not qualified for {case.request.task_type}"
        elif (availability := operator.availability(self.now_s, self.steady_s)) in gone:
            problem = availability
        elif any(other.operator == order.operator for other in others):
            problem = "busy"
        elif any(other.request.rover == case.request.rover for other in others):
            problem = "the robot is being helped with another request"
        else:
            if case.decision:
                self._end(case, Ending.REVOKED)
            why = f"reassigned by hand by {order.sender or 'the supervisor'}"
            offer = self.dispatcher().forced_offer(case, order.operator, Method.OVERRIDE, why)
            self.commit(replace(order, rover=case.request.rover), offer)
            return
        raise RefusedError(f"cannot reassign to {order.operator!r:.70}: {problem}")

    def _end(
        self, case: OpenRequest, ending: Ending, score: float | None = None, *first: Entry
    ) -> None:
        limits = self.mission.help
        outcome = outcome_of(case, ending, score, state=self.state, limits=limits, now_s=self.now_s)
        reply = next((entry for entry in first if isinstance(entry, Reply)), case.reply)
        self.commit(*first, replace(outcome, reply=reply))
