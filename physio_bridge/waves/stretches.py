"""A wave's samples as evenly spaced stretches, which is what filters need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from physio_bridge.signals import Floats, Track

Places = NDArray[np.intp]

GAP_S, JITTER_S = 0.25, 0.03
_AROUND_S = np.array([-3.0, 3.0])  # Of a wait, in which a backlog is worked off.


@dataclass(frozen=True)
class Stretch:
    start_s: float
    rate_hz: float
    values: Floats

    def samples(self, seconds: float) -> int:
        return max(round(seconds * self.rate_hz), 1)

    def band(self, low_hz: float, high_hz: float) -> Floats:
        """The values between two frequencies, with no delay."""
        from scipy.signal import sosfiltfilt  # A second to import, and most sources give no wave.

        sections = _sections(low_hz, high_hz, float(f"{self.rate_hz:.3g}"))
        padding = min(self.samples(1 / low_hz), len(self.values) - 1)
        centred = self.values - np.median(self.values[:100])
        return np.asarray(sosfiltfilt(sections, centred, padtype="even", padlen=padding))


@lru_cache(maxsize=64)
def _sections(low_hz: float, high_hz: float, rate_hz: float) -> Floats:
    from scipy.signal import butter

    edges_hz = (low_hz, min(high_hz, 0.45 * rate_hz))
    return np.asarray(butter(2, edges_hz, "bandpass", fs=rate_hz, output="sos"))


def stretches(track: Track, enough_hz: float, shortest_s: float) -> Iterator[Stretch]:
    """The parts between gaps, averaged down to between `enough_hz` and twice that."""
    given = np.abs(track.values) < 1e30
    times_s, values = track.times_s, track.values
    if not given.all():
        times_s, values = times_s[given], values[given]
    if len(times_s) < 2 or times_s[-1] - times_s[0] < shortest_s:
        return
    steps_s = np.diff(times_s)
    step_s = float(np.median(steps_s[:: len(steps_s) // 500 + 1]))
    # The device's own stamps are even. Those of arrival jitter, or crowd together in packets.
    exact = steps_s.min() > 0.6 * step_s > 0.1 * steps_s.mean()
    ends = np.flatnonzero(steps_s > max(GAP_S, 2.5 * step_s)) + 1
    cuts = ends.tolist() if exact else _lasting(times_s, ends)
    for part_s, part in zip(np.split(times_s, cuts), np.split(values, cuts), strict=True):
        if part_s[-1] - part_s[0] < shortest_s:
            continue
        if exact:
            if part_s[-1] - part_s[0] > 2 * step_s * len(part):  # Most are lost.
                continue
            part = _bridged(part_s, part, step_s)
            period_s, start_s = (part_s[-1] - part_s[0]) / (len(part) - 1), part_s[0]
        else:
            period_s, start_s = _earliest_line(part_s)
        size = max(int(1 / period_s / enough_hz), 1)
        if size > 1:
            part = part[: len(part) // size * size].reshape(-1, size) @ np.full(size, 1 / size)
        yield Stretch(float(start_s + (size - 1) / 2 * period_s), float(1 / period_s / size), part)


def _bridged(times_s: Floats, values: Floats, step_s: float) -> Floats:
    """With any lost samples filled in."""
    steps = np.diff(times_s) / step_s
    if steps.max() < 1.8:
        return values
    places = np.append(0, np.round(steps).cumsum())
    return np.interp(np.arange(places[-1] + 1), places, values)


def _lasting(times_s: Floats, waits: Places) -> list[int]:
    """The waits in which samples were lost: a packet that is only late is caught up with."""
    if not len(waits):
        return []
    period_s, gaps = _period_s(times_s), [0]
    lags_s = times_s - period_s * np.arange(len(times_s))
    for place in waits.tolist():
        first, last = np.searchsorted(times_s, times_s[[place - 1, place]] + _AROUND_S)
        if lags_s[place:last].min() > lags_s[max(first, gaps[-1]) : place].min() + GAP_S:
            gaps.append(place)
    return gaps[1:]


def _earliest_line(times_s: Floats) -> tuple[float, float]:
    """The period and the start. Samples can only be late, so the earliest tell the truth."""
    places = _packet_ends(times_s)
    line = np.polyfit(places, times_s[places], 1)
    for _ in range(3):
        late_s = times_s[places] - np.polyval(line, places)
        early = late_s <= max(np.median(late_s), 0) + JITTER_S
        if early.all():
            break
        places = places[early]
        line = np.polyfit(places, times_s[places], 1)
    return line[0], line[1]


def _packet_ends(times_s: Floats) -> Places:
    """Samples that arrive together have much the same stamp, which is right for the last."""
    steps_s = np.diff(times_s)
    return np.flatnonzero(np.append(steps_s > 0.3 * np.minimum(steps_s, 2.0).mean(), True))


def _period_s(times_s: Floats) -> float:
    ends = _packet_ends(times_s)
    lag = max(min(len(ends) // 10, round(2 * len(ends) / (times_s[-1] - times_s[0]))), 1)
    return float(
        np.median((times_s[ends[lag:]] - times_s[ends[:-lag]]) / (ends[lag:] - ends[:-lag]))
    )


def rate_hz(track: Track) -> float:
    """Samples a second, by the first few thousand."""
    times_s = track.times_s[:5000]
    return 1 / _period_s(times_s) if len(times_s) and times_s[-1] > times_s[0] else 0.0
