"""A book of stops on disk, in a form that a full disk or a power cut cannot cost a stop.

It is JSON with a checksum, padded with spaces so that room for more stops is already there. It is
written in place, and then again in a spare copy, so one of the two is always whole. Version 1 was
a router's file, with no checksum and no copy.
"""

import errno
import fcntl
import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from assist_common.convert import from_mapping
from assist_common.durable import replace_file
from assist_common.errors import InputError
from assist_common.records import Stop
from assist_common.states import Cause
from assist_common.stops.book import StopBook

VERSION = 2
SELECTOR_FILE = "stops.json"
INBOX_FILE = "stops.inbox.json"  # Commands leave stops and releases here for the selector.
ROOM_BYTES = 64 * 1024  # About 300 stops.


def read_book(path: Path) -> StopBook:
    """Empty if there is no such file. Raises `InputError` if neither copy can be read."""
    book, problems = StopBook(), []
    copies = [copy for copy in _copies(path) if copy.exists()]
    for copy in reversed(copies):  # Against the order of writing, so as to meet one whole.
        try:
            book.merge(_decode(copy.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            problems.append(error)
    if copies and len(problems) == len(copies):
        raise InputError(f"{path} cannot be read ({problems[-1]})")
    return book


def read_or_stop_all(path: Path) -> StopBook:
    """Nobody can tell which robots an unreadable file held, so the supervisor must decide."""
    try:
        return read_book(path)
    except InputError as error:
        reason = f"{error}, so a stop that only it held is lost. Check each robot"
        changed_ms = (
            max(copy.stat().st_mtime_ns for copy in _copies(path) if copy.exists()) // 10**6
        )
        stop = Stop(owner=f"unreadable {path.name}", number=changed_ms, cause=Cause.LOST)
        return StopBook([replace(stop, reason=reason)])


def is_empty(path: Path) -> bool:
    """Whether an empty book has been written there. It is quick enough to ask often."""
    with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
        return file.read(len(_EMPTY) + 1) == _EMPTY + b" "
    return False


def write_book(path: Path, book: StopBook) -> None:
    content = _encode(book)
    for copy in _copies(path):
        if not copy.exists():
            replace_file(copy, _EMPTY)
        with copy.open("r+b", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size < len(content) + ROOM_BYTES // 2:
                with suppress(OSError):
                    size += os.pwrite(
                        file.fileno(), b" " * (len(content) + ROOM_BYTES - size), size
                    )
            if size < len(content):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            file.write(content.ljust(size))
            os.fsync(file.fileno())


@contextmanager
def inbox_lock(folder: Path, wait_s: float) -> Iterator[None]:
    """The inbox has several writers. Raises `BlockingIOError` if another holds it for too long."""
    until_s = time.monotonic() + wait_s
    if not (folder / INBOX_FILE).exists():
        replace_file(folder / INBOX_FILE, _EMPTY)
    with (folder / INBOX_FILE).open("rb") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= until_s:
                    raise
                time.sleep(0.005)
        yield


def _copies(path: Path) -> list[Path]:
    return [path, path.with_name(f"{path.name}.copy")]


def _encode(book: StopBook) -> bytes:
    stops = {name: [*map(asdict, getattr(book, name).values())] for name in ("held", "lifted")}
    return json.dumps({"version": VERSION, "crc": _checksum(stops), **stops}).encode()


def _checksum(stops: object) -> int:
    return zlib.crc32(json.dumps(stops).encode())


def _decode(content: bytes) -> StopBook:
    stored = json.loads(content)
    stops = {name: stored[name] for name in ("held", "lifted")}
    if stored["version"] > VERSION:
        raise ValueError(f"format {stored['version']} is newer than {VERSION}")
    if stored["version"] > 1 and stored["crc"] != _checksum(stops):
        raise ValueError("it does not match its checksum")
    return StopBook(*([from_mapping(Stop, stop) for stop in each] for each in stops.values()))


_EMPTY = _encode(StopBook())
