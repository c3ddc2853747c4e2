"""Where the time of a run went, for each rover and each operator."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from assist_common.records import Decision, Outcome
from assist_common.stops.rules import holds
from assist_study.runs.log import RunLog
from assist_study.runs.report.ground import Track

Span = tuple[float, float]


@dataclass(frozen=True)
class Offer:
    """An offer from `start_s`, driven from `taken_s` to `end_s`."""

    decision: Decision
    outcome: Outcome | None
    start_s: float
    taken_s: float
    end_s: float


@dataclass(frozen=True)
class RoverTime:
    """Durations that add up to the run's."""

    requests: int
    autonomous_s: float
    waiting_s: float
    driven_s: float
    held_s: float


class Times:
    def __init__(self, log: RunLog, tracks: Mapping[str, Track]) -> None:
        self._tracks = tracks
        stamps = [d.stamp_s for d in log.decisions.values()]
        self.clock_went_back = stamps != sorted(stamps)
        stamps += [outcome.stamp_s for outcome in log.outcomes.values()]
        stamps += [float(end) for t in tracks.values() for end in (t.time_s.min(), t.time_s.max())]
        stamps += [request.stamp_s for request in log.requests.values()]
        stops = [*log.stops.held, *(each.stop for each in log.stops.lifted)]
        stamps += [stop.stamp_s for stop in stops if stop.stamp_s and not stop.by_order]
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
        self.rovers = sorted({*tracks, *self.open_s})
        self._driven_s: dict[str, float] = defaultdict(float)
        for offer in self.offers:
            self._driven_s[offer.decision.rover] += offer.end_s - offer.taken_s

    def of_rover(self, rover: str) -> RoverTime:
        spans = self.open_s.get(rover, [])
        driven_s = self._driven_s[rover]
        waiting_s = max(_covered_s(spans) - driven_s, 0.0)
        held_s = _covered_s([*spans, *self._held(rover)]) - _covered_s(spans)
        autonomous_s = max(self.end_s - self.start_s - waiting_s - driven_s - held_s, 0.0)
        return RoverTime(len(spans), autonomous_s, waiting_s, driven_s, held_s)

    def _offer(self, log: RunLog, decision: Decision, outcome: Outcome | None) -> Offer:
        start_s = decision.stamp_s
        if outcome:
            taken_s, end_s = start_s + outcome.pickup_s, start_s + outcome.duration_s
        else:
            taken_s, end_s = log.accepted_s.get(decision.id, self.end_s), self.end_s
        times_s = (start_s, min(max(taken_s, start_s), end_s), end_s)
        return Offer(decision, outcome, *map(self._clip, times_s))

    def _open_requests(self, log: RunLog) -> dict[str, list[Span]]:
        closed = {o.request_id: o.stamp_s for o in log.outcomes.values() if o.final}
        spans = defaultdict(list)
        for request in log.requests.values():
            end_s = closed.get(request.id, self.end_s)
            spans[request.rover].append((self._clip(min(request.stamp_s, end_s)), end_s))
        return {rover: sorted(own) for rover, own in spans.items()}

    def _held(self, rover: str) -> list[Span]:
        """When it was paused or stopped. The journal knows of stops where there is no track."""
        spans = [span for stop, span in self._stops if stop.origin and holds(stop, rover)]
        if track := self._tracks.get(rover):
            held = track.held[:-1]
            spans += zip(track.time_s[:-1][held], track.time_s[1:][held], strict=True)
        return spans


def _covered_s(spans: Iterable[Span]) -> float:
    total_s, reached_s = 0.0, -math.inf
    for start_s, end_s in sorted(spans):
        total_s += max(end_s - max(start_s, reached_s), 0.0)
        reached_s = max(reached_s, end_s)
    return float(total_s)
