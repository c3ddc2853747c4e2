"""The frames that a run or a service recorded during one request, also while it still records."""

import re
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from assist_common import topics
from assist_common.errors import AssistError
from assist_common.request_key import RequestKey
from assist_data.bag import format_1, rotation
from assist_data.bag.metadata import in_order

MAX_FRAMES = 3000
_PICTURE = re.compile(b"\xff\xd8\xff|\x89PNG")
_CAMERA_TYPES = topics.CAMERA.type_name, topics.COMPRESSED_CAMERA.type_name


@dataclass(frozen=True)
class Shot:
    """Where one frame is."""

    split: Path
    row: int
    time_s: float  # Unix time.
    type_name: str

    def read(self) -> bytes:
        with opened(self.split) as db:
            query = "SELECT data FROM messages WHERE id = ?"
            return b"".join(row[0] for row in db.execute(query, (self.row,)))


def open_span(folder: Path, key: RequestKey) -> tuple[float, float] | None:
    """The Unix times between which the request was on the board, found by reading every board."""
    query = """
        SELECT min(timestamp), max(timestamp) FROM messages
        WHERE topic_id IN (SELECT id FROM topics WHERE type = ?) AND instr(data, ?)
        AND names_request(data)
    """
    names_request = _pattern_of(key).search
    times_ns: list[int] = []
    for split in reversed(splits_in(folder)):
        with opened(split) as db:
            db.create_function("names_request", 1, lambda data: bool(names_request(data)))
            found = db.execute(query, (topics.BOARD.type_name, _as_cdr(key.id))).fetchone()
        if found[0] is not None:
            times_ns += found
        elif times_ns:
            break
    return (min(times_ns) / 1e9, max(times_ns) / 1e9) if times_ns else None


def shots_of(folder: Path, rover: str, from_s: float, until_s: float) -> Sequence[Shot]:
    """In order, by the camera that the robot had then. Past MAX_FRAMES, they are thinned evenly."""
    query = """
        SELECT messages.id, timestamp / 1e9, type, topic_id
        FROM messages INDEXED BY timestamp_idx JOIN topics ON topics.id = topic_id
        WHERE timestamp BETWEEN ? AND ? AND type IN (?, ?) ORDER BY timestamp
    """
    found = []
    for split in splits_in(folder):
        with opened(split) as db:
            frames = db.execute(query, (from_s * 1e9, until_s * 1e9, *_CAMERA_TYPES)).fetchall()
            own = _camera_ids(db, rover, until_s) if frames else []
        found += [Shot(split, *frame) for *frame, topic_id in frames if topic_id in own]
    return found[:: len(found) // (MAX_FRAMES + 1) + 1]


def picture_of(folder: Path, key: RequestKey, from_s: float, until_s: float) -> bytes:
    """The JPEG or PNG that came with the request, or nothing. It is found by how it begins."""
    # The id follows the message's header and its stamp, which take 12 bytes.
    query = """
        SELECT data FROM messages INDEXED BY timestamp_idx WHERE timestamp BETWEEN ? AND ?
        AND topic_id IN (SELECT id FROM topics WHERE type IN (?, ?)) AND instr(data, ?) = 13
        AND instr(substr(data, ?), ?) LIMIT 1
    """
    given = (
        from_s * 1e9,
        until_s * 1e9,
        topics.REQUESTS.type_name,
        "assist_msgs/msg/Ask",
        _as_cdr(key.id),
        13 + len(_as_cdr(key.id)),
        _as_cdr(key.rover),
    )
    for split in splits_in(folder):
        with opened(split) as db:
            data = b"".join(row[0] for row in db.execute(query, given))
        for found in _PICTURE.finditer(data):
            (size,) = struct.unpack_from("=I", data, found.start() - 4)
            if 0 < size <= len(data) - found.start():
                return data[found.start() :][:size]
    return b""


def _pattern_of(key: RequestKey) -> re.Pattern[bytes]:
    """In a stored request, the robot follows the id and any padding."""
    rover, name = (re.escape(_as_cdr(text)) for text in key)
    return re.compile(name + b".{0,3}" + rover, re.DOTALL)


def _as_cdr(text: str) -> bytes:
    encoded = text.encode() + b"\0"
    return struct.pack("=I", len(encoded)) + encoded


def _camera_ids(db: sqlite3.Connection, rover: str, until_s: float) -> list[int]:
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'views'").fetchone():
        return [row[0] for row in db.execute("SELECT topic_id FROM views WHERE rover = ?", [rover])]
    return format_1.camera_ids(db, rover, until_s)


def splits_in(folder: Path) -> list[Path]:
    return in_order([*folder.glob("bag/*.db3"), *folder.glob(f"{rotation.FOLDER}/*/*.db3")])


@contextmanager
def opened(split: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{split.resolve().as_uri()}?mode=ro", uri=True)) as db:
            yield db
    except sqlite3.Error as error:
        raise AssistError(f"{split.name} cannot be read ({error})") from None
