"""A subtask's difficulty without its units."""

import math
from dataclasses import dataclass, replace

_MAX_STEPS = 1000.0


@dataclass(frozen=True, slots=True)
class Difficulties:
    """Those seen so far. A missing one counts as their mean."""

    count: int = 0
    mean: float = 0.0
    first: float = 0.0
    step: float = 0.0  # From the first to the next that differed.
    latest: float = 0.0

    def including(self, value: float) -> "Difficulties":
        if math.isnan(value):
            return replace(self, latest=self.mean)
        value, count = float(value), self.count + 1
        first = self.first if self.count else value
        mean = self.mean + (value - self.mean) / count
        return Difficulties(count, mean, first, self.step or value - first, value)

    @property
    def steps(self) -> float:
        """The latest, on a scale that never moves."""
        steps = (self.latest - self.first) / self.step if self.step else 0.0
        return min(max(steps, -_MAX_STEPS), _MAX_STEPS)
