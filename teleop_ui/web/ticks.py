"""How old a page's word is, on the server's clock alone.

Every message to a page has a number, and all that the page sends names the last that it had seen.
Whatever it sends was therefore made after that message left, however long either was held up.
"""

import math
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")
KEPT = 600  # Enough for the longest round trip, with its jitter.
MAX_ROUND_TRIP_S = 10.0
JITTER = 0.5  # The share by which a round trip may exceed the best.
ROUND_TRIPS = 100


class Ticks(Generic[T]):
    """Keeps with each number what the page then showed, so that an intent applies to that."""

    def __init__(self, now_s: float) -> None:
        self._sent: dict[int, tuple[float, T]] = {}
        self._number = self._echoed = 0
        self._echoed_sent_s = -math.inf
        self._heard_s = now_s
        self._round_trips_s: deque[float] = deque(maxlen=ROUND_TRIPS)

    def send(self, shown: T, now_s: float) -> int:
        self._number += 1
        self._sent[self._number] = now_s, shown
        self._sent.pop(self._number - KEPT, None)
        return self._number

    def echo(self, number: int, now_s: float) -> None:
        if number > self._echoed and number in self._sent:
            self._echoed, self._echoed_sent_s, self._heard_s = number, self._sent[number][0], now_s
            self._round_trips_s.append(now_s - self._echoed_sent_s)

    def shown(self, number: int, now_s: float, within_s: float) -> T | None:
        """None unless that message left within so many seconds."""
        sent_s, shown = self._sent.get(number, (-math.inf, None))
        return shown if now_s - sent_s <= within_s else None

    def age_s(self, now_s: float) -> float:
        """Of the newest message that the page is known to have seen."""
        return now_s - self._echoed_sent_s

    def backlog_s(self, now_s: float) -> float:
        """How long the oldest unanswered message has waited."""
        waiting = self._sent.get(self._echoed + 1)
        return now_s - waiting[0] if waiting else 0.0

    def silence_s(self, now_s: float) -> float:
        return now_s - self._heard_s

    @property
    def round_trip_s(self) -> float:
        """The best of late, which is that of an empty link."""
        return min(self._round_trips_s, default=0.0)

    @property
    def patience_s(self) -> float:
        """The longest that a round trip takes while the link is sound."""
        return (1 + JITTER) * min(self._round_trips_s, default=MAX_ROUND_TRIP_S)
