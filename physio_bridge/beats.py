"""Screen beat-to-beat intervals for artefacts and gaps, one at a time."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assist_common.mission.units import RR
from physio_bridge.signals import LONGEST_MS, POSSIBLE

WARM_UP = 5  # Intervals that wait for a first median.
GAP_S = 0.2
SPREADS = 6.0  # In the person's usual steps from beat to beat.
# In medians of the recent intervals.
SHORT_BY = (0.2, 0.35)
SWING = 0.05  # Two intervals this far to either side of the one before share a misplaced peak.
LONGEST, DRIFT = 1.5, 0.2
HALVES = 1.3  # Two intervals that add up to no more are one, cut in two.


@dataclass(slots=True)
class Beat:
    time_s: float
    rr_ms: float
    normal: bool
    follows: bool  # Directly after the beat before it, with no gap.
    step_ms: float | None = None  # From the beat before, where both are normal and adjacent.


class BeatScreen:
    """Judges each interval from those before it, and releases it one interval later.

    A heart can slow abruptly, so a long interval is an artefact only from 1.5 times the median of
    the last 11, and 20% away from the last normal one. A short one is an artefact when it is
    further from both than 6 of the person's usual steps, held to 20-35%. Its neighbours go too:
    an extra beat cuts one interval in two, and a premature beat lengthens the next.
    """

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=11)
        self._steps: deque[float] = deque(maxlen=31)
        self._lags: deque[float] = deque(maxlen=60)
        self._beat_clock_s = 0.0
        self._waiting: list[Beat] = []
        self._held: Beat | None = None
        self._released: Beat | None = None
        self._last_normal_ms = math.inf
        self._after_short = False

    def push(self, time_s: float, rr_ms: float) -> Iterator[Beat]:
        """The beats that this interval settles."""
        low, high = POSSIBLE[RR]
        beat = Beat(time_s, rr_ms, low <= rr_ms <= high, self._follows(time_s, rr_ms))
        if beat.normal:
            self._recent.append(rr_ms)
        self._waiting.append(beat)
        if len(self._recent) >= WARM_UP or len(self._waiting) >= 2 * WARM_UP:
            yield from self._judge_waiting()

    def finish(self) -> Iterator[Beat]:
        """The beats still held at the end of a recording."""
        yield from self._judge_waiting()
        if self._held:
            yield self._release(self._held)
            self._held = None

    def _follows(self, time_s: float, rr_ms: float) -> bool:
        """Lost beats leave the sum of the intervals behind the clock.

        Stamps may be arrival times, so the lag counts only beyond the largest that is usual.
        """
        self._beat_clock_s += rr_ms / 1000 if 0 < rr_ms < LONGEST_MS else 0.0
        lag_s = time_s - self._beat_clock_s
        follows = bool(self._lags) and lag_s <= max(self._lags) + GAP_S
        if not follows:
            self._lags.clear()
        self._lags.append(lag_s)
        return follows

    def _judge_waiting(self) -> Iterator[Beat]:
        median_ms = _middle(self._recent)
        for beat in self._waiting:
            beat.normal = beat.normal and self._is_near(beat.rr_ms, median_ms)
            held = self._held
            if held and beat.follows and self._is_false_pair(held.rr_ms, beat.rr_ms, median_ms):
                held.normal = beat.normal = False
            short = not beat.normal and 0 < beat.rr_ms < median_ms
            if beat.follows and self._after_short:
                beat.normal = False
            if beat.normal:
                self._last_normal_ms = beat.rr_ms
            if held:
                held.normal &= not (short and beat.follows)
                yield self._release(held)
            self._held, self._after_short = beat, short
        self._waiting.clear()

    def _is_near(self, rr_ms: float, median_ms: float) -> bool:
        distance_ms = min(abs(rr_ms - median_ms), abs(rr_ms - self._last_normal_ms))
        if rr_ms > median_ms:
            return rr_ms <= LONGEST * median_ms or distance_ms <= DRIFT * median_ms
        usual_ms = SPREADS * self._usual_step_ms(median_ms)
        return distance_ms <= min(max(usual_ms, SHORT_BY[0] * median_ms), SHORT_BY[1] * median_ms)

    def _is_false_pair(self, first_ms: float, second_ms: float, median_ms: float) -> bool:
        """The peak between them is an extra one, or out of place."""
        if not (first_ms > 0 and second_ms > 0):
            return False
        if first_ms + second_ms <= HALVES * median_ms:
            return True
        before_ms = self._released.rr_ms if self._released and self._released.normal else median_ms
        swing_ms = min(max(first_ms, second_ms) - before_ms, before_ms - min(first_ms, second_ms))
        return swing_ms > SWING * median_ms and swing_ms > SPREADS * self._usual_step_ms(median_ms)

    def _usual_step_ms(self, median_ms: float) -> float:
        return _middle(self._steps) if len(self._steps) >= 10 else 0.05 * median_ms

    def _release(self, beat: Beat) -> Beat:
        before, self._released = self._released, beat
        if before and before.normal and beat.normal and beat.follows:
            beat.step_ms = beat.rr_ms - before.rr_ms
            self._steps.append(abs(beat.step_ms))
        return beat


def _middle(values: deque[float]) -> float:
    return sorted(values)[len(values) // 2] if values else 0.0


def heart_rate_bpm(intervals_ms: Sequence[float]) -> float:
    """60000 / mean interval."""
    return 60_000 * len(intervals_ms) / sum(intervals_ms)


def rmssd_ms(steps_ms: Sequence[float]) -> float:
    """The root mean square of the steps between adjacent intervals."""
    return math.sqrt(sum(step * step for step in steps_ms) / len(steps_ms))


def sdnn_ms(intervals_ms: Sequence[float]) -> float:
    """The sample standard deviation of the intervals."""
    mean = sum(intervals_ms) / len(intervals_ms)
    return math.sqrt(sum((rr - mean) ** 2 for rr in intervals_ms) / (len(intervals_ms) - 1))
