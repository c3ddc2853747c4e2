"""Indicators without their units.

Each person's readings are smoothed three ways: the latest, a recent mean, and the long mean.
Every score is linear in those, by a scale that is renewed at each review. A *reading* of a
situation is (candidate, indicator, column): those three with its values taken in, and their count.
"""

from typing import NamedTuple

import numpy as np

from assist_selector.policies.adaptive.constants import Constants
from assist_selector.policies.adaptive.scale import (
    PRODUCTS_SHAPE,
    READINGS,
    STEPS,
    WITH_MERIT,
    WITH_PACE,
    Scale,
    scale_of,
)
from assist_selector.policies.arrays import Array, grown
from assist_selector.policies.compiled import Floats1, Floats2, Floats3, Floats4, Ints, helper, step
from assist_selector.policies.names import MAX_MAGNITUDE

MEMORY = 1000  # Events, after which means and spreads start to follow the newer readings.
MAX_SCORE = 3.5
_LATEST, _RECENT, _LONG, _COUNT = range(4)
_CARRY = 0.8  # What stands in for a missing reading is the last one, fading to the long mean.


Result = tuple[int, float, float, bool]  # A lesson's seat, pace and merit, and whether it scored.
NO_RESULT = (-1, 0.0, 0.0, False)


class Smoothing(NamedTuple):
    origin: Floats1  # (indicator): its first reading, which is taken off to spare rounding.
    people: Floats3  # (operator, indicator, column), as in a reading.
    products: Floats4  # Since the last review.
    recent_readings: float


class IndicatorScores:
    def __init__(self, constants: Constants) -> None:
        self._echo_odds = constants.echo_odds
        self._reviewed = none = np.zeros((0, *PRODUCTS_SHAPE))
        self.smoothing = Smoothing(
            np.zeros(0), np.zeros((0, 0, 4)), none, constants.recent_readings
        )
        self._unreviewed = 0
        self.scale: Scale  # From the first `resize` on.

    def resize(self, operators: int, values: Array) -> None:
        """`values` is (candidate, indicator). No array is changed in place."""
        origin, people, products, _ = self.smoothing
        old, count = len(origin), values.shape[1]
        columns = values[:, old:].T.tolist()
        firsts = [next((x for x in each if abs(x) < MAX_MAGNITUDE), 0.0) for each in columns]
        self.smoothing = self.smoothing._replace(
            origin=np.concatenate([origin, firsts]), people=grown(people, (operators, count, 4))
        )
        if count > old or not len(people):
            merged = grown(self._merged(products, self._unreviewed), (count, *PRODUCTS_SHAPE))
            self._settle(merged, scale_of(merged, self._echo_odds))

    def review(self, seats: Array, values: Array, last: Result) -> Scale:
        """The scale with these values counted. Nothing changes until `adopt`."""
        products = _products_with(self.smoothing, seats, values, last)
        return scale_of(self._merged(products, self._unreviewed + 1), self._echo_odds)

    def adopt(self, scale: Scale) -> None:
        """After each `keep`, with the scale that its reading was scored by."""
        self._unreviewed += 1
        if scale is not self.scale:
            self._settle(self._merged(self.smoothing.products, self._unreviewed), scale)

    def known(self, seat: int, reading: Array) -> Array:
        """Which of one candidate's indicators had a value."""
        return reading[:, _COUNT] > self.smoothing.people[seat, :, _COUNT]

    def _merged(self, products: Array, events: int) -> Array:
        return (1 - 1 / MEMORY) ** events * self._reviewed + products

    def _settle(self, products: Array, scale: Scale) -> None:
        self._reviewed, self.scale, self._unreviewed = products, scale, 0
        origin, people, _, span = self.smoothing
        self.smoothing = Smoothing(origin, people, np.zeros(products.shape), span)


@step
def _products_with(smoothing: Smoothing, seats: Ints, values: Floats1, last: Result) -> Floats4:
    origin, people, products, span = smoothing
    trial = Smoothing(origin, people.copy(), products.copy(), span)
    keep(trial, seats, read(trial, seats, values), last)
    return trial.products


@helper
def read(smoothing: Smoothing, seats: Ints, values: Floats1) -> Floats3:
    """`values` has each candidate's in turn, and may have more indicators than are used."""
    origin, smooth, _, span = smoothing
    reading = np.zeros((len(seats), len(origin), 4))
    for c in range(len(seats)):
        for i in range(len(origin)):
            before, after = smooth[seats[c], i], reading[c, i]
            value = values[c * (len(values) // len(seats)) + i] - origin[i]
            after[_COUNT], after[_LONG] = before[_COUNT], before[_LONG]
            if abs(value) < MAX_MAGNITUDE:
                after[_COUNT] += 1
                after[_LONG] += (value - before[_LONG]) / min(after[_COUNT], MEMORY)
            else:
                value = _CARRY * before[_LATEST] + (1 - _CARRY) * before[_LONG]
            count = max(after[_COUNT], 1.0)
            after[_LATEST] = value
            after[_RECENT] = before[_RECENT] + (value - before[_RECENT]) / min(count, span)
    return reading


@helper
def keep(smoothing: Smoothing, seats: Ints, reading: Floats3, last: Result) -> None:
    (_, smooth, products, _), (asked, pace, merit, scored) = smoothing, last
    for c in range(len(seats)):
        for i in range(len(products)):
            before, after, sums = smooth[seats[c], i], reading[c, i], products[i]
            if after[_COUNT] > before[_COUNT]:
                value = after[_LATEST]
                _add_products(sums[READINGS], (1.0, value))
                if before[_COUNT]:
                    columns = 1.0, before[_LATEST], before[_RECENT], before[_LONG], value
                    _add_products(sums[STEPS], columns)
                if seats[c] == asked:
                    _add_products(sums[WITH_MERIT], (1.0, value, merit))
                    if scored:
                        _add_products(sums[WITH_PACE], (1.0, value, pace))
            for column in range(4):
                before[column] = after[column]


@helper
def _add_products(sums: Floats2, columns: tuple[float, ...]) -> None:
    for a in range(len(columns)):
        for b in range(len(columns)):
            sums[a, b] += columns[a] * columns[b]


@helper
def scores_of(reading: Floats3, scale: Scale) -> Floats2:
    """For each candidate: the own scores, the team scores, the two echoes, the blended scores.

    What was never read, or never varied, is 0.
    """
    count = reading.shape[1]
    scores = np.zeros((len(reading), 3 * count + 2))
    for c in range(len(reading)):
        for i in range(count):
            if not reading[c, i, _COUNT]:
                continue
            latest, foretold = reading[c, i, _LATEST], 0.0
            own = scores[c, i] = scale.own[i] * (latest - reading[c, i, _LONG])
            team = scores[c, count + i] = scale.team[i] * (latest - scale.centre[i])
            scores[c, 2 * count + 2 + i] = (own + team) / 2
            for column in range(3):
                foretold += scale.forecast[i, column] * (reading[c, i, column] - scale.centre[i])
            for output in range(2):
                scores[c, 2 * count + output] += scale.slopes[output, i] * foretold
        for column in range(scores.shape[1]):
            scores[c, column] = min(max(scores[c, column], -MAX_SCORE), MAX_SCORE)
    return scores
