"""What the agent has yet to get to the service: requests, scores and large records."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from assist_common.link import wire
from assist_common.link.codec import encode
from assist_common.link.wire import Echo, Piece

MAX_KEPT = 100
LEAST_PIECE_BYTES, MOST_PIECE_BYTES = 2**10, 2**18
QUEUEING_S = 0.05


class Pieces:
    """Sends large items a piece at a time, each so small that nothing waits long behind it."""

    def __init__(self, send: Callable[[str, bytes], None], steady_s: Callable[[], float]) -> None:
        self._send, self._steady_s = send, steady_s
        self._waiting: dict[object, tuple[bytes, Callable[[], None]]] = {}
        self._rest = b""
        self._done: Callable[[], None] = lambda: None
        self._size = 4 * LEAST_PIECE_BYTES
        self._sent_s: float | None = None

    def put(self, key: object, item: bytes, done: Callable[[], None]) -> None:
        """It replaces one of the same `key` that has not begun to go."""
        self._waiting[key] = item, done
        if self._sent_s is None:
            self._next()

    def hear_receipt(self, round_trip_s: float) -> None:
        if self._sent_s is not None:
            quick = self._steady_s() - self._sent_s < 1.1 * round_trip_s + QUEUEING_S
            size = self._size * 2 if quick else self._size // 2
            self._size = min(max(size, LEAST_PIECE_BYTES), MOST_PIECE_BYTES)
            self._next()

    def _next(self) -> None:
        self._sent_s = None
        if not self._rest and self._waiting:
            self._rest, self._done = self._waiting.pop(next(iter(self._waiting)))
            self._size = min(self._size, 4 * LEAST_PIECE_BYTES)
        if self._rest:
            data, self._rest = self._rest[: self._size], self._rest[self._size :]
            self._sent_s = self._steady_s()
            self._send(wire.PIECE, encode(Piece(data=data, last=not self._rest)))
            if not self._rest:
                self._done()


@dataclass(eq=False)
class Kept:
    """It is safely delivered once the selector has spoken after the gateway had it."""

    name: str
    record: object
    sent_s: float = math.inf
    serial: float = math.inf  # Of the board, when the gateway had it.

    def is_delivered(self, echo: Echo) -> bool:
        if echo.beat_s > self.sent_s:
            self.serial = min(self.serial, echo.serial)
        return echo.serial > self.serial
