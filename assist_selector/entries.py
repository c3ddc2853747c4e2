"""What a journal holds, and each entry as a row: its kind, its JSON and a checksum."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, get_args

from assist_common.convert import from_mapping
from assist_common.records import (
    Decision,
    HelpRequest,
    Instruction,
    Outcome,
    Release,
    Reply,
    RunInfo,
    Stop,
)
from assist_common.request_key import RequestKey
from assist_data.bag.upgrades import RETIRED, upgraded


@dataclass(frozen=True, kw_only=True, slots=True)
class Outage:
    """Mission time, up to the stamp, in which the stack held up one request, or else all."""

    stamp_s: float = 0.0
    duration_s: float = 0.0
    request_id: str = ""
    rover: str = ""  # Empty before version 4, when no two robots had the same request id.

    def holds_up(self, key: RequestKey) -> bool:
        return self.request_id in ("", key.id) and self.rover in ("", key.rover)


@dataclass(frozen=True, kw_only=True, slots=True)
class Repair:
    """The entries before this one were put together from a damaged journal and the bags."""

    stamp_s: float = 0.0
    decisions: int = 0  # Ids and lessons go on from these three.
    outcomes: int = 0
    lessons: int = 0
    absent_decisions: int = 0  # How many of the ids so far have no entry.
    absent_outcomes: int = 0
    dropped: tuple[str, ...] = ()  # Requests whose end may be lost. A waiting robot asks again.
    rovers: tuple[str, ...] = ()  # The robot of each of those. Empty before version 4.
    paused: bool = False
    report: str = ""

    def drops(self, key: RequestKey) -> bool:
        if not self.rovers:
            return key.id in self.dropped
        return key in zip(self.rovers, self.dropped, strict=True)


@dataclass(frozen=True, kw_only=True, slots=True)
class Relearned:
    """The policy learned its lessons afresh, so the decisions so far cannot be recomputed."""

    stamp_s: float = 0.0
    revision: int = 0  # The policy's, from here on.
    decisions: int = 0  # The last id and the last lesson before it.
    lessons: int = 0
    reason: str = ""
    finished: bool = True


@dataclass(frozen=True, kw_only=True, slots=True)
class Expired:
    """Stands for an entry of a request that has had its period. An outcome leaves its lesson."""

    stamp_s: float = 0.0
    decision: Decision = field(default_factory=Decision)
    outcome: Outcome = field(default_factory=Outcome)


Entry = (
    RunInfo
    | HelpRequest
    | Decision
    | Reply
    | Outcome
    | Instruction
    | Stop
    | Release
    | Outage
    | Repair
    | Relearned
    | Expired
)
_KINDS: dict[bytes, type[Entry]] = {kind.__name__.encode(): kind for kind in get_args(Entry)}
_KINDS |= {
    name.encode(): each.successor.record for name, each in RETIRED.items() if each.successor.record
}


def encode(entry: Entry) -> str:
    fields = _telling_fields if isinstance(entry, Expired) else _fields
    return json.dumps(entry, default=fields, separators=(",", ":"))


def ids_of(entries: Iterable[Entry], kind: type[Decision] | type[Outcome]) -> set[int]:
    """Also of those that have expired."""
    held = (
        part
        for e in entries
        for part in ((e.decision, e.outcome) if isinstance(e, Expired) else (e,))
    )
    return {entry.id for entry in held if isinstance(entry, kind) and entry.id}


def checksum(body: str) -> int:
    return zlib.crc32(body.encode())


def verify(kind: bytes, body: bytes | None, crc: int) -> None:
    if kind not in _KINDS or body is None or zlib.crc32(body) != crc:
        raise ValueError("an entry does not match its checksum")


def decode(kind: bytes, body: bytes, crc: int) -> Entry:
    verify(kind, body, crc)
    entry: Entry = from_mapping(_KINDS[kind], upgraded(kind.decode(), json.loads(body)))
    return entry


def _fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__ if name != "picture"}


def _telling_fields(record: Any) -> dict[str, Any]:
    blank = _fields(type(record)())
    return {name: value for name, value in _fields(record).items() if value != blank[name]}
