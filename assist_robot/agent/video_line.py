"""The agent's second connection, which carries video and shows how much the link can carry."""

import math
import statistics
from collections import deque
from collections.abc import Callable

from assist_common.link.timing import Lateness, silence_limit_s
from assist_common.link.wire import MAX_MESSAGE_BYTES, Item, Line, items_of

LINGER_S = 30.0
PATIENCE_S = 10.0
QUEUED_S = 0.15  # A packet that took this much longer than usual has waited behind others.
LEAST_BYTES = 1000
LEAST_SAMPLES = 5
REMEMBERED_S = 30.0


class VideoLine:
    """It is wanted only while there is video to send, or soon may be."""

    def __init__(self, steady_s: Callable[[], float]) -> None:
        self.on_wanted: Callable[[], object] = lambda: None
        self._steady_s = steady_s
        self._line: Line | None = None
        self._wanted_s = self._receipt_s = -math.inf
        self._unanswered: deque[tuple[float, int]] = deque()
        self._lateness = Lateness()
        self._rates: deque[tuple[float, float]] = deque(maxlen=3 * LEAST_SAMPLES)

    @property
    def wanted(self) -> bool:
        return self._steady_s() - self._wanted_s < LINGER_S

    @property
    def bits_per_s(self) -> float:
        """How fast a queue of packets has lately drained; 0 if there has been none."""
        rates = [rate for at_s, rate in self._rates if self._steady_s() - at_s < REMEMBERED_S]
        return float(round(statistics.median(rates))) if len(rates) >= LEAST_SAMPLES else 0.0

    def want(self) -> None:
        self._wanted_s = self._steady_s()
        if self._line is None:
            self.on_wanted()

    def ready(self) -> bool:
        """Want it, and tell whether it is there."""
        self.want()
        return self._line is not None

    def connect(self, line: Line) -> None:
        self._line, self._lateness = line, Lateness()
        self._unanswered.clear()

    def disconnect(self) -> None:
        if self._line:
            self._line.close("the link is down")
        self._line = None

    def send(self, name: str, data: bytes) -> None:
        self.want()
        backlog = sum(size for _, size in self._unanswered)
        if self._line and backlog + len(data) < MAX_MESSAGE_BYTES - 2**10:
            self._unanswered.append((steady_s := self._steady_s(), len(data)))
            self._line.send(Item(steady_s, name, data).packed())

    def hear(self, message: bytes) -> int:
        """Receipts, one for each packet."""
        steady_s, receipts = self._steady_s(), items_of(message)
        count = min(len(receipts), len(self._unanswered))
        if packets := [self._unanswered.popleft() for _ in range(count)]:
            late_s = self._lateness.of(packets[0][0], steady_s)
            size, took_s = sum(size for _, size in packets), min(late_s, steady_s - self._receipt_s)
            if late_s > QUEUED_S and size >= LEAST_BYTES:
                self._rates.append((steady_s, 8 * size / max(took_s, 1e-3)))
            elif late_s <= QUEUED_S and 8 * size / QUEUED_S > 2 * self.bits_per_s > 0:
                self._rates.clear()  # The link has widened.
        self._receipt_s = steady_s
        return len(receipts)

    def tick(self, round_trip_s: float) -> None:
        since_s = max(self._unanswered[0][0], self._receipt_s) if self._unanswered else math.inf
        silent = self._steady_s() - since_s > PATIENCE_S + silence_limit_s(round_trip_s)
        if silent or not self.wanted:
            self.disconnect()
