"""How old a robot's latest readable picture is, by its router's own steady clock."""

import math

import numpy as np

from assist_common.frame import Frame
from assist_common.packed import Packed

PICTURE_S = 0.1  # One picture is heard in so long, as more would be a flood.
OTHER_CLOCK_S = 300.0  # A stamp this far from the robot's time is not on its clock.
DECODE_S = 0.4  # Decoding every picture would hold commands up.
BLACK = 4  # Of 255.


class CameraWatch:
    def __init__(self) -> None:
        self.fault = ""
        self.pixels: tuple[int, int] | None = None  # Its width and height.
        self._last: Frame | Packed | None = None
        self._late_s = 0.0
        self._taken_s = self._decoded_s = -math.inf

    def age_s(self, steady_s: float) -> float:
        return steady_s - self._taken_s

    def hear(self, picture: Frame | Packed, robot_time_s: float, steady_s: float) -> None:
        """A frozen driver repeats its last picture, stamp and all, which makes it no newer."""
        last, self._last = self._last, picture
        same_stamp = last is not None and 0 < picture.stamp_s == last.stamp_s
        if last and same_stamp and picture.data == last.data:
            return
        if not same_stamp:
            late_s = robot_time_s - picture.stamp_s
            self._late_s = late_s if picture.stamp_s and 0 < late_s < OTHER_CLOCK_S else 0.0
        if steady_s - self._decoded_s >= DECODE_S:
            self._decoded_s = steady_s
            black = not picture.fault and np.asarray(picture.picture).max() <= BLACK
            self.fault = "The picture is black" if black else picture.fault
            self.pixels = None if self.fault else picture.picture.size
        if not self.fault:
            self._taken_s = steady_s - self._late_s
