"""A panel's end of the stops: say it until it is stored, and know what holds."""

import math
import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace

from assist_common.records import Receipt, Release, Safety, Stop, Stops
from assist_common.states import Cause
from assist_common.stops.rules import holds, may_lift, series, stop_id

REPEAT_S = 0.09
SILENCE_S = 3.0


class StopSender:
    """Feed it `Stops` and each rover's `Safety`, and call `tick` several times a second."""

    def __init__(
        self, owner: str, send: Callable[[Stop | Release], None], steady_s: Callable[[], float]
    ) -> None:
        self.owner = owner
        self.unstored: list[Stop] = []  # Sent, but the selector does not have them yet.
        self.releasing: list[Stop] = []
        self._send = send
        self._steady_s = steady_s
        self._origin = uuid.uuid4().hex
        self._number = 0
        self._release, self._release_s = Release(), -math.inf
        self._sent_s = -math.inf
        self._stored: dict[str, list[Stop]] = {}  # By robot, as a site's STOP ALL is one for each.
        self._routers: dict[str, tuple[Safety, float]] = {}

    def stop(self, rover: str, now_s: float, owner: str = "") -> None:
        """An empty `rover` stops all. A supervisor who has a name gives it as `owner`."""
        self._number, owner = self._number + 1, owner or self.owner
        stop = Stop(
            stamp_s=now_s,
            owner=owner,
            rover=rover,
            origin=self._origin,
            number=self._number,
            cause=Cause.PRESSED,
        )
        self.unstored = [*(each for each in self.unstored if series(each) != series(stop)), stop]
        self._repeat()

    def release(self, stops: Iterable[Stop], now_s: float, name: str = "") -> None:
        """Pass the stops that were on show, so that none is lifted unseen. Others' are left."""
        own = [stop for stop in stops if may_lift(self.owner, stop)]
        self.releasing = [*_without(self.releasing, own), *own]
        self.unstored = _without(self.unstored, own)
        self._release = Release(stamp_s=now_s, sender=self.owner, name=name)
        self._release_s = self._steady_s()
        self._repeat()

    def hear_stops(self, stops: Stops) -> None:
        self._stored = {}
        for stop in stops.stops:
            self._stored.setdefault(stop.rover, []).append(stop)
        self.unstored = _without(self.unstored, (*stops.stops, *stops.lifted))
        self.releasing = _without(self.releasing, stops.lifted)

    def hear_safety(self, safety: Safety) -> None:
        self._routers[safety.rover] = safety, self._steady_s()

    def hear_receipt(self, receipt: Receipt) -> None:
        """A stop that was refused is not repeated."""
        self.unstored = [stop for stop in self.unstored if stop_id(stop) != receipt.id]

    def tick(self) -> None:
        if self._steady_s() - self._release_s > SILENCE_S:  # It must not take effect unwatched.
            self.releasing = []
        if self._steady_s() - self._sent_s >= REPEAT_S:
            self._repeat()

    def in_force(self, rovers: Iterable[str]) -> list[Stop]:
        """The stops on any of these rovers, oldest first, whether or not a router confirms them."""
        found = {}
        for rover in rovers:
            safety = self._router(rover)
            stored = *self._stored.get("", ()), *self._stored.get(rover, ())
            unstored = [stop for stop in self.unstored if stop.rover in ("", rover)]
            stops = (*(safety.stops if safety else ()), *stored, *unstored)
            for stop in sorted(stops, key=lambda stop: stop.number):
                if holds(stop, rover):
                    found[series(stop)] = stop
        return sorted(found.values(), key=lambda stop: stop.stamp_s)

    def confirmed(self, rover: str) -> bool:
        """Whether the rover's own router says, lately, that a stop holds it."""
        safety = self._router(rover)
        return bool(safety and safety.stops)

    def _router(self, rover: str) -> Safety | None:
        safety, heard_s = self._routers.get(rover, (None, -math.inf))
        return safety if self._steady_s() - heard_s <= SILENCE_S else None

    def _repeat(self) -> None:
        self._sent_s = self._steady_s()
        for stop in self.unstored:
            self._send(stop)
        if self.releasing:
            self._send(replace(self._release, stops=tuple(self.releasing)))


def _without(stops: list[Stop], others: Iterable[Stop]) -> list[Stop]:
    """Those for which `others` has neither the same stop nor a later one of its series."""
    if not stops:
        return []
    latest = {series(each): each.number for each in sorted(others, key=lambda each: each.number)}
    return [stop for stop in stops if latest.get(series(stop), -1) < stop.number]
