"""Beat intervals from ECG or a pulse wave, for a whole recording or as samples arrive."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from assist_common.mission.units import HEART_RATE, PPG, RR
from assist_common.progress import shown
from assist_common.records import Indicator
from physio_bridge.heart import Heart
from physio_bridge.signals import STALE_S, Floats, Track, joined, missing
from physio_bridge.threads import map_ahead
from physio_bridge.variability import NOT_FROM_PULSE
from physio_bridge.waves.peaks import ENOUGH_HZ, LEAST_HZ, Peaks, find_peaks
from physio_bridge.waves.stretches import rate_hz, stretches

BLOCK_S = 300.0  # Searched at a time, which bounds memory.
CONTEXT_S = 12.0  # Before and after, for the filters and the quality index.
SETTLE_S = 0.6  # A peak nearer to the end of a stretch may be cut off.
SHORTEST_S = 3.0
SAME_BEAT_S = 0.2
_Map = Callable[[Any, Any], Iterator[Any]]


def peaks_of(track: Track, map_: _Map = map) -> Iterator[tuple[Peaks, Floats]]:
    """Runs of peaks, each with the interval that it ends. NaN where that cannot be trusted."""
    done_s, starts_s = -math.inf, list(_block_starts_s(track))
    for start_s, found in zip(starts_s, map_(partial(_search, track), starts_s), strict=True):
        for peaks, first_s, last_s in found:
            times_s = peaks.times_s
            good = peaks.clean & peaks.usual & (times_s > first_s + SETTLE_S / 4)
            rr_ms = np.full(len(good), np.nan)
            rr_ms[1:] = np.where(good[1:] & good[:-1], 1000 * np.diff(times_s), np.nan)
            new = (times_s > max(done_s, start_s - 1) + SAME_BEAT_S) & (
                times_s <= start_s + BLOCK_S
            )
            new &= times_s < last_s - SETTLE_S
            if new.any():
                done_s = times_s[new][-1]
                yield Peaks(times_s[new], peaks.clean[new], peaks.usual[new]), rr_ms[new]


def _block_starts_s(track: Track) -> Iterator[float]:
    place = 0
    while place < len(track.times_s):
        yield (start_s := track.times_s[place])
        place = int(np.searchsorted(track.times_s, start_s + BLOCK_S, side="right"))


def _search(track: Track, start_s: float) -> list[tuple[Peaks, float, float]]:
    """The peaks of each stretch in a block and its context, with the stretch's start and end."""
    block = track.between(start_s - CONTEXT_S, start_s + BLOCK_S + CONTEXT_S)
    return [
        (
            find_peaks(track.signal, stretch),
            stretch.start_s,
            stretch.start_s + len(stretch.values) / stretch.rate_hz,
        )
        for stretch in stretches(block, ENOUGH_HZ[track.signal], SHORTEST_S)
        if stretch.rate_hz >= 0.95 * LEAST_HZ[track.signal]
    ]


def intervals_of(track: Track) -> tuple[Track, float]:
    """The intervals, and the quality index: the share of the wave that clean beats cover."""
    found, clean_s = [Track(RR, np.empty(0), np.empty(0))], 0.0
    for peaks, rr_ms in shown(peaks_of(track, map_ahead), "finding beats", "stretches"):
        found.append(Track(RR, peaks.times_s, rr_ms))
        clean_s += np.minimum(np.diff(peaks.times_s), 3.0)[peaks.clean[1:]].sum()
    span_s = len(track.values) / (rate_hz(track) or math.inf)
    return joined(found), min(float(clean_s / span_s), 1.0) if span_s else 0.0


class WaveHeart:
    """The heart's indicators from a wave that arrives in pieces."""

    def __init__(self, signal: str) -> None:
        self._wave = Track(signal, np.empty(0), np.empty(0))
        self._heart = Heart(nan_is_lost_contact=False)
        self._beat_s = self._clean_s = -math.inf

    def push(self, track: Track) -> None:
        wave = joined([self._wave, track])
        self._wave = Track(wave.signal, np.maximum.accumulate(wave.times_s), wave.values)
        if track.times_s[-1] - wave.times_s[0] > 10 * CONTEXT_S:  # Nobody reads.
            self._search()

    def read(self, now_s: float) -> list[Indicator]:
        self._search()
        found, signal = self._heart.read(now_s), self._wave.signal
        if now_s - self._wave.times_s[-1] > STALE_S:
            note = f"no {signal} is arriving"
        elif rate_hz(self._wave) < 0.95 * LEAST_HZ[signal]:
            note = f"needs {signal} at {LEAST_HZ[signal]:g} Hz or more; arrays need rate_hz"
        elif now_s - self._clean_s > STALE_S / 2:
            note = f"the {signal} is flat or noisy; check the sensor's contact"
        else:
            return [
                missing(each.name, NOT_FROM_PULSE, each.age_s)
                if signal == PPG and each.name != HEART_RATE
                else each
                for each in found
            ]
        return [missing(each.name, note, each.age_s) for each in found]

    def _search(self) -> None:
        for peaks, rr_ms in peaks_of(self._wave):
            new = peaks.times_s > self._beat_s + SAME_BEAT_S
            if new.any():
                self._heart.push(Track(RR, peaks.times_s[new], rr_ms[new]))
                self._beat_s = peaks.times_s[-1]
                self._clean_s = peaks.times_s[rr_ms > 0].max(initial=self._clean_s)
        self._wave = self._wave.between(self._wave.times_s[-1] - CONTEXT_S, math.inf)
