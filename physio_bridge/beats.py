"""Screen beat-to-beat intervals for artefacts and gaps, one at a time."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from assist_common.mission.units import RR
from physio_bridge.signals import LONGEST_MS, POSSIBLE, STALE_S

WARM_UP = 5  # Intervals that wait for a first median, and that make a new level.
GAP_S = 0.2
LONGEST, DRIFT = 1.5, 0.2  # In medians of the recent intervals.
HALVES = 1.3  # Two intervals that add up to no more medians are one, cut in two.
REBOUND = 1.5  # In EARLY limits, from a premature beat's interval to its pause.


class Limit(NamedTuple):
    """So many of the operator's usual steps from beat to beat, held between shares of a beat."""

    steps: float
    least: float
    most: float


SHORT = Limit(6, 0.2, 0.27)
EARLY = Limit(3, 0.05, 0.15)
SWING = Limit(6, 0.05, math.inf)
RETURN = Limit(6, 0.12, 0.35)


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
    the last 11, and 20% away from the last normal one. It speeds up by degrees, so a sudden short
    one is an artefact, and so is a slightly short one that a pause follows. After an artefact,
    beats count again once they are back near the last normal one, or have settled at a new level.
    """

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=11)
        self._steps: deque[float] = deque(maxlen=31)
        self._lags: deque[float] = deque(maxlen=60)
        self._beat_clock_s = 0.0
        self._waiting: list[Beat] = []
        self._held: Beat | None = None
        self._released: Beat | None = None
        self._normal_ms = 0.0  # The last normal interval that was released.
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
        lags_s = self._lags
        follows = bool(lags_s) and (lag_s <= lags_s[-1] + GAP_S or lag_s <= max(lags_s) + GAP_S)
        if not follows:
            self._lags.clear()
        self._lags.append(lag_s)
        return follows

    def _judge_waiting(self) -> Iterator[Beat]:
        median_ms = _middle(self._recent)
        usual_ms = _middle(self._steps) if len(self._steps) >= 10 else 0.05 * median_ms
        for beat in self._waiting:
            held, rr_ms = self._held, beat.rr_ms
            if held and beat.time_s - held.time_s > STALE_S:
                self._normal_ms = 0.0
            before_ms = self._normal_ms or median_ms
            if held and beat.follows:
                if _is_false_pair(held.rr_ms, rr_ms, before_ms, median_ms, usual_ms):
                    held.normal = beat.normal = False
                elif held.normal:
                    before_ms = held.rr_ms
            if beat.normal:
                doubted = held is not None and not held.normal
                beat.normal = self._is_near(rr_ms, before_ms, median_ms, usual_ms, doubted)
            short = not beat.normal and 0 < rr_ms < min(median_ms, before_ms)
            if beat.follows and self._after_short:
                beat.normal = False
            if held:
                yield self._release(held)
            self._held, self._after_short = beat, short
        self._waiting.clear()

    def _is_near(
        self, rr_ms: float, before_ms: float, median_ms: float, usual_ms: float, doubted: bool
    ) -> bool:
        step_ms = abs(rr_ms - before_ms)
        if rr_ms > LONGEST * median_ms and step_ms > DRIFT * median_ms:
            return False
        if rr_ms >= before_ms and not doubted:
            return True
        if step_ms <= _limit_ms(RETURN if doubted else SHORT, usual_ms, before_ms):
            return True
        latest = list(self._recent)[-WARM_UP:]
        return max(*latest, rr_ms) - min(*latest, rr_ms) <= _limit_ms(RETURN, usual_ms, rr_ms)

    def _release(self, beat: Beat) -> Beat:
        before, self._released = self._released, beat
        if beat.normal:
            self._normal_ms = beat.rr_ms
        if before and before.normal and beat.normal and beat.follows:
            beat.step_ms = beat.rr_ms - before.rr_ms
            self._steps.append(abs(beat.step_ms))
        return beat


def _is_false_pair(
    first_ms: float, second_ms: float, before_ms: float, median_ms: float, usual_ms: float
) -> bool:
    """The peak between them is an extra one, premature, or out of place."""
    if not (first_ms > 0 and second_ms > 0):
        return False
    if first_ms + second_ms <= HALVES * median_ms:
        return True
    if first_ms < second_ms:
        early_ms = _limit_ms(EARLY, usual_ms, before_ms)
        return before_ms - first_ms > early_ms and second_ms - first_ms > REBOUND * early_ms
    return min(first_ms - before_ms, before_ms - second_ms) > _limit_ms(SWING, usual_ms, before_ms)


def _limit_ms(limit: Limit, usual_ms: float, rr_ms: float) -> float:
    return min(max(limit.steps * usual_ms, limit.least * rr_ms), limit.most * rr_ms)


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
