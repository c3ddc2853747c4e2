"""Help that a program fills in for a request, and the apprentice as a candidate that sends it."""

import math
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.mission.apprentice import APPRENTICE
from assist_common.paths import path_fault
from assist_common.records import Candidate, Decision, DrawnPath, Reply, Suggestion
from assist_common.request_key import key_of
from assist_common.seeds import generator
from assist_common.states import Answer, Ending, Method, TicketState, Way
from assist_selector.admission import MAX_NAME, MAX_REASON, admit_reply
from assist_selector.ledger import Ledger
from assist_selector.open_request import OpenRequest

WAIT_S = 3.0  # For the apprentice's word, and twice the round trip and jitter of the robot's link.
LATE_S = 2.0  # After an offer is so old, a suggestion would change it under the operator's hands.
TRUSTED = 0.35  # The least chance of success that is worth the robot's time.
SECOND_CHANCE = 0.1  # Of a try where it is not trusted, so that it can earn trust again.


class Suggestions:
    """A suggestion is not stored. After a restart its source sends it again."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._state = ledger, ledger.state

    def expect(self, case: OpenRequest) -> None:
        """A new request that the apprentice may suit waits for its word."""
        if self._suits_apprentice(case):
            slack_s = self._ledger.reach.robot(case.request.rover).slack_s
            case.held_until_s = self._ledger.now_s + WAIT_S + 2 * slack_s

    def hear(self, news: Suggestion) -> None:
        ledger, case = self._ledger, self._state.cases.get(key_of(news))
        if case is None:
            return
        if news.source == APPRENTICE:
            case.held_until_s = 0.0
        elif ledger.now_s < case.held_until_s and self._may_act(case):
            return  # The apprentice's path would need nobody. The memory repeats its own.
        just_offered = case.state == TicketState.OFFERED and ledger.now_s - case.offered_s < LATE_S
        useful = news.source and (news.path.points or news.choice or news.point)
        open_to_it = case.state == TicketState.QUEUED or just_offered
        if not (useful and open_to_it) or case.suggestion.source or case.worked_on:
            return
        if news.source == APPRENTICE and not (
            self._suits_apprentice(case) and self._is_trusted(case)
        ):
            return
        case.suggestion = _admitted(news, case)
        ledger.revision += 1
        needs_path = just_offered and case.mode != Way.PATH and ledger.ready()
        if needs_path and Way.PATH in ledger.dispatcher().modes(case, case.operator):
            ledger.step(
                case, Reply(answer=Answer.SWITCH, mode=Way.PATH, source=case.suggestion.source)
            )

    def dispatch(self) -> None:
        """The apprentice is never busy, and costs nobody's time, so it comes before any person."""
        ledger = self._ledger
        for case in self._state.queued:
            own = case.suggestion.source == APPRENTICE
            if own and self._may_act(case) and not ledger.dispatcher().hindrance(case):
                safety = ledger.stops.safety_of(case.request.rover)
                if safety.path_token and ledger.ready():
                    token, echo_s = safety.path_token, safety.clock_s
                    self._send(
                        case,
                        replace(case.suggestion.path, token=token, echo_s=echo_s, hand_back=True),
                    )

    def expire(self) -> None:
        """No person watches its path, so a pause ends it as it holds autonomy."""
        for case in self._state.active:
            running = case.operator == APPRENTICE and case.state == TicketState.FOLLOWING
            if running and (self._state.paused or not self._may_act(case)):
                self._ledger.end(case, Ending.REVOKED)

    def _suits_apprentice(self, case: OpenRequest) -> bool:
        ledger, request = self._ledger, case.request
        rover = self._state.rovers.get(request.rover)
        if not (ledger.mission.apprentice and rover and rover.scan_topic and request.goal[1:]):
            return False
        allowed = ledger.reach.modes(request, APPRENTICE, ledger.mission.help)
        fresh = not case.setback and APPRENTICE not in case.passed_s
        return Way.PATH in allowed and fresh and not request.is_for_arm

    def _may_act(self, case: OpenRequest) -> bool:
        request, rover = case.request, self._state.rovers.get(case.request.rover)
        allowed = self._state.trust.record(request.rover, request.task_type).allowed
        return bool(self._ledger.mission.apprentice and rover and (allowed or not rover.external))

    def _is_trusted(self, case: OpenRequest) -> bool:
        luck = generator(self._ledger.mission.seed, APPRENTICE, case.request.id).random()
        return self._state.trust.chance(case.request) >= TRUSTED or luck < SECOND_CHANCE

    def _send(self, case: OpenRequest, path: DrawnPath) -> None:
        state, request, now_s = self._state, case.request, self._ledger.now_s
        chance, number = state.trust.chance(request), state.decisions + 1
        why = f"it needs nobody's time, and should succeed here {chance:.0%} of the time"
        if chance < TRUSTED:
            why = "it has been failing here, and gets a try now and then"
        view = Candidate(
            operator=APPRENTICE, mode=Way.PATH, estimate=math.nan, uncertainty=math.nan
        )
        offer = Decision(
            stamp_s=now_s,
            id=number,
            request_id=request.id,
            rover=request.rover,
            task_type=request.task_type,
            difficulty=request.difficulty,
            operator=APPRENTICE,
            policy=self._ledger.mission.policy,
            method=Method.APPRENTICE,
            why=why,
            candidates=(replace(view, probability=1 if chance >= TRUSTED else SECOND_CHANCE),),
            lessons=state.lessons,
            batch=number,
            batch_size=1,
            mode=Way.PATH,
        )
        sent = Reply(answer=Answer.PATH, number=1, path=path, source=APPRENTICE)
        self._ledger.commit(
            offer, replace(sent, stamp_s=now_s, operator=APPRENTICE, lease_id=number)
        )


def _admitted(news: Suggestion, case: OpenRequest) -> Suggestion:
    """Only what its request can take is kept."""
    kept = Suggestion(source=news.source[:MAX_NAME], why=news.why[:MAX_REASON])
    if case.is_question:
        answer = Reply(operator=kept.source, answer=Answer.ANSWERED)
        answer = admit_reply(replace(answer, choice=news.choice, point=news.point), case.request)
        return replace(kept, choice=answer.choice, point=answer.point)
    if fault := path_fault(news.path):
        raise RefusedError(f"the path that {kept.source!r:.70} suggests is not valid: {fault}")
    return replace(kept, path=replace(news.path, token="", echo_s=0.0))
