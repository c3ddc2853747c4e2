"""One camera's recorded video, picture by picture. Only what is asked for is decoded."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from assist_common import topics
from assist_common.packed import Packed
from assist_common.records import Footage
from assist_common.video.codec import KEY_EVERY_S, DamagedVideoError, Decoder
from assist_common.video.coded import follows
from assist_data.bag.footage import Shot, opened, splits_in

Read = Callable[[bytes], Footage | None]  # None for a damaged message.


@dataclass(frozen=True, eq=False)
class Take:
    shot: Shot
    footage: Footage  # Without its data.
    before: "Take | None"  # The one that must be decoded first.


class Reel:
    """Its `takes` are in the order in which they were taken. Going through them so is quickest."""

    def __init__(self, takes: list[Take], read: Read) -> None:
        self.takes, self._read = takes, read
        self._stamps_s = [take.footage.stamp_s for take in takes]
        self._decoder: Decoder | None = None
        self._decoded: Take | None = None

    def index_at(self, stamp_s: float) -> int:
        """Of the last picture taken by then, on the mission clock; -1 if there is none."""
        return bisect_right(self._stamps_s, stamp_s) - 1

    def picture(self, index: int) -> Image.Image:
        """In RGB."""
        wanted = self.takes[index]
        if not wanted.footage.h264:
            if (packed := Packed(0.0, self._data(wanted))).fault:
                raise DamagedVideoError
            return packed.picture
        needed: list[Take] = []
        take: Take | None = wanted
        while take and take is not self._decoded:
            needed.append(take)
            take = take.before
        if take is None or self._decoder is None:
            self._decoder = Decoder()
        self._decoded = None
        for each in reversed(needed):
            self._decoder.decode(self._data(each))
        self._decoded = wanted
        return self._decoder.picture

    def _data(self, take: Take) -> bytes:
        footage = self._read(take.shot.read())
        return footage.data if footage else b""


def reels_of(
    folder: Path, rover: str, from_s: float, until_s: float, read: Read
) -> dict[int, Reel]:
    """By camera, between two Unix times. Pictures that depend on a lost one are left out."""
    query = """
        SELECT id, timestamp / 1e9, data FROM messages INDEXED BY timestamp_idx
        WHERE timestamp BETWEEN ? AND ?
        AND topic_id IN (SELECT id FROM topics WHERE type = ? AND substr(name, -length(?4)) = ?4)
    """
    kind, name = topics.VIDEO.type_name, f"/{topics.VIDEO.of(rover).name}"
    found: list[Take] = []
    for split in splits_in(folder):
        with opened(split) as db:
            given = (from_s - 2 * KEY_EVERY_S) * 1e9, until_s * 1e9, kind, name
            for row, time_s, data in db.execute(query, given):
                if footage := read(data):
                    shot = Shot(split, row, time_s, kind)
                    found.append(Take(shot, replace(footage, data=b""), None))
    takes: dict[int, list[Take]] = defaultdict(list)
    last: Take | None = None
    for take in sorted(found, key=lambda each: (each.footage.stream, each.footage.number)):
        if take.footage.key:
            last = take
        elif last and follows(take.footage, last.footage):
            last = replace(take, before=last)
        else:
            continue
        if take.shot.time_s >= from_s:
            takes[take.footage.camera].append(last)
    return {
        camera: Reel(sorted(each, key=lambda take: take.footage.stamp_s), read)
        for camera, each in takes.items()
    }
