"""Breathing rate from a belt, a flow sensor or chest impedance."""

import math

import numpy as np

from assist_common.mission.units import BREATHING
from assist_common.records import Indicator
from physio_bridge.signals import BREATHING_RATE, STALE_S, Track, joined, known, missing
from physio_bridge.waves.stretches import stretches

WINDOW_S, SHORTEST_S = 60.0, 20.0
LEAST_HZ, ENOUGH_HZ = 3.0, 8.0
DEPTH = 0.3  # Of the deeper breaths, for a swing to count as one.
UNEVEN = 0.3  # The mean change of length from breath to breath, in breaths, that noise has.


def breathing_rate(window: Track) -> tuple[float, float]:
    """Breaths a minute, or NaN for noise, and the seconds that those breaths cover."""
    from scipy.signal import find_peaks

    lengths_s: list[float] = []
    for stretch in stretches(window, ENOUGH_HZ, SHORTEST_S):
        if stretch.rate_hz < 0.95 * LEAST_HZ or not np.ptp(stretch.values):
            continue
        wave = stretch.band(0.07, 1.0)
        tops, shape = find_peaks(wave, prominence=0.1 * wave.std())
        if len(tops) and wave.std() > np.diff(stretch.values).std():
            deep = shape["prominences"] > DEPTH * np.percentile(shape["prominences"], 80)
            lengths_s += (np.diff(tops[deep]) / stretch.rate_hz).tolist()
    if len(lengths_s) < 3 or np.abs(np.diff(lengths_s)).mean() > UNEVEN * np.mean(lengths_s):
        return math.nan, 0.0
    return 60 * len(lengths_s) / sum(lengths_s), sum(lengths_s)


def breathing_rates(wave: Track) -> Track:
    """One rate for each minute of a recording, at the minute's end."""
    first_s, last_s = wave.times_s[[0, -1]]
    count = max(round((last_s - first_s) / WINDOW_S), 1)
    ends_s = np.linspace(first_s, last_s, count + 1)
    rates = [breathing_rate(wave.between(*ends_s[n : n + 2]))[0] for n in range(count)]
    return Track(BREATHING_RATE, ends_s[1:], np.array(rates))


class Breathing:
    def __init__(self) -> None:
        self._wave = Track(BREATHING, np.empty(0), np.empty(0))

    def push(self, track: Track) -> None:
        wave = joined([self._wave, track])
        times_s = np.maximum.accumulate(wave.times_s)
        self._wave = Track(BREATHING, times_s, wave.values).between(
            times_s[-1] - WINDOW_S, math.inf
        )

    def read(self, now_s: float) -> list[Indicator]:
        age_s = now_s - float(self._wave.times_s[-1])
        if age_s > STALE_S:
            return [missing(BREATHING_RATE, "no breathing wave is arriving", age_s)]
        rate, covered_s = breathing_rate(self._wave)
        if math.isnan(rate):
            return [missing(BREATHING_RATE, "needs 20 s of even breaths at 3 Hz or more", age_s)]
        return [known(BREATHING_RATE, rate, age_s, covered_s / WINDOW_S)]
