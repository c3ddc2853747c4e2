"""Turns a held key or stick into steps."""

from teleop_ui.operator.controls import Stick

FIRST_REPEAT_S = 0.35


class Stepper:
    """A step at once, and more while the stick is held."""

    def __init__(self, repeat_s: float) -> None:
        self._repeat_s = repeat_s
        self._step_s: float | None = None

    def steps(self, stick: Stick, now_s: float) -> bool:
        if not (stick.right or stick.up or stick.spin or stick.lift):
            self._step_s = None
        elif self._step_s is None or now_s >= self._step_s:
            self._step_s = now_s + (FIRST_REPEAT_S if self._step_s is None else self._repeat_s)
            return True
        return False
