"""The outcome of an offer or a request: its times, its reward, and whether it teaches anything."""

from assist_common.mission.model import HelpSettings
from assist_common.records import SCORED_ENDINGS, Outcome
from assist_common.states import Ending
from assist_selector.reward import MIN_DURATION_S, charged_s
from assist_selector.state import OpenRequest, SelectorState

_FINAL = SCORED_ENDINGS | {Ending.WITHDRAWN, Ending.EXPIRED, Ending.UNSCORED, Ending.ON_SITE}


def outcome_of(
    case: OpenRequest,
    ending: Ending,
    score: float,
    *,
    state: SelectorState,
    limits: HelpSettings,
    now_s: float,
) -> Outcome:
    offered_s = case.offered_s if case.decision else case.opened_s
    duration_s = max((case.finished_s or now_s) - offered_s, MIN_DURATION_S)
    pickup_s = min(max((case.accepted_s or now_s) - offered_s, 0.0), duration_s)
    operator = state.operators.get(case.operator)
    charged = charged_s(
        complete=ending == Ending.RECOVERED,
        duration_s=duration_s,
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
        lesson=state.lessons + 1 if _teaches(case, ending, state) else 0,
    )


def _teaches(case: OpenRequest, ending: Ending, state: SelectorState) -> bool:
    """Only what this operator did alone, and an absence only once."""
    if case.disturbed:
        return False
    if ending == Ending.TIMEOUT:
        return not state.operators[case.operator].missed
    if ending in SCORED_ENDINGS:
        return not case.worked_on
    return ending in (Ending.DECLINED, Ending.PASSED)
