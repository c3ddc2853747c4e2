"""One process's copy of the stops. Copies agree once they have heard the same, in any order."""

import uuid
from collections.abc import Iterable
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.records import Order, Release, Stop
from assist_common.stops.rules import SUPERVISOR, Series, holds, includes, may_lift, series

MAX_NAME = 200
MAX_HELD = 2000
MAX_LIFTED = 2000  # Forgetting a release can only bring its stop back.
AHEAD_S = 1.0  # A resume stamped further ahead than this is on another clock.


class StopBook:
    def __init__(self, held: Iterable[Stop] = (), lifted: Iterable[Stop] = ()) -> None:
        self.held = {series(stop): stop for stop in held}
        self.lifted = {series(stop): stop for stop in lifted}
        self.owed: dict[Series, Stop] = {}  # Releases that others may not know of.
        self._origin = uuid.uuid4().hex
        self._number = 0
        self._heard_s: dict[Stop, float] = {}

    def __reduce__(self) -> tuple[type, tuple[list[Stop], list[Stop]]]:
        """A copy is another process's, so it must not number stops as this one does."""
        return StopBook, (list(self.held.values()), list(self.lifted.values()))

    def holding(self, rover: str) -> list[Stop]:
        return [stop for stop in self.held.values() if holds(stop, rover)]

    def is_lifted(self, stop: Stop) -> bool:
        lifted = self.lifted.get(series(stop))
        return lifted is not None and lifted.number >= stop.number

    def add(self, stop: Stop) -> bool:
        """Whether the stop is news."""
        key = series(stop)
        if self.is_lifted(stop):
            self.owed[key] = self.lifted[key]
            return False
        if key in self.held and self.held[key].number >= stop.number:
            return False
        too_big = max(map(len, key)) > MAX_NAME or len(self.held) >= MAX_HELD
        if too_big and key not in self.held and self.holding(stop.rover):
            raise RefusedError(
                f"a further stop by {stop.owner!r:.70} is past the limit of {MAX_HELD} stops, "
                f"or of {MAX_NAME} characters a name"
            )
        self.held[key] = stop
        return True

    def lift(self, stop: Stop) -> None:
        key = series(stop)
        if not self.is_lifted(stop):
            self.lifted.pop(key, None)
            self.lifted[key] = stop
            if len(self.lifted) > MAX_LIFTED:
                del self.lifted[next(iter(self.lifted))]
        if key in self.held and includes([stop], self.held[key]):
            del self.held[key]
        self.owed[key] = self.lifted[key]

    def note_time(self, now_s: float) -> None:
        """Call often: a stop was surely made before the time at which it is first seen here."""
        if now_s:
            self._heard_s = {s: min(self._heard_s.get(s, now_s), now_s) for s in self.held.values()}

    def own(self, stop: Stop) -> Stop:
        """The stop as the next of this process. It is as late as the one that it replaces."""
        self._number += 1
        stop = replace(stop, origin=self._origin, number=self._number)
        before = self.held.get(series(stop), stop)
        return replace(
            stop,
            stamp_s=max(stop.stamp_s, before.stamp_s),
            by_order=stop.by_order and before.by_order,
        )

    def ordered(self, order: Order, now_s: float) -> Stop:
        """An Order has no id, so each that is heard is a new stop: a repeat can only stop again."""
        return self.own(
            Stop(
                stamp_s=order.stamp_s or now_s,
                owner=order.sender[:MAX_NAME] or SUPERVISOR,
                rover=order.rover,
                by_order=bool(order.stamp_s),
            )
        )

    def objection(self, resume: Order, stop: Stop, now_s: float) -> str:
        """Why an Order to resume leaves this stop in force; empty if it lifts it."""
        sender = resume.sender[:MAX_NAME] or SUPERVISOR
        if not may_lift(sender, stop):
            return f"only {stop.owner} or the supervisor can lift that stop"
        if not resume.stamp_s:
            return ""
        if stop.by_order and sender == stop.owner:
            after = resume.stamp_s > stop.stamp_s
        else:
            after = self._heard_s.get(stop, now_s) < resume.stamp_s <= now_s + AHEAD_S
        return "" if after else f"its stamp does not put it after the stop by {stop.owner}"


def released(release: Release) -> tuple[Stop, ...]:
    for stop in release.stops:
        if not may_lift(release.sender, stop):
            raise RefusedError(f"{release.sender!r:.70} cannot lift a stop by {stop.owner!r:.70}")
    return release.stops
