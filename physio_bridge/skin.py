"""Skin conductance: its tonic level, its phasic part, and the rate of responses."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

import numpy as np

from assist_common.mission.units import GSR
from assist_common.records import Indicator
from physio_bridge.signals import PHASIC, RESPONSE_RATE, STALE_S, Track, known, missing, possible

BIN_S = 0.25
LEVEL_WINDOW_S, RESPONSE_WINDOW_S = 10.0, 60.0
RESPONSE_US, RISE_S, FALL_US = 0.05, 4.0, 0.01
LONGEST_STEP_S = 1.1  # Responses cannot be followed across a longer one.
LEAST_WATCHED_S = 20.0
TONIC_S = 1 / (math.tau * 0.05)  # The phasic part is what a high-pass filter at 0.05 Hz leaves.


class Level(NamedTuple):
    time_s: float
    gsr_us: float  # NaN when any sample of the bin was impossible.
    watched_s: float  # Since the level before, if a response would have been seen.
    response: bool
    phasic_us: float = 0.0


class SkinScreen:
    """Averages samples of any rate into quarter seconds, and marks the responses.

    A response is a rise of 0.05 uS within 4 s in the mean of the last second. The next can begin
    once that mean has fallen 0.01 uS from its peak.
    """

    def __init__(self) -> None:
        self._bin, self._sum, self._count, self._time_s = math.nan, 0.0, 0, 0.0
        self._last_s, self._tonic_us = -math.inf, math.nan
        self._second: deque[float] = deque(maxlen=round(1 / BIN_S))
        self._rise: deque[tuple[float, float]] = deque()
        self._peak_us: float | None = None

    def push(self, track: Track) -> Iterator[Level]:
        """The levels of the bins that these samples close."""
        bins = np.floor(track.times_s / BIN_S + 1e-3)
        ends = np.append(np.flatnonzero(bins[1:] != bins[:-1]), len(bins) - 1)
        starts = np.append(0, ends[:-1] + 1)
        sums = np.add.reduceat(np.where(possible(GSR, track.values), track.values, np.nan), starts)
        parts = (bins[ends], sums, ends + 1 - starts, track.times_s[ends])
        for number, total, count, time_s in zip(*(part.tolist() for part in parts), strict=True):
            if number != self._bin:
                yield from self.finish()
            self._bin, self._time_s = number, time_s
            self._sum += total
            self._count += count

    def finish(self) -> Iterator[Level]:
        """Close the open bin."""
        if self._count:
            level = self._level(self._time_s, self._sum / self._count)
            self._sum, self._count = 0.0, 0
            yield level

    @property
    def open_level(self) -> Level:
        """The bin still being filled, which holds the newest sample."""
        return Level(self._time_s, self._sum / self._count, 0.0, False)

    def _level(self, time_s: float, gsr_us: float) -> Level:
        step_s = time_s - self._last_s
        self._last_s = -math.inf if math.isnan(gsr_us) else time_s
        if math.isnan(gsr_us) or not 0 < step_s <= LONGEST_STEP_S:
            self._second.clear()
            self._rise.clear()
            self._peak_us, self._tonic_us = None, gsr_us
            return Level(time_s, gsr_us, 0.0, False)
        self._second.append(gsr_us)
        self._tonic_us += (gsr_us - self._tonic_us) * step_s / (TONIC_S + step_s)
        return Level(time_s, gsr_us, step_s, self._responds(time_s), gsr_us - self._tonic_us)

    def _responds(self, time_s: float) -> bool:
        smooth_us = sum(self._second) / len(self._second)
        if self._peak_us is not None and smooth_us > self._peak_us - FALL_US:
            self._peak_us = max(self._peak_us, smooth_us)
            return False
        self._peak_us = None
        rise = self._rise  # Rising candidates for the trough; the first is the lowest.
        while rise and rise[-1][1] >= smooth_us:
            rise.pop()
        rise.append((time_s, smooth_us))
        while rise[0][0] < time_s - RISE_S:
            rise.popleft()
        if smooth_us - rise[0][1] < RESPONSE_US:
            return False
        self._peak_us = smooth_us
        rise.clear()
        return True


@dataclass
class SkinTotals:
    """Sums over any number of levels."""

    levels: int = 0
    good: int = 0
    sum_us: float = 0.0
    watched_s: float = 0.0
    phasic_squares: float = 0.0
    responses: list[tuple[float, float]] = field(default_factory=list)  # Time and level.

    def add(self, levels: Iterable[Level]) -> None:
        for time_s, gsr_us, watched_s, response, phasic_us in levels:
            self.levels += 1
            if not math.isnan(gsr_us):
                self.good += 1
                self.sum_us += gsr_us
                self.watched_s += watched_s
                self.phasic_squares += watched_s * phasic_us * phasic_us
                if response:
                    self.responses.append((time_s, gsr_us))

    def values(self) -> dict[str, float]:
        found = {GSR: self.sum_us / self.good} if self.good else {}
        if self.watched_s >= LEAST_WATCHED_S:
            found[RESPONSE_RATE] = 60 * len(self.responses) / self.watched_s
            found[PHASIC] = math.sqrt(self.phasic_squares / self.watched_s)
        return found


class Skin:
    def __init__(self) -> None:
        self._screen = SkinScreen()
        self._levels: deque[Level] = deque(maxlen=round(RESPONSE_WINDOW_S / BIN_S))

    def push(self, track: Track) -> None:
        self._levels.extend(self._screen.push(track))

    def read(self, now_s: float) -> list[Indicator]:
        newest = self._screen.open_level
        age_s = now_s - newest.time_s
        minute = [level for level in self._levels if level.time_s > now_s - RESPONSE_WINDOW_S]
        recent = [level for level in minute if level.time_s > now_s - LEVEL_WINDOW_S] + [newest]
        good_us = [level.gsr_us for level in recent if not math.isnan(level.gsr_us)]
        note = ""
        if age_s > STALE_S:
            note = "no skin conductance is arriving"
        elif math.isnan(newest.gsr_us) or len(good_us) < len(recent) / 2:
            note = "the sensor is off the skin or gives impossible values"
        if note:
            return [missing(name, note, age_s) for name in (GSR, RESPONSE_RATE, PHASIC)]
        covered = (newest.time_s - recent[0].time_s + BIN_S) / (LEVEL_WINDOW_S - min(age_s, 3.0))
        tonic = known(GSR, median(good_us), age_s, min(covered, 1.0) * len(good_us) / len(recent))
        totals = SkinTotals()
        totals.add(minute)
        values, watched = totals.values(), totals.watched_s / RESPONSE_WINDOW_S
        return [tonic] + [
            known(name, values[name], age_s, watched)
            if name in values
            else missing(name, "needs 20 s sampled at 1 Hz or more", age_s)
            for name in (RESPONSE_RATE, PHASIC)
        ]
