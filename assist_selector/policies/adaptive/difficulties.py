"""A subtask's difficulty without its units.

Task types whose difficulties are alike share one scale and one slope, which is learned sooner. Any
other difficulty acts on a slope of its own task type, so an absurd one harms no other task type.
"""

import math
from typing import NamedTuple

_ALIKE_STEPS = 4.5  # Not a whole number, so that rounding decides nothing.
_MAX_STEPS = 1000.0  # A difficulty that is farther away says nothing.


class _Scale(NamedTuple):
    """It never moves once two difficulties have differed."""

    first: float = math.nan
    step: float = 0.0  # From the first to the next that differed.

    def including(self, value: float) -> "_Scale":
        if self.step:
            return self
        return _Scale(value) if math.isnan(self.first) else _Scale(self.first, value - self.first)

    def steps(self, value: float) -> float:
        return (value - self.first) / self.step if self.step else 0.0

    def suits(self, other: "_Scale") -> bool:
        too_coarse = 0 < _ALIKE_STEPS * abs(other.step) < abs(self.step)
        return abs(self.steps(other.first)) <= _ALIKE_STEPS and not too_coarse


_UNSET = _Scale()


class Difficulties:
    def __init__(self) -> None:
        self._shared = _UNSET
        self._by_task: dict[int, _Scale] = {}

    def keep(self, task: int, value: float) -> None:
        if not math.isnan(value):
            self._shared = self._shared.including(value)
            self._by_task[task] = self._by_task.get(task, _UNSET).including(value)

    def steps(self, task: int, value: float) -> tuple[float, float]:
        """What the shared slope, and the task type's own, are multiplied by."""
        if math.isnan(value):
            return 0.0, 0.0
        shared = self._shared.including(value)
        own = self._by_task.get(task, _UNSET).including(value)
        alike = shared.suits(own)
        steps = shared.steps(value) if alike else own.steps(value)
        if alike and abs(steps) <= _ALIKE_STEPS:
            return steps, 0.0
        return 0.0, steps if abs(steps) <= _MAX_STEPS else 0.0
