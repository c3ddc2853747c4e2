"""Lets the far end of a link time the round trip by its own clock."""

import math
from collections import deque

KEPT = 4


class Echo:
    """The far end's clock as it is seen here: behind by the time that its news takes."""

    def __init__(self) -> None:
        self._leads_s: deque[float] = deque(maxlen=KEPT)

    def hear(self, clock_s: float, steady_s: float) -> None:
        if clock_s and math.isfinite(clock_s):
            self._leads_s.append(clock_s - steady_s)

    def read(self, steady_s: float) -> float:
        """0 until that clock has been heard."""
        return steady_s + max(self._leads_s) if self._leads_s else 0.0
