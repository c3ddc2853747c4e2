"""A person aims at what they saw a moment ago, so input counts only for what has been on show."""

import math
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")
SETTLE_S = 0.7  # Longer than a reaction, or the gap in a slow double tap. static/aim.js has it too.


class Shown(Generic[T]):
    """What one part of a screen shows, and what it showed a moment ago."""

    def __init__(self, first: T) -> None:
        self.current = first
        self._changed_s = -math.inf
        self._gone: deque[tuple[T, float]] = deque(maxlen=100)

    def show(self, value: T, now_s: float) -> None:
        if value != self.current:
            self._gone.append((self.current, now_s))
            self.current, self._changed_s = value, now_s

    def settled(self, seen_s: float) -> bool:
        """Whether a person who last saw the screen at `seen_s` can have aimed at `current`."""
        return seen_s - self._changed_s >= SETTLE_S

    def lately(self, seen_s: float) -> list[T]:
        """All that such a person may have aimed at, the oldest first."""
        return [*(value for value, at_s in self._gone if seen_s - at_s < SETTLE_S), self.current]
