"""From one source's signals to indicators. Simulated and real operators share this code."""

import math
from typing import Protocol

import numpy as np

from assist_common.mission.units import BREATHING, ECG, GSR, HEART_RATE, PPG, PUPIL, RR
from assist_common.records import Indicator
from physio_bridge.heart import Heart
from physio_bridge.pupil import Pupil
from physio_bridge.signals import STALE_S, STEP_BACK_S, Track, known, missing, possible
from physio_bridge.skin import Skin
from physio_bridge.waves.breathing import Breathing
from physio_bridge.waves.intervals import WaveHeart

MAX_SIGNALS = 64


class Feature(Protocol):
    def push(self, track: Track) -> None: ...

    def read(self, now_s: float) -> list[Indicator]: ...


class LatestValue:
    """An indicator that arrives ready made: its newest value, while that is fresh and possible."""

    def __init__(self, name: str, max_age_s: float, hold_s: float) -> None:
        self._name, self._hold_s = name, hold_s
        self._max_age_s = STALE_S if name == HEART_RATE else max_age_s
        self._time_s, self._value = -math.inf, math.nan

    def push(self, track: Track) -> None:
        self._time_s = float(track.times_s[-1])
        good = possible(self._name, track.values[-1:])[0]
        self._value = float(track.values[-1]) if good else math.nan

    def read(self, now_s: float) -> list[Indicator]:
        age_s = now_s - self._time_s - self._hold_s
        if age_s > self._max_age_s:
            return [missing(self._name, "no values are arriving", age_s)]
        if math.isnan(self._value):
            return [missing(self._name, "the last value is absent or impossible", age_s)]
        return [known(self._name, self._value, age_s, 1.0)]


class Features:
    """Causal, with bounded memory. A signal whose clock steps back starts afresh."""

    def __init__(self, max_age_s: float, hold_s: float = 0.0) -> None:
        self._max_age_s, self._hold_s = max_age_s, hold_s
        self._features: dict[str, Feature] = {}
        self._newest_s: dict[str, float] = {}

    def push(self, track: Track) -> None:
        signal, timed = track.signal, np.isfinite(track.times_s)
        times_s, values = track.times_s[timed], track.values[timed]
        if not len(values) or (signal not in self._features and len(self._features) >= MAX_SIGNALS):
            return
        back = np.flatnonzero(times_s[1:] < times_s[:-1] - STEP_BACK_S)
        start = back[-1] + 1 if len(back) else 0
        if start or times_s[-1] < self._newest_s.get(signal, math.inf) - STEP_BACK_S:
            self._features[signal] = self._new(signal)
        self._newest_s[signal] = float(times_s[-1])
        self._features[signal].push(Track(signal, times_s[start:], values[start:]))

    def read(self, now_s: float) -> dict[str, Indicator]:
        """Heart rate from beats comes before the device's own figure."""
        found: dict[str, Indicator] = {}
        for signal in sorted(
            self._features, key=lambda name: name not in (RR, ECG, PPG, GSR, BREATHING)
        ):
            for indicator in self._features[signal].read(now_s):
                if self._newest_s[signal] > now_s + STEP_BACK_S:
                    indicator = missing(indicator.name, "the source's clock is ahead")
                offer(found, indicator)
        return found

    def _new(self, signal: str) -> Feature:
        if signal == RR:
            return Heart()
        if signal in (ECG, PPG):
            return WaveHeart(signal)
        if signal == BREATHING:
            return Breathing()
        if signal == PUPIL:
            return Pupil(self._max_age_s, self._hold_s)
        return Skin() if signal == GSR else LatestValue(signal, self._max_age_s, self._hold_s)


def offer(found: dict[str, Indicator], indicator: Indicator) -> None:
    """Keep the first indicator of each name that has a value, or else the first of all."""
    first = found.setdefault(indicator.name, indicator)
    if first.missing and not indicator.missing:
        found[indicator.name] = indicator
