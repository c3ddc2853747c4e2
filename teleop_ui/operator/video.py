"""The camera as the operator gets it: after the link's delay, and with its true age."""

import math

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.video.lateness import Lateness
from teleop_ui.operator.delay import DelayLine

MAX_IN_FLIGHT_BYTES = 32 * 2**20  # A long delay lowers the frame rate instead of filling memory.


class Video:
    """Ages run on the mission clock, as the rover does, so a slow simulator ages nothing faster.

    While that clock stands still they run on the steady clock, since the rover may not.
    """

    def __init__(self) -> None:
        self.frame: Frame | Packed | None = None
        self.fault = ""
        self.taken_s = -math.inf  # When `frame` was, on the mission clock.
        self.lag_s = 0.0  # By which what the operator sees is behind `frame`, as in a browser.
        self.expected_s = 0.0  # The age that the links explain, as they were measured.
        self._line: DelayLine[tuple[Frame | Packed, float]] = DelayLine(capacity=1000)
        self._lateness = Lateness()
        self._sent_s = -math.inf
        self._gap_s = 0.0
        self._mission_s = self._moved_s = -math.inf
        self._still_s = 0.0

    @property
    def stamped(self) -> bool:
        """Otherwise the age counts from arrival, and may be more."""
        return self._lateness.stamped

    @property
    def delay_s(self) -> float:
        return self._line.delay_s

    @property
    def age_s(self) -> float:
        held_s = self._still_s + self.lag_s
        return self._mission_s - self.taken_s + held_s if self.frame else math.inf

    @property
    def excess_s(self) -> float:
        """The age beyond what the link's known delay explains."""
        return self.age_s - self.expected_s - self._gap_s

    def put(self, frame: Frame | Packed, delay_s: float, mission_s: float) -> None:
        self._rewind(mission_s)
        if (late_s := self._lateness.of(frame, mission_s)) is None:
            return
        self._line.delay_s = delay_s
        self._gap_s = delay_s * len(frame.data) / MAX_IN_FLIGHT_BYTES
        if mission_s - self._sent_s >= self._gap_s:
            self._sent_s = mission_s
            self._line.put((frame, mission_s - late_s), mission_s)

    def advance(self, mission_s: float, steady_s: float) -> None:
        self._rewind(mission_s)
        if mission_s != self._mission_s:
            self._mission_s, self._moved_s = mission_s, steady_s
        for frame, taken_s in self._line.take(mission_s)[-1:]:  # Decode only what is shown.
            self.fault = frame.fault
            if not self.fault:
                self.frame, self.taken_s, self._moved_s = frame, taken_s, steady_s
        self._still_s = steady_s - self._moved_s

    def _rewind(self, mission_s: float) -> None:
        """Once the clock has gone back, the age of what came before is unknown."""
        if mission_s < max(self._mission_s, self._lateness.arrived_s):
            self.frame, self._lateness = None, Lateness()
            self._mission_s = self._sent_s = -math.inf
