"""A service's folder as one ZIP file, which can be made while the service runs."""

import json
import os
import shutil
import sqlite3
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

from assist_common.errors import AssistError, InputError
from assist_common.progress import shown
from assist_common.settings import unparse
from assist_common.stops.file import read_or_stop_all, write_book
from assist_data.bag.rotation import FOLDER as BAGS
from assist_selector import journal, snapshot
from assist_selector.salvage import fault_of
from assist_server.accounts.logins import LOGINS_FILE
from assist_server.ledger import store as ledger

CONTENTS = "backup.json"
# What is made again, or belongs to running processes. A login that was ended must not come back.
_LEFT_OUT = (
    *(".*", "*-wal", "*-shm", "*-journal", "stops*.json.copy", "pids.json", "ros.env"),
    *(snapshot.FILE_NAME, LOGINS_FILE, ledger.FILE_NAME),
)
_GROWING = ("audit.jsonl", "track.csv", "activity.csv")


@dataclass(frozen=True, kw_only=True)
class Contents:
    """`written_s` has each file's Unix time of change, by which bags and physiology expire."""

    version: Literal[1] = 1
    made_s: float
    written_s: dict[str, float]


def back_up(folder: Path, out: Path, *, bags: bool) -> Contents:
    """`out` appears whole or not at all, and only its owner can read it."""
    if out.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{out}: is inside the folder that it backs up; choose another place")
    if os.path.lexists(out):
        raise InputError(f"{out}: exists already; choose a new name")
    contents = Contents(made_s=time.time(), written_s={})
    try:
        with tempfile.TemporaryDirectory(prefix=".backup", dir=out.parent) as work:
            (draft := Path(work, "draft")).touch(0o600)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for path in shown(_files(folder, bags), "copying", "files"):
                    _add(archive, path, path.relative_to(folder).as_posix(), Path(work), contents)
                archive.writestr(CONTENTS, json.dumps(unparse(contents)))
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            draft.rename(out)
    except (OSError, sqlite3.Error) as error:
        raise AssistError(f"{out}: NO BACKUP WAS MADE: {error}") from None
    return contents


def _files(folder: Path, bags: bool) -> list[Path]:
    """The journal comes after its mark, which must not be ahead of it, and the stops come last."""
    found = [
        path
        for path in sorted(folder.rglob("*"))
        for parts in [path.relative_to(folder).parts]
        if path.is_file() and not path.is_symlink() and (bags or parts[0] != BAGS)
        if not any(fnmatch(part, pattern) for part in parts for pattern in _LEFT_OUT)
    ]
    return sorted(found, key=lambda path: (_is_stops(path), path.name == journal.FILE_NAME))


def _is_stops(path: Path) -> bool:
    return fnmatch(path.name, "stops*.json")


def _add(archive: zipfile.ZipFile, path: Path, name: str, work: Path, contents: Contents) -> None:
    with suppress(FileNotFoundError), _at_one_moment(path, work) as copy:  # A bag may expire.
        if name == journal.FILE_NAME and (fault := fault_of(copy)):
            raise InputError(f"{path} {fault}; start the service, which repairs it, and try again")
        written_s = path.stat().st_mtime
        archive.write(copy, name)
        contents.written_s[name] = written_s


@contextmanager
def _at_one_moment(path: Path, work: Path) -> Iterator[Path]:
    """A copy that no writer has left half changed."""
    with tempfile.TemporaryDirectory(dir=work) as own:
        copy = Path(own, path.name)
        if _is_stops(path):
            write_book(copy, read_or_stop_all(path))
        elif not (path.suffix in (".sqlite", ".db3") and _copy_database(path, copy)):
            shutil.copyfile(path, copy)
            if path.name in _GROWING:
                os.truncate(copy, copy.read_bytes().rfind(b"\n") + 1)
        yield copy


def _copy_database(path: Path, copy: Path) -> bool:
    """False if it is too damaged for SQLite, or gone."""
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.OperationalError) and path.exists():
            raise
        return False
    return True
