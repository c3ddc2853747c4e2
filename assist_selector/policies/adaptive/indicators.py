"""Indicators without their units, and what they echo of people's results.

Each person's readings are smoothed three ways: the latest, a recent mean, and the long mean.
Every score is linear in those, by one matrix, which is renewed at each review.

An indicator is an echo if its next reading follows the result of whoever was asked, as a log of
people's own recent work does. It then shows everybody's results, asked or not, and a forecast of
its next reading is a forecast of theirs.
"""

from dataclasses import dataclass

import numpy as np

from assist_selector.policies.adaptive.constants import Constants
from assist_selector.policies.arrays import Array, grown
from assist_selector.policies.names import MAX_MAGNITUDE

MEMORY = 1000  # Events, after which means and spreads start to follow the newer readings.
MAX_SCORE = 3.5
_USUAL_COUNT, _SHARING_POWER = 4, 0.25  # Of more indicators than so many, less is expected of each.
_BORROWED = 2.0  # Readings' worth of trust that one person varies as much as the team.
_FIRST_FORECAST, _FORECAST_TRUST = (
    0.3,
    3.0,
)  # The weight of each smoothing, and its readings' worth.
_ECHO_SHARPNESS = 100.0  # Zellner's g: an echo is expected to explain nearly all.
_ECHO_POWER = 3  # On its share explained, so that a mere correlation is left to the regression.
# What stands in for a missing reading, in each smoothing: the last one, fading to the long mean.
_CARRY = np.array([[0.8, 0, 0.2], [0.8, 0, 0.2], [0, 0, 1]])
_ROUNDING, _TINY = 1e-12, 1e-300
# The columns whose products are summed, in groups that are 0 where they do not apply:
# 1, reading | 1, the three smoothings before it, reading | 1, reading, pace | 1, reading, merit
_COLUMNS = 13
_STEP, _PAIRS = slice(2, 7), slice(7, 13)


@dataclass(slots=True)
class Reading:
    """Of one situation. `known` and `count` are (candidate, 1, indicator)."""

    seats: Array
    known: Array
    count: Array
    before: Array  # (candidate, smoothing, indicator)
    after: Array
    asked: tuple[int, float, float, bool] | None  # The last result: candidate, outputs, any score.


@dataclass(frozen=True, slots=True)
class Scale:
    products: Array  # (indicator, column, column)
    centre: Array
    matrix: Array  # To the own scores, the team scores, the two echoes, and the blended scores.
    echoed: float  # The share of the results' variance that echoes explain.
    sources: tuple[int, int] = (0, 0)  # The likeliest echo of each output.


class IndicatorScores:
    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self._spans = np.array([1, constants.recent_readings, MEMORY])[:, None]
        self._origin = np.zeros(0)
        self._count, self._smooth = np.zeros((0, 1, 0)), np.zeros((0, 3, 0))
        self._unreviewed: list[Reading] = []
        self.scale = Scale(np.zeros((0, _COLUMNS, _COLUMNS)), np.zeros(0), np.zeros((0, 2)), 0.0)

    def resize(self, operators: int, values: Array) -> None:
        """`values` is (candidate, indicator). A first reading is the origin, to spare rounding.

        No array is changed in place.
        """
        old, count = len(self._origin), values.shape[1]
        if count > old and self._unreviewed:
            self.scale, self._unreviewed = self._reviewed(self._unreviewed), []
        firsts = [next((x for x in column if abs(x) < MAX_MAGNITUDE), 0.0) for column in values.T]
        self._origin = np.array([*self._origin, *firsts[old:]])
        self._count = grown(self._count, (operators, 1, count))
        self._smooth = grown(self._smooth, (operators, 3, count))
        if count > old:
            self.scale = self._scale(grown(self.scale.products, (count, _COLUMNS, _COLUMNS)))

    def read(
        self, seats: Array, values: Array, asked: tuple[int, float, float, bool] | None
    ) -> Reading:
        values = (values - self._origin)[:, None]
        known, before = np.abs(values) < MAX_MAGNITUDE, self._smooth[seats]
        count = self._count[seats] + known
        step = np.where(known, values, _CARRY @ before) - before
        after = before + step / np.minimum(np.maximum(count, 1), self._spans)
        return Reading(seats, known, count, before.copy(), after, asked)

    def review(self, reading: Reading) -> Scale:
        """The scale with this reading counted. Nothing changes until `keep`."""
        return self._reviewed([*self._unreviewed, reading]) if self._origin.size else self.scale

    def keep(self, reading: Reading, scale: Scale) -> None:
        self._count[reading.seats], self._smooth[reading.seats] = reading.count, reading.after
        if scale is not self.scale:
            self.scale, self._unreviewed = scale, []
        elif self._origin.size:
            self._unreviewed.append(reading)

    @staticmethod
    def scores(reading: Reading, scale: Scale) -> Array:
        """(candidate, column of the matrix). What was never read, or never varied, is 0."""
        offsets = np.where(reading.count > 0, reading.after - scale.centre, 0)
        scores = offsets.reshape(len(offsets), -1) @ scale.matrix
        return np.minimum(np.maximum(scores, -MAX_SCORE), MAX_SCORE)

    def _reviewed(self, readings: list[Reading]) -> Scale:
        known, count, before, after = (
            np.concatenate([getattr(reading, name) for reading in readings])
            for name in ("known", "count", "before", "after")
        )
        columns = np.ones((len(known), _COLUMNS, known.shape[2]))
        columns[:, [1, 6, 8, 11]] = after[:, :1]
        columns[:, 3:6] = before
        columns[:, _STEP] = np.where(count > 1, columns[:, _STEP], 0)
        pairs, start = np.zeros((len(known), 6)), 0
        for reading in readings:
            if reading.asked:
                candidate, pace, merit, scored = reading.asked
                pairs[start + candidate] = scored, scored, scored * pace, 1, 1, merit
            start += len(reading.known)
        columns[:, _PAIRS] *= pairs[..., None]
        columns = (columns * known).T
        kept = (1 - 1 / MEMORY) ** len(readings) * self.scale.products
        return self._scale(kept + columns @ columns.swapaxes(1, 2))

    def _scale(self, products: Array) -> Scale:
        count = len(products)
        readings = np.maximum(products[:, 0, 0], _TINY)
        centre = products[:, 0, 1] / readings
        variance = products[:, 1, 1] / readings - centre**2
        varying = variance > _ROUNDING * centre**2 + _TINY
        variance = np.where(varying, variance, 1.0)
        shift = np.eye(5)[1:] - centre[:, None, None] * np.eye(5)[0]
        steps = shift @ products[:, _STEP, _STEP] @ shift.swapaxes(1, 2) / variance[:, None, None]
        strayed = np.maximum(steps[:, 3, 3] - 2 * steps[:, 2, 3] + steps[:, 2, 2], 0)
        within = (strayed + _BORROWED) / (products[:, 2, 2] + _BORROWED)
        forecast = np.linalg.solve(
            steps[:, :3, :3] + _FORECAST_TRUST * np.eye(3),
            steps[:, :3, 3:] + _FORECAST_TRUST * _FIRST_FORECAST,
        )
        slopes, echoed, sources = self._echoes(products[:, _PAIRS, _PAIRS], variance, varying)

        sharing = (_USUAL_COUNT / max(int(varying.sum()), 1)) ** _SHARING_POWER
        team = np.diag(np.where(varying, sharing, 0) / np.sqrt(variance))
        own = team / np.sqrt(within)
        matrix = np.zeros((3, count, 3 * count + 2))
        matrix[0, :, :count], matrix[2, :, :count] = own, -own
        matrix[0, :, count : 2 * count] = team
        matrix[..., 2 * count : -count] = forecast.swapaxes(0, 1) * slopes
        matrix[..., -count:] = (matrix[..., :count] + matrix[..., count : 2 * count]) / 2
        return Scale(products, centre, matrix.reshape(3 * count, -1), echoed, sources)

    def _echoes(
        self, products: Array, variance: Array, varying: Array
    ) -> tuple[Array, float, tuple[int, int]]:
        """(indicator, output): each output's slope on the next reading, times its chance."""
        sums = np.stack([products[:, :3, :3], products[:, 3:, 3:]], axis=1)
        pairs = np.maximum(sums[..., 0, 0], 1)
        moments = sums[..., 1:, 1:] - sums[..., 1:, :1] * sums[..., :1, 1:] / pairs[..., None, None]
        xx, xy, yy = moments[..., 0, 0], moments[..., 0, 1], moments[..., 1, 1]
        usable = (pairs > 2.5) & varying[:, None] & (xx > 1e-9 * variance[:, None]) & (yy > 1e-9)
        slopes = np.where(usable, xy, 0) / np.where(usable, xx, 1)
        explained = np.clip(slopes * xy / np.where(usable, yy, 1), 0, 1)
        logs = (pairs - 2) * np.log1p(_ECHO_SHARPNESS)
        logs -= (pairs - 1) * np.log1p(_ECHO_SHARPNESS * (1 - explained))
        logs = logs / 2 + _ECHO_POWER * np.log(explained + _TINY)
        top = np.maximum(logs.max(axis=0), 0)
        odds = self._constants.echo_odds / len(sums) * np.exp(logs - top)
        chances = odds / (np.exp(-top) + odds.sum(axis=0) + _TINY)
        spread = np.where(usable, yy / pairs, 0).max(axis=0)
        echoed = (chances * explained).sum(axis=0) @ spread / (spread.sum() + _TINY)
        pace, merit = chances.argmax(axis=0).tolist()
        return chances * slopes, float(echoed), (pace, merit)
