"""Who is there, who may be asked, and what their indicators say."""

import math
from collections import deque
from typing import Any

from assist_common.mission.team import Operator
from assist_common.records import Indicators, Presence
from assist_common.states import Availability
from assist_selector.legs import Echoes, Leg

PRESENCE_TIMEOUT_S = 5.0  # And the link's round trip and jitter.
AWAY_S = 300.0  # A program that never says that it is away is asked again after this.
MAX_INDICATORS = 32
_HOUR_S = 3600.0
_CLOCK_SKEW_S = 5.0


class OperatorState:
    """Presence runs on the steady clock, the rest on the mission clock."""

    def __init__(self, settings: Operator) -> None:
        self.settings = settings
        self.met: set[str] = set()  # The task types that they have been offered.
        self.missed = False  # They let an offer time out, and have not been seen back since.
        self.recoveries = 0
        self._asked_s: deque[float] = deque()  # Within an hour of the latest.
        self._freed_s = -math.inf
        self._forget_presence()

    def __setstate__(self, stored: dict[str, Any]) -> None:
        """A snapshot's steady times are of another process."""
        vars(self).update(stored)
        self._forget_presence()

    def _forget_presence(self) -> None:
        self.heard_s = self._left_s = -math.inf
        self.available = False
        self._indicators = Indicators()
        self._echoes = Echoes()
        self._account_sites: tuple[str, ...] = ()

    @property
    def simulated(self) -> bool:
        return self.settings.simulated is not None

    @property
    def leg(self) -> Leg:
        return self._echoes.leg

    @property
    def sites(self) -> tuple[str, ...]:
        """Those that they are limited to, by the mission and by their account; none is all."""
        listed = self.settings.sites or self._account_sites
        return tuple(filter(self.serves, listed)) or listed

    def serves(self, site: str) -> bool:
        listed, own = self.settings.sites, self._account_sites
        return (not listed or site in listed) and (not own or site in own)

    def hear(self, presence: Presence, steady_s: float) -> None:
        """One who missed an offer is back once they have been away or absent, and are no longer."""
        if presence.available and not (self.available and self.present(steady_s)):
            self.missed &= self.heard_s == -math.inf
            self._left_s = -math.inf
        if not self.present(steady_s):  # They may have come back by another link.
            self._echoes = Echoes()
        self._echoes.hear(presence, steady_s, 2 * self.settings.link_delay_s)
        self._account_sites = presence.sites
        self.heard_s = steady_s
        self.available = presence.available

    def hear_indicators(self, indicators: Indicators) -> None:
        self._indicators = indicators

    def asked(self, now_s: float) -> None:
        self._asked_s.append(now_s)
        while abs(now_s - self._asked_s[0]) >= _HOUR_S:
            self._asked_s.popleft()

    def freed(self, now_s: float) -> None:
        self._freed_s = now_s

    def leave(self, now_s: float) -> None:
        self._left_s = now_s

    def forget_times(self) -> None:
        self._asked_s.clear()
        self._freed_s = self._left_s = -math.inf
        self._indicators = Indicators()

    def qualified(self, task_type: str) -> bool:
        qualifications = self.settings.qualifications
        return qualifications is None or task_type in qualifications

    def present(self, steady_s: float) -> bool:
        return steady_s - self.heard_s <= PRESENCE_TIMEOUT_S + self.leg.slack_s

    def availability(self, now_s: float, steady_s: float) -> Availability:
        """Leaving aside any ticket that they hold."""
        if not self.present(steady_s):
            return Availability.ABSENT
        if not self.available or now_s - self._left_s < AWAY_S:
            return Availability.AWAY
        most = self.settings.max_per_hour
        at_limit = most and len(self._asked_s) >= most and now_s - self._asked_s[-most] < _HOUR_S
        too_soon = max(now_s - self._freed_s, 0.0) < self.settings.min_gap_s
        return Availability.RESTING if at_limit or too_soon else Availability.FREE

    def context(self, now_s: float, max_age_s: float) -> dict[str, float]:
        """The indicators that are fresh. Stale and missing ones are left out, never filled in."""
        since_s = now_s - self._indicators.stamp_s
        if since_s < -_CLOCK_SKEW_S:
            return {}
        return {
            indicator.name: indicator.value
            for indicator in self._indicators.indicators[:MAX_INDICATORS]
            if not indicator.missing
            and math.isfinite(indicator.value)
            and indicator.age_s + max(since_s, 0.0) <= max_age_s
        }
