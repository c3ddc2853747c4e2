"""The logs of a run's processes."""

import os
import re
from contextlib import suppress
from pathlib import Path

from assist_common.terminal import printable

MAX_LOG_BYTES = 2_000_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")  # Classic colours its output even in a file.


def log_tail(log: Path, size: int, start: int = 0) -> str:
    """At most the last `size` bytes, and none before `start`."""
    try:
        with log.open("rb") as file:
            file.seek(max(start, log.stat().st_size - size))
            return _COLOUR.sub("", file.read(size).decode(errors="replace"))
    except OSError:
        return ""


def log_size(log: Path) -> int:
    try:
        return log.stat().st_size
    except OSError:
        return 0


def last_words(log: Path | None) -> str:
    """The end of a process's log, indented, to follow a message about it."""
    if log is None:
        return ""
    lines = log_tail(log, 1500).splitlines()[-4:]
    return "".join(f"\n    {printable(line)}" for line in lines) + f"\n    (log: {log})"


def bound_log(log: Path) -> None:
    """Move a long log's end to NAME.log.1. Its writer appends, so it need not reopen the file."""
    if log_size(log) > MAX_LOG_BYTES:
        with suppress(OSError):
            text = log_tail(log, MAX_LOG_BYTES)
            os.truncate(log, 0)
            log.with_suffix(".log.1").write_text(text, encoding="utf-8")
