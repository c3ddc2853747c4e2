"""The table that studies write and evaluation reads: one row per event and operator."""

import csv
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from assist_common.errors import InputError
from assist_data.delimited import Sheet, as_text, column_key, from_text, read_sheet, to_number
from assist_data.output import new_file

COLUMNS = ("event", "operator", "task_type", "difficulty", "score", "duration_s")
SIMULATED = "simulated"
RUN_TABLE = "recoveries.csv"
MAX_COLUMNS = 200
MAX_ROWS = 1_000_000
MAX_MAGNITUDE = 1e30

_LABELS = dict.fromkeys(("yes", "true", "1", "1.0", "simulated"), True) | dict.fromkeys(
    ("no", "false", "0", "0.0", ""), False
)


@dataclass(frozen=True, slots=True)
class Row:
    """One operator's attempt at one event. Missing indicators are absent."""

    event: str
    operator: str
    task_type: str
    difficulty: float
    score: float
    duration_s: float
    indicators: Mapping[str, float] = field(default_factory=dict)
    simulated: bool = False
    line: int = field(default=0, compare=False)

    @property
    def productivity(self) -> float:
        return self.score / self.duration_s


@dataclass(frozen=True)
class Table:
    """Rows by event: in numeric order when events are numbers, else as they first appear."""

    path: Path
    rows: tuple[Row, ...]
    indicators: tuple[str, ...]
    notices: tuple[str, ...] = ()

    @property
    def simulated(self) -> bool:
        return any(row.simulated for row in self.rows)

    @property
    def operators(self) -> tuple[str, ...]:
        return tuple(sorted({row.operator for row in self.rows}))

    def events(self) -> list[list[Row]]:
        return [list(rows) for _, rows in groupby(self.rows, key=lambda row: row.event)]


def write_table(path: Path, rows: Iterable[Row]) -> None:
    """Write a new file. An existing one is an error."""
    rows = list(rows)
    names = list(dict.fromkeys(name for row in rows for name in row.indicators))
    write_csv(path, [*COLUMNS, *names, SIMULATED], (_cells(row, names) for row in rows))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a new CSV file in which text stays text and NaN is blank."""
    with new_file(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def read_table(path: Path) -> Table:
    """A full or partial table, or the table in a run's folder. It may have no rows."""
    if path.is_dir():
        path = path / RUN_TABLE
    sheet = read_sheet(path, _is_header, f"a line that names the columns {','.join(COLUMNS)}")
    places = _places(sheet)
    indicators, notices = _indicator_columns(sheet, places)
    rows = []
    for line, cells in sheet.rows():
        if line - sheet.header_line > MAX_ROWS:
            raise InputError(f"{path}: line {line}: past the limit of {MAX_ROWS} rows; split it")
        named = {name: cells[place] for name, place in places.items()}
        if named["event"].lower() in ("total", "sum", "average") and not named["operator"]:
            notices.append(f"line {line} is a summary row and is ignored")
        else:
            rows.append(_row(sheet, line, named, indicators))
    _check_rows(path, rows)
    return Table(path, _in_event_order(rows), indicators, tuple(notices))


def _cells(row: Row, names: Sequence[str]) -> list[object]:
    fixed = [getattr(row, column) for column in COLUMNS]
    values = [row.indicators.get(name, math.nan) for name in names]
    return [*fixed, *values, "yes" if row.simulated else "no"]


def _cell(value: object) -> object:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0") if math.isfinite(value) else ""
    return as_text(value) if isinstance(value, str) else value


def _is_header(cells: list[str]) -> bool:
    return len(set(map(column_key, cells)) & set(COLUMNS)) >= 3


def _places(sheet: Sheet) -> dict[str, int]:
    """Column name -> position. Indicators keep their spelling when it is already a plain name."""
    where = f"{sheet.path}: line {sheet.header_line}"
    if len(sheet.header) > MAX_COLUMNS:
        raise InputError(f"{where}: past the limit of {MAX_COLUMNS} columns; remove some")
    keys = [column_key(name) for name in sheet.header]
    for key, count in Counter(keys).items():
        if key and count > 1:
            raise InputError(f"{where}: the column {key} appears {count} times; rename one")
    if missing := [column for column in COLUMNS if column not in keys]:
        raise InputError(f"{where}: no column {', '.join(missing)}; add it, or mend its name")
    return {key: place for place, key in enumerate(keys) if key and not key.startswith("unnamed_")}


def _indicator_columns(sheet: Sheet, places: dict[str, int]) -> tuple[tuple[str, ...], list[str]]:
    """A column of mostly numbers is an indicator, so a typing slip in it is reported later."""
    extra = {name: place for name, place in places.items() if name not in (*COLUMNS, SIMULATED)}
    numbers: Counter[str] = Counter()
    texts: Counter[str] = Counter()
    for _, cells in sheet.rows():
        for name, place in extra.items():
            value = to_number(cells[place])
            if value is None:
                texts[name] += 1
            elif not math.isnan(value):
                numbers[name] += 1
    kept = tuple(name for name in extra if numbers[name] > texts[name])
    notices = [
        f"the column {name} {'holds text' if texts[name] else 'is empty'} and is ignored"
        for name in extra
        if name not in kept
    ]
    return kept, notices


def _row(sheet: Sheet, line: int, cells: dict[str, str], indicators: Sequence[str]) -> Row:
    where = f"{sheet.path}: line {line}"
    values = {name: sheet.number(cells[name], line, name) for name in (*COLUMNS[3:], *indicators)}
    for name in COLUMNS:
        if not cells[name] or math.isnan(values.get(name, 0.0)):
            raise InputError(f"{where}: {name} is blank; fill it in, or remove the row")
    for name, value in values.items():
        if abs(value) > MAX_MAGNITUDE:
            raise InputError(f"{where}: {name} is past {MAX_MAGNITUDE:g}; use a larger unit")
    difficulty, score, duration_s = (values.pop(name) for name in COLUMNS[3:])
    if duration_s < 1 / MAX_MAGNITUDE:
        raise InputError(f"{where}: duration_s is {duration_s:g}; it must be above 0")
    if score < 0:
        raise InputError(f"{where}: score is {score:g}; it must be 0 or more")
    label = cells.get(SIMULATED, "")
    if label.lower() not in _LABELS:
        raise InputError(f"{where}: {SIMULATED} is {label[:40]!r}; write yes or no")
    event, operator, task_type = (_name(cells[name]) for name in COLUMNS[:3])
    if (number := to_number(event)) is not None and number.is_integer() and not event.isdigit():
        event = str(int(sheet.number(event, line, "event")))
    known = {name: value for name, value in values.items() if not math.isnan(value)}
    simulated = _LABELS[label.lower()]
    return Row(event, operator, task_type, difficulty, score, duration_s, known, simulated, line)


def _name(cell: str) -> str:
    return unicodedata.normalize("NFC", from_text(cell))


def _check_rows(path: Path, rows: Sequence[Row]) -> None:
    attempts: dict[tuple[str, str], Row] = {}
    events: dict[str, Row] = {}
    spellings: dict[tuple[str, str], Row] = {}
    for row in rows:
        where = f"{path}: line {row.line}"
        for column in ("operator", "task_type"):
            name = getattr(row, column)
            other = spellings.setdefault((column, name.casefold()), row)
            if getattr(other, column) != name:
                raise InputError(
                    f"{where}: {column} {name!r} is {getattr(other, column)!r} on line "
                    f"{other.line}; spell them alike, or rename one"
                )
        if (twin := attempts.setdefault((row.event, row.operator), row)) is not row:
            raise InputError(
                f"{where}: event {row.event!r} and operator {row.operator!r} are a duplicate of "
                f"line {twin.line}; remove one of the rows"
            )
        first = events.setdefault(row.event, row)
        if (first.task_type, first.difficulty) != (row.task_type, row.difficulty):
            raise InputError(
                f"{where}: event {row.event!r} is {row.task_type!r:.60} at difficulty "
                f"{row.difficulty:g}, but {first.task_type!r:.60} at {first.difficulty:g} on line "
                f"{first.line}; give each subtask its own event"
            )


def _in_event_order(rows: list[Row]) -> tuple[Row, ...]:
    events = list(dict.fromkeys(row.event for row in rows))
    numbers = {event: to_number(event) for event in events}
    if all(number is not None and not math.isnan(number) for number in numbers.values()):
        events.sort(key=lambda event: numbers[event] or 0.0)
    rank = {event: place for place, event in enumerate(events)}
    return tuple(sorted(rows, key=lambda row: rank[row.event]))
