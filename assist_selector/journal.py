"""The selector's append-only record of a run, in SQLite.

Each row of `entries` is one record as JSON with a checksum. `user_version` is the format version.
Version 2 adds the kinds Stop, Release, Outage, Ask and Response, and two tables: `pulse`, and
`pictures`, which holds an Ask's picture until its request closes.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from assist_common.convert import from_mapping
from assist_common.errors import AssistError, InputError
from assist_common.records import (
    Ask,
    Decision,
    HelpRequest,
    Instruction,
    Outcome,
    Release,
    Reply,
    Response,
    RunInfo,
    Stop,
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Outage:
    """Mission time, up to the stamp, in which the stack held up one request, or else all."""

    stamp_s: float = 0.0
    duration_s: float = 0.0
    request_id: str = ""


FILE_NAME = "journal.sqlite"
VERSION = 2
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
    | Ask
    | Response
)
_KINDS: dict[str, type[Entry]] = {kind.__name__: kind for kind in get_args(Entry)}
_KINDS["Order"] = Instruction  # Its name in versions 1 and 2.
_SCHEMA = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS entries (
    number INTEGER PRIMARY KEY, kind TEXT NOT NULL, closes TEXT, body TEXT NOT NULL, crc INTEGER
);
CREATE UNIQUE INDEX IF NOT EXISTS closed_requests ON entries (closes) WHERE closes IS NOT NULL;
CREATE INDEX responses ON entries (json_extract(body, '$.request_id')) WHERE kind = 'Response';
CREATE TABLE pictures (request_id TEXT PRIMARY KEY, picture BLOB NOT NULL);
CREATE TABLE pulse (now_s REAL NOT NULL);
INSERT INTO pulse VALUES (0);
PRAGMA user_version = {VERSION};
COMMIT;
"""
Mark = tuple[int, int]  # An entry's number and checksum.


class JournalWriteError(AssistError):
    """The entry was not stored, so it must not take effect."""


def read_journal(path: Path, after: int = 0) -> Iterator[Entry]:
    """Every entry in order, also of a run in progress. Damage raises where it is met."""
    with _opened(path) as database:
        if _version(database, path):
            query = "SELECT kind, body, crc FROM entries WHERE number > ? ORDER BY number"
            yield from (_decode(*row) for row in database.execute(query, (after,)))


def read_info(path: Path) -> RunInfo | None:
    """The first entry, once there is one."""
    return next((entry for entry in read_back(path, 1, 1) if isinstance(entry, RunInfo)), None)


def read_closings(path: Path, before: int, most: int) -> list[tuple[int, Entry]]:
    """The last outcomes that closed a request before that entry, newest first, with numbers."""
    return list(_read_back(path, "number < ? AND closes IS NOT NULL", before, most))


def read_back(path: Path, last: int, most: int) -> Iterator[Entry]:
    """From that entry towards the first."""
    return (entry for _, entry in _read_back(path, "number <= ?", last, most))


def _read_back(path: Path, where: str, number: int, most: int) -> Iterator[tuple[int, Entry]]:
    query = f"SELECT number, kind, body, crc FROM entries WHERE {where} ORDER BY 1 DESC LIMIT ?"
    with _opened(path) as database:
        if _version(database, path):
            for found, *row in database.execute(query, (number, most)):
                yield found, _decode(*row)


def has_mark(path: Path, mark: Mark) -> bool:
    with _opened(path) as database:
        query = "SELECT 1 FROM entries WHERE number = ? AND crc = ?"
        return bool(_version(database, path) and database.execute(query, mark).fetchone())


class Journal:
    """Appends survive a killed process and, if `synced`, a power cut."""

    def __init__(self, path: Path, *, synced: bool = True) -> None:
        self.path = path
        with _reading(path):
            self._database = sqlite3.connect(path, timeout=1.0)
            version = _version(self._database, path)
        with self._writing():
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute(f"PRAGMA synchronous = {'FULL' if synced else 'OFF'}")
            if version < VERSION:
                self._database.executescript(_SCHEMA)

    def append(self, *entries: Entry) -> None:
        """Store all of the entries or none."""
        with self._writing(), self._database:
            self._database.executemany(
                "INSERT INTO entries (kind, closes, body, crc) VALUES (?, ?, ?, ?)",
                map(_encode, entries),
            )
            for entry in entries:
                if isinstance(entry, Ask) and entry.picture:
                    row = entry.request.id, entry.picture
                    self._database.execute("INSERT INTO pictures VALUES (?, ?)", row)
                elif isinstance(entry, Outcome) and entry.final:
                    query = "DELETE FROM pictures WHERE request_id = ?"
                    self._database.execute(query, (entry.request_id,))

    def picture(self, request_id: str) -> bytes:
        with _reading(self.path):
            query = "SELECT picture FROM pictures WHERE request_id = ?"
            return b"".join(row[0] for row in self._database.execute(query, (request_id,)))

    def last_response(self, request_id: str) -> Entry | None:
        mine = "kind = 'Response' AND json_extract(body, '$.request_id') = ?"
        return next(iter(self._select(f"WHERE {mine} ORDER BY number DESC", request_id)), None)

    def closing_outcome(self, request_id: str) -> Entry | None:
        return next(iter(self._select("WHERE closes = ?", request_id)), None)

    def latest(self, count: int) -> list[Entry]:
        return self._select("ORDER BY number DESC LIMIT ?", count)[::-1]

    def mark(self) -> Mark:
        with _reading(self.path):
            query = "SELECT number, crc FROM entries ORDER BY number DESC LIMIT 1"
            mark: Mark = self._database.execute(query).fetchone()
            return mark

    def pulse_s(self) -> float:
        """The mission time at which the selector was last known to work."""
        with _reading(self.path):
            return float(self._database.execute("SELECT now_s FROM pulse").fetchone()[0])

    def pulse(self, now_s: float) -> None:
        with self._writing(), self._database:
            self._database.execute("UPDATE pulse SET now_s = ?", (now_s,))

    def probe(self) -> None:
        """Raise unless the journal can be written again."""
        with self._writing():
            self._database.execute("PRAGMA wal_checkpoint(RESTART)")
            self._database.execute(f"PRAGMA user_version = {VERSION}")

    def close(self) -> None:
        self._database.close()

    def _select(self, clause: str, value: object) -> list[Entry]:
        with _reading(self.path):
            rows = self._database.execute(f"SELECT kind, body, crc FROM entries {clause}", (value,))
            return [_decode(*row) for row in rows]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise JournalWriteError(
                f"{self.path}: cannot be written ({error}); free some disk space"
            ) from None


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """SQLite reads a closed WAL database in a read-only folder only if told that it is fixed."""
    if not path.is_file():
        raise InputError(f"{path}: no such journal; give the folder of a run")
    closed = not path.with_name(f"{path.name}-wal").exists()
    fixed = closed and not os.access(path.parent, os.W_OK)
    address = path.resolve().as_uri() + ("?immutable=1" if fixed else "")
    with _reading(path), closing(sqlite3.connect(address, uri=True)) as database:
        yield database


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, ValueError, KeyError, AttributeError) as error:
        if "unable to open" in str(error) or "readonly" in str(error):
            raise InputError(
                f"{path}: cannot be opened ({error}); check your rights, or copy the whole folder"
            ) from None
        raise InputError(
            f"{path}: the journal is damaged or cannot be opened ({error}). It is left as it is; "
            "the run's bag holds the same decisions and outcomes. Start a new run"
        ) from None


def _version(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise InputError(f"{path}: journal format {version} is newer than {VERSION}; update assist")
    return version


def _fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__ if name != "picture"}


def _encode(entry: Entry) -> tuple[str, str | None, str, int]:
    body = json.dumps(entry, default=_fields, separators=(",", ":"))
    closes = entry.request_id if isinstance(entry, Outcome) and entry.final else None
    return type(entry).__name__, closes, body, zlib.crc32(body.encode())


def _decode(kind: str, body: str, crc: int) -> Entry:
    if zlib.crc32(body.encode()) != crc:
        raise ValueError("an entry does not match its checksum")
    entry: Entry = from_mapping(_KINDS[kind], json.loads(body))
    return entry
