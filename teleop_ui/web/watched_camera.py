"""A robot's camera, for a page that only watches."""

import math
import time
from collections.abc import Callable

from assist_common.frame import Frame
from assist_common.packed import Packed
from teleop_ui.operator.screen import Sight
from teleop_ui.operator.video import Video

Watch = Callable[[str, Callable[[Frame | Packed], object]], Callable[[], None]]
OLD_S = 3.0


class WatchedCamera:
    def __init__(self, watch: Watch, mission_s: Callable[[], float]) -> None:
        self._watch, self._mission_s = watch, mission_s
        self._rover: str | None = None
        self._video = Video()
        self._cancel: Callable[[], None] = lambda: None

    def follow(self, rover: str | None) -> None:
        if rover != self._rover:
            self._cancel()
            self._rover, self._video = rover, Video()
            self._cancel = self._watch(rover, self._see) if rover else lambda: None

    def cameras(self) -> dict[str, tuple[Sight, Video]]:
        if self._rover is None:
            return {}
        video = self._video
        video.advance(self._mission_s(), time.monotonic())
        caption, fault = f"{self._rover} camera", "No picture from the camera"
        if video.frame:
            caption += f", under {max(math.ceil(video.age_s), 1)} s old" * video.stamped
            fault = f"The picture is {video.age_s:.0f} s old" if video.age_s > OLD_S else ""
        return {self._rover: (Sight(video.frame, video.fault or fault, caption), video)}

    def _see(self, frame: Frame | Packed) -> None:
        self._video.put(frame, 0.0, self._mission_s())
