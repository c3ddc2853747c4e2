"""One process's copy of the stops. Copies agree once they have heard the same, in any order."""

import uuid
from collections.abc import Iterable
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.records import Stop
from assist_common.states import Cause
from assist_common.stops.rules import holds, includes, series

MAX_NAME = 200
MAX_REASON = 500
MAX_HELD = 2000
MAX_LIFTED = 2000  # Forgetting a release can only bring its stop back.


class StopBook:
    def __init__(self, held: Iterable[Stop] = (), lifted: Iterable[Stop] = ()) -> None:
        self.held = {series(stop): stop for stop in held}
        self.lifted = {series(stop): stop for stop in lifted}

    def copy(self) -> "StopBook":
        return StopBook(self.held.values(), self.lifted.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StopBook) and vars(self) == vars(other)

    def holding(self, rover: str) -> list[Stop]:
        return [stop for stop in self.held.values() if holds(stop, rover)]

    def is_lifted(self, stop: Stop) -> bool:
        lifted = self.lifted.get(series(stop))
        return lifted is not None and lifted.number >= stop.number

    def add(self, stop: Stop) -> bool:
        """Whether the stop is news."""
        key = series(stop)
        if self.is_lifted(stop) or (key in self.held and self.held[key].number >= stop.number):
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
            self.lifted[key] = replace(stop, reason="")
            if len(self.lifted) > MAX_LIFTED:
                del self.lifted[next(iter(self.lifted))]
        if key in self.held and includes([stop], self.held[key]):
            del self.held[key]

    def merge(self, other: "StopBook") -> None:
        for stop in other.lifted.values():
            self.lift(stop)
        for stop in other.held.values():
            self.add(stop)

    def received(self, stop: Stop, now_s: float) -> Stop:
        """A stop from its sender, as it is kept.

        One with no number is a new stop each time. It is numbered by the clock, so that it also
        comes after a release that this copy has not heard of yet.
        """
        known = (book.get(series(stop), stop).number for book in (self.held, self.lifted))
        return replace(
            stop,
            stamp_s=stop.stamp_s or now_s,
            number=stop.number or min(max(max(known) + 1, round(now_s * 1000)), 2**64 - 1),
            cause=stop.cause if stop.cause in list(Cause) else Cause.PRESSED,
            reason=stop.reason[:MAX_REASON],
        )


def new_stop(owner: str, rover: str, cause: Cause, reason: str, now_s: float = 0.0) -> Stop:
    """A stop in a series of its own, which no other stop replaces and no other release lifts."""
    return Stop(
        stamp_s=now_s,
        owner=owner,
        rover=rover,
        origin=uuid.uuid4().hex,
        number=1,
        cause=cause,
        reason=reason[:MAX_REASON],
    )
