"""Each operator's resting values."""

import math
import time
from collections.abc import Container
from dataclasses import dataclass
from statistics import median

QUIET_MINUTES = -1  # In place of the step of a study's baseline phase.
FEWEST_QUIET, MOST_QUIET = 30, 180  # Readings, one a second.
FEWEST_STUDY, MOST_STUDY = 5, 1800


@dataclass(frozen=True)
class Resting:
    value: float
    readings: int
    step: int
    unix_s: float  # When it was measured.


class Baselines:
    """The median of an indicator at rest, under the key operator/source/indicator.

    It comes from the first quiet minutes until a study's baseline phase replaces it. What was
    known before a restart is kept: the minutes after a restart are not the first.
    """

    def __init__(self, known: dict[str, Resting] | None = None) -> None:
        self.known = dict(known or {})
        self._readings: dict[str, tuple[int, list[float]]] = {}

    def value(self, key: str) -> float:
        return self.known[key].value if key in self.known else math.nan

    def retain(self, operators: Container[str], since_unix_s: float) -> None:
        """Forget those of anybody else, and older ones. They are then measured afresh."""
        for key, resting in list(self.known.items()):
            if key.partition("/")[0] not in operators or resting.unix_s < since_unix_s:
                del self.known[key]
                self._readings.pop(key, None)

    def observe(self, key: str, value: float, step: int) -> None:
        """Take a reading at rest: in the baseline phase `step`, or in a quiet minute."""
        before, quiet = self.known.get(key), step == QUIET_MINUTES
        if key not in self._readings or self._readings[key][0] != step:
            self._readings[key] = (step, [])
        readings = self._readings[key][1]
        if quiet and before and (before.step != step or before.readings > len(readings)):
            return
        if len(readings) >= (MOST_QUIET if quiet else MOST_STUDY):
            return
        readings.append(value)
        if before and before.step == step and before.readings >= len(readings):
            return
        if len(readings) >= (FEWEST_QUIET if quiet else FEWEST_STUDY):
            self.known[key] = Resting(median(readings), len(readings), step, time.time())
