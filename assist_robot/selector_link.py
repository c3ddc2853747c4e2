"""What the routers of one process believe of the selector: its board, and the stops."""

import math
import uuid
from collections import deque
from collections.abc import Container

from assist_common.records import Board, Stop, Stops
from assist_common.stops.book import StopBook

START_S = 1.0  # Time for a panel that repeats a stop to find this process.
STALL_S = 0.5  # After a longer gap, commands that waited might be read before a stop that did.
CUT_OFF_S, MOST_CUT_OFF_S = 3.0, 10.0
ROUND_TRIPS = 5


class SelectorLink:
    """A stop is taken from anybody. A release or a board is taken only from the live selector.

    That is the one that has repeated our `nonce`, and its serial numbers only rise. So no
    recording, of this selector or another, can lift a stop or hand anybody control.
    """

    def __init__(self, book: StopBook, steady_s: float) -> None:
        self.book = book
        self.board: Board | None = None
        self.nonce = uuid.uuid4().hex
        self.selector_id = ""
        self.knows_stops = False
        self._serials = {Board: 0, Stops: 0}
        self._started_s = self._steady_s = steady_s
        self._board_s = -math.inf
        self._asked_s = steady_s
        self._round_trips_s = deque([0.0], maxlen=ROUND_TRIPS)

    @property
    def cut_off(self) -> bool:
        """A slow link may be silent for one of its round trips, as a lost packet takes as long."""
        patience_s = min(max(CUT_OFF_S, min(self._round_trips_s)), MOST_CUT_OFF_S)
        return self._steady_s - self._board_s > patience_s

    def tick(self, steady_s: float) -> None:
        """Call this before each `hear_` method."""
        if steady_s - self._steady_s > STALL_S:
            self.nonce, self.knows_stops, self._asked_s = uuid.uuid4().hex, False, steady_s
        self._steady_s = steady_s

    def hear_stop(self, stop: Stop, rovers: Container[str], now_s: float) -> None:
        if not stop.rover or stop.rover in rovers:
            self.book.add(self.book.received(stop, now_s))

    def hear_stops(self, stops: Stops) -> None:
        if self.nonce in stops.answered and self._steady_s - self._started_s >= START_S:
            self.nonce, self.selector_id = uuid.uuid4().hex, stops.selector_id
            self._round_trips_s.append(self._steady_s - self._asked_s)
            self._asked_s = self._steady_s
            self._serials = dict.fromkeys(self._serials, stops.serial - 1)
            self.knows_stops, self.board = True, self.board if self.knows_stops else None
        if self._is_live(stops):
            self.book.merge(StopBook(stops.stops, stops.lifted))

    def hear_board(self, board: Board) -> None:
        if self._is_live(board):
            self.board, self._board_s = board, self._steady_s

    def _is_live(self, news: Board | Stops) -> bool:
        if news.selector_id != self.selector_id or news.serial <= self._serials[type(news)]:
            return False
        self._serials[type(news)] = news.serial
        return True
