"""The detector that every task has."""

from assist_tasks.base import Step


class Timeout:
    name = "timeout"

    def __init__(self, limit_s: float) -> None:
        self._limit_s = limit_s
        self._spent_s = 0.0

    def check(self, step: Step) -> str | None:
        self._spent_s += step.duration_s
        return (
            f"not done after {self._limit_s:.0f} s" if self._spent_s > self._limit_s > 0 else None
        )

    def reset(self) -> None:
        """Time already spent stays spent. A pause adds none, since no step is checked in it."""
