"""Pupil diameter, through blinks."""

import math

import numpy as np

from assist_common.mission.units import PUPIL
from assist_common.records import Indicator
from physio_bridge.signals import Track, joined, known, missing, possible

WINDOW_S = 5.0


class Pupil:
    """The median of the newest 5 s, in which blinks are impossible values and half-blinks few."""

    def __init__(self, max_age_s: float, hold_s: float) -> None:
        self._max_age_s, self._hold_s = max_age_s, hold_s
        self._recent = Track(PUPIL, np.empty(0), np.empty(0))

    def push(self, track: Track) -> None:
        both = joined([self._recent, track])
        recent = both.times_s > track.times_s[-1] - WINDOW_S
        self._recent = Track(PUPIL, both.times_s[recent], both.values[recent])

    def read(self, now_s: float) -> list[Indicator]:
        times_s, values = self._recent.times_s, self._recent.values
        age_s = now_s - float(times_s.max(initial=-math.inf)) - self._hold_s
        if age_s > self._max_age_s:
            return [missing(PUPIL, "no values are arriving", age_s)]
        good = possible(PUPIL, values)
        if good.mean() < 0.5:
            return [missing(PUPIL, "the eye is closed or lost, or the unit is not mm", age_s)]
        return [known(PUPIL, float(np.median(values[good])), age_s, float(good.mean()))]
