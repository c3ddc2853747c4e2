"""How many frames a second a machine can render and still keep real time."""

import math

LEAST_HZ = 3.0
_SLOW = 0.95  # Times real time.
_CALM_S = 6.0


class FrameRate:
    """`hz` falls quickly while the simulator lags, and climbs back slowly."""

    def __init__(self, most_hz: float) -> None:
        self.hz = self._most_hz = most_hz
        self._last: tuple[float, float] | None = None
        self._pace, self._changed_s = 1.0, -math.inf

    def observe(self, mission_s: float, steady_s: float) -> None:
        """Call it every few seconds. Neither a pause nor one stall says much of the machine."""
        last, self._last = self._last, (mission_s, steady_s)
        if last is None or mission_s <= last[0]:
            return
        before, self._pace = self._pace, (mission_s - last[0]) / (steady_s - last[1])
        if (pace := max(before, self._pace)) < _SLOW:
            self.hz, self._changed_s = max(math.floor(self.hz * pace), LEAST_HZ), steady_s
            self._pace = 1.0
        elif self._pace >= _SLOW and steady_s - self._changed_s >= _CALM_S:
            self.hz, self._changed_s = min(self.hz + 1, self._most_hz), steady_s
