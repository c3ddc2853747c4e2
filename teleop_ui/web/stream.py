"""One page's video. A slow link gets smaller and fewer pictures, and never a queue of old ones."""

import math
import struct
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import Look
from assist_common.video import codec
from assist_common.video.coded import Coded
from assist_common.video.filming import Shot, start_jpeg
from assist_common.video.leg import Leg
from assist_common.video.levels import BEST, BEST_REMOTE, INSET, LEVELS
from teleop_ui.operator.video import Video
from teleop_ui.web.cameras import Cameras

INSET_GAP_S = 0.25
# The most H.264 pictures that are sent or decoded to catch up, instead of waiting for a key frame.
CATCH_UP, CATCH_UP_IF_SLOW = 15, 2
_JPEGS: WeakKeyDictionary[Frame | Packed, dict[int, Future[bytes]]] = WeakKeyDictionary()


@dataclass
class _Screen:
    """One camera on the page."""

    drawn_s: float  # When the picture that it is known to show was taken.
    sent: Frame | Packed | None = None
    sent_s: float = -math.inf
    keyed: int = 0  # The number of the last key frame that it was sent.
    slow: bool = False  # A picture has had to wait for the link.
    needs_key: bool = False
    coming: tuple[Shot, Future[bytes]] | None = None  # A JPEG that is being made.


class Stream:
    def __init__(self) -> None:
        self.h264 = False  # The page can decode it.
        self.bits_per_s = 0.0  # What its link carries; 0 if that is not known, or not the limit.
        self.leg = Leg(BEST)
        self._id = uuid.uuid4().hex
        self._videos: Mapping[str, Video] = {}
        self._large = 1
        self._screens: dict[str, _Screen] = {}
        self._awaited: dict[int, tuple[_Screen, float]] = {}

    def follow(self, videos: Mapping[str, Video], round_trip_s: float, large: int = 1) -> None:
        """Those that the page has just been told to show: `large` ones, then insets."""
        self._videos, self.leg.round_trip_s, self._large = videos, round_trip_s, large
        self._screens = {name: each for name, each in self._screens.items() if name in videos}

    def messages(self, cameras: Cameras, now_s: float) -> Iterator[bytes]:
        """Each is the camera's place on the page, a number to answer with, and a picture."""
        leg, h264 = self.leg, self.h264 and codec.HAS_H264
        self.bits_per_s = leg.bits_per_s(now_s)
        best = leg.level if h264 else min(leg.level, BEST_REMOTE)
        jpeg_room = leg.has_room(now_s, h264=False)
        for slot, (name, video) in enumerate(self._videos.items()):
            inset = slot >= self._large
            level = min(max(best - 3, 0), INSET) if inset else max(best - slot, 0)
            screen = self._screens.get(name)
            key = screen is not None and screen.needs_key
            shot = cameras.shot(name, video, Look(viewer=self._id, level=level, h264=h264, key=key))
            if shot is None:
                continue
            screen = self._screens.setdefault(name, _Screen(shot.taken_s))
            if shot.frame is screen.sent:
                continue
            if h264 and isinstance(shot.frame, Coded):
                screen.coming, pictures = None, self._h264(screen, shot.frame, now_s)
                yield from self._send(slot, screen, shot, pictures, now_s)
                continue
            gap_s = max(leg.jpeg_gap_s, INSET_GAP_S if inset else 0.0)
            if not screen.coming and jpeg_room and now_s - screen.sent_s >= gap_s:
                _start_jpeg(screen, shot, level)
            if screen.coming and screen.coming[1].done():
                (shot, jpeg), screen.coming = screen.coming, None
                pictures = [] if shot.frame.fault else [jpeg.result()]
                yield from self._send(slot, screen, shot, pictures, now_s)

    def drawn(self, number: int, decoding_s: float, now_s: float, *, lost: bool = False) -> None:
        """`decoding_s` bears only on the pictures' size. A `lost` one could not be decoded."""
        self.leg.answered(number, now_s, decoding_s)
        if (awaited := self._awaited.pop(number, None)) is None:
            return
        screen, taken_s = awaited
        if not lost:
            screen.drawn_s = max(screen.drawn_s, taken_s)
        elif number >= screen.keyed:
            screen.sent, screen.needs_key = None, True

    def lag_s(self, name: str, video: Video) -> float:
        """By how much the page's picture may be older than the server's."""
        if video.frame is None:
            return 0.0
        screen = self._screens.setdefault(name, _Screen(video.taken_s))
        return max(video.taken_s - screen.drawn_s, 0.0)

    def _h264(self, screen: _Screen, frame: Coded, now_s: float) -> list[bytes]:
        if not self.leg.has_room(now_s, h264=True):
            screen.slow, screen.needs_key = True, False
            return []
        sent = screen.sent
        first = sent.place + 1 if isinstance(sent, Coded) and sent.group is frame.group else 0
        pictures = frame.group.pictures[first : frame.place + 1]
        screen.needs_key = len(pictures) > (CATCH_UP_IF_SLOW if screen.slow else CATCH_UP)
        if screen.needs_key:
            return []
        screen.slow = False
        if first == 0:
            screen.keyed = self.leg.number + 1
        return pictures

    def _send(
        self, slot: int, screen: _Screen, shot: Shot, pictures: list[bytes], now_s: float
    ) -> Iterator[bytes]:
        for left, picture in zip(range(len(pictures), 0, -1), pictures, strict=True):
            screen.sent, screen.sent_s = shot.frame, now_s
            number = self.leg.send(len(picture), now_s, judged=slot == 0 and left == 1)
            self._awaited = {n: each for n, each in self._awaited.items() if n in self.leg.flights}
            self._awaited[number] = screen, shot.taken_s if left == 1 else -math.inf
            yield struct.pack(">BI", slot, number) + picture


def _start_jpeg(screen: _Screen, shot: Shot, level: int) -> None:
    """It is made once, for all pages at that level."""
    made = _JPEGS.setdefault(frame := shot.frame, {})
    screen.needs_key = (
        not made and isinstance(frame, Coded) and frame.group.work(frame.place) > CATCH_UP
    )
    if not (screen.needs_key or frame.fault):
        if level not in made:
            made[level] = start_jpeg(frame, LEVELS[level])
        screen.coming = shot, made[level]
