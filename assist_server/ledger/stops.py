"""Who stopped what, and who lifted it, as a journal tells it."""

from dataclasses import dataclass

from assist_common.records import Instruction, Release, Stop
from assist_common.stops.rules import SUPERVISOR, includes
from assist_server.period import Period


@dataclass(frozen=True)
class LiftedStop:
    stop: Stop
    lifted_s: float
    lifted_by: str


class StopLog:
    """Keeps the stops that were in force at some time in the period."""

    def __init__(self, period: Period) -> None:
        self.held: list[Stop] = []
        self.lifted: list[LiftedStop] = []
        self._period = period

    def add(self, entry: Stop | Release | Instruction) -> None:
        if entry.stamp_s >= self._period.until_s:
            return
        if isinstance(entry, Stop):
            if entry not in self.held:
                self.held.append(entry)
        elif isinstance(entry, Release):
            self._lift([stop for stop in self.held if includes(entry.stops, stop)], entry)
        elif entry.action == "stop":  # A journal of version 1 has only orders.
            self.add(Stop(stamp_s=entry.stamp_s, owner=entry.sender, rover=entry.rover))
        elif entry.action == "resume":
            self._lift(
                [s for s in self.held if not s.origin and entry.rover in ("", s.rover)], entry
            )

    def _lift(self, stops: list[Stop], by: Release | Instruction) -> None:
        self.held = [stop for stop in self.held if stop not in stops]
        if by.stamp_s >= self._period.since_s:
            # A release with no sender is one that the selector heard of from a router.
            if isinstance(by, Release):
                sender = by.name or by.sender or "not recorded"
            else:
                sender = by.sender or SUPERVISOR
            self.lifted += [LiftedStop(stop, by.stamp_s, sender) for stop in stops]
