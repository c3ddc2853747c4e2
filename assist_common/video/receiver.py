"""Remote robots' cameras, asked for and heard for as long as somebody in this process looks."""

import math
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.records import Footage, Look
from assist_common.video import codec
from assist_common.video.coded import Chain, Relayed
from assist_common.video.wishes import Wishes

REPEAT_S = 0.25
LINGER_S = 5.0


def _is_sound(footage: Footage) -> bool:
    """Others store its numbers, and size their pictures by them."""
    counts = footage.serial, footage.stream, footage.number
    sized = all(
        0 < side <= codec.MAX_PX and side % 2 == 0 for side in (footage.width, footage.height)
    )
    return sized and all(0 <= count < 2**32 for count in counts)


class _Robot:
    def __init__(self, bus: Bus, rover: str, see: Callable[[Relayed], object]) -> None:
        self.bus, self._see = bus, see
        self.wishes: dict[int, Wishes] = defaultdict(Wishes)
        self.looked_s = bus.steady_s()
        self._chains: dict[tuple[int, bool], Chain] = defaultdict(Chain)
        self._viewer, self._seen = uuid.uuid4().hex[:8], 0
        self._asked_s: dict[int, float] = defaultdict(lambda: -math.inf)
        self._publish = bus.publisher(topics.LOOKS.of(rover))
        bus.subscribe(topics.VIDEO.of(rover), self._hear)

    def ask(self, camera: int, gap_s: float) -> None:
        now_s, wishes = self.bus.steady_s(), self.wishes[camera]
        if now_s - self._asked_s[camera] >= gap_s and (wish := wishes.merged(now_s)):
            key, wishes.key, self._asked_s[camera] = wishes.key, False, now_s
            mine = replace(wish, camera=camera, viewer=self._viewer, h264=codec.HAS_H264)
            self._publish(replace(mine, key=key, seen=self._seen))

    def _hear(self, footage: Footage) -> None:
        if footage.camera not in self.wishes or not _is_sound(footage):
            return
        self._seen, wishes = footage.serial, self.wishes[footage.camera]
        readable = codec.HAS_H264 or not footage.h264
        frame = self._chains[footage.camera, footage.past].add(footage) if readable else None
        if not footage.past:
            wishes.key = frame is None or (wishes.key and not footage.key)
        self.ask(footage.camera, 0.0)
        if frame:
            self._see(frame)


class Receiver:
    """`see` gets a robot's id, and each of its pictures that can be decoded."""

    def __init__(self, bus: Bus, see: Callable[[str, Relayed], object]) -> None:
        self._bus, self._see = bus, see
        self._robots: dict[str, _Robot] = {}
        bus.every(1.0, self._review)

    def look(self, rover: str, look: Look) -> None:
        """Call it several times a second, for each viewer and camera."""
        if rover not in self._robots:
            self._robots[rover] = _Robot(self._bus.branch(), rover, partial(self._see, rover))
        robot = self._robots[rover]
        robot.looked_s = self._bus.steady_s()
        robot.wishes[look.camera].hear(look, robot.looked_s)
        robot.ask(look.camera, REPEAT_S)

    def _review(self) -> None:
        for rover, robot in [*self._robots.items()]:
            if self._bus.steady_s() - robot.looked_s > LINGER_S:
                self._robots.pop(rover).bus.close()
