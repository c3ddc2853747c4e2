"""A link as the selector measures it: an operator's, a robot's, or the two in a row."""

import math
import statistics
from collections import deque
from dataclasses import dataclass

from assist_common.records import Presence

MAX_ROUND_TRIP_S = 130.0  # Above twice the longest `link_delay_s`.
_ECHOES = 9  # Heartbeats, of which the median counts.


@dataclass(frozen=True, slots=True)
class Leg:
    round_trip_s: float = 0.0
    jitter_s: float = 0.0
    bits_per_s: float = 0.0  # 0 if no limit is known.

    @property
    def slack_s(self) -> float:
        """What a timeout must allow for it."""
        return self.round_trip_s + self.jitter_s

    def then(self, other: "Leg") -> "Leg":
        return Leg(
            self.round_trip_s + other.round_trip_s,
            self.jitter_s + other.jitter_s,
            min(self.bits_per_s, other.bits_per_s) or max(self.bits_per_s, other.bits_per_s),
        )


def reported(round_trip_s: float, jitter_s: float, bits_per_s: float) -> Leg:
    """A number that makes no sense counts as not measured."""
    times_s = (
        round(min(x, MAX_ROUND_TRIP_S), 2) if x > 0 else 0.0 for x in (round_trip_s, jitter_s)
    )
    return Leg(next(times_s), next(times_s), bits_per_s if 0 < bits_per_s < math.inf else 0.0)


class Echoes:
    """An operator's link, from the board's clock that each of their heartbeats sends back."""

    def __init__(self) -> None:
        self.leg = Leg()
        self._trips_s: deque[float] = deque(maxlen=_ECHOES)

    def hear(self, presence: Presence, steady_s: float, least_s: float) -> None:
        """`least_s` is the delay that the mission gives the link, which is part of each echo."""
        if presence.echo_s and 0 <= (trip_s := steady_s - presence.echo_s) <= MAX_ROUND_TRIP_S:
            self._trips_s.append(trip_s)
        usual_s = max(statistics.median_low(self._trips_s or [0.0]), least_s)
        seat = reported(usual_s, max(self._trips_s, default=0.0) - usual_s, 0.0)
        self.leg = seat.then(reported(presence.round_trip_s, 0.0, presence.bits_per_s))
