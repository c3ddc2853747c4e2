"""What a gateway has heard of the selector, and each robot's part of it."""

from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from assist_common.errors import RefusedError
from assist_common.link.crossings import DOWN
from assist_common.link.wire import MAX_RETOLD
from assist_common.records import Board, PathReport, Stop, Stops, Ticket
from assist_common.stops.book import StopBook
from assist_common.topics import Delivery
from assist_server.gateway.vetting import as_on_robot

T = TypeVar("T")
EVERY_ROBOT = ""


class FleetView:
    """Each `hear_` method returns the robots whose part has changed, or `EVERY_ROBOT` among them.

    That costs what the tickets and stops cost, however many robots there are.
    """

    def __init__(self) -> None:
        self.board, self.stops, self.book = Board(), Stops(), StopBook()
        self.history: dict[str, deque[tuple[str, object]]] = {}  # Topics and records, by robot.
        self._tickets: dict[str, list[Ticket]] = {}
        self._halted: set[str] = set()
        self._held: dict[str, list[Stop]] = {}

    def hear_board(self, board: Board) -> set[str]:
        tickets, halted = defaultdict(list), set(board.halted)
        for ticket in board.tickets:
            tickets[ticket.request.rover].append(ticket)
        changed = _differing(self._tickets, tickets) | (halted ^ self._halted)
        if _common(board) != _common(self.board):
            changed.add(EVERY_ROBOT)
        self.board, self._tickets, self._halted = board, dict(tickets), halted
        return changed

    def hear_stops(self, stops: Stops) -> set[str]:
        held = defaultdict(list)
        for stop in stops.stops:
            held[stop.rover].append(stop)
        changed = _differing(self._held, held)
        with suppress(RefusedError):  # The book is full, and holds that robot anyway.
            self.book.merge(StopBook(stops.stops, stops.lifted))
        self.stops, self._held = stops, dict(held)
        return changed

    def keep(self, name: str, record: Any) -> None:
        """For a robot that was not there to hear it."""
        if DOWN[name].topic.delivery is Delivery.HISTORY:
            self.history.setdefault(record.rover, deque(maxlen=MAX_RETOLD)).append((name, record))

    def is_asking(self, robot: str) -> bool:
        return robot in self._tickets

    def is_anothers(self, report: PathReport) -> bool:
        """Consoles and the site memory know a path by its lease."""
        return any(
            ticket.lease_id == report.lease_id != 0
            for ticket in self.board.tickets
            if ticket.request.rover != report.rover
        )

    def board_of(self, robot: str) -> Board:
        return replace(
            _common(self.board),
            stamp_s=self.board.stamp_s,
            serial=self.board.serial,
            tickets=tuple(self._tickets.get(robot, ())),
            halted=(robot,) if robot in self._halted else (),
        )

    def stops_of(self, robot: str, lifted: Iterable[Stop], nonce: str) -> Stops:
        held = (*self._held.get(EVERY_ROBOT, ()), *self._held.get(robot, ()))
        return replace(
            self.stops,
            stops=tuple(as_on_robot(stop, robot) for stop in held),
            lifted=tuple(lifted),
            answered=(nonce,) if nonce else (),
        )


def _common(board: Board) -> Board:
    return Board(paused=board.paused, frozen=board.frozen, selector_id=board.selector_id)


def _differing(before: dict[str, list[T]], after: dict[str, list[T]]) -> set[str]:
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
