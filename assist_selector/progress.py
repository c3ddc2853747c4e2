"""How far the journal had come, kept beside it, so that a journal that has lost its end shows."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from assist_common.durable import replace_file
from assist_common.errors import InputError
from assist_common.settings import parse, unparse

FILE_NAME = "journal.mark"


@dataclass(frozen=True, kw_only=True)
class Progress:
    """It is written after the journal, so it is never ahead of a whole one."""

    version: Literal[1] = 1
    entries: int = 0
    decisions: int = 0
    outcomes: int = 0
    lessons: int = 0
    paused: bool = False
    damage: str = ""  # What a running selector met, until it is repaired.


def read_progress(folder: Path) -> Progress:
    """Of no entries, if there is none that can be read."""
    try:
        return parse(Progress, json.loads((folder / FILE_NAME).read_bytes()))
    except (OSError, ValueError, InputError):
        return Progress()


def write_progress(folder: Path, progress: Progress) -> None:
    replace_file(folder / FILE_NAME, json.dumps(unparse(progress)).encode(), 0o600)
