"""The raw messages of chosen types in one file of a bag, whole or cut short."""

import os
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from assist_common.errors import InputError
from assist_common.optional import require
from assist_data.bag.mcap_file import CutShortError, Raw, read_mcap

SUFFIXES = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd")


def read_split(path: Path, types: Collection[str]) -> Iterator[Raw]:
    """Nothing is written beside the file, so a bag can be read-only."""
    try:
        with ExitStack() as stack:
            if path.suffix == ".zstd":
                path = _unpack(path, Path(stack.enter_context(TemporaryDirectory())))
            if path.suffix == ".mcap":
                yield from read_mcap(stack.enter_context(path.open("rb")), types)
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
            yield from _read_sqlite(path, types, recover=bool(logs))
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
            raise CutShortError from None
    return folder / path.stem


def _read_sqlite(path: Path, types: Collection[str], *, recover: bool) -> Iterator[Raw]:
    uri = path.resolve().as_uri() + ("" if recover else "?immutable=1")
    try:
        with closing(sqlite3.connect(uri, uri=True)) as db:
            # Accept a file that is shorter than its header says.
            db.execute("PRAGMA writable_schema = ON")
            rows = db.execute("SELECT id, name, type FROM topics")
            wanted = {number: (name, kind) for number, name, kind in rows if kind in types}
            yield from ((*topic, 0, None) for topic in wanted.values())
            marks = ",".join("?" * len(wanted))
            query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({marks})"
            for number, time_ns, data in db.execute(query, list(wanted)):
                yield *wanted[number], time_ns, data
    except sqlite3.DatabaseError:
        raise CutShortError from None
