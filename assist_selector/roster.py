"""Who is there, who may be asked, and what their indicators say."""

import math
from collections import deque

from assist_common.mission.team import Operator
from assist_common.records import Indicators, Presence

PRESENCE_TIMEOUT_S = 5.0
MAX_INDICATORS = 32
_HOUR_S = 3600.0
_CLOCK_SKEW_S = 5.0


class OperatorState:
    """One operator. Presence runs on the steady clock, the rest on the mission clock."""

    def __init__(self, settings: Operator) -> None:
        self.settings = settings
        self.heard_s = -math.inf
        self.available = False
        self.ever_asked = False
        self.recoveries = 0
        self._indicators = Indicators()
        self._asked_s: deque[float] = deque(maxlen=settings.max_per_hour or 1)
        self._freed_s = -math.inf

    @property
    def simulated(self) -> bool:
        return self.settings.simulated is not None

    def hear(self, presence: Presence, steady_s: float) -> None:
        self.heard_s = steady_s
        self.available = presence.available

    def hear_indicators(self, indicators: Indicators) -> None:
        self._indicators = indicators

    def asked(self, now_s: float) -> None:
        self.ever_asked = True
        self._asked_s.append(now_s)

    def freed(self, now_s: float) -> None:
        self._freed_s = now_s

    def forget_times(self) -> None:
        self._asked_s.clear()
        self._freed_s = -math.inf
        self._indicators = Indicators()

    def qualified(self, task_type: str) -> bool:
        qualifications = self.settings.qualifications
        return qualifications is None or task_type in qualifications

    def present(self, steady_s: float) -> bool:
        return steady_s - self.heard_s <= PRESENCE_TIMEOUT_S

    def state(self, now_s: float, steady_s: float) -> str:
        """Absent, away, resting or free, leaving aside any ticket they hold."""
        if not self.present(steady_s):
            return "absent"
        if not self.available:
            return "away"
        at_limit = (
            len(self._asked_s) == self.settings.max_per_hour and now_s - self._asked_s[0] < _HOUR_S
        )
        too_soon = max(now_s - self._freed_s, 0.0) < self.settings.min_gap_s
        return "resting" if at_limit or too_soon else "free"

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
