"""Where the time of a run went, for each robot and each operator."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from assist_common.records import Decision, Outcome
from assist_common.request_key import key_of
from assist_common.stops.rules import holds
from assist_data.activity import Activity, Spell
from assist_server.runs.log import RunLog
from assist_server.runs.report.ground import Track

Span = tuple[float, float]
TRACK_GAP_S = 35.0  # A service's track has a row every 30 s for a robot at rest.


class Use(Enum):
    """What a robot's time went on. Each moment has one use."""

    AUTONOMOUS = "Autonomous"
    WAITING = "Waiting"
    DRIVEN = "Operator in control"
    PAUSED = "Paused"
    STOPPED = "Stopped"
    SILENT = "Silent"
    UNSERVED = "Unserved"
    UNRECORDED = "Not recorded"


@dataclass(frozen=True)
class Offer:
    """An offer from `start_s`, driven from `taken_s` to `end_s`."""

    decision: Decision
    outcome: Outcome | None
    start_s: float
    taken_s: float
    end_s: float

    @property
    def busy_s(self) -> float:
        """An operator is free while the robot follows a path."""
        return max(self.end_s - self.taken_s - (self.outcome.free_s if self.outcome else 0.0), 0.0)


class Times:
    """`uses` has each robot's spans by their use, but for any time outside the mission."""

    def __init__(
        self, log: RunLog, tracks: Mapping[str, Track], activity: Mapping[str, Sequence[Spell]]
    ) -> None:
        changes_s = [spell.start_s for spells in activity.values() for spell in spells]
        self._watched_s = min(changes_s, default=math.inf)  # Before it, there are only tracks.
        stamps = [d.stamp_s for d in log.decisions.values()]
        self.clock_went_back = stamps != sorted(stamps)
        stamps += [outcome.stamp_s for outcome in log.outcomes.values()]
        stamps += [float(end) for t in tracks.values() for end in (t.time_s.min(), t.time_s.max())]
        stamps += changes_s
        stamps += [request.stamp_s for request in log.requests.values()]
        stops = [*log.stops.held, *(each.stop for each in log.stops.lifted)]
        stamps += [stop.stamp_s for stop in stops if stop.stamp_s]
        stamps += [each.lifted_s for each in log.stops.lifted]
        stamps += [0.0] if log.info and log.info.sim_time else []
        stamps += [log.first_s, log.last_s] if log.first_s <= log.last_s else []
        self._clip = log.period.clip
        self.start_s, self.end_s = (self._clip(end(stamps, default=0.0)) for end in (min, max))
        ends = [(each.stop, each.lifted_s) for each in log.stops.lifted]
        ends += [(stop, self.end_s) for stop in log.stops.held]
        self._stops = [(s, (max(s.stamp_s, self.start_s), end_s)) for s, end_s in ends]
        self.offers = [self._offer(log, *offer) for offer in log.offers()]
        self.open_s = self._open_requests(log)
        self._driven_s = defaultdict(list)
        for offer in self.offers:
            self._driven_s[offer.decision.rover].append((offer.taken_s, offer.end_s))
        uses = {
            rover: self._uses(rover, tracks.get(rover), activity.get(rover, ()))
            for rover in sorted({*tracks, *self.open_s, *activity})
        }
        self.uses = {r: own for r, own in uses.items() if r in self.open_s or any(own.values())}

    def seconds(self, use: Use, rover: str = "") -> float:
        """Of one robot, or of all."""
        rovers = [rover] if rover else self.uses
        return sum(end_s - start_s for each in rovers for start_s, end_s in self.uses[each][use])

    def _offer(self, log: RunLog, decision: Decision, outcome: Outcome | None) -> Offer:
        start_s = decision.stamp_s
        if outcome:
            taken_s, end_s = start_s + outcome.pickup_s, start_s + outcome.duration_s
        else:
            taken_s, end_s = log.accepted_s.get(decision.id, self.end_s), self.end_s
        times_s = (start_s, min(max(taken_s, start_s), end_s), end_s)
        return Offer(decision, outcome, *map(self._clip, times_s))

    def _open_requests(self, log: RunLog) -> dict[str, list[Span]]:
        closed = {key_of(o): o.stamp_s for o in log.outcomes.values() if o.final}
        spans = defaultdict(list)
        for request in log.requests.values():
            end_s = closed.get(key_of(request), self.end_s)
            spans[request.rover].append((self._clip(min(request.stamp_s, end_s)), end_s))
        return {rover: sorted(own) for rover, own in spans.items()}

    def _uses(
        self, rover: str, track: Track | None, spells: Sequence[Spell]
    ) -> dict[Use, list[Span]]:
        """A robot is autonomous only where it was seen to be, and nothing else is known."""
        seen: dict[Activity, list[Span]] = defaultdict(list)
        for spell in (*spells, *(_spells_of(track, self._watched_s) if track else ())):
            seen[spell.activity].append((spell.start_s, spell.end_s))
        stopped = [span for stop, span in self._stops if holds(stop, rover)]
        unwatched = [(self.start_s, self._watched_s)]
        in_mission = [*unwatched, *((spell.start_s, spell.end_s) for spell in spells)]
        claims = {  # The first that covers a moment has it.
            Use.UNSERVED: seen[Activity.UNSERVED] + seen[Activity.UNKNOWN],
            Use.STOPPED: seen[Activity.HALTED] + stopped,
            Use.SILENT: seen[Activity.SILENT],
            Use.DRIVEN: self._driven_s[rover],
            Use.WAITING: [
                *self.open_s.get(rover, []),
                *seen[Activity.WAITING],
                *seen[Activity.OPERATOR],
                *seen[Activity.PATH],
            ],
            Use.PAUSED: seen[Activity.PAUSED],
            Use.AUTONOMOUS: seen[Activity.AUTONOMY],
            Use.UNRECORDED: unwatched,
        }
        ends = [end for spans in claims.values() for span in spans for end in span]
        edges = np.unique(np.clip(ends, self.start_s, self.end_s))
        free, uses = _covered(edges[:-1], in_mission), {}
        for use, spans in claims.items():
            taken = free & _covered(edges[:-1], spans)
            free &= ~taken
            turns = edges[np.diff(taken, prepend=False, append=False)].tolist()
            uses[use] = list(zip(turns[::2], turns[1::2], strict=True))
        return uses


def _covered(times_s: NDArray[np.float64], spans: Sequence[Span]) -> NDArray[np.bool_]:
    forwards = np.array([span for span in spans if span[0] < span[1]]).reshape(-1, 2)
    begun, ended = (np.searchsorted(np.sort(ends), times_s, "right") for ends in forwards.T)
    return np.greater(begun, ended)


def _spells_of(track: Track, until_s: float) -> Iterator[Spell]:
    """What a folder from before activity.csv holds: a robot that gave a position was alive."""
    starts_s, ends_s = track.time_s[:-1], track.time_s[1:]
    for row in np.flatnonzero((ends_s - starts_s <= TRACK_GAP_S) & (starts_s < until_s)):
        if mode := str(track.modes[row]):
            yield Spell(Activity(mode), starts_s[row], min(ends_s[row], until_s))
