"""activity.csv: what each robot was doing, and when nothing was there to see it.

A row says that a robot's activity changed. A row with no robot ends every activity. The writer
keeps one at the end of the file and moves it on, so the file is true even after a kill.
Now and then it leaves one behind and names every robot again, so that a reader can begin there.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import auto
from pathlib import Path

from assist_common.errors import InputError
from assist_common.states import Word

FILE_NAME = "activity.csv"
OLDER_NAME = f"{FILE_NAME}.1"
MAX_BYTES = 8_000_000
_RESTATE_ROWS, _RESTATE_TIMES = 3000, 10  # After so many rows, and so many for each robot.
_HEADER = "time_s,rover,activity,version=1"


class Activity(Word):
    """The modes of a robot's router, and then the reasons not to go by its mode."""

    AUTONOMY = auto()
    OPERATOR = auto()
    PATH = auto()
    WAITING = auto()
    PAUSED = auto()
    HALTED = auto()
    SILENT = auto()  # Its router does not hear the robot.
    UNKNOWN = auto()  # Its router is not heard.
    UNSERVED = auto()  # The selector is not heard, or the whole service was down.


_ROW = re.compile(rf"(\d{{1,11}}\.\d\d),(?:([^,]+),({'|'.join(Activity)})|,)")
_AFRESH = re.compile(r",,\n+(\d{1,11}\.\d\d),[^,]")  # An end of all, and the next row's time.


@dataclass(frozen=True)
class Spell:
    activity: Activity
    start_s: float
    end_s: float


class ActivityWriter:
    """Call `add` every second or so. Nothing is claimed of a gap longer than `max_gap_s`."""

    def __init__(self, folder: Path, max_gap_s: float) -> None:
        self._path = folder / FILE_NAME
        self._max_gap_s = max_gap_s
        self._told: Mapping[str, Activity] = {}
        self._told_s = -math.inf
        self._last_row_at = self._rows = 0

    def add(self, time_s: float, activities: Mapping[str, Activity]) -> None:
        goes_on = 0 <= time_s - self._told_s <= self._max_gap_s
        self._told_s = -math.inf  # Stays so if the write fails.
        self._path.touch()
        if self._path.stat().st_size > MAX_BYTES:
            self._path.replace(self._path.with_name(OLDER_NAME))
            self._path.touch()
        with self._path.open("r+b") as file:
            size = file.seek(0, 2)
            if goes_on and size > self._last_row_at:
                file.seek(self._last_row_at)
                if self._rows > max(_RESTATE_ROWS, _RESTATE_TIMES * len(activities)):
                    self._told, self._rows = {}, 0
                    file.write(f"{time_s:.2f},,\n".encode())
            else:
                self._told, self._rows = {}, 0
                file.write(b"\n" if size else f"{_HEADER}\n".encode())
            for rover, activity in activities.items():
                if self._told.get(rover) != activity:
                    file.write(f"{time_s:.2f},{rover},{activity}\n".encode())
                    self._rows += 1
            self._last_row_at = file.tell()
            file.write(f"{time_s:.2f},,\n".encode())
        self._told, self._told_s = dict(activities), time_s


def read_activity(folder: Path, since_s: float = -math.inf) -> dict[str, list[Spell]]:
    """Each robot's spells in order. The last of those still in the mission never ends.

    Most of what came before `since_s` is left out.
    """
    spells = defaultdict(list)
    current: dict[str, tuple[Activity, float]] = {}
    down, latest_s = False, 0.0
    for time_s, rover, activity in _rows(_from(_text(folder), since_s)):
        ended = [*current] if down or not rover else [*current.keys() & {rover}]
        for each in ended:
            spells[each].append(Spell(*current.pop(each), time_s))
        current |= dict.fromkeys([rover] if rover else ended, (activity, time_s))
        down, latest_s = not rover, max(latest_s, time_s)
    for rover in current:
        spells[rover].append(Spell(Activity.UNSERVED, latest_s, math.inf))
    return dict(spells)


def _text(folder: Path) -> str:
    texts = []
    for path in (folder / OLDER_NAME, folder / FILE_NAME):
        texts.append(path.read_text("utf-8", "replace") if path.exists() else "")
        first = texts[-1][:200].partition("\n")[0]
        if first != _HEADER and re.search(r"version=\d+$", first):
            raise InputError(f"{path}: is of a newer format; update assist")
    return "\n".join(texts)


def _from(text: str, since_s: float) -> str:
    """From where every robot was last named before the clock first reached this time."""
    start = 0
    for found in _AFRESH.finditer(text):
        end = _ROW.fullmatch(text, text.rfind("\n", 0, found.start()) + 1, found.start() + 2)
        if not end or max(float(end[1]), float(found[1])) >= since_s:
            break
        start = found.start(1)
    return text[start:]


def _rows(text: str) -> Iterator[tuple[float, str, Activity]]:
    """A line that is blank or damaged ends every activity at the last time that could be read."""
    time_s = 0.0
    for line in [*text.splitlines(), ""]:
        row = _ROW.fullmatch(line)
        time_s = float(row[1]) if row else time_s
        if row and row[2]:
            yield time_s, row[2], Activity(row[3])
        else:
            yield time_s, "", Activity.UNSERVED
