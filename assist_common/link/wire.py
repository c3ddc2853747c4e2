"""The link's format. docs/link.md describes it.

A WebSocket message is a row of items. An item is the sender's steady time, a name and a record.
The name is that of a topic in `crossings`, or one of the link's own below.
"""

import struct
from dataclasses import dataclass
from enum import auto
from typing import Protocol

from assist_common.link.codec import FormatError
from assist_common.states import Word

VERSION = 1
CONTROL_ROUTE, VIDEO_ROUTE, ENROL_ROUTE = "/api/link", "/api/link/video", "/api/link/enrol"
VERSION_HEADER, AGENT_HEADER = "Assist-Link", "Assist-Agent"
REFUSAL_HEADER, REASON_HEADER = "Assist-Refusal", "Assist-Reason"
MAX_MESSAGE_BYTES = 2**21
MAX_ITEMS_A_MESSAGE = 256
MAX_ITEM_BYTES = 2**15  # A larger record goes up in pieces.
MAX_RECORD_BYTES = 2**22
MAX_RETOLD = 8  # Outcomes and answers, which a new connection hears again under this prefix.
RETOLD = "again "
BEAT, ECHO, ENTRY, PIECE, RECEIPT = "beat", "echo", "entry", "piece", "receipt"
REVOKED = "the credential has been revoked"  # The reason of a close, and how a denial begins.
_HEAD = struct.Struct("!dBI")


class Denial(Word):
    """Why a gateway turns an agent away."""

    VERSION = auto()
    CODE = auto()
    CREDENTIAL = auto()
    DUPLICATE = auto()
    LATER = auto()


class DeniedError(Exception):
    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Line(Protocol):
    """A connection, as logic sees it. Neither method blocks."""

    def send(self, data: bytes) -> None: ...

    def close(self, reason: str) -> None: ...


@dataclass(frozen=True, kw_only=True, slots=True)
class Trade:
    """What an agent posts to enrol, or to rotate its credential."""

    proof: str  # A code, or the old credential.
    credential: str  # The SHA-256 of the new one, in hexadecimal.
    address: str = ""  # The gateway fills it in.


@dataclass(frozen=True, kw_only=True, slots=True)
class Beat:
    """The agent's sign of life, with what it has measured."""

    round_trip_s: float = 0.0
    jitter_s: float = 0.0
    bits_per_s: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Echo:
    """The gateway's answer to a beat."""

    beat_s: float = 0.0  # The beat's own time.
    now_s: float = 0.0  # On the mission clock.
    serial: int = 0  # Of the selector's latest board. The robot's part of it is as last sent.
    wanted: tuple[str, ...] = ()  # The topics, of those sent on demand, that somebody listens to.
    rotate: bool = False  # The agent is to trade its credential for a new one.


@dataclass(frozen=True, kw_only=True, slots=True)
class Piece:
    """Of a large item. The gateway answers it, as it does a video's message, with a receipt."""

    data: bytes = b""
    last: bool = False


@dataclass(frozen=True, slots=True)
class Item:
    sent_s: float
    name: str
    data: bytes = b""

    def packed(self) -> bytes:
        name = self.name.encode()
        return b"".join([_HEAD.pack(self.sent_s, len(name), len(self.data)), name, self.data])


def items_of(message: bytes) -> list[Item]:
    start, items = 0, list[Item]()
    while start < len(message):
        if len(message) - start < _HEAD.size or len(items) == MAX_ITEMS_A_MESSAGE:
            raise FormatError(f"a message is cut short, or has over {MAX_ITEMS_A_MESSAGE} items")
        sent_s, name_size, size = _HEAD.unpack_from(message, start)
        middle = start + _HEAD.size + name_size
        name, start = message[middle - name_size : middle], middle + size
        if start > len(message) or not abs(sent_s) < 1e12:
            raise FormatError("a message is cut short, or has no time")
        items.append(Item(sent_s, name.decode(errors="replace"), message[middle:start]))
    return items
