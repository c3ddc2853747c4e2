"""One page's video. A slow link gets smaller and fewer pictures, and never a queue of old ones."""

import io
import math
import struct
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from assist_common.frame import Frame
from assist_common.packed import Packed
from teleop_ui.operator.video import Video

LEVELS = ((240, 40), (320, 50), (480, 55), (640, 65), (960, 70), (1280, 75))  # Width and quality.
INSET_LEVEL, INSET_GAP_S = 1, 0.25
# A picture's cost is the time for which it takes up the link. Commands wait behind it.
DEAR_S, CHEAP_S = 0.1, 0.045
JUDGED = 4  # The least cost of so many is the link's. A busy machine only adds to some.
SETTLE_S = 4.0  # After a step down.
SPACING_S = 0.05  # Of round trip, for each further picture that may be on its way.
_JPEGS: WeakKeyDictionary[Frame | Packed, dict[int, bytes]] = WeakKeyDictionary()


@dataclass
class _Screen:
    """One camera on the page."""

    drawn_s: float  # When the picture that it is known to show was taken.
    sent: Frame | Packed | None = None
    sent_s: float = -math.inf


@dataclass(frozen=True)
class _Flight:
    screen: _Screen
    taken_s: float
    sent_s: float
    level: int | None  # None for an inset.


class Stream:
    def __init__(self) -> None:
        self.level = 1
        self._screens: dict[str, _Screen] = {}
        self._flights: dict[int, _Flight] = {}
        self._number = 0
        self._costs_s: deque[float] = deque(maxlen=JUDGED)
        self._climb_s = -math.inf

    def messages(
        self, videos: Mapping[str, Video], round_trip_s: float, now_s: float
    ) -> Iterator[bytes]:
        """Each is the camera's place in `videos`, a number to answer with, and a JPEG."""
        self._screens = {name: each for name, each in self._screens.items() if name in videos}
        most = round_trip_s / SPACING_S if self._costs_s else 0  # A new size goes alone at first.
        if len(self._flights) > most:
            return
        for slot, (name, video) in enumerate(videos.items()):
            if video.frame is None:
                continue
            screen = self._screens.setdefault(name, _Screen(video.taken_s))
            gap_s = max(1.3 * min(self._costs_s, default=0.0), INSET_GAP_S if slot else 0.0)
            if video.frame is screen.sent or now_s - screen.sent_s < gap_s:
                continue
            screen.sent, screen.sent_s = video.frame, now_s
            self._number += 1
            level = None if slot else self.level
            self._flights[self._number] = _Flight(screen, video.taken_s, now_s, level)
            picture = jpeg(video.frame, min(self.level, INSET_LEVEL) if slot else self.level)
            yield struct.pack(">BI", slot, self._number) + picture

    def drawn(self, number: int, overhead_s: float, now_s: float) -> None:
        """`overhead_s` is the round trip and the decoding. It bears only on the pictures' size."""
        if (flight := self._flights.pop(number, None)) is None:
            return
        flight.screen.drawn_s = flight.taken_s
        if flight.level != self.level:
            return
        self._costs_s.append(min(now_s - flight.sent_s - overhead_s, 0.5))
        if len(self._costs_s) < JUDGED:
            return
        if min(self._costs_s) > DEAR_S and self.level:
            self.level, self._climb_s = self.level - 1, now_s + SETTLE_S
        elif min(self._costs_s) < CHEAP_S and now_s >= self._climb_s:
            self.level = min(self.level + 1, len(LEVELS) - 1)
        if flight.level != self.level:
            self._costs_s.clear()

    def lag_s(self, name: str, video: Video) -> float:
        """By how much the page's picture may be older than the server's."""
        screen = self._screens.get(name)
        return max(video.taken_s - screen.drawn_s, 0.0) if screen and video.frame else 0.0


def jpeg(frame: Frame | Packed, level: int) -> bytes:
    """Made once, for all pages at that level."""
    made = _JPEGS.setdefault(frame, {})
    if level not in made:
        (width, quality), picture, packed = LEVELS[level], frame.picture, io.BytesIO()
        if (shrink := width / max(picture.size)) < 1:
            size = max(round(picture.width * shrink), 1), max(round(picture.height * shrink), 1)
            picture = picture.resize(size, 2, reducing_gap=1.0)  # 2 is bilinear, in every Pillow.
        picture.save(packed, "JPEG", quality=quality)
        made[level] = packed.getvalue()
    return made[level]
