"""Whether an arm keeps still under a stop, by its joints."""

import math

from assist_robot.life_signs import ALARM_S, BRAKING_S

STILL = 0.02  # In radians or metres: above an encoder's noise, and a joint's sag.


class Stillness:
    def __init__(self) -> None:
        self._halted_s: float | None = None
        self._rest: tuple[float, ...] = ()
        self._moved_s = -math.inf

    def broken(self, steady_s: float) -> bool:
        return steady_s - self._moved_s < ALARM_S

    def note(self, positions: tuple[float, ...], steady_s: float, *, halted: bool) -> None:
        if not halted:
            self._halted_s = None
            return
        if self._halted_s is None:
            self._halted_s = steady_s
        if steady_s - self._halted_s < BRAKING_S or len(positions) != len(self._rest):
            self._rest = positions
        elif any(abs(now - then) > STILL for now, then in zip(positions, self._rest, strict=True)):
            self._rest, self._moved_s = positions, steady_s
