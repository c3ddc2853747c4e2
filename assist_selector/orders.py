"""The selector's part in stops and pauses. docs/stops.md has the rules."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.records import Order, Release, Safety, Stop, Stops
from assist_common.states import Action
from assist_common.stops.book import MAX_NAME, released
from assist_common.stops.rules import SUPERVISOR
from assist_selector.journal import Entry
from assist_selector.state import SelectorState

SETTLE_S = 1.5  # After an outage, time to hear of stops that were made during it.
ROUTER_SILENT_S = 1.5
ROBOT_SILENT_S = 3.0


class Orders:
    """A stop is the one change that takes effect before it is stored: it never waits for a disk.

    `commit` stores and applies entries. `on_stop_all` is called once such a stop is stored.
    """

    def __init__(
        self, state: SelectorState, commit: Callable[..., None], on_stop_all: Callable[[], None]
    ) -> None:
        self.answer_due = False  # A router waits for the list.
        self._state = state
        self._commit = commit
        self._on_stop_all = on_stop_all
        self._unstored: list[Stop] = []
        self._routers: dict[str, tuple[Safety, float]] = {}
        self._pause = Order()
        self._now_s = self._steady_s = 0.0
        self._settled_s = math.inf

    def set_time(self, now_s: float, steady_s: float) -> None:
        self._now_s, self._steady_s = now_s, steady_s
        self._settled_s = min(self._settled_s, steady_s + SETTLE_S)
        self._state.stops.note_time(now_s)

    def interrupt(self) -> None:
        self._settled_s = math.inf

    @property
    def settled(self) -> bool:
        return self._steady_s >= self._settled_s

    def stops(self) -> Stops:
        """The list to publish. It tells of each release once."""
        book = self._state.stops
        waiting = {s.start_id for s, _ in self._routers.values() if not s.knows_stops}
        stops = Stops(
            stamp_s=self._now_s,
            stops=tuple(book.held.values()),
            lifted=tuple(book.owed.values()),
            answered=tuple(sorted(waiting)) if self.settled else (),
        )
        book.owed.clear()
        self.answer_due = False
        return stops

    def hindered(self, rover: str, operator: str) -> bool:
        """Whether something that is not the operator's doing keeps them from moving the rover."""
        if any(stop.owner != operator for stop in self._state.stops.holding(rover)):
            return True
        if rover not in self._routers:
            return False
        safety, heard_s = self._routers[rover]
        silent = self._steady_s - heard_s > ROUTER_SILENT_S or safety.silent_s > ROBOT_SILENT_S
        return silent or not safety.knows_stops

    def hear_stop(self, stop: Stop) -> None:
        self._add([stop])

    def hear_release(self, release: Release) -> None:
        self._lift(release.sender, released(release))

    def hear_safety(self, safety: Safety) -> None:
        if safety.rover in self._state.rovers:
            self._routers[safety.rover] = safety, self._steady_s
            self.answer_due |= self.settled and not safety.knows_stops
        self._add(safety.stops)
        if news := [stop for stop in safety.lifted if not self._state.stops.is_lifted(stop)]:
            self._lift("", news)

    def hear_order(self, order: Order) -> None:
        order = replace(order, sender=order.sender[:MAX_NAME], request_id="", operator="")
        if order.rover and order.rover not in self._state.rovers:
            raise RefusedError(f"order for {order.rover!r:.70}, which is not in the mission")
        if order.action == Action.STOP:
            self._add([self._state.stops.ordered(order, self._now_s)])
        elif order.action == Action.PAUSE:
            self._pause = max(self._pause, order, key=lambda pause: pause.stamp_s)
            if not self._state.paused:
                self._commit(replace(order, stamp_s=self._state.latest_s))
        elif order.action in (Action.RESUME, Action.UNPAUSE):
            objections = self._resume(order) if order.action == Action.RESUME else []
            if objection := next(filter(None, [*objections, self._unpause(order)]), ""):
                raise RefusedError(f"{order.action} by {order.sender or SUPERVISOR}: {objection}")
        else:
            raise RefusedError(f"unknown order {order.action!r:.70}")

    def store(self) -> None:
        if stops := self._unstored:
            self._commit(*stops)
            self._unstored = []
            if not all(stop.rover for stop in stops):
                self._on_stop_all()

    def _add(self, stops: Iterable[Stop]) -> None:
        for stop in stops:
            if self._state.stops.add(stop):
                self._unstored.append(stop)
                self._state.stops.note_time(self._now_s)
        self.store()

    def _lift(self, sender: str, stops: Iterable[Stop], *first: Entry) -> None:
        book, stops = self._state.stops, tuple(stops)
        if news := tuple(stop for stop in stops if not book.is_lifted(stop)):
            release = Release(stamp_s=self._state.latest_s, sender=sender[:MAX_NAME], stops=news)
            self._commit(*first, release)
        for stop in stops:
            book.lift(stop)  # A repeat is answered again.

    def _resume(self, order: Order) -> list[str]:
        """Resuming one rover under a stop of all leaves a stop on each of the others."""
        book = self._state.stops
        meant = book.holding(order.rover) if order.rover else list(book.held.values())
        objections = {stop: book.objection(order, stop, self._now_s) for stop in meant}
        lifted = [stop for stop in meant if not objections[stop]]
        others = [rover for rover in self._state.rovers if rover != order.rover]
        left = [
            book.own(replace(stop, rover=rover))
            for stop in sorted(lifted, key=lambda stop: stop.stamp_s)
            if order.rover and not stop.rover
            for rover in others
        ]
        self._lift(order.sender or SUPERVISOR, lifted, *left)
        return list(objections.values())

    def _unpause(self, order: Order) -> str:
        if order.rover or not self._state.paused:
            return ""
        if order.sender in self._state.team and order.sender != self._pause.sender:
            return "an operator cannot lift another's pause"
        if 0 < order.stamp_s < self._pause.stamp_s <= self._now_s + 1:
            return "it was made before the pause"
        self._commit(replace(order, stamp_s=self._state.latest_s, action=Action.UNPAUSE))
        self._pause = Order()
        return ""
