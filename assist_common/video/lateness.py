"""How old a camera's frames are when they come, by their stamps."""

import math

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.video.coded import Relayed

OTHER_CLOCK_S = 300.0  # A stamp this far from the listener's time is not on its clock.
MAX_DRIFT = 0.001  # Seconds a second: twice what NTP corrects.


class Lateness:
    def __init__(self) -> None:
        self.stamped = True  # Otherwise the age counts from arrival, and may be more.
        self.arrived_s = -math.inf
        self._last: Frame | Packed | None = None
        self._ahead_s = 0.0  # The least by which the camera's clock must be ahead.
        self._late_s = 0.0

    def of(self, frame: Frame | Packed, now_s: float) -> float | None:
        """None for a frozen driver's repeat of its last picture, stamp and all."""
        last, relayed = self._last, isinstance(frame, Relayed)
        repeated = last is not None and 0 < frame.stamp_s == last.stamp_s and not relayed
        if last and repeated and frame.data == last.data:
            return None
        if not repeated:  # A new picture under an old stamp is as late as the first one was.
            self._late_s = self._by_stamp(frame, now_s)
        if isinstance(frame, Relayed):
            self.stamped = self.stamped and frame.footage.stamped
        self._last, self.arrived_s = frame, now_s
        return self._late_s

    def _by_stamp(self, frame: Frame | Packed, now_s: float) -> float:
        late_s = now_s - frame.stamp_s
        self.stamped = frame.stamp_s > 0 and abs(late_s) < OTHER_CLOCK_S
        if not self.stamped or (self._last and frame.stamp_s < self._last.stamp_s):
            self._ahead_s = 0.0
        if not self.stamped:
            return 0.0
        drift_s = MAX_DRIFT * (now_s - self.arrived_s)
        self._ahead_s = max(self._ahead_s - drift_s, -late_s, 0.0)
        return late_s + self._ahead_s
