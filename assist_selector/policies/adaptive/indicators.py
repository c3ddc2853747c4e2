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


class Result(NamedTuple):
    """The last lesson's."""

    seat: int = -1
    pace: float = 0.0
    merit: float = 0.0
    scored: bool = False


class IndicatorScores:
    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self._origin = np.zeros(0)
        self._smooth = np.zeros((0, 0, 4))
        self._products = self._fresh = np.zeros((0, *PRODUCTS_SHAPE))  # Reviewed, and since.
        self._unreviewed = 0
        self._scale: Scale | None = None

    def resize(self, operators: int, values: Array) -> None:
        """`values` is (candidate, indicator). A first reading is the origin, to spare rounding.

        No array is changed in place.
        """
        old, count = len(self._origin), values.shape[1]
        self._smooth = grown(self._smooth, (operators, count, 4))
        if count > old or self._scale is None:
            columns = values[:, old:].T.tolist()
            firsts = [next((x for x in each if abs(x) < MAX_MAGNITUDE), 0.0) for each in columns]
            self._origin = np.append(self._origin, firsts)
            products = grown(self._merged(self._fresh, self._unreviewed), (count, *PRODUCTS_SHAPE))
            self._settle(products, scale_of(products, self._constants.echo_odds))

    def read(self, seats: Array, values: Array) -> Array:
        """`values` has each candidate's in turn, and may have more indicators than are used."""
        return _read(self._smooth, seats, values, self._origin, self._constants.recent_readings)

    def scale(self, seats: Array, reading: Array, last: Result, review: bool) -> Scale:
        """A review counts this reading in. Nothing changes until `keep`."""
        if self._scale and not review:
            return self._scale
        _keep(self._smooth.copy(), fresh := self._fresh.copy(), seats, reading, *last)
        return scale_of(self._merged(fresh, self._unreviewed + 1), self._constants.echo_odds)

    def keep(self, seats: Array, reading: Array, last: Result, scale: Scale) -> None:
        _keep(self._smooth, self._fresh, seats, reading, *last)
        self._unreviewed += 1
        if scale is not self._scale:
            self._settle(self._merged(self._fresh, self._unreviewed), scale)

    def known(self, seat: int, reading: Array) -> Array:
        """Which of one candidate's indicators had a value."""
        return reading[:, _COUNT] > self._smooth[seat, :, _COUNT]

    def _merged(self, fresh: Array, events: int) -> Array:
        return (1 - 1 / MEMORY) ** events * self._products + fresh

    def _settle(self, products: Array, scale: Scale) -> None:
        self._products, self._scale = products, scale
        self._fresh, self._unreviewed = np.zeros(products.shape), 0


@step
def _read(smooth: Floats3, seats: Ints, values: Floats1, origin: Floats1, span: float) -> Floats3:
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


@step
def _keep(
    smooth: Floats3,
    products: Floats4,
    seats: Ints,
    reading: Floats3,
    asked: int,
    pace: float,
    merit: float,
    scored: bool,
) -> None:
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


@step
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
