"""A result as two numbers without units, and the way back to productivity.

    pace = log speed, against the task type's first success; outliers are pulled in
    merit = the rest of productivity, as a share of the task type's mean score, less 1

so that expected productivity = usual speed * exp(pace) * mean score * (1 + merit). A log alone
could not hold a score of 0, and productivity alone would bury the steadier of the two in the
noisier. The duration of an attempt that scored 0 says nothing about productivity and is not used.
"""

import math
from dataclasses import dataclass

GUESS = 0.02  # Productivity, until anybody has scored: 0.6 in half a minute.
_MAX_LUCK = 3.0


@dataclass(slots=True)
class Record:
    """Of one task type."""

    attempts: int = 0
    total: float = 0.0
    first_mean: float = 0.0
    first_pace: float = 0.0
    inflation: float = 0.0  # How far the log mean score has moved. Merit carries it.

    @property
    def unit(self) -> float:
        """Productivity at a pace and merit of 0."""
        return self.total / max(self.attempts, 1) * math.exp(self.first_pace)

    def add(
        self, score: float, duration_s: float, expected: float, variance: float, reach: float
    ) -> tuple[float, float]:
        """The pace that was `expected` had `variance`, and noise alone could move it by `reach`."""
        pace, first = -math.log(duration_s), score and not self.total
        self.attempts += 1
        self.total += score
        mean = self.total / self.attempts
        if first:
            self.first_mean, self.first_pace = mean, pace
        if mean:
            self.inflation = math.log(mean / self.first_mean)
        if not score:
            return expected, self.inflation - 1
        surprise, widest = pace - self.first_pace - expected, reach * math.sqrt(1 + variance)
        believed = min(max(surprise, -widest), widest)
        doubt = max(variance, 1)  # A surprise that is mostly ignorance is not luck.
        luck = min(surprise / doubt, reach, _MAX_LUCK)
        merit = score / mean * math.exp(luck) - 1 - believed / doubt + self.inflation
        return expected + believed, merit


def unit_of(records: list[Record], task: int) -> float:
    """Other task types stand in for one never scored. It is 0 until anybody has."""
    if records[task].total:
        return records[task].unit
    units = [record.unit for record in records if record.total]
    return sum(units) / max(len(units), 1)
