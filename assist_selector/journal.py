"""The selector's record of a run, in SQLite. docs/journal.md describes the format.

Entries are only ever appended, but for the erasing of what is old or a leaver's. `user_version` is
the format's version.
"""

import json
import math
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from assist_common.errors import AssistError, InputError
from assist_common.progress import shown
from assist_common.records import HelpRequest, Outcome, RunInfo
from assist_common.request_key import RequestKey, key_of
from assist_data.output import disk_trouble
from assist_selector.entries import Entry, Relearned, Repair, checksum, decode, encode, verify
from assist_selector.lessons import WALL_CLOCK_FROM_S, sensed_s

FILE_NAME = "journal.sqlite"
VERSION = 4
_RARE = "kind IN ('Repair', 'Relearned')"
_TO_3 = f"""
CREATE TABLE IF NOT EXISTS entries (
    number INTEGER PRIMARY KEY, kind TEXT NOT NULL, closes TEXT, body TEXT NOT NULL, crc INTEGER
);
DROP INDEX IF EXISTS responses;
CREATE INDEX IF NOT EXISTS rare ON entries (kind) WHERE {_RARE};
CREATE TABLE IF NOT EXISTS pictures (request_id TEXT PRIMARY KEY, picture BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS pulse (now_s REAL NOT NULL);
INSERT INTO pulse SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM pulse);
CREATE TABLE IF NOT EXISTS readings (number INTEGER PRIMARY KEY, sensed_s REAL NOT NULL);
CREATE INDEX IF NOT EXISTS oldest_readings ON readings (sensed_s);
-- Date the indicator values of an earlier version. A body begins with its stamp.
INSERT OR IGNORE INTO readings
    SELECT number, iif(stamp_s > {WALL_CLOCK_FROM_S}, stamp_s, {{undated_s}}) FROM (
        SELECT number, CAST(substr(body, 12, 30) AS REAL) AS stamp_s FROM entries
        WHERE instr(body, '"indicator_names":["') OR (number = 1 AND instr(body, 'candidates'))
    );
UPDATE readings SET sensed_s = (SELECT min(sensed_s) FROM readings) WHERE number = 1;
"""
_TO_4 = """
DROP INDEX IF EXISTS closed_requests;
CREATE INDEX closed_requests ON entries (closes) WHERE closes IS NOT NULL;
ALTER TABLE pictures RENAME TO old_pictures;
CREATE TABLE pictures (
    request_id TEXT NOT NULL, picture BLOB NOT NULL, rover TEXT, PRIMARY KEY (request_id, rover)
);
INSERT INTO pictures SELECT request_id, picture, (
    SELECT json_extract(body, '$.rover') FROM entries
    WHERE iif(kind = 'HelpRequest' AND json_valid(body), json_extract(body, '$.id'), 0) = request_id
    ORDER BY number DESC
) FROM old_pictures;
DROP TABLE old_pictures;
"""
_ROW = "SELECT number, CAST(kind AS BLOB), CAST(body AS BLOB), crc FROM entries"
_CHUNK = 50  # A reader holds up the emptying of the WAL, so it reads so many entries at a time.
_MOST_MISSES = 2000  # In a row, past the last entry that is known of.
_NOT_DAMAGE = ("unable to open", "readonly", "locked", "is full", "I/O error", "out of memory")
Rare = TypeVar("Rare", Repair, Relearned)


class Mark(NamedTuple):
    """Names one entry of one journal."""

    number: int
    checksum: int


class JournalWriteError(AssistError):
    """The entry was not stored, so it must not take effect."""


class JournalDamagedError(InputError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: the journal is damaged ({cause}); a selector repairs it")
        self.cause = cause


@dataclass(frozen=True)
class Remains:
    """The entries that can be read, by number. `has_end`: none came after the last of them."""

    entries: Mapping[int, Entry]
    has_end: bool = False


def read_journal(path: Path, after: int = 0) -> Iterator[Entry]:
    """Every entry in order, also of a run in progress. Damage raises where it is met."""
    with _opened(path) as database:
        yield from (decode(*row) for row in _rows(database, path, after))


def check(path: Path) -> int:
    """The number of entries. It raises unless every one, and the file's structure, is sound."""
    with _opened(path) as database:
        count = 0
        for row in shown(_rows(database, path, 0), "checking the journal", "entries"):
            verify(*row)
            count += 1
        if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise ValueError("SQLite's check of the file fails")
        return count


def read_remains(path: Path, expected: int) -> Remains:
    """Each entry is looked up by itself, so that damage costs only those that it touches."""
    found: dict[int, Entry] = {}
    number = last = last_error = 0
    if not path.is_file():
        return Remains(found)
    with _opened(path) as database:
        database.execute("PRAGMA writable_schema = ON")  # SQLite then reads a file cut short.
        while (number := number + 1) <= max(expected, last) + _MOST_MISSES:
            try:
                with _reading(path):
                    for _, *row in database.execute(f"{_ROW} WHERE number = ?", (number,)):
                        found[number], last = decode(*row), number
            except JournalDamagedError:
                last_error = number
        for number, entry in found.items():
            if isinstance(entry, HelpRequest):
                with suppress(sqlite3.Error, TypeError):
                    found[number] = replace(entry, picture=_picture(database, key_of(entry)))
    return Remains(found, has_end=last_error < last)


def read_info(path: Path) -> RunInfo | None:
    """The first entry, once there is one."""
    return next((entry for entry in read_back(path, 1, 1) if isinstance(entry, RunInfo)), None)


def read_kind(path: Path, kind: type[Rare]) -> list[Rare]:
    with _opened(path) as database:
        rows = database.execute(f"{_ROW} WHERE {_RARE} ORDER BY number")
        return [entry for _, *row in rows if isinstance(entry := decode(*row), kind)]


def oldest_reading_s(path: Path) -> float:
    """The Unix time to assume for indicator values whose stamps are on a simulator's clock."""
    latest_s = path.stat().st_mtime if path.exists() else time.time()
    with suppress(InputError), _opened(path) as database:
        return min(_oldest_reading_s(database), latest_s)
    return latest_s


def read_closings(path: Path, before: int, most: int) -> list[tuple[int, Entry]]:
    """The last outcomes that closed a request before that entry, newest first, with numbers."""
    return list(_read_back(path, "number < ? AND closes IS NOT NULL", before, most))


def read_back(path: Path, last: int, most: int) -> Iterator[Entry]:
    """From that entry towards the first."""
    return (entry for _, entry in _read_back(path, "number <= ?", last, most))


def _read_back(path: Path, where: str, number: int, most: int) -> Iterator[tuple[int, Entry]]:
    query = f"{_ROW} WHERE {where} ORDER BY 1 DESC LIMIT ?"
    with _opened(path) as database:
        if _version(database, path):
            for found, *row in database.execute(query, (number, most)):
                yield found, decode(*row)


def has_mark(path: Path, mark: Mark) -> bool:
    with _opened(path) as database:
        query = "SELECT 1 FROM entries WHERE number = ? AND crc = ?"
        return bool(_version(database, path) and database.execute(query, mark).fetchone())


class Journal:
    """Appends survive a killed process and, if `synced`, a power cut.

    Waiting for the disk is the slow part, so an append that nobody is told of yet may leave that
    `for_later`: to the next append, or else to `settle`.
    """

    def __init__(self, path: Path, *, synced: bool = True) -> None:
        self.path, self._synced, self._unsettled = path, synced, False
        undated_s = path.stat().st_mtime if path.exists() else 0.0
        with _reading(path):
            self._database = sqlite3.connect(path, timeout=1.0)
            for file in filter(Path.exists, files_of(path)):
                file.chmod(0o600)  # SQLite gives the files that it adds the mode of the first.
            version = _version(self._database, path)
        with self._writing():
            self._database.execute("PRAGMA secure_delete = ON")
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute(f"PRAGMA synchronous = {'FULL' if synced else 'OFF'}")
            if 0 < version < 3:  # Its unused space may hold copies of indicator values.
                self._database.execute("VACUUM")
            if version < VERSION:
                steps = (_TO_3.format(undated_s=undated_s) if version < 3 else "") + _TO_4
                self._database.executescript(
                    f"BEGIN; {steps} PRAGMA user_version = {VERSION}; COMMIT;"
                )

    def append(self, *entries: Entry, undated_s: float = 0.0, for_later: bool = False) -> None:
        """Store all of the entries or none. `undated_s` is as for `oldest_reading_s`, else now."""
        with self._writing(), self._waiting(not for_later), self._database:
            for entry in entries:
                body = encode(entry)
                closes = entry.request_id if isinstance(entry, Outcome) and entry.final else None
                number = self._database.execute(
                    "INSERT INTO entries (kind, closes, body, crc) VALUES (?, ?, ?, ?)",
                    (type(entry).__name__, closes, body, checksum(body)),
                ).lastrowid
                self._date(number, entry, undated_s)
                if isinstance(entry, HelpRequest) and entry.picture:
                    row = entry.id, entry.picture, entry.rover
                    self._database.execute("REPLACE INTO pictures VALUES (?, ?, ?)", row)
                elif isinstance(entry, Outcome) and entry.final:
                    query = "DELETE FROM pictures WHERE rover = ? AND request_id = ?"
                    self._database.execute(query, key_of(entry))
        if entries:
            self._unsettled = for_later and self._synced

    def settle(self) -> None:
        """Wait until the disk has every entry. A commit waits for the whole WAL before it."""
        if self._unsettled:
            with self._writing():
                self._database.execute(f"PRAGMA user_version = {VERSION}")
            self._unsettled = False

    def sensed_before(self, time_s: float, most: int) -> dict[int, Entry]:
        """By number, entries that hold an indicator value from before this Unix time."""
        query = f"{_ROW} WHERE number IN (SELECT number FROM readings WHERE sensed_s < ? LIMIT ?)"
        with _reading(self.path):
            rows = self._database.execute(query, (time_s, most))
            return {number: decode(*row) for number, *row in rows}

    def rewrite(self, entries: Mapping[int, Entry]) -> None:
        """Each row keeps nearly its size. Else SQLite would move rows, and leave copies behind."""
        with self._writing(), self._database:
            for number, entry in entries.items():
                query = "SELECT length(body) FROM entries WHERE number = ?"
                (length,) = self._database.execute(query, (number,)).fetchone()
                self._replace(number, encode(entry).ljust(length - 4))  # The CRC may be longer.
                self._database.execute("DELETE FROM readings WHERE number = ?", (number,))
                self._date(number, entry)

    def expire(self, entries: Mapping[int, Entry]) -> None:
        """Put these in the places of those with their numbers."""
        query = "UPDATE entries SET kind = ?, closes = NULL WHERE number = ?"
        with self._writing(), self._database:
            for number, entry in entries.items():
                self._database.execute(query, (type(entry).__name__, number))
                self._replace(number, encode(entry))

    def edit(self, concerned: Callable[[bytes], bool], change: Callable[[Any], Any]) -> None:
        """Change the JSON of every entry that is concerned, and leave no trace of what it was."""
        with self._writing():
            self._database.create_function("concerned", 1, concerned)
            query = "SELECT number FROM entries WHERE concerned(CAST(body AS BLOB))"
            with self._database:
                for (number,) in self._database.execute(query).fetchall():
                    _, _, old, _ = self._database.execute(
                        f"{_ROW} WHERE number = ?", (number,)
                    ).fetchone()
                    self._replace(
                        number, json.dumps(change(json.loads(old)), separators=(",", ":"))
                    )
            self._database.execute("VACUUM")

    def oldest_reading_s(self) -> float:
        with _reading(self.path):
            return _oldest_reading_s(self._database)

    def last_relearned(self) -> Relearned | None:
        with _reading(self.path):
            query = f"{_ROW} WHERE {_RARE} AND kind = 'Relearned' ORDER BY number DESC LIMIT 1"
            found = (decode(*row) for _, *row in self._database.execute(query))
            return next((entry for entry in found if isinstance(entry, Relearned)), None)

    def picture(self, key: RequestKey) -> bytes:
        with _reading(self.path):
            return _picture(self._database, key)

    def closing_outcome(self, key: RequestKey) -> Entry | None:
        """The search for the robot's name spares decoding other robots' outcomes."""
        found = self._select("WHERE closes = ? AND instr(body, ?)", key.id, json.dumps(key.rover))
        return next((e for e in found if isinstance(e, Outcome) and key_of(e) == key), None)

    def latest(self, count: int) -> list[Entry]:
        return self._select("ORDER BY number DESC LIMIT ?", count)[::-1]

    def mark(self) -> Mark:
        with _reading(self.path):
            query = "SELECT number, crc FROM entries ORDER BY number DESC LIMIT 1"
            return Mark(*self._database.execute(query).fetchone())

    def pulse_s(self) -> float:
        """The mission time at which the selector was last known to work."""
        with _reading(self.path):
            return float(self._database.execute("SELECT now_s FROM pulse").fetchone()[0])

    def pulse(self, now_s: float) -> None:
        """The next `checkpoint` takes it to the disk."""
        with self._writing(), self._waiting(False), self._database:
            self._database.execute("UPDATE pulse SET now_s = ?", (now_s,))

    def checkpoint(self) -> None:
        """Bring the main file up to date, so that a copy of it alone is a whole journal."""
        with self._writing():
            self._database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def empty_wal(self) -> bool:
        """False if a reader keeps it from that. It does not wait."""
        with self._writing(), closing(sqlite3.connect(self.path, timeout=0)) as database:
            return not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def copy_to(self, path: Path) -> None:
        """This works even after the file has been deleted."""
        with self._writing(), closing(sqlite3.connect(path)) as copy:
            path.chmod(0o600)
            self._database.backup(copy)

    def probe(self) -> None:
        """Raise unless it can be written again, and for longer than its own spare room lasts."""
        if trouble := disk_trouble(self.path.parent):
            raise JournalWriteError(f"{self.path}: cannot be written ({trouble}); free some space")
        with self._writing():
            self._database.execute("PRAGMA wal_checkpoint(RESTART)")
            self._database.execute(f"PRAGMA user_version = {VERSION}")

    def close(self) -> None:
        self._database.close()

    def _replace(self, number: int, body: str) -> None:
        query = "UPDATE entries SET body = ?, crc = ? WHERE number = ?"
        self._database.execute(query, (body, checksum(body), number))

    def _date(self, number: int | None, entry: Entry, undated_s: float = 0.0) -> None:
        if (time_s := sensed_s(entry)) is not None:
            row = number, time_s or undated_s or time.time()
            self._database.execute("INSERT INTO readings VALUES (?, ?)", row)

    def _select(self, clause: str, *values: object) -> list[Entry]:
        with _reading(self.path):
            return [decode(*row) for _, *row in self._database.execute(f"{_ROW} {clause}", values)]

    @contextmanager
    def _waiting(self, for_disk: bool) -> Iterator[None]:
        if for_disk or not self._synced:
            yield
            return
        self._database.execute("PRAGMA synchronous = NORMAL")
        try:
            yield
        finally:
            self._database.execute("PRAGMA synchronous = FULL")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if type(error) is sqlite3.DatabaseError:  # Python has no finer name for corruption.
                raise JournalDamagedError(self.path, str(error)) from None
            raise JournalWriteError(
                f"{self.path}: cannot be written ({error}); free some disk space"
            ) from None


def files_of(path: Path) -> list[Path]:
    """A journal, and the two files that SQLite keeps beside one that is open."""
    return [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm")]


def _rows(
    database: sqlite3.Connection, path: Path, after: int
) -> Iterator[tuple[bytes, bytes, int]]:
    query = f"{_ROW} WHERE number > ? ORDER BY number LIMIT {_CHUNK}"
    while _version(database, path) and (rows := database.execute(query, (after,)).fetchall()):
        for number, kind, body, crc in rows:
            if number != (after := after + 1):
                raise ValueError(f"entry {after} is missing")
            yield kind, body, crc


def _picture(database: sqlite3.Connection, key: RequestKey) -> bytes:
    """Before version 4, a row named no robot."""
    rows = database.execute("SELECT * FROM pictures WHERE request_id = ?", (key.id,))
    return b"".join(picture for _, picture, *rover in rows if rover in ([], [key.rover]))


def _oldest_reading_s(database: sqlite3.Connection) -> float:
    (time_s,) = database.execute("SELECT min(sensed_s) FROM readings").fetchone()
    return math.inf if time_s is None else float(time_s)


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
    except (sqlite3.Error, OSError, ValueError, KeyError, AttributeError, TypeError) as error:
        if isinstance(error, OSError) or any(words in str(error) for words in _NOT_DAMAGE):
            raise InputError(
                f"{path}: cannot be opened ({error}); check your rights, or copy the whole folder"
            ) from None
        raise JournalDamagedError(path, f"{error!s:.100}") from None


def _version(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise InputError(f"{path}: journal format {version} is newer than {VERSION}; update assist")
    return version
