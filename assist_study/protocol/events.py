"""A sitting's `events.jsonl`: consent, answers, side tasks and what the experimenter did.

Each line is one JSON object: an Event, with `unix_s` and the format's `version`.
"""

import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from enum import auto
from pathlib import Path

from assist_common.convert import from_mapping
from assist_common.errors import AssistError, InputError
from assist_common.records import Event
from assist_common.states import Word

FILE_NAME = "events.jsonl"
VERSION = 1


class Kind(Word):
    """Those of the conductor. The side tasks have theirs."""

    START = auto()
    CONSENT = auto()
    ANSWER = auto()
    OFFER = auto()
    TRIAL = auto()
    NOTE = auto()
    PAUSE = auto()
    RESUME = auto()
    REDO = auto()
    VOID = auto()
    INTERRUPTED = auto()
    STOP = auto()
    ABSENT = auto()
    AWAY = auto()
    OFFERS_PAUSED = auto()
    CLEARED = auto()
    LEAVE = auto()
    STAY = auto()
    WITHDRAWN = auto()
    END = auto()
    WATCHING = auto()  # The experimenter's page is open. It is not stored.


@dataclass(frozen=True)
class Logged:
    event: Event
    unix_s: float
    sitting: Path


def append_event(sitting: Path, event: Event) -> None:
    line = json.dumps({"version": VERSION, "unix_s": time.time(), **asdict(event)})
    try:
        with (sitting / FILE_NAME).open("a", encoding="ascii") as file:
            file.write(f"\n{line}")  # So a line that a crash cut short spoils no other.
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise AssistError(f"{sitting / FILE_NAME}: {error.strerror}; make room") from None


def read_events(sitting: Path, notes: list[str]) -> Iterator[Logged]:
    path = sitting / FILE_NAME
    lines = path.read_bytes().splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            fields = json.loads(line)
            if fields.pop("version") > VERSION:
                raise InputError(f"{path}: its format is newer than {VERSION}; update assist")
            unix_s = float(fields.pop("unix_s"))
            yield Logged(from_mapping(Event, fields), unix_s, sitting)
        except (ValueError, KeyError, TypeError, AttributeError):
            notes += [f"{path}: line {number} is damaged, and is left out."] if line else []
