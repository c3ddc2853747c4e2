"""Heart rate and its variability over the most recent beats."""

import math
from collections import deque

import numpy as np

from assist_common.mission.units import HEART_RATE
from assist_common.records import Indicator
from physio_bridge import beats
from physio_bridge.signals import RMSSD, SDNN, STALE_S, Track, known, missing
from physio_bridge.variability import doubt, rate_doubt

RATE_WINDOW_S, VARIABILITY_WINDOW_S = 15.0, 60.0
RATE_BEATS, VARIABILITY_BEATS = 5, 15  # The fewest that make a value.
NORMAL_SHARE = 0.5  # Below it, the beats that pass the screen are chance.


class Heart:
    def __init__(self, *, nan_is_lost_contact: bool = True) -> None:
        self._senses_contact = nan_is_lost_contact
        self._screen = beats.BeatScreen()
        self._beats: deque[beats.Beat] = deque(maxlen=300)
        self._newest_s = -math.inf
        self._contact = True

    def push(self, track: Track) -> None:
        for time_s, rr_ms in zip(track.times_s.tolist(), track.values.tolist(), strict=True):
            self._beats.extend(self._screen.push(time_s, rr_ms))
            self._newest_s, self._contact = time_s, 0 < rr_ms < math.inf

    def read(self, now_s: float) -> list[Indicator]:
        return [
            self._read(HEART_RATE, now_s, RATE_WINDOW_S, RATE_BEATS),
            self._read(RMSSD, now_s, VARIABILITY_WINDOW_S, VARIABILITY_BEATS),
            self._read(SDNN, now_s, VARIABILITY_WINDOW_S, VARIABILITY_BEATS),
        ]

    def _read(self, name: str, now_s: float, window_s: float, fewest: int) -> Indicator:
        recent = [beat for beat in self._beats if beat.time_s > now_s - window_s]
        normal = [beat for beat in recent if beat.normal]
        used = [beat for beat in normal if name != RMSSD or beat.step_ms is not None]
        age_s = now_s - (used[-1].time_s if used else self._newest_s)
        if now_s - self._newest_s > STALE_S:
            return missing(name, "no beats are arriving", age_s)
        if self._senses_contact and not self._contact:
            return missing(name, "the sensor has no contact", age_s)
        if len(normal) < NORMAL_SHARE * len(recent):
            return missing(name, "most beats are artefacts or impossible", age_s)
        if normal and (why := _doubt(name, recent, normal)):
            return missing(name, why, age_s)
        if len(used) < fewest or age_s > STALE_S:
            return missing(name, "too few clean beats", age_s)
        intervals_ms = [beat.rr_ms for beat in used]
        if name == RMSSD:
            value = beats.rmssd_ms([beat.step_ms or 0.0 for beat in used])
        else:
            value = (beats.sdnn_ms if name == SDNN else beats.heart_rate_bpm)(intervals_ms)
        return known(name, value, age_s, sum(intervals_ms) / 1000 / (window_s - min(age_s, 3.0)))


def _doubt(name: str, recent: list[beats.Beat], normal: list[beats.Beat]) -> str:
    measured_ms = np.array([beat.rr_ms for beat in recent if beat.rr_ms > 0])
    normal_ms = np.array([beat.rr_ms for beat in normal])
    if name == HEART_RATE:
        return rate_doubt(measured_ms, normal_ms)
    if _are_repeats(normal):
        return "each interval arrives several times; send it once"
    steps_ms = np.array([beat.step_ms for beat in normal], dtype=float)
    return doubt(1 - len(normal) / len(measured_ms), normal_ms, steps_ms)


def _are_repeats(normal: list[beats.Beat]) -> bool:
    """A driver that holds the last interval sends equal ones, faster than a heart makes them."""
    span_s = normal[-1].time_s - normal[0].time_s
    too_many = sum(beat.rr_ms for beat in normal) / 1000 > 1.5 * span_s + 5
    return too_many and sum(beat.step_ms == 0 for beat in normal) > 0.3 * len(normal)
