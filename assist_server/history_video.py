"""The video and the picture of a past request, from the bags."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from assist_common import topics
from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import Footage
from assist_common.request_key import RequestKey
from assist_common.states import Way
from assist_common.video import codec
from assist_common.video.levels import BEST, LEVELS
from assist_data.bag import footage
from assist_data.bag.reel import Reel, reels_of
from assist_data.bag.video import to_jpeg
from assist_server.ledger.query import NotFoundError
from assist_server.ledger.request import Request
from assist_server.period import is_date

MARGIN_S = 10.0
MAX_KEPT = 16
Decode = Callable[[str, bytes], Any]  # Reads a stored picture's message, given its type.


class Videos:
    def __init__(self, folder: Path, decode: Decode) -> None:
        self._folder, self._decode = folder, decode
        self._shots: dict[RequestKey, Sequence[footage.Shot] | Reel] = {}

    def times_s(self, row: Request) -> list[float]:
        """Of each frame, from the time of asking."""
        if not (span := self._span(row)):
            return []
        where = self._folder, row.robot, span[0] - MARGIN_S, span[1] + MARGIN_S
        reels = reels_of(*where, self._footage)
        reel = reels.get(max(reels, default=0) if row.mode == Way.ARM else 0)  # A wrist's is last.
        shots = [take.shot for take in reel.takes] if reel else footage.shots_of(*where)
        self._shots = dict([*self._shots.items()][1 - MAX_KEPT :]) | {row.key: reel or shots}
        return [shot.time_s - span[0] for shot in shots]

    def frame(self, row: Request, index: int) -> bytes:
        if row.key not in self._shots:
            self.times_s(row)
        shots = self._shots.get(row.key, ())
        if index >= len(shots.takes if isinstance(shots, Reel) else shots):
            raise NotFoundError("There is no such frame.")
        if isinstance(shots, Reel):
            return codec.to_jpeg(shots.picture(index), LEVELS[BEST])
        frame: Frame | Packed = self._decode(shots[index].type_name, shots[index].read())
        if frame.fault:
            raise NotFoundError(frame.fault)
        return frame.data if isinstance(frame, Packed) else to_jpeg(frame)

    def picture(self, row: Request) -> bytes | None:
        """A question's. The journal keeps it only while the request is open."""
        if not (span := self._span(row)):
            return None
        data = footage.picture_of(self._folder, row.key, span[0] - MARGIN_S, span[1])
        return None if Packed(0.0, data).fault else data

    def _footage(self, data: bytes) -> Footage | None:
        found = self._decode(topics.VIDEO.type_name, data)
        return found if isinstance(found, Footage) else None

    def _span(self, row: Request) -> tuple[float, float] | None:
        """The Unix times of the request. Bags are in that time, whatever the mission's."""
        if is_date(row.asked_s):
            return row.asked_s, row.ended_s or row.asked_s
        return footage.open_span(self._folder, row.key)
