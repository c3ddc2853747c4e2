"""The camera as the operator gets it: after the link's delay, and labelled when it is not live."""

import math
from dataclasses import dataclass

from teleop_ui.operator.delay import DelayLine

FROZEN_S = 2.0
MAX_IN_FLIGHT_BYTES = 32 * 2**20  # A long delay lowers the frame rate instead of filling memory.
PIXEL_BYTES = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1}


@dataclass(frozen=True, eq=False)
class Frame:
    """A sensor_msgs/Image."""

    stamp_s: float
    width: int
    height: int
    step: int
    encoding: str
    data: bytes

    @property
    def fault(self) -> str:
        if self.encoding not in PIXEL_BYTES:
            return f"Cannot show {self.encoding[:20]} pictures: use {', '.join(PIXEL_BYTES)}"
        row_fits = 0 < self.width * PIXEL_BYTES[self.encoding] <= self.step
        if not (row_fits and 0 < self.step * self.height <= len(self.data)):
            return "The camera's picture is damaged"
        return ""


class Video:
    """The delay runs on the mission clock, as the commands' does; freezing on the steady clock."""

    def __init__(self) -> None:
        self.frame: Frame | None = None
        self._line: DelayLine[Frame] = DelayLine(capacity=1000)
        self._sent_s = -math.inf
        self._fresh_s = -math.inf
        self._fault = ""

    def put(self, frame: Frame, delay_s: float, mission_s: float) -> None:
        self._line.delay_s = delay_s
        gap_s = delay_s * len(frame.data) / MAX_IN_FLIGHT_BYTES
        if not 0 <= mission_s - self._sent_s < gap_s:
            self._sent_s = mission_s
            self._line.put(frame, mission_s)

    def advance(self, mission_s: float, steady_s: float) -> None:
        for frame in self._line.take(mission_s):
            self._fault = frame.fault
            repeated = self.frame is not None and 0 < frame.stamp_s == self.frame.stamp_s
            if not (self._fault or repeated):
                self.frame, self._fresh_s = frame, steady_s

    def warning(self, steady_s: float) -> str:
        if self._fault:
            return self._fault
        if self.frame is None:
            return "No picture from the camera"
        age_s = steady_s - self._fresh_s
        return f"CAMERA FROZEN for {age_s:.0f} s" if age_s >= FROZEN_S else ""
