"""From appraisals to operators, for one request or several at once. Replay calls the same code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from assist_selector.policies.base import Appraisal, Situation, draw

JOINT_SAMPLES = 32
_FORBIDDEN = -1e9
_Array = NDArray[np.float64]


@dataclass(frozen=True)
class Bid:
    """A request that wants an operator, with the policy's view of it."""

    situation: Situation
    appraisal: Appraisal
    weight: float = 1.0


@dataclass(frozen=True)
class Choice:
    """The chosen operator. The appraisal holds the probabilities that really applied."""

    operator: str
    appraisal: Appraisal


def servable(bids: Sequence[Bid]) -> list[int]:
    """Which bids to serve now: as many as can be, with the most weighted merit."""
    columns = _columns(bids)
    gains = np.full((len(bids), len(columns)), _FORBIDDEN)
    for row, bid in enumerate(bids):
        gains[row, [columns[name] for name in bid.situation.candidates]] = bid.weight * _merit(bid)
    rows, taken = linear_sum_assignment(gains, maximize=True)
    return [int(r) for r, c in zip(rows, taken, strict=True) if gains[r, c] > _FORBIDDEN]


def choose(bids: Sequence[Bid], seed: int, batch: int) -> list[Choice]:
    """A different operator for each of some servable bids. `batch` is the first decision's id.

    One bid is drawn by the policy's probabilities. Several are assigned so as to maximise the sum
    of weight times merit, once for each of `JOINT_SAMPLES` perturbations of the estimates by their
    uncertainty. The share of its chances that the policy spreads evenly goes to assignments that
    give everyone a turn. One assignment is drawn, so the probabilities are exact.
    """
    names, appraisal = list(bids[0].situation.candidates), bids[0].appraisal
    if len(bids) == len(names) == 1:  # Seeding a generator is most of the work.
        return [Choice(names[0], appraisal)]
    rng = np.random.default_rng([seed, batch])
    if len(bids) == 1:
        return [Choice(names[draw(appraisal.probabilities, rng)], appraisal)]
    columns = _columns(bids)
    own = [[columns[name] for name in bid.situation.candidates] for bid in bids]
    turns = len(columns)
    gains = np.full((JOINT_SAMPLES + turns, len(bids), turns), _FORBIDDEN)
    for row, bid in enumerate(bids):
        gains[:JOINT_SAMPLES, row, own[row]] = bid.weight * _sampled_merit(bid, rng)
        gains[JOINT_SAMPLES:, row, own[row]] = np.roll(np.eye(turns), row, axis=1)[:, own[row]]
    samples = np.array([linear_sum_assignment(gain, maximize=True)[1] for gain in gains])
    even = min(1.0, *(_even_share(bid.appraisal) for bid in bids))
    chances = [(1 - even) / JOINT_SAMPLES] * JOINT_SAMPLES + [even / turns] * turns
    drawn = samples[draw(chances, rng)]
    names = list(columns)
    choices = []
    for row, bid in enumerate(bids):
        shares = np.bincount(samples[:, row], chances, minlength=turns)[own[row]]
        choices.append(
            Choice(names[drawn[row]], replace(bid.appraisal, probabilities=shares.tolist()))
        )
    return choices


def _columns(bids: Sequence[Bid]) -> dict[str, int]:
    names = sorted({name for bid in bids for name in bid.situation.candidates})
    return {name: column for column, name in enumerate(names)}


def _even_share(appraisal: Appraisal) -> float:
    return float(len(appraisal.probabilities) * min(appraisal.probabilities))


def _scale(estimates: _Array) -> float:
    """The best estimate, as a rule; 0 where the estimates say nothing."""
    if not np.isfinite(estimates).all():
        return 0.0
    return float(max(abs(estimates.max()), estimates.max() - estimates.min()))


def _merit(bid: Bid) -> _Array:
    """Each estimate as a share of the best, so that quick task types do not outbid slow ones."""
    values = np.asarray(bid.appraisal.estimates, dtype=float)
    if not _scale(values):
        values = np.asarray(bid.appraisal.probabilities, dtype=float)
    merit: _Array = 1 - (values.max() - values) / _scale(values)
    return merit


def _sampled_merit(bid: Bid, rng: np.random.Generator) -> _Array:
    merit = _merit(bid)
    scale = _scale(np.asarray(bid.appraisal.estimates, dtype=float))
    spread = np.nan_to_num(np.asarray(bid.appraisal.uncertainties, dtype=float)) / (scale or np.inf)
    noise = rng.random((JOINT_SAMPLES, len(merit))) - 0.5
    sampled: _Array = merit + noise * (2 * np.minimum(spread, 1.0) + 1e-3)  # The last breaks ties.
    return sampled
