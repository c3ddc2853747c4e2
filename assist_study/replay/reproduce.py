"""Make a run's decisions again, through the code that made them live."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from assist_common.records import Decision
from assist_selector.choice import Bid
from assist_selector.guard import GuardedPolicy
from assist_selector.lessons import means_of
from assist_selector.policies.base import Policy
from assist_selector.policies.modes import ModeModel
from assist_selector.policies.registry import make_policy
from assist_server.runs.log import RunLog
from assist_study.replay.history import (
    FORCED,
    Batch,
    Learned,
    history,
    of_people,
    past_recomputing,
    recorded_settings,
    run_info,
)

TOLERANCE = 1e-6  # Relative. Another machine's linear algebra rounds differently.


@dataclass
class Reproduction:
    """`forced` counts those reproduced for which there was no draw, only estimates, to check."""

    decisions: int = 0
    reproduced: int = 0
    forced: int = 0
    unchecked: list[int] = field(default_factory=list)
    not_recomputed: int = 0
    not_recomputed_because: str = ""
    different: dict[int, str] = field(default_factory=dict)
    fault: str = ""  # The policy's latest.


def reproduce(log: RunLog) -> Reproduction:
    info = run_info(log)
    policy = GuardedPolicy(info.policy, make_policy(info.policy, recorded_settings(log)))
    result = Reproduction(decisions=len(of_people(log)))
    past, modes = past_recomputing(log), ModeModel()
    for step in history(log):
        if isinstance(step, Learned):
            policy.learn(step.lesson)
            modes.learn(step.lesson)
        elif step.decisions[0].id <= past.last_id:
            result.not_recomputed += len(step.decisions)
            result.not_recomputed_because = past.reason
        elif not step.informed or len(step.decisions) < step.decisions[0].batch_size:
            result.unchecked += [decision.id for decision in step.decisions]
        else:
            differences = _differences(policy, step, info.seed)
            for decision, difference in zip(step.decisions, differences, strict=True):
                if found := _mode_differs(modes, decision) or difference:
                    result.different[decision.id] = found
                    continue
                result.reproduced += 1
                if decision.method in FORCED:
                    result.forced += 1
    result.fault = policy.fault
    return result


def _differences(policy: Policy, batch: Batch, seed: int) -> list[str]:
    decisions, bids = batch.decisions, batch.bids(policy)
    if decisions[0].method in FORCED:
        return [_estimates_differ(d, bid) for d, bid in zip(decisions, bids, strict=True)]
    differences = []
    for decision, bid, choice in zip(decisions, bids, batch.choices(bids, seed), strict=True):
        if choice.operator != decision.operator:
            differences.append(f"asks {choice.operator}, not {decision.operator}")
        elif not _same(
            [c.probability for c in decision.candidates], choice.appraisal.probabilities
        ):
            differences.append("has other probabilities")
        else:
            differences.append(_estimates_differ(decision, bid))
    return differences


def _mode_differs(modes: ModeModel, decision: Decision) -> str:
    for candidate in decision.candidates:
        if candidate.modes:
            mode = modes.choose(decision.task_type, candidate.operator, means_of(candidate)).mode
            if mode != candidate.mode:
                return f"gives {candidate.operator} the mode {mode}, not {candidate.mode}"
    return ""


def _estimates_differ(decision: Decision, bid: Bid) -> str:
    recorded = [candidate.estimate for candidate in decision.candidates]
    return "" if _same(recorded, bid.appraisal.estimates) else "has other estimates"


def _same(recorded: Sequence[float], again: Sequence[float]) -> bool:
    return bool(np.allclose(recorded, again, rtol=TOLERANCE, atol=1e-12, equal_nan=True))
