"""Looking ahead: which requests to serve now, and which free operators to offer them.

Requests are matched to all operators, busy ones too. A pair is worth

    weight * (quickest time / (wait + this operator's time) - reserve)

A request that is matched to a busy operator waits. `reserve` is what a free operator is worth to
the next request: their lead over the other free ones, times the chance that it comes meanwhile.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from assist_selector.policies.base import Appraisal

USUAL_SCORE = 0.8  # Turns score per second into seconds.
_LEAST_LEFT = 0.3  # Of a recovery's expected time, however long it has gone on.
_FORBIDDEN = -1e9
Times = NDArray[np.float64]  # For each operator; infinite for one who may not be asked.


@dataclass(frozen=True)
class Wish:
    weight: float
    times_s: Times


def times_of(appraisal: Appraisal) -> Times | None:
    """Hopeful ones, so that the little known get their turn. None if the policy gives none."""
    pairs = zip(appraisal.estimates, appraisal.uncertainties, strict=True)
    hopes = [estimate + (0.0 if math.isnan(doubt) else doubt) for estimate, doubt in pairs]
    return USUAL_SCORE / np.array(hopes) if all(0 < x < math.inf for x in hopes) else None


def time_left_s(estimate: float, gone_s: float) -> float:
    """The longer somebody is overdue, the longer they are expected to be."""
    expected_s = USUAL_SCORE / estimate if estimate > 0 else np.inf
    return max(abs(expected_s - gone_s), _LEAST_LEFT * expected_s)


def plan(wishes: Sequence[Wish], waits_s: Times, usual: Sequence[Times]) -> dict[int, list[int]]:
    """For each wish to serve now, who may be offered it. `usual` has the times of each task type.

    `waits_s` is 0 for a free operator. The policy still chooses, but not one who is quicker than
    the match: they are kept for another request.
    """
    free = waits_s == 0
    times_s = np.array([wish.times_s for wish in wishes])
    merit = times_s.min(axis=1, keepdims=True) / (waits_s + times_s)
    weights = np.array([[wish.weight] for wish in wishes])
    gains = weights * (1 + merit - _reserve(free, usual))
    matches = linear_sum_assignment(np.where(merit > 0, gains, _FORBIDDEN), maximize=True)
    able = free & (merit > 0)
    return {
        int(row): np.flatnonzero(able[row] & (times_s[row] >= times_s[row, column])).tolist()
        for row, column in zip(*matches, strict=True)
        if able[row, column]
    }


def _reserve(free: NDArray[np.bool_], usual: Sequence[Times]) -> Times:
    leads = np.zeros(len(free))
    if free.sum() > 1:
        for times_s in usual:
            if np.isfinite(quickest_s := times_s.min()):
                merit = np.where(free, quickest_s / times_s, 0)
                leads += np.maximum(merit - np.sort(merit)[-2], 0) / len(usual)
    return leads * (float(len(free) - free.sum() + 1) / len(free))
