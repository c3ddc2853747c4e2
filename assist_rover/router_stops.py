"""The stops as the routers of one process know them, kept in a file of their own."""

import json
import uuid
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from assist_common.convert import from_mapping
from assist_common.durable import replace_file
from assist_common.records import Order, Release, Stop, Stops
from assist_common.states import Action
from assist_common.stops.book import StopBook, released

VERSION = 1
START_S = 1.0  # Time for a panel that repeats a stop to find this process.
STALL_S = 0.5  # After a longer gap, commands that waited might be read before a stop that did.
Contents = tuple[list[Stop], list[Stop], set[str]]  # Held, lifted, and the cameras.


class RouterStops:
    """A `hear_` method changes memory only. Stop the rovers, and then call `save`.

    The stops are `known` once the selector has answered this start, which no old list can do.
    """

    def __init__(self, path: Path | None, steady_s: float) -> None:
        self.book = StopBook()
        self.cameras: set[str] = set()  # The rovers that have had one.
        self.start_id = uuid.uuid4().hex
        self.known = False
        self.damage = ""
        self._path = path
        self._started_s = self._steady_s = steady_s
        if path and path.exists():
            self._load(path)
        self._saved = self.contents()

    def tick(self, now_s: float, steady_s: float) -> None:
        if steady_s - self._steady_s > STALL_S:
            self.start_id, self.known = uuid.uuid4().hex, False
        self._steady_s = steady_s
        self.book.note_time(now_s)

    def hear_stop(self, stop: Stop) -> None:
        self.book.add(stop)

    def hear_release(self, release: Release) -> None:
        self._lift(released(release))

    def hear_stops(self, stops: Stops) -> None:
        for stop in stops.stops:
            self.book.add(stop)
        self._lift(stop for stop in stops.lifted if not self.book.is_lifted(stop))
        if self.start_id in stops.answered and self._steady_s - self._started_s >= START_S:
            self.known = True

    def hear_order(self, order: Order, rovers: Iterable[str], now_s: float) -> None:
        """Only the selector takes one rover out of a stop of all."""
        if order.action == Action.STOP and order.rover in ("", *rovers):
            self.book.add(self.book.ordered(order, now_s))
        elif order.action == Action.RESUME:
            meant = [stop for stop in self.book.held.values() if order.rover in ("", stop.rover)]
            self._lift([stop for stop in meant if not self.book.objection(order, stop, now_s)])

    def save(self, contents: Contents) -> None:
        """May run in another thread. Raises OSError, and then tries again at the next call."""
        if self._path and contents != self._saved:
            held, lifted, cameras = contents
            stored = {"held": held, "lifted": lifted, "cameras": sorted(cameras)}
            text = json.dumps({"version": VERSION, **stored}, default=asdict)
            replace_file(self._path, text.encode())
            self._saved = contents

    def contents(self) -> Contents:
        return list(self.book.held.values()), list(self.book.lifted.values()), set(self.cameras)

    def _lift(self, stops: Iterable[Stop]) -> None:
        for stop in stops:
            self.book.lift(stop)

    def _load(self, path: Path) -> None:
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] > VERSION:
                raise ValueError(f"format {stored['version']} is newer than {VERSION}")
            held, lifted = ([from_mapping(Stop, s) for s in stored[k]] for k in ("held", "lifted"))
            self.book, self.cameras = StopBook(held, lifted), set(stored["cameras"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            self.damage = f"{path} cannot be read ({error}); a stop that only it held is lost"
            # Nobody can tell which rovers it held, so the supervisor decides.
            self.book.add(self.book.own(Stop(owner=f"unreadable {path.name}")))
