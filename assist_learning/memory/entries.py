"""What is remembered, how it fades, and its file. It names nobody."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from assist_common.durable import replace_file
from assist_common.errors import InputError
from assist_common.settings import Range, parse, unparse
from assist_common.states import SpotKind

FILE_NAME = "memory.json"
DAY_S = 86_400.0
HALF_LIFE_S: dict[str, float] = {SpotKind.STUCK: 14 * DAY_S, SpotKind.KEEP_OUT: 45 * DAY_S}
HELP_HALF_LIFE_S = 30 * DAY_S
STRONGEST, FORGOTTEN = 4.0, 0.25
Pair = Annotated[tuple[float, ...], Range(2, 2)]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`strength` is as of `at_s`, on the mission clock. The fields after `text` are of help."""

    id: int = 0
    site: str = ""
    frame: str = ""
    kind: str = ""
    centre: Pair = (0.0, 0.0)
    radius_m: float = 0.0
    strength: float = 1.0
    at_s: float = 0.0
    lasting: bool = False  # A supervisor put it there.
    text: str = ""
    task_type: str = ""
    yaw_rad: float = 0.0
    goal: tuple[float, ...] = ()
    points: tuple[float, ...] = ()
    backwards: tuple[bool, ...] = ()
    choices: tuple[str, ...] = ()
    choice: str = ""

    @property
    def place(self) -> complex:
        return complex(*self.centre)

    def strength_at(self, now_s: float) -> float:
        age_s = 0.0 if self.lasting else max(now_s - self.at_s, 0.0)
        return float(self.strength * 0.5 ** (age_s / HALF_LIFE_S.get(self.kind, HELP_HALF_LIFE_S)))

    def confirmed(self, now_s: float) -> "Entry":
        return replace(self, strength=min(self.strength_at(now_s) + 1, STRONGEST), at_s=now_s)

    def doubted(self, now_s: float) -> "Entry":
        """One that was confirmed only once does not outlast two of these."""
        return replace(self, strength=0.45 * self.strength_at(now_s), at_s=now_s)


@dataclass(frozen=True, kw_only=True)
class Stored:
    version: Literal[1] = 1
    last_id: int = 0
    last_outcome: int = 0  # A selector that starts again repeats its outcomes.
    entries: tuple[Entry, ...] = ()


def read_memory(folder: Path) -> Stored:
    path = folder / FILE_NAME
    try:
        return parse(Stored, json.loads(path.read_bytes()))
    except FileNotFoundError:
        return Stored()
    except (OSError, ValueError, RecursionError, InputError) as error:
        raise InputError(f"{path}: {error}; restore it, or delete it to begin afresh") from None


def write_memory(stored: Stored, folder: Path) -> None:
    replace_file(folder / FILE_NAME, json.dumps(unparse(stored)).encode(), 0o600)
