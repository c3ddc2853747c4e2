"""The raw messages of chosen types in one file of a bag, whole or cut short."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from assist_common.errors import InputError
from assist_common.optional import require
from assist_data.bag.mcap_file import read_mcap, unzstd
from assist_data.bag.stored import DamageError, Stored, StoredTopic

SUFFIXES = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd")
MAX_MESSAGE_BYTES = 200_000_000
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LEAST_ROW_BYTES = 8


def read_split(path: Path, wanted: Callable[[str], bool]) -> Iterator[Stored]:
    """`wanted` is given a type's name. Nothing is written beside the file: it can be read-only."""
    for message in _read_file(path, wanted):
        data = message.data
        if data and data.startswith(_ZSTD_MAGIC):
            with suppress(DamageError):  # It stays packed, and is then found unreadable.
                data = unzstd(data, MAX_MESSAGE_BYTES)
        yield Stored(message.topic, message.time_ns, data)


def _read_file(path: Path, wanted: Callable[[str], bool]) -> Iterator[Stored]:
    try:
        with ExitStack() as stack:
            if path.suffix == ".zstd":
                path = _unpack(path, Path(stack.enter_context(TemporaryDirectory())))
            if path.suffix == ".mcap":
                yield from read_mcap(stack.enter_context(path.open("rb")), wanted)
                return
            logs = [Path(f"{path}{end}") for end in ("-wal", "-journal")]
            logs = [log for log in logs if log.exists() and log.stat().st_size]
            whole = _whole_pages(path)
            if logs or whole < path.stat().st_size:
                scratch = stack.enter_context(TemporaryDirectory())  # Recovery rewrites the file.
                for part in (*logs, path):
                    shutil.copyfile(part, Path(scratch, part.name))
                path = Path(scratch, path.name)
                os.truncate(path, whole)
            yield from _read_sqlite(path, wanted, recover=bool(logs))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the file and the disk") from None


def _whole_pages(path: Path) -> int:
    """In bytes. SQLite would fill half a page with zeros, and give messages that nobody sent."""
    with path.open("rb") as file:
        page = int.from_bytes(file.read(18)[16:], "big")
    page = page if page > 1 else 65536
    return path.stat().st_size // page * page


def _unpack(path: Path, folder: Path) -> Path:
    zstandard = require("zstandard", "Reading a compressed bag")
    with path.open("rb") as packed, (folder / path.stem).open("wb") as plain:
        try:
            zstandard.ZstdDecompressor().copy_stream(packed, plain)
        except zstandard.ZstdError:
            raise DamageError from None
    return folder / path.stem


def _read_sqlite(path: Path, wanted: Callable[[str], bool], *, recover: bool) -> Iterator[Stored]:
    uri = path.resolve().as_uri() + ("" if recover else "?immutable=1")
    try:
        with closing(sqlite3.connect(uri, uri=True)) as db:
            # Accept a file that is shorter than its header says.
            db.execute("PRAGMA writable_schema = ON")
            topics = {n: topic for n, topic in stored_topics(db).items() if wanted(topic.type_name)}
            yield from map(Stored, topics.values())
            yield from _messages(db, topics, path.stat().st_size // _LEAST_ROW_BYTES)
    except sqlite3.DatabaseError:
        raise DamageError from None


def stored_topics(db: sqlite3.Connection) -> dict[int, StoredTopic]:
    definitions: dict[str, str] = {}
    with suppress(sqlite3.DatabaseError):  # Humble's recorder writes no such table.
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(db.execute(f"{query} WHERE encoding = 'ros2msg'"))
    rows = db.execute("SELECT id, name, type, offered_qos_profiles FROM topics")
    return {
        number: StoredTopic(name, kind, definitions.get(kind, ""), qos)
        for number, name, kind, qos in rows
    }


def _messages(
    db: sqlite3.Connection, topics: dict[int, StoredTopic], most: int
) -> Iterator[Stored]:
    """After a damaged page, the rows that remain are looked up one by one."""
    query = f"""
        SELECT id, topic_id, CAST(timestamp AS INTEGER), CAST(data AS BLOB) FROM messages
        WHERE topic_id IN ({",".join(map(str, topics))})
    """
    row = 0
    with suppress(sqlite3.DatabaseError):
        for row, number, time_ns, data in db.execute(query):  # noqa: B007
            yield Stored(topics[number], time_ns, data)
        return
    last = db.execute("SELECT max(id) FROM messages").fetchone()[0] or 0
    lost = 0
    for each in range(row + 1, min(last, row + most) + 1):
        try:
            found = db.execute(f"{query} AND id = ?", [each]).fetchall()
        except sqlite3.DatabaseError:
            lost += 1
        else:
            yield from (Stored(topics[number], time_ns, data) for _, number, time_ns, data in found)
    raise DamageError(f"is damaged: {lost} of its messages cannot be read; the others were.")
