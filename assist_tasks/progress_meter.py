"""Wheel slip, for detectors and for the operator's gauge."""

from collections import deque


class ProgressMeter:
    """The share of the last so many commanded metres, or radians, that the rover really made."""

    def __init__(self, window: float) -> None:
        self._window = window
        self._steps: deque[tuple[float, float]] = deque()
        self._commanded = self._made = 0.0

    def add(self, commanded: float, made: float) -> float:
        """The share; 1 until the window is full."""
        if commanded > 1e-4:
            self._steps.append((commanded, made))
            self._commanded += commanded
            self._made += made
        while self._steps and self._commanded - self._steps[0][0] >= self._window:
            commanded, made = self._steps.popleft()
            self._commanded -= commanded
            self._made -= made
        return self._made / self._commanded if self._commanded >= self._window else 1.0

    def reset(self) -> None:
        self._steps.clear()
        self._commanded = self._made = 0.0
