"""A result as two numbers without units, and the way back to productivity.

    pace = log speed, against the task type's first success; outliers are pulled in
    merit = the rest of productivity, as a share of the task type's mean score, less 1

so that expected productivity = usual speed * exp(pace) * mean score * (1 + merit). A log alone
could not hold a score of 0, and productivity alone would bury the steadier of the two in the
noisier. The duration of an attempt that scored 0 says nothing about productivity and is not used.
"""

import numpy as np

from assist_selector.policies.arrays import Array, Result, grown

GUESS = 0.02  # Productivity, until anybody has scored: 0.6 in half a minute.
_OUTLIER = 3.0  # Standard deviations.
_MAX_LUCK = 3.0


class Outcomes:
    """Each array is (team, task type)."""

    def __init__(self, teams: int) -> None:
        self._counts, self._totals, self._first_mean, self._first_pace = np.zeros((4, teams, 0))
        # How far the log mean score has moved. Merit carries it, so old and new values compare.
        self.inflation = np.zeros((teams, 0))

    def resize(self, tasks: int) -> None:
        for name, part in vars(self).items():
            setattr(self, name, grown(part, (len(part), tasks)))

    def attempts(self, task: int) -> int:
        return int(self._counts[0, task])

    def any_scored(self) -> Array:
        return self._totals.any(axis=1)

    def record(
        self, task: int, result: Result, expected: Array, variance: Array, noise: Array
    ) -> Array:
        """(team, 2). The pace that was `expected` had `variance`, in units of `noise` squared."""
        scored, pace = result.score > 0, -np.log(result.duration_s)
        first = scored & (self._totals[:, task] == 0)
        self._counts[:, task] += 1
        self._totals[:, task] += result.score
        mean = self._totals[:, task] / self._counts[:, task]
        if first.any():
            self._first_mean[first, task], self._first_pace[first, task] = mean[first], pace[first]
        begun = mean > 0
        self.inflation[begun, task] = np.log(mean[begun] / self._first_mean[begun, task])

        surprise = scored * (pace - self._first_pace[:, task] - expected)
        reach = _OUTLIER * noise * np.sqrt(1 + variance)
        believed = np.minimum(np.maximum(surprise, -reach), reach)
        doubt = np.maximum(variance, 1)  # A surprise that is mostly ignorance is not luck.
        luck = np.minimum(surprise / doubt, np.minimum(_OUTLIER * noise, _MAX_LUCK))
        share = result.score / np.where(scored, mean, 1)
        merit = share * np.exp(luck) - 1 - believed / doubt + self.inflation[:, task]
        return np.stack([expected + believed, merit], axis=1)

    def unit(self, task: int) -> Array:
        """Productivity at a pace and merit of 0. Other task types stand in for one never scored."""
        scored = self._totals > 0
        units = self._totals / np.maximum(self._counts, 1) * np.exp(self._first_pace)
        others = units.sum(axis=1) / np.maximum(scored.sum(axis=1), 1)
        return np.where(scored[:, task], units[:, task], np.where(others > 0, others, GUESS))
