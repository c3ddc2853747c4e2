"""The selector's part in stops: it stores them, and it alone lifts them. See docs/stops.md."""

import itertools
import math
import uuid
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from assist_common.errors import RefusedError
from assist_common.records import Release, Safety, Stop, Stops
from assist_common.settings import suggest
from assist_common.states import TicketState
from assist_common.stops.book import MAX_NAME, StopBook
from assist_common.stops.file import (
    INBOX_FILE,
    SELECTOR_FILE,
    inbox_lock,
    is_empty,
    read_or_stop_all,
    write_book,
)
from assist_common.stops.rules import SUPERVISOR, Series, may_lift, series
from assist_selector.open_request import OpenRequest
from assist_selector.site_stops import parts_due, parts_held
from assist_selector.state import SelectorState

SETTLE_S = 1.5  # After an outage, time to hear of stops that were made during it.
ROUTER_SILENT_S = 1.5
ROBOT_SILENT_S = 3.0
INBOX_S = 0.1
REPEATING_S = 0.3  # A stop with no number that comes again after this long is being repeated.


class StopKeeper:
    """A stop is the one change that takes effect before it is stored: it never waits for a disk.

    `commit` stores and applies entries. `on_stop_all` is called once such a stop is stored.
    """

    def __init__(
        self,
        state: SelectorState,
        folder: Path,
        commit: Callable[..., None],
        on_stop_all: Callable[[], None],
    ) -> None:
        self.selector_id = uuid.uuid4().hex
        self.serials = itertools.count(1)
        self.answer_due = False  # A router waits for the list.
        self._state, self._book = state, state.stops
        self._folder = folder
        self._commit = commit
        self._on_stop_all = on_stop_all
        self._unstored: list[Stop] = []
        self._unsaved = False
        self._to_tell: dict[Series, Stop] = {}  # Releases that others may not know of.
        self._unnumbered: dict[Series, list[float]] = {}  # When each was first and last heard.
        self._routers: dict[str, tuple[Safety, float]] = {}
        self._asking: dict[str, Safety] = {}  # The routers that wait to be answered.
        self._has_read = False
        self._inbox_due_s = 0.0
        self._now_s = self._steady_s = 0.0
        self._settled_s = math.inf

    def set_time(self, now_s: float, steady_s: float) -> None:
        self._now_s, self._steady_s = now_s, steady_s
        self._settled_s = min(self._settled_s, steady_s + SETTLE_S)

    def interrupt(self) -> None:
        self._settled_s = math.inf

    def listing(self) -> Stops:
        """The list to publish. It tells of each release once."""
        answered = {safety.nonce for safety in self._asking.values() if self._answers(safety)}
        lifted, self._to_tell, self.answer_due = self._to_tell, {}, False
        return Stops(
            stamp_s=self._now_s,
            stops=tuple(self._book.held.values()),
            lifted=tuple(lifted.values()),
            answered=tuple(sorted(answered)),
            selector_id=self.selector_id,
            serial=next(self.serials),
        )

    def safety_of(self, rover: str) -> Safety:
        return self._routers[rover][0] if rover in self._routers else Safety()

    def hindered(self, case: OpenRequest, jitter_s: float) -> bool:
        """Whether something other than the operator's skill holds up their offer or lease."""
        rover = case.request.rover
        if self._book.holding(rover):
            return True
        if rover not in self._routers or case.state != TicketState.LEASED or case.is_question:
            return False
        safety, heard_s = self._routers[rover]
        silent = (
            self._steady_s - heard_s > ROUTER_SILENT_S + jitter_s
            or safety.silent_s > ROBOT_SILENT_S
        )
        blind = safety.picture_age_s > safety.picture_stop_s
        return silent or blind or safety.cut_off or not safety.knows_stops

    def hear_stop(self, stop: Stop, *, later: bool = False) -> None:
        """With `later`, it holds at once and is written by the next `write`, with any others."""
        rovers, sites = self._state.rovers, self._state.site_scopes
        if stop.rover and stop.rover not in rovers and stop.rover not in sites:
            hint = suggest(stop.rover, [*rovers, *sorted(sites)])
            raise RefusedError(f"nothing was stopped: there is no robot {stop.rover!r:.70}; {hint}")
        key = series(stop)
        if not stop.number:
            times_s = self._unnumbered.get(key) if key in self._book.held else None
            self._unnumbered[key] = [times_s[0] if times_s else self._steady_s, self._steady_s]
        elif self._book.is_lifted(stop):
            self._to_tell[key] = self._book.lifted[key]
            raise RefusedError(
                f"the stop numbered {stop.number} by {stop.owner!r:.70} has been lifted. "
                "To stop again, send a higher number, or 0"
            )
        self._add([self._book.received(stop, self._now_s)], later=later)

    def hear_release(self, release: Release) -> None:
        self.write()
        if not release.stops:
            raise RefusedError("a release must name the stops that it lifts")
        for stop in release.stops:
            if not may_lift(release.sender, stop):
                raise RefusedError(
                    f"{release.sender!r:.70} cannot lift a stop by {stop.owner!r:.70}"
                )
        meant = [stop for each in release.stops for stop in self._meant(each)]
        self._lift(release.sender, meant, release.name)

    def hear_safety(self, safety: Safety) -> None:
        if safety.rover in self._state.rovers:
            self._routers[safety.rover] = safety, self._steady_s
            self._asking[safety.rover] = safety
            if safety.knows_stops and safety.selector_id == self.selector_id:
                del self._asking[safety.rover]
            self.answer_due |= self._answers(safety)
            self._add(safety.stops)

    def hold_sites(self, arrived: Container[str] = ()) -> None:
        """Stop whichever robots have come to a stopped site. The next `write` stores that."""
        self._add_parts(self._book.held.values(), arrived)

    def read_files(self) -> None:
        """Take up what the journal lacks: once from our own file, and then from the inbox."""
        if not self._has_read:
            self._take(read_or_stop_all(self._folder / SELECTOR_FILE), "")
            self.hold_sites()
            self.save()
            self.store()
            self._has_read = True
        with suppress(OSError):  # It is locked, or the disk is full: try again at the next call.
            if self._steady_s >= self._inbox_due_s:
                self._empty_inbox()
                self._inbox_due_s = self._steady_s + INBOX_S

    def save(self) -> None:
        """The file is for when the journal fails, and the journal for when the file does."""
        with suppress(OSError):
            write_book(self._folder / SELECTOR_FILE, self._book)

    def write(self) -> None:
        if self._unsaved:
            self._unsaved = False
            self.save()
        self.store()

    def store(self) -> None:
        if stops := self._unstored:
            self._commit(*stops)
            self._unstored = []
            if not all(stop.rover for stop in stops):
                self._on_stop_all()

    def _answers(self, safety: Safety) -> bool:
        """A router that has missed nothing need not wait for this selector to settle."""
        if safety.knows_stops:
            return self._has_read and safety.selector_id != self.selector_id
        return self._has_read and self._steady_s >= self._settled_s

    def _meant(self, stop: Stop) -> list[Stop]:
        """A release with no number means the latest of its series.

        It may have been overtaken by a later stop, so it must wait until their repeats have ended.
        """
        key = series(stop)
        if stop.number or key not in self._book.held:
            return [stop] if stop.number else []
        first_s, last_s = self._unnumbered.get(key, (0.0, 0.0))
        if last_s - first_s > REPEATING_S > self._steady_s - last_s:
            raise RefusedError(f"{stop.owner!r:.70} has just sent that stop again, so it stays")
        return [self._book.held[key]]

    def _empty_inbox(self) -> None:
        inbox = self._folder / INBOX_FILE
        if not is_empty(inbox):
            with inbox_lock(self._folder, wait_s=0.0):
                self._take(read_or_stop_all(inbox), SUPERVISOR)
                write_book(inbox, StopBook())

    def _take(self, found: StopBook, sender: str) -> None:
        held = [stop for stop in found.held.values() if not found.is_lifted(stop)]
        self._add(replace(stop, stamp_s=stop.stamp_s or self._now_s) for stop in held)
        for stop in found.lifted.values():
            if series(stop) in self._book.held:
                self._lift(sender, [stop])
            self._book.lift(stop)

    def _add(self, stops: Iterable[Stop], *, later: bool = False) -> None:
        for stop in stops:
            key = series(stop)
            repeat = key in self._book.held  # The file keeps its number, and the journal the first.
            if self._book.add(stop):
                self._unsaved = True
                self._unstored += [] if repeat else [stop]
                self._add_parts([stop])
            elif self._book.is_lifted(stop):
                self._to_tell[key] = self._book.lifted[key]
        if not later:
            self.write()

    def _add_parts(self, stops: Iterable[Stop], arrived: Container[str] = ()) -> None:
        for part in parts_due(stops, self._state.rovers.values(), self._book, arrived):
            with suppress(RefusedError):  # The book is full, and holds that robot anyway.
                self._add([part], later=True)

    def _lift(self, sender: str, stops: list[Stop], name: str = "") -> None:
        parts = parts_held(stops, self._state.rovers.values(), self._book)
        stops = [*dict.fromkeys([*stops, *parts])]
        if news := tuple(stop for stop in stops if not self._book.is_lifted(stop)):
            self._commit(
                Release(
                    stamp_s=self._state.latest_s,
                    sender=sender[:MAX_NAME],
                    stops=news,
                    name=name[:MAX_NAME],
                )
            )
        for stop in stops:
            self._to_tell[series(stop)] = self._book.lifted.get(series(stop), stop)
            if series(stop) not in self._book.held:
                self._unnumbered.pop(series(stop), None)
