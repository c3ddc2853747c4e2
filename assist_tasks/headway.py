"""Wheel slip, for detectors and for the operator's gauge."""

from collections import deque

from assist_tasks.base import Step


class Headway:
    """The share of the last so many commanded metres that the rover really covered."""

    def __init__(self, window_m: float) -> None:
        self._window_m = window_m
        self._steps: deque[tuple[float, float]] = deque()
        self._commanded_m = self._moved_m = 0.0

    def add(self, step: Step) -> float:
        """The share; 1 until the window is full."""
        if step.commanded_m > 1e-4:
            self._steps.append((step.commanded_m, step.moved_m))
            self._commanded_m += step.commanded_m
            self._moved_m += step.moved_m
        while self._steps and self._commanded_m - self._steps[0][0] >= self._window_m:
            commanded_m, moved_m = self._steps.popleft()
            self._commanded_m -= commanded_m
            self._moved_m -= moved_m
        return self._moved_m / self._commanded_m if self._commanded_m >= self._window_m else 1.0

    def reset(self) -> None:
        self._steps.clear()
        self._commanded_m = self._moved_m = 0.0
