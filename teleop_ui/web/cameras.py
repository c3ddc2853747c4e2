"""The cameras that pages show. Each is encoded once, here or on its robot, however many look."""

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakSet

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import Look
from assist_common.video.coded import Chain, Coded
from assist_common.video.filming import Live, Shot
from assist_common.video.levels import LEVELS
from assist_common.video.wishes import Wishes
from teleop_ui.operator.video import Video


class _Encoded:
    def __init__(self) -> None:
        self.wishes = Wishes()
        self._live, self._chain = Live(), Chain()
        self._seen: WeakSet[Frame | Packed] = WeakSet()
        self._latest: Shot | None = None

    def shot(self, newest: Shot, look: Look, now_s: float) -> Shot | None:
        self.wishes.hear(look, now_s)
        if newest.frame not in self._seen:
            self._seen.add(newest.frame)
            self._live.put(newest, now_s)
        if (footage := self._live.take()) and (frame := self._chain.add(footage)):
            self._latest, self.wishes.key = Shot(frame, footage.stamp_s), False
        level = LEVELS[(self.wishes.merged(now_s) or look).level]
        if self._live.start(level, now_s, h264=True, key=self.wishes.key):
            self.wishes.key = False
        return self._latest


class Cameras:
    """`look` passes a page's wish on to a robot that sends its own video."""

    def __init__(
        self,
        look: Callable[[str, Look], object],
        mission_s: Callable[[], float],
        steady_s: Callable[[], float],
    ) -> None:
        self._look, self._mission_s, self._steady_s = look, mission_s, steady_s
        self._encoded: dict[tuple[str, float], _Encoded] = {}

    def shot(self, name: str, video: Video, look: Look) -> Shot | None:
        """The newest picture for a page, in H.264 if it asks for that."""
        rover, _, camera = name.rpartition(" ")
        self._look(rover, replace(look, camera=int(camera)))
        video.advance(self._mission_s(), now_s := self._steady_s())
        if video.frame is None:
            return None
        newest = Shot(video.frame, video.taken_s)
        if not look.h264 or isinstance(video.frame, Coded):
            return newest
        if (key := (name, video.delay_s)) not in self._encoded:
            self._encoded[key] = _Encoded()
        return self._encoded[key].shot(newest, look, now_s)

    def review(self) -> None:
        """Let go of those that nobody looks at."""
        now_s = self._steady_s()
        self._encoded = {k: each for k, each in self._encoded.items() if each.wishes.merged(now_s)}
