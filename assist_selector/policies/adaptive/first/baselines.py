"""Indicators as standard scores, against each person's own history and against the team's."""

from dataclasses import dataclass

import numpy as np

from assist_selector.policies.arrays import Array, grown

MEMORY = 1000  # Readings, after which a baseline starts to follow the newer ones.
MAX_SCORE = 3.0
_CARRY = 0.8  # A missing reading keeps this share of the last one's distance from the baseline.
# Readings' worth of trust in the team's figure, while a person's own is still unsure:
_BORROWED_LEVEL = 8.0
_BORROWED_SPREAD = 12.0
_BORROWED_WITHIN = 2.0
_ROUNDING = 1e-18
_TINY = 1e-300


@dataclass(frozen=True, slots=True)
class Scores:
    """(team, candidate, indicator). What was never read, or never varied, is 0 and not usable."""

    own: Array
    team: Array
    usable: Array
    varying: Array  # (team, 1, 1): how many indicators have varied.


@dataclass(frozen=True, slots=True)
class Baselines:
    """Each is (team, operator, indicator)."""

    count: Array
    mean: Array
    squares: Array
    deviation: Array  # Of the latest reading from the mean.

    @classmethod
    def empty(cls, teams: int) -> "Baselines":
        return cls(*np.zeros((4, teams, 0, 0)))

    def grown(self, operators: int, indicators: int) -> "Baselines":
        shape = (len(self.count), operators, indicators)
        return Baselines(*(grown(getattr(self, name), shape) for name in self.__slots__))

    def including(self, seats: Array, readings: Array) -> "Baselines":
        values = np.full(self.mean.shape, np.nan)
        values[:, seats] = readings
        known = values == values
        step = np.where(known, values - self.mean, 0.0)
        count = self.count + known
        mean = self.mean + step / np.maximum(count, 1)
        deviation = np.where(known, values - mean, _CARRY * self.deviation)
        keep = MEMORY / np.maximum(count, MEMORY)
        return Baselines(keep * count, mean, keep * (self.squares + step * deviation), deviation)

    def scores(self, seats: Array) -> Scores:
        """Of the latest readings."""
        total = np.maximum(_over_team(self.count), 1)
        centre = _over_team(self.count * self.mean) / total
        offset = self.mean - centre
        between, squares = _over_team(self.count * offset**2) / total, _over_team(self.squares)
        overall = between + squares / total + _TINY
        freedom = total - _over_team(self.count > 0)
        within = (squares + _BORROWED_WITHIN * overall) / (freedom + _BORROWED_WITHIN)

        count, deviation = self.count, self.deviation
        varying = overall > _ROUNDING * centre**2 + _TINY
        usable = varying & (count > 0)
        doubt = _BORROWED_LEVEL * within
        own = deviation + offset * (doubt / (doubt + count * between))
        variance = self.squares + _BORROWED_SPREAD * within
        own /= np.sqrt(variance / (count - 1 + _BORROWED_SPREAD))
        both = np.where(usable, [own, (deviation + offset) / np.sqrt(overall)], 0.0)
        own, team = np.minimum(np.maximum(both[:, :, seats], -MAX_SCORE), MAX_SCORE)
        return Scores(own, team, usable[:, seats], varying.sum(axis=2, keepdims=True))


def _over_team(values: Array) -> Array:
    return np.add.reduce(values, axis=1, keepdims=True)
