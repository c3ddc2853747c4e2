"""The life of a request: queue, offer, lease, score. Every change is journalled first."""

from collections.abc import Callable
from dataclasses import replace

from assist_common.mission.model import Mission
from assist_common.records import (
    SCORED_ENDINGS,
    Decision,
    HelpRequest,
    Indicators,
    Order,
    Outcome,
    Presence,
    Reply,
    Score,
)
from assist_selector.admission import MAX_NAME, RefusedError, admit
from assist_selector.dispatch import Dispatcher
from assist_selector.journal import Entry, Journal
from assist_selector.reward import MIN_DURATION_S, charged_s
from assist_selector.state import OpenRequest, SelectorState

SCORING_TIMEOUT_S = 30.0
CLOCK_RESET_S = 1.0  # A smaller step back is an adjustment, not a reset.
_FINAL = SCORED_ENDINGS | {"withdrawn", "expired", "unscored"}
_LEARNED = SCORED_ENDINGS | {"declined", "timeout"}


class Selector:
    """Call `set_time` before anything else, then whenever time has passed.

    A message that is out of date has no effect. One that is wrong raises `RefusedError`. When the
    journal cannot be written, `JournalWriteError` is raised and nothing has changed.
    """

    def __init__(
        self,
        mission: Mission,
        state: SelectorState,
        journal: Journal,
        announce: Callable[[Decision | Outcome], None],
    ) -> None:
        self.mission = mission
        self.state = state
        self.revision = self.clock_resets = 0
        self.now_s = self.steady_s = 0.0
        self.journal = journal
        self._announce = announce
        self._started = False

    def set_time(self, now_s: float, steady_s: float) -> None:
        """`now_s` is the mission clock, 0 until it is known."""
        self.now_s, self.steady_s = now_s, steady_s
        if not now_s:
            return
        if not self._started:  # After a restart, those at work get time to be heard again.
            self._started = True
            for case in self._active():
                self.state.team[case.operator].heard_s = steady_s
        if now_s < self.state.latest_s - CLOCK_RESET_S:
            for case in self._active():
                self._end(case, "revoked")
            self.state.forget_times(now_s)
            self.clock_resets += 1
        self.state.latest_s = max(self.state.latest_s, now_s)

    def hear_presence(self, presence: Presence) -> None:
        if presence.operator not in self.state.team:
            raise RefusedError(f"operator {presence.operator!r:.70} is not in the mission")
        self.state.team[presence.operator].hear(presence, self.steady_s)

    def hear_indicators(self, operator: str, indicators: Indicators) -> None:
        self.state.team[operator].hear_indicators(indicators)

    def hear_request(self, request: HelpRequest) -> None:
        if not self.now_s:
            return
        if case := self.state.cases.get(request.id):
            if case.request.rover != request.rover:
                raise RefusedError(f"two rovers use the request id {request.id!r}")
        elif isinstance(outcome := self.journal.closing_outcome(request.id), Outcome):
            self._announce(outcome)
        else:
            self.commit(admit(request, self.state, self.now_s))

    def hear_reply(self, reply: Reply) -> None:
        case = self.state.leased(reply.operator, reply.lease_id)
        if case is None or not self.now_s:
            return
        if (case.state, reply.answer) in (("offered", "accept"), ("leased", "finish")):
            self.commit(replace(reply, stamp_s=self.now_s))
        elif (case.state, reply.answer) == ("offered", "decline"):
            self._end(case, "declined")

    def hear_score(self, score: Score) -> None:
        case = self.state.cases.get(score.request_id)
        if case is None or not self.now_s:
            return
        if score.rover != case.request.rover:
            raise RefusedError(f"{score.rover!r:.70} scored a request of {case.request.rover}")
        if score.withdrawn:
            self._end(case, "withdrawn")
        elif not 0 <= score.score <= 1:
            raise RefusedError(f"score {score.score} from {score.rover} is not from 0 to 1")
        elif case.accepted_s is not None and score.lease_id == case.lease_id:
            self._end(case, "recovered" if score.complete else "incomplete", score.score)

    def hear_order(self, order: Order) -> None:
        order = replace(order, stamp_s=self.state.latest_s, sender=order.sender[:MAX_NAME])
        if order.action == "reassign":
            self._reassign(order)
        elif order.action not in ("pause", "stop", "resume"):
            raise RefusedError(f"unknown order {order.action!r:.70}")
        elif order.rover and order.rover not in self.state.rovers:
            raise RefusedError(f"order for {order.rover!r:.70}, which is not in the mission")
        else:
            self._switch(replace(order, request_id="", operator=""))

    def expire(self) -> None:
        """End whatever has run out of time or lost its operator."""
        if not self.now_s:
            return
        for case in list(self.state.cases.values()):
            late = self.now_s >= self.deadline_s(case)
            if case.state == "queued":
                if late and not self.state.paused and case.request.rover not in self.state.halted:
                    self._end(case, "expired")
            elif case.state == "scoring":
                if late:
                    self._end(case, "unscored")
            elif not self.state.team[case.operator].present(self.steady_s):
                self._end(case, "lost")
            elif late and case.state == "offered":
                self._end(case, "timeout")
            elif late:
                self.hear_reply(
                    Reply(operator=case.operator, lease_id=case.lease_id, answer="finish")
                )

    def dispatch(self) -> None:
        """Make every offer that can be made."""
        if self.now_s and any(case.state == "queued" for case in self.state.cases.values()):
            while offers := self.dispatcher().next_offers():
                self.commit(*offers)

    def dispatcher(self) -> Dispatcher:
        return Dispatcher(self.mission, self.state, self.now_s, self.steady_s)

    def deadline_s(self, case: OpenRequest) -> float:
        limits = self.mission.help
        if case.decision is None:
            return case.opened_s + limits.request_timeout_s
        if case.finished_s is not None:
            return case.finished_s + SCORING_TIMEOUT_S
        if case.accepted_s is not None:
            return case.accepted_s + limits.recovery_limit_s
        round_trip_s = 2 * self.state.team[case.operator].settings.link_delay_s
        return case.decision.stamp_s + limits.offer_timeout_s + round_trip_s

    def commit(self, *entries: Entry) -> None:
        self.journal.append(*entries)
        self.revision += 1
        for entry in entries:
            if isinstance(entry, Decision | Outcome):
                self._announce(entry)
            self.state.apply(entry)

    def _active(self) -> list[OpenRequest]:
        return [case for case in self.state.cases.values() if case.decision]

    def _switch(self, order: Order) -> None:
        """The one change that takes effect before it is stored: a stop never waits for a disk."""
        before = self.state.paused, set(self.state.halted)
        self.state.apply(order)
        self.revision += 1
        if before != (self.state.paused, self.state.halted):
            self.journal.append(order)
        if order.action == "stop" and not order.rover and self.now_s:
            for case in self._active():
                if case.state != "scoring":
                    self._end(case, "revoked")

    def _reassign(self, order: Order) -> None:
        case = self.state.cases.get(order.request_id)
        operator_state = self.state.team.get(order.operator)
        if case is None or case.state == "scoring" or not self.now_s:
            raise RefusedError(f"cannot reassign {order.request_id!r:.70}: it has ended")
        if case.operator == order.operator and operator_state:
            return
        others = [other for other in self._active() if other is not case]
        if operator_state is None:
            problem = "not in the mission"
        elif not operator_state.qualified(case.request.task_type):
            problem = f"not qualified for {case.request.task_type}"
        elif (state := operator_state.state(self.now_s, self.steady_s)) in ("absent", "away"):
            problem = state
        elif any(other.operator == order.operator for other in others):
            problem = "busy"
        elif any(other.request.rover == case.request.rover for other in others):
            problem = "the rover is being helped with another request"
        else:
            if case.decision:
                self._end(case, "revoked")
            why = f"reassigned by hand by {order.sender or 'the supervisor'}"
            offer = self.dispatcher().forced_offer(case, order.operator, "override", why)
            self.commit(replace(order, rover=case.request.rover), offer)
            return
        raise RefusedError(f"cannot reassign to {order.operator!r:.70}: {problem}")

    def _end(self, case: OpenRequest, ending: str, score: float = 0.0) -> None:
        offered_s = case.decision.stamp_s if case.decision else case.opened_s
        duration_s = max((case.finished_s or self.now_s) - offered_s, MIN_DURATION_S)
        pickup_s = min(max((case.accepted_s or self.now_s) - offered_s, 0.0), duration_s)
        operator_state = self.state.team.get(case.operator)
        charged = charged_s(
            complete=ending == "recovered",
            duration_s=duration_s,
            pickup_s=pickup_s,
            limit_s=self.mission.help.recovery_limit_s,
            interruption_s=operator_state.settings.interruption_cost_s if operator_state else 0.0,
        )
        # A score that two people earned says little about the second.
        learned = ending in _LEARNED and not (case.worked_on and ending in SCORED_ENDINGS)
        self.commit(
            Outcome(
                stamp_s=self.now_s,
                id=self.state.outcomes + 1,
                request_id=case.request.id,
                decision_id=case.lease_id,
                rover=case.request.rover,
                task_type=case.request.task_type,
                operator=case.operator,
                simulated=bool(operator_state and operator_state.simulated),
                ending=ending,
                final=ending in _FINAL,
                score=score,
                duration_s=duration_s,
                pickup_s=pickup_s,
                charged_s=charged,
                reward=score / charged,
                lesson=self.state.lessons + 1 if learned else 0,
            )
        )
