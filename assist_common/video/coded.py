"""Footage as frames, each of which is decoded only if somebody here needs its pixels."""

from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from assist_common.packed import Packed
from assist_common.records import Footage
from assist_common.video.codec import MAX_GROUP, DamagedVideoError, Decoder

MAX_GROUP_BYTES = 16 * 2**20


class Group:
    """A key frame, and the H.264 pictures that have followed it."""

    def __init__(self) -> None:
        self.pictures: list[bytes] = []
        self.fault = ""
        self._decoder: Decoder | None = None
        self._decoded = 0

    def work(self, place: int) -> int:
        """How many pictures must be decoded to get that one."""
        return place + 1 - (self._decoded if place + 1 >= self._decoded else 0)

    def picture(self, place: int) -> Image.Image:
        """Black if it is damaged, and then the group has a fault."""
        if self._decoder is None or place + 1 < self._decoded:
            self._decoder, self._decoded = Decoder(), 0
        try:
            while self._decoded <= place:
                self._decoder.decode(self.pictures[self._decoded])
                self._decoded += 1
        except DamagedVideoError as error:
            self.fault = str(error)
            return Image.new("RGB", (2, 2))
        return self._decoder.picture


@dataclass(frozen=True, eq=False)
class Relayed(Packed):
    """A JPEG that has come as footage."""

    footage: Footage


@dataclass(frozen=True, eq=False)
class Coded(Relayed):
    """An H.264 picture. Its `data` is of use only after that of those before it in its group."""

    group: Group
    place: int

    @property
    def fault(self) -> str:
        return self.group.fault

    @cached_property
    def picture(self) -> Image.Image:
        return self.group.picture(self.place)


class Chain:
    """Joins one camera's footage up. After a gap, it gives nothing until the next key frame."""

    def __init__(self) -> None:
        self._last: Coded | None = None
        self._bytes = 0

    def add(self, footage: Footage) -> Relayed | None:
        last, self._last = self._last, None
        if not footage.h264:
            return Relayed(footage.stamp_s, footage.data, footage)
        if footage.key:
            group, self._bytes = Group(), 0
        elif last and not last.fault and follows(footage, last.footage):
            group = last.group
        else:
            return None
        self._bytes += len(footage.data)
        if len(group.pictures) >= MAX_GROUP or self._bytes > MAX_GROUP_BYTES:
            return None
        self._last = Coded(footage.stamp_s, footage.data, footage, group, len(group.pictures))
        group.pictures.append(footage.data)
        return self._last


def follows(footage: Footage, last: Footage) -> bool:
    return (footage.stream, footage.number) == (last.stream, last.number + 1)
