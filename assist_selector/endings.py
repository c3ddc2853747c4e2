"""The outcome of an offer or a request: its times, its reward, and whether it teaches anything."""

import math

from assist_common.mission.apprentice import APPRENTICE
from assist_common.mission.model import HelpSettings
from assist_common.records import SCORED_ENDINGS, HelpRequest, Outcome, Reply
from assist_common.states import Ending
from assist_selector.open_request import OpenRequest
from assist_selector.reward import MIN_DURATION_S, charged_s
from assist_selector.state import SelectorState

ASKS_AGAIN_S = 30.0  # After a drive that it will not score, the time for a robot to ask again.
SAME_PLACE_M = 1.0
HALF_HELPED = 0.5  # The score of a drive after which it did.
_FINAL = SCORED_ENDINGS | {Ending.WITHDRAWN, Ending.EXPIRED, Ending.UNSCORED, Ending.ON_SITE}


def implied_score(case: OpenRequest, next_request: HelpRequest | None = None) -> float:
    """What a robot that gives no score has shown, by its next request of the same task type."""
    if case.out_of_time:
        return 0.0
    if next_request is None or case.is_question:
        return 1.0
    here, there = case.request.position[:2], next_request.position[:2]
    moved_on = len(here) == len(there) == 2 and math.dist(here, there) > SAME_PLACE_M
    return 1.0 if moved_on or case.request.subtask_id != next_request.subtask_id else HALF_HELPED


def outcome_of(
    case: OpenRequest,
    ending: Ending,
    score: float | None,
    *,
    state: SelectorState,
    limits: HelpSettings,
    now_s: float,
    reply: Reply,
) -> Outcome:
    """`score` is the robot's, or for the ending `unscored` one that it implied, or None."""
    offered_s = case.offered_s if case.decision else case.opened_s
    duration_s = max((case.finished_s or now_s) - offered_s, MIN_DURATION_S)
    pickup_s = min(max((case.accepted_s or now_s) - offered_s, 0.0), duration_s)
    free_s = min(case.free_s(now_s), duration_s - pickup_s)
    if case.operator == APPRENTICE:
        free_s = duration_s
    operator = state.operators.get(case.operator)
    implied = ending == Ending.UNSCORED and score is not None
    score = score or 0.0
    again_s = 0.0
    if implied and score == HALF_HELPED:  # So that handing back at once never beats helping.
        again_s = state.usual_s.get(case.request.task_type, duration_s - free_s)
    charged = charged_s(
        complete=ending == Ending.RECOVERED or (implied and score > 0),
        duration_s=duration_s - free_s + again_s,
        pickup_s=pickup_s,
        limit_s=limits.recovery_limit_s,
        interruption_s=operator.settings.interruption_cost_s if operator else 0.0,
    )
    return Outcome(
        stamp_s=now_s,
        id=state.outcomes + 1,
        request_id=case.request.id,
        decision_id=case.lease_id,
        rover=case.request.rover,
        task_type=case.request.task_type,
        operator=case.operator,
        simulated=bool(operator and operator.simulated),
        ending=ending,
        final=ending in _FINAL,
        score=score,
        duration_s=duration_s,
        pickup_s=pickup_s,
        charged_s=charged,
        reward=score / charged,
        lesson=state.lessons + 1 if _teaches(case, ending, state, implied=implied) else 0,
        mode=case.mode,
        site=case.request.site,
        free_s=free_s,
        source=case.source,
        reply=reply,
    )


def _teaches(case: OpenRequest, ending: Ending, state: SelectorState, *, implied: bool) -> bool:
    """Only what this operator did alone, and an absence only once."""
    if case.disturbed or case.guided or case.request.opened_by:
        return False
    if ending == Ending.TIMEOUT:
        return not state.operators[case.operator].missed
    if implied or ending in SCORED_ENDINGS:
        return not case.worked_on
    return ending in (Ending.DECLINED, Ending.PASSED)
