"""The life of a request: queue, offer, lease, score. Every change is journalled first."""

from collections.abc import Callable
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.mission.apprentice import APPRENTICE
from assist_common.mission.model import Mission
from assist_common.records import (
    HelpRequest,
    Indicators,
    Instruction,
    Links,
    Outcome,
    Presence,
    Reply,
    Safety,
    Score,
)
from assist_common.request_key import key_of
from assist_common.states import (
    Answer,
    Cause,
    Ending,
    TicketState,
    option_of,
)
from assist_common.stops.book import new_stop
from assist_selector.admission import admit, admit_patches, admit_reply
from assist_selector.endings import ASKS_AGAIN_S, implied_score
from assist_selector.journal import Journal
from assist_selector.ledger import Announcement, Ledger, is_announced
from assist_selector.open_request import OpenRequest
from assist_selector.orders import Orders
from assist_selector.paths import Paths
from assist_selector.state import CLOCK_RESET_S, SelectorState
from assist_selector.suggestions import Suggestions

SCORING_TIMEOUT_S = 30.0
CLOCK_STEP_S = 0.5  # By which the wall clock must outrun the steady one, to have been set.
EXPIRY = "expired request"  # The owner of the stop that `on_expiry: hold` makes.
_MAY_BE_LATE = (
    Answer.ACCEPT,
    Answer.DECLINE,
    Answer.FINISH,
    Answer.RETRY,
    Answer.SWITCH,
    Answer.CONTINUE,
)


class Selector(Ledger):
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
        super().__init__(mission, state, journal, announce)
        self.paths = Paths(self)
        self.suggestions = Suggestions(self)
        self._orders = Orders(self)
        self._on_wall_clock = not mission.simulated_rovers
        self._started = False

    def set_time(self, now_s: float, steady_s: float) -> None:
        """`now_s` is the mission clock, 0 until known. A simulation keeps `steady_s` 0."""
        step_s = (now_s - self.now_s) - (steady_s - self.steady_s)
        on_wall_clock = self.now_s and self.steady_s and self._on_wall_clock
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
                self.end(case, Ending.REVOKED)
            for case in list(self.state.answered.values()):
                self.end(case, Ending.UNSCORED)
            self.state.forget_times(now_s)
            self.clock_resets += 1
        self.state.latest_s = max(self.state.latest_s, now_s)

    def wake(self, stalled_s: float) -> None:
        """The process has not run for so long. Call this before `set_time`."""
        for operator in self.state.operators.values():
            operator.heard_s += stalled_s
        self.stops.interrupt()
        self.paths.interrupt()
        self._outages.begin(self.now_s)

    def pulse(self) -> None:
        """Call each second, so that a restart can tell how long the selector was gone."""
        if self.state.open and self.now_s and not self._outages.under_way:
            self._write(self.journal.pulse, self.now_s)

    def thaw(self) -> None:
        self.journal.probe()
        self.stops.store()
        self.frozen = False
        self.revision += 1

    def reload(self, mission: Mission) -> None:
        """What a rover or operator that has left was doing is ended by `expire`."""
        self.mission, self._on_wall_clock = mission, not mission.simulated_rovers
        homes = {(rover.id, rover.site) for rover in self.state.rovers.values()}
        self.state.follow(mission)
        self.stops.hold_sites({r.id for r in mission.rovers if (r.id, r.site) not in homes})
        self.revision += 1

    def hear_presence(self, presence: Presence) -> None:
        if presence.operator not in self.state.team:
            raise RefusedError(f"operator {presence.operator!r:.70} is not in the mission")
        self.state.team[presence.operator].hear(presence, self.steady_s)

    def hear_links(self, links: Links) -> None:
        self.reach.hear_links(links, self.steady_s)

    def hear_safety(self, safety: Safety) -> None:
        self.reach.hear_safety(safety)
        self.stops.hear_safety(safety)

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
                self.end(case, Ending.UNSCORED, implied_score(case, request))
        self.commit(request)
        self.suggestions.expect(self.state.cases[key_of(request)])

    def hear_reply(self, reply: Reply) -> None:
        """An offer can be answered without being accepted, which saves a long link a round trip."""
        case = self.state.leased(reply.operator, reply.lease_id)
        if case is None or case.state == TicketState.SCORING or not self.ready():
            return
        if reply.operator == APPRENTICE:
            raise RefusedError(f"nobody can reply as the {APPRENTICE}")
        offered = case.state == TicketState.OFFERED
        match reply.answer:
            case Answer.ACCEPT if offered:
                self.accept(case)
            case Answer.DECLINE if offered:
                self.end(case, Ending.DECLINED)
            case Answer.FINISH | Answer.RETRY if not offered:
                self._finish(case, reply)
            case Answer.SWITCH if case.occupies and reply.mode != case.mode:
                self.check_mode(case, reply.mode)
                self.step(case, Reply(answer=Answer.SWITCH, mode=reply.mode))
            case Answer.PATH:
                self.paths.send(case, reply)
            case Answer.CANCEL_PATH:
                self.paths.cancel(case, reply)
            case answer if answer not in _MAY_BE_LATE and option_of(answer) is None:
                kept = admit_reply(reply, case.request)
                self.respond(case, replace(kept, source=case.source_of(reply)))

    def hear_score(self, score: Score) -> None:
        case = self.state.find(key_of(score))
        if case is None and score.rover not in self.state.rovers:
            raise RefusedError(f"score from {score.rover!r:.70}, which is not in the mission")
        if case is None or case.request.opened_by or not self.ready():
            return
        if score.withdrawn:
            self.end(case, Ending.WITHDRAWN)
        elif not 0 <= score.score <= 1:
            raise RefusedError(f"score {score.score} from {score.rover} is not from 0 to 1")
        elif case.accepted_s is not None and score.lease_id == case.lease_id:
            self.end(case, Ending.RECOVERED if score.complete else Ending.INCOMPLETE, score.score)

    def hear_instruction(self, order: Instruction) -> None:
        self._orders.hear(order)

    def expire(self) -> None:
        """End whatever has run out of time, or has lost its operator or its rover."""
        self.stops.read_files()
        if not self.ready() or self._outages.under_way:
            return
        self._outages.watch_leases(self.now_s, self._hindered, self.mission.help)
        self.paths.expire()
        self.suggestions.expire()
        for case in list(self.state.answered.values()):
            if self.now_s >= self.deadline_s(case):
                self.end(
                    case, Ending.UNSCORED, None if case.promises_score else implied_score(case)
                )
        for case in list(self.state.cases.values()):
            late = self.now_s >= self.deadline_s(case)
            rover = self.state.rovers.get(case.request.rover)
            operator = self.state.team.get(case.operator)
            if rover is None:
                self.end(case, Ending.WITHDRAWN)
            elif case.state == TicketState.QUEUED:
                if late and not (self.state.paused or self.state.stops.holding(rover.id)):
                    self._give_up(case, holds=rover.on_expiry == "hold")
            elif case.state == TicketState.SCORING:
                if late:
                    self.end(case, Ending.UNSCORED)
            elif case.operator == APPRENTICE:
                continue
            elif operator is None or not operator.serves(rover.site or ""):
                self.end(case, Ending.REVOKED)
            elif not case.occupies:
                continue
            elif not operator.present(self.steady_s):
                self.end(case, Ending.LOST)
            elif late and (case.state == TicketState.OFFERED or case.is_question):
                self.end(case, Ending.TIMEOUT)
                operator.leave(self.now_s)
            elif late:
                self.respond(case, Reply(answer=Answer.OUT_OF_TIME, keep_out=case.keep_out))

    def dispatch(self) -> None:
        """Make every offer that can be made."""
        self.paths.bring_back()
        self.suggestions.dispatch()
        while self.state.queued:
            if not (self.ready() and (offers := self.dispatcher().next_offers())):
                return
            self.commit(*offers)

    def deadline_s(self, case: OpenRequest) -> float:
        limits = self.mission.help
        if case.decision is None:
            return case.opened_s + limits.request_timeout_s
        robot_s = self.reach.robot(case.request.rover).slack_s
        if case.finished_s is not None:
            if not case.request.scores_later:
                return case.finished_s + SCORING_TIMEOUT_S + robot_s
            watch_s = 0.0 if case.is_question or case.out_of_time else ASKS_AGAIN_S
            return case.finished_s + (case.request.score_within_s or watch_s) + robot_s
        operator_s = self.state.operators[case.operator].leg.slack_s
        if case.accepted_s is not None:
            spare_s = case.free_s(self.now_s) + operator_s + robot_s
            return case.accepted_s + limits.recovery_limit_s + spare_s
        return case.offered_s + limits.offer_timeout_s + operator_s

    def _hindered(self, case: OpenRequest) -> bool:
        return self.stops.hindered(case, self.reach.robot(case.request.rover).jitter_s)

    def _give_up(self, case: OpenRequest, *, holds: bool) -> None:
        if self.dispatcher().awaited(case):
            case.opened_s = self.now_s
            return
        why = f"Nobody took its request in time: {case.request.reason}"
        stop = new_stop(EXPIRY, case.request.rover, Cause.EXPIRED, why, self.now_s)
        self.end(case, Ending.EXPIRED, 0.0, *([stop] if holds else []))

    def _finish(self, case: OpenRequest, reply: Reply) -> None:
        """A robot that scores later, or never, takes a retry for a plain hand-back."""
        if case.is_question:
            self.respond(case, Reply(answer=Answer.PASSED, note="no answer was given"))
            return
        finished = Reply(answer=Answer.FINISHED, keep_out=admit_patches(reply))
        if reply.answer == Answer.RETRY:
            answer = Answer.FINISHED if case.request.scores_later else Answer.RETRY
            finished = replace(finished, answer=answer, note="the way is clear; try again")
        self.respond(case, finished)

    def _is_new(self, request: HelpRequest) -> bool:
        """A robot that repeats a request that has left the board is told again how it went."""
        if not self.ready():
            return False
        case = self.state.find(key_of(request))
        earlier = case.request if case else self.journal.closing_outcome(key_of(request))
        if not isinstance(earlier, HelpRequest | Outcome):
            return True
        told = [earlier.reply, earlier] if isinstance(earlier, Outcome) else [case and case.reply]
        for entry in told:
            if is_announced(entry):
                self._announce(entry)
        return False
