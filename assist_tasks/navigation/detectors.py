"""The ways in which a drive fails."""

import math

from assist_tasks.base import Step
from assist_tasks.progress_meter import ProgressMeter

TILT_LIMIT_RAD = math.radians(30)
_PIVOT_RADIUS_M = 0.5  # On a wider arc, the other detectors have enough travel to judge.


class NoProgress(ProgressMeter):
    """Something stops the rover dead."""

    name = "no_progress"

    def __init__(self) -> None:
        super().__init__(window=2.5)

    def check(self, step: Step) -> str | None:
        share = self.add(step.commanded_m, step.moved_m)
        return "blocked: the wheels turn but the rover stands" if share < 0.04 else None


class Slip(ProgressMeter):
    """The rover creeps, and is digging itself in."""

    name = "slip"

    def __init__(self) -> None:
        super().__init__(window=4.0)

    def check(self, step: Step) -> str | None:
        share = self.add(step.commanded_m, step.moved_m)
        return f"losing grip: {1 - max(share, 0):.0%} wheel slip" if share < 0.15 else None


class Wedged(ProgressMeter):
    """Something keeps the rover from turning on the spot, so it never sets off."""

    name = "wedged"

    def __init__(self) -> None:
        super().__init__(window=4.0)

    def check(self, step: Step) -> str | None:
        if step.commanded_m > _PIVOT_RADIUS_M * step.commanded_rad:
            return None
        share = self.add(step.commanded_rad, step.turned_rad)
        return "wedged: the wheels turn but the rover cannot" if share < 0.05 else None


class Tilt:
    name = "tilt"

    def __init__(self) -> None:
        self._tilted_s = 0.0

    def check(self, step: Step) -> str | None:
        self._tilted_s = self._tilted_s + step.duration_s if step.tilt_rad > TILT_LIMIT_RAD else 0.0
        if self._tilted_s < 0.5:
            return None
        return f"tilted by {math.degrees(step.tilt_rad):.0f} degrees"

    def reset(self) -> None:
        self._tilted_s = 0.0
