"""Who did what: one JSON object on each line of `audit.jsonl`."""

import json
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assist_common.durable import open_for_owner

if TYPE_CHECKING:  # `assist user` has no bus, and should not wait for one to load.
    from assist_common.bus.part import Part

AUDIT_FILE = "audit.jsonl"
VERSION = 1
MAX_BYTES = 20_000_000
OLD_FILES = 9
MAX_TEXT = 500


def audit_of(part: "Part") -> "Audit":
    def lose(problem: str) -> None:
        part.host.log(problem)
        part.complain("audit", problem.partition(";")[0])

    return Audit(part.out, lose)


class Audit:
    """A line that cannot be written goes to `complain`: a full disk must not block a stop."""

    def __init__(self, folder: Path, complain: Callable[[str], None]) -> None:
        self._path = folder / AUDIT_FILE
        self._complain = complain

    def note(self, event: str, user: str, **facts: object) -> None:
        time = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        entry = {"version": VERSION, "time": time, "event": event, "user": user, **facts}
        line = json.dumps({k: v[:MAX_TEXT] if isinstance(v, str) else v for k, v in entry.items()})
        try:
            with open(self._path, "ab", opener=open_for_owner) as file:
                file.write(f"{line}\n".encode())
                full = file.tell() > MAX_BYTES
            if full:
                self._rotate()
        except OSError as error:
            self._complain(f"{self._path}: {error.strerror}; this is not in it: {line}")

    def last(self, event: str) -> dict[str, Any]:
        """The latest such entry of the current file; empty if there is none that can be read."""
        with suppress(OSError, ValueError), self._path.open("rb") as file:
            for line in deque((each for each in file if f'"event": "{event}"'.encode() in each), 1):
                return dict(json.loads(line))
        return {}

    def _rotate(self) -> None:
        paths = [self._path, *(Path(f"{self._path}.{n + 1}") for n in range(OLD_FILES))]
        for newer, older in zip(paths[-2::-1], paths[:0:-1], strict=True):
            if newer.exists():
                newer.replace(older)
