"""What one end of a link can tell of time, though the two clocks do not agree."""

import math
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
SILENCE_S = 3.0
HELD_UP_S = 1.0
CREEP = 0.02  # How fast a link's usual delay may grow, in seconds a second.
_CLOCK_SLACK_S = 0.01
_ON_THE_CLOCK = ("stamp_s", "deadline_s")


def silence_limit_s(round_trip_s: float) -> float:
    """After so long with nothing that came in time, a connection is given up."""
    return SILENCE_S + 2 * round_trip_s


def held_up_limit_s(round_trip_s: float) -> float:
    """What comes this much later than usual says nothing about the present."""
    return max(HELD_UP_S, round_trip_s / 2)


class Lateness:
    """How much longer than usual each item took. The offset between the clocks cancels out."""

    def __init__(self) -> None:
        self._usual_s, self._heard_s = math.inf, -math.inf

    def of(self, sent_s: float, steady_s: float) -> float:
        took_s, since_s = steady_s - sent_s, min(steady_s - self._heard_s, 1.0)
        self._usual_s, self._heard_s = min(self._usual_s + CREEP * since_s, took_s), steady_s
        return took_s - self._usual_s


class RoundTrip:
    """A smoothed round trip and its mean deviation, as in RFC 6298 but quicker to follow."""

    def __init__(self) -> None:
        self.mean_s = self.jitter_s = 0.0

    def add(self, sample_s: float) -> None:
        self.mean_s = self.mean_s or sample_s
        self.jitter_s += (abs(sample_s - self.mean_s) - self.jitter_s) / 4
        self.mean_s += (sample_s - self.mean_s) / 4


def clock_lead_s(lead_s: float, *, theirs_s: float, ours_s: float, round_trip_s: float) -> float:
    """How far their clock is ahead. `lead_s` moves only as far as this echo proves it wrong.

    So an echo that was held up misleads nobody. Only a gross error is taken for a new clock.
    """
    least_s = theirs_s - ours_s
    nearest_s = min(max(lead_s, least_s - _CLOCK_SLACK_S), least_s + round_trip_s + _CLOCK_SLACK_S)
    return least_s + round_trip_s / 2 if abs(nearest_s - lead_s) > round_trip_s else nearest_s


def shifted(record: T, by_s: float) -> T:
    """With its times on another clock. A time of 0 means none, and stays."""
    value: Any = record
    if not by_s or not is_dataclass(record):
        return record
    changes: dict[str, Any] = {}
    for name in _names(value.__class__):
        item = getattr(value, name)
        if name in _ON_THE_CLOCK:
            changes[name] = item and item + by_s
        elif is_dataclass(item):
            changes[name] = shifted(item, by_s)
        elif isinstance(item, tuple) and item and is_dataclass(item[0]):
            changes[name] = tuple(shifted(each, by_s) for each in item)
    moved: T = replace(value, **changes)
    return moved


@cache
def _names(kind: Any) -> list[str]:
    return [each.name for each in fields(kind)]
