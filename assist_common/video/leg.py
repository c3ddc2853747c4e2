"""One leg of a picture's way, from a robot or to a page, and the level that it carries.

A picture's cost is the time until it is answered, less that of an empty link's round trip.
Commands wait behind it, so a slow leg gets smaller and fewer pictures, and never a queue.
"""

import math
from collections import deque
from dataclasses import dataclass
from statistics import median

from assist_common.video.levels import LEVELS

FIRST_LEVEL = 1
DEAR_S, CHEAP_S = 0.1, 0.045
JUDGED = 4  # The least cost of so many is the link's. A busy machine only adds to some.
CHOKED_S = 0.4  # Two pictures in a row that each take so long are enough to judge by.
CHANGE_S = 0.3  # Until pictures of a new level are on their way.
SETTLE_S, MAX_SETTLE_S = 4.0, 32.0  # Before a level is tried again. It doubles while that fails.
QUEUE_S = 0.25  # With a picture so far overdue, no more H.264 is sent.
SPACING_S = 0.05  # Of round trip, for each further JPEG that may be on its way.
LOST_S = 3.0
LEAST_BYTES = 1000  # The time that a smaller picture takes says nothing of the band.
KNOWN_S = 60.0  # For which a measured band is believed.


@dataclass(frozen=True)
class _Flight:
    sent_s: float
    size: int
    judged: bool


@dataclass(frozen=True)
class _Passage:
    cost_s: float
    decoding_s: float
    busy_s: float  # The part of the cost for which it waited behind no other picture.
    size: int


class Leg:
    def __init__(self, best: int) -> None:
        self.level = FIRST_LEVEL
        self.round_trip_s = 0.0
        self.flights: dict[int, _Flight] = {}
        self.number = 0  # Of the last picture that was sent.
        self._best = best
        self._passages: deque[_Passage] = deque(maxlen=JUDGED)
        self._changed_s = self._climbed_s = self._fell_s = self._answered_s = -math.inf
        self._failed_level, self._settle_s = 0, SETTLE_S
        self._bits_per_s = 0.0

    def bits_per_s(self, now_s: float) -> float:
        """What the leg carried when it was lately too narrow; otherwise 0."""
        return self._bits_per_s if now_s - self._fell_s < KNOWN_S else 0.0

    @property
    def jpeg_gap_s(self) -> float:
        """JPEG has no rate of its own, so this leaves some of the link free."""
        return 1.3 * min((min(each.cost_s, 1.0) for each in self._passages), default=0.0)

    def has_room(self, now_s: float, *, h264: bool) -> bool:
        sent_by_s = now_s - self.round_trip_s
        self.flights = {n: f for n, f in self.flights.items() if f.sent_s > sent_by_s - LOST_S}
        if h264:
            return all(flight.sent_s > sent_by_s - QUEUE_S for flight in self.flights.values())
        most = self.round_trip_s / SPACING_S if self._passages else 0  # A new size goes alone.
        return len(self.flights) <= most

    def send(self, size: int, now_s: float, *, judged: bool) -> int:
        """Returns the number to answer with. Only the largest camera's pictures are judged."""
        self.number += 1
        self.flights[self.number] = _Flight(now_s, size, judged)
        return self.number

    def answered(self, number: int, now_s: float, decoding_s: float = 0.0) -> None:
        if (flight := self.flights.pop(number, None)) is None:
            return
        due_s = flight.sent_s + self.round_trip_s
        busy_s, self._answered_s = now_s - max(due_s, self._answered_s), now_s
        if flight.judged and flight.sent_s >= self._changed_s + CHANGE_S:
            self._passages.append(_Passage(now_s - due_s, decoding_s, busy_s, flight.size))
        choked = [each.busy_s > CHOKED_S for each in self._passages][-2:] == [True, True]
        if len(self._passages) < JUDGED and not choked:
            return
        if choked or min(each.cost_s for each in self._passages) > DEAR_S:
            self._fall(now_s)
        else:
            self._climb(now_s)

    def _fall(self, now_s: float) -> None:
        """A decoder that cannot keep up also brings the level down."""
        busy_s = [max(each.busy_s, 0.001) for each in self._passages]
        sizes = [each.size for each in self._passages]
        decoding_s = median(each.decoding_s for each in self._passages)
        narrow = decoding_s < CHEAP_S < median(busy_s) and median(sizes) > LEAST_BYTES
        self._bits_per_s = 8 * sum(sizes) / sum(busy_s) if narrow else 0.0
        retried = self.level >= self._failed_level and now_s - self._climbed_s < 2 * SETTLE_S
        again = retried and now_s - self._fell_s < 2 * MAX_SETTLE_S
        self._settle_s = min(2 * self._settle_s, MAX_SETTLE_S) if again else SETTLE_S
        self._fell_s = now_s
        steps = max(math.ceil(math.log2(median(busy_s) / DEAR_S)) + 1, 1)
        self._failed_level = max(self.level - steps + 1, 1)
        if self.level:
            self._change(self._failed_level - 1, now_s)

    def _climb(self, now_s: float) -> None:
        cost_s = min(each.cost_s - each.decoding_s for each in self._passages)
        level = self.level + 1
        if level > self._best or (
            level >= self._failed_level and now_s - self._fell_s < self._settle_s
        ):
            return
        if cost_s < CHEAP_S * LEVELS[self.level].fps / max(LEVELS[level].fps, 15):
            self._climbed_s = now_s
            if level > self._failed_level:
                self._bits_per_s = 0.0
            self._change(level, now_s)

    def _change(self, level: int, now_s: float) -> None:
        self.level, self._changed_s = level, now_s
        self._passages.clear()
