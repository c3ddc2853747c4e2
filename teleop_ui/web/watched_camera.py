"""A robot's camera, for a page that only watches."""

import math
import time
from collections.abc import Callable

from assist_common.frame import Frame
from assist_common.packed import Packed
from teleop_ui.operator.video import Video
from teleop_ui.screen.pane import Chip, Feed, Pane

Watch = Callable[[str, Callable[[Frame | Packed], object]], Callable[[], None]]
OLD_S = 3.0


class WatchedCamera:
    def __init__(self, watch: Watch, mission_s: Callable[[], float]) -> None:
        self._watch, self._mission_s = watch, mission_s
        self._rover: str | None = None
        self.video = Video()
        self._cancel: Callable[[], None] = lambda: None

    def follow(self, rover: str | None) -> None:
        if rover != self._rover:
            self._cancel()
            self._rover, self.video = rover, Video()
            self._cancel = self._watch(rover, self._see) if rover else lambda: None

    def pane(self) -> Pane | None:
        if self._rover is None:
            return None
        video = self.video
        video.advance(self._mission_s(), time.monotonic())
        caption, fault = f"{self._rover} camera", "No picture from the camera"
        if video.frame:
            caption += f", under {max(math.ceil(video.age_s), 1)} s old" if video.stamped else ""
            fault = f"The picture is {video.age_s:.0f} s old" if video.age_s > OLD_S else ""
        feed, high = Feed(f"{self._rover} 0", video.frame), (Chip(caption),)
        return Pane("camera", caption, feed=feed, high=high, fault=video.fault or fault)

    def _see(self, frame: Frame | Packed) -> None:
        self.video.put(frame, 0.0, self._mission_s())
