"""A wave's samples as evenly spaced stretches, which is what filters need."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from physio_bridge.signals import Floats, Track

GAP_S = 0.25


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
    """The parts between gaps, averaged down to between `enough_hz` and twice that.

    Stamps of arrival jitter while the samples do not, so only the ends of a part set its rate.
    Where the stamps are the device's own, a few lost samples are bridged.
    """
    given = np.abs(track.values) < 1e30
    times_s, values = track.times_s[given], track.values[given]
    steps_s = np.diff(times_s)
    if not np.any(steps_s > 0):
        return
    step_s = float(np.median(steps_s[steps_s > 0]))
    exact = steps_s.min() > 0.6 * step_s
    ends = np.flatnonzero(np.abs(steps_s) > max(GAP_S, 2.5 * step_s)) + 1
    for part_s, part in zip(np.split(times_s, ends), np.split(values, ends), strict=True):
        span_s = part_s[-1] - part_s[0]
        if span_s < shortest_s:
            continue
        gaps_s = np.diff(part_s)
        if exact and gaps_s.max() > 1.8 * step_s:
            places = np.append(0, np.round(gaps_s / step_s).cumsum())
            if places[-1] > 2 * len(part):  # Most are lost.
                continue
            part = np.interp(np.arange(places[-1] + 1), places, part)
        # Samples that share a packet's stamp would make the rate look higher than it is.
        last = len(part) - 1 if exact else int(np.argmax(part_s >= part_s[-1]))
        rate_hz = float(last / span_s)
        size = max(int(rate_hz / enough_hz), 1)
        means = part[: len(part) // size * size].reshape(-1, size).mean(axis=1)
        yield Stretch(float(part_s[0]) + (size - 1) / 2 / rate_hz, rate_hz / size, means)


def rate_hz(track: Track) -> float:
    """Samples a second, by the first few thousand."""
    times_s = track.times_s[:5000]
    lag = max(len(times_s) // 10, 1)
    span_s = np.median(times_s[lag:] - times_s[:-lag]) if len(times_s) > 1 else 0.0
    return float(lag / span_s) if span_s > 0 else 0.0
