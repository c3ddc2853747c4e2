"""Where a driven robot will be when the next command reaches it."""

import cmath
from collections import deque

from assist_common.paths import Stance

KEPT = 5000


class Foresight:
    """The commands of the last round trip do not yet show in the robot's pose."""

    def __init__(self) -> None:
        self._sent: deque[tuple[float, complex, float]] = deque(maxlen=KEPT)

    def note(self, velocity_mps: complex, turn_rps: float, steady_s: float) -> None:
        """`velocity_mps` is ahead and to the left. It holds until the next call."""
        if not self._sent or self._sent[-1][1:] != (velocity_mps, turn_rps):
            self._sent.append((steady_s, velocity_mps, turn_rps))

    def stance(self, seen: Stance, since_s: float, until_s: float) -> Stance:
        """`seen`, moved by what was sent between these times."""
        ends_s = [*(sent_s for sent_s, _, _ in self._sent), until_s][1:]
        for (sent_s, velocity_mps, turn_rps), end_s in zip(self._sent, ends_s, strict=False):
            if (held_s := end_s - max(sent_s, since_s)) > 0:
                turn_rad = turn_rps * held_s
                arc = (
                    (cmath.exp(1j * turn_rad) - 1) / (1j * turn_rad) if abs(turn_rad) > 1e-6 else 1
                )
                seen = Stance(seen.outward(velocity_mps * held_s * arc), seen.yaw_rad + turn_rad)
        return seen
