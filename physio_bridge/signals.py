"""Runs of timed values, which is what every source gives and all feature code takes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assist_common.mission.units import GSR, HEART_RATE, PUPIL, RR, UNITS, find_unit
from assist_common.records import Indicator, Samples

Floats = NDArray[np.float64]

RMSSD, SDNN, RESPONSE_RATE = "rmssd_ms", "sdnn_ms", "gsr_responses_per_min"
PHASIC, BREATHING_RATE = "gsr_phasic_us", "breathing_rate_per_min"
USUAL = (HEART_RATE, RMSSD, SDNN, GSR, RESPONSE_RATE)  # Always listed, if only as missing.
PHYSIOLOGY = (*USUAL, PHASIC, BREATHING_RATE, PUPIL)

# What a living body wearing the sensor can give, inclusive.
POSSIBLE = {
    RR: (250.0, 2500.0),
    GSR: (0.01, 100.0),
    HEART_RATE: (24.0, 240.0),
    RMSSD: (0.1, 1000.0),
    SDNN: (0.1, 1000.0),
    RESPONSE_RATE: (0.0, 60.0),
    BREATHING_RATE: (3.0, 70.0),
    PUPIL: (1.0, 10.0),
    "attention": (0.0, 1.0),
    "workload": (0.0, 1.0),
}
STALE_S = 10.0
STEP_BACK_S = 5.0  # Beats that arrive together overlap those before by less than this.
LONGEST_MS = 100_000  # A longer interval is not even the length of a dropout.


@dataclass(frozen=True)
class Track:
    """Values in the unit that the signal's name states. NaN marks lost contact.

    A beat's time is when its interval ended, or when it arrived.
    """

    signal: str
    times_s: Floats
    values: Floats

    def between(self, after_s: float, until_s: float) -> "Track":
        """The part after one time and up to another, where times never fall."""
        part = slice(*np.searchsorted(self.times_s, (after_s, until_s), side="right"))
        return Track(self.signal, self.times_s[part], self.values[part])


def beat_times_s(rr_ms: Floats) -> Floats:
    """When each interval ends, if the first starts at 0."""
    ends_ms: Floats = np.where((rr_ms > 0) & (rr_ms < LONGEST_MS), rr_ms, 0.0).cumsum()
    return ends_ms / 1000


def joined(tracks: Sequence[Track]) -> Track:
    times_s, values = ([getattr(t, part) for t in tracks] for part in ("times_s", "values"))
    return Track(tracks[0].signal, np.concatenate(times_s), np.concatenate(values))


def lost(signal: str, time_s: float) -> Track:
    return Track(signal, np.array([time_s]), np.array([math.nan]))


def evenly(signal: str, last_s: float, values: Floats, period_s: float) -> Track:
    """Values that end at `last_s`. Beats are spaced by their own intervals."""
    if signal == RR:
        times_s = beat_times_s(values)
        return Track(signal, last_s + times_s - times_s[-1:], values)
    return Track(signal, last_s - period_s * np.arange(len(values))[::-1], values)


def from_samples(samples: Samples) -> Track:
    values = np.array(samples.values, dtype=np.float64)
    return evenly(samples.signal, samples.stamp_s, values, samples.period_s)


def to_samples(source: str, track: Track, offset_s: float) -> Samples:
    """A track for the bag. `offset_s` leads from its clock to the mission clock."""
    span_s, count = track.times_s[-1] - track.times_s[0], len(track.values)
    return Samples(
        stamp_s=float(track.times_s[-1]) + offset_s,
        signal=f"{source}/{track.signal}",
        values=tuple(track.values.tolist()),
        period_s=0.0 if track.signal == RR or count < 2 else float(span_s) / (count - 1),
    )


def possible(signal: str, values: Floats) -> NDArray[np.bool_]:
    low, high = POSSIBLE.get(signal, (-1e30, 1e30))
    return (values >= low) & (values <= high)


def convert(signal: str, values: Floats, unit_name: str | None) -> Floats:
    """From the source's unit to the product's. A team's own indicators keep theirs."""
    unit = find_unit(signal, unit_name or "") if signal in UNITS else None
    if unit is None or (unit.factor == 1 and not unit.reciprocal):
        return values
    with np.errstate(all="ignore"):
        return unit.factor / values if unit.reciprocal else unit.factor * values


def known(name: str, value: float, age_s: float, quality: float) -> Indicator:
    quality = min(max(quality, 0.0), 1.0)
    return Indicator(
        name=name, value=value, age_s=max(age_s, 0.0), quality=quality, baseline=math.nan
    )


def missing(name: str, note: str, age_s: float = math.inf) -> Indicator:
    nan = math.nan
    return Indicator(
        name=name, missing=True, value=nan, age_s=max(age_s, 0.0), baseline=nan, note=note
    )
