"""The table that studies write and evaluation reads: one row per event and operator."""

import csv
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from assist_common.errors import InputError
from assist_data.columns import COLUMNS, SIMULATED, TRUTHS, Columns, describes_row, read_columns
from assist_data.delimited import (
    SEPARATORS,
    Sheet,
    as_text,
    column_key,
    exact,
    find_sheet,
    from_exact,
    from_text,
    read_text,
    to_number,
)
from assist_data.output import new_file

RUN_TABLE = "recoveries.csv"
MAX_ROWS = 1_000_000
MAX_MAGNITUDE = 1e30

_LABELS = dict.fromkeys(("yes", "true", "1", "1.0", "simulated"), True) | dict.fromkeys(
    ("no", "false", "0", "0.0", ""), False
)


@dataclass(frozen=True, slots=True)
class Row:
    """One operator's attempt at one event. Missing indicators are absent.

    `details` has the cells that describe the row, such as its block or its ending.
    """

    event: str
    operator: str
    task_type: str
    difficulty: float
    score: float
    duration_s: float
    indicators: Mapping[str, float] = field(default_factory=dict)
    simulated: bool = False
    line: int = field(default=0, compare=False)
    details: Mapping[str, str] = field(default_factory=dict)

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
    details = list(dict.fromkeys(name for row in rows for name in row.details))
    header = [*COLUMNS, *(n if _is_plain_indicator(n) else exact(n) for n in names), SIMULATED]
    write_csv(path, header + details, (_cells(row, names, details) for row in rows))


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
    text = read_text(path)
    expected = f"a line that names the columns {','.join(COLUMNS)}"
    # Spaces separate only where nothing else can, as in what R writes by default.
    first = text[: text.find("\n")]
    spaced = set(COLUMNS) <= set(first.replace('"', "").split(" ")) and "," not in first
    sheet = find_sheet(path, text, _is_header, expected, " " if spaced else SEPARATORS)
    if (lines := text.rstrip().count("\n") + 1) - sheet.header_line > MAX_ROWS:
        raise InputError(f"{path}: line {lines}: past the limit of {MAX_ROWS} rows; split it")
    sheet = sheet.past_row_names()
    columns = read_columns(sheet)
    rows, notices = [], list(columns.notices)
    for line, cells in sheet.rows():
        event, operator = (cells[columns.fixed[name]] for name in COLUMNS[:2])
        if event.lower() in ("total", "sum", "average") and not operator:
            notices.append(f"line {line} is a summary row and is ignored")
        else:
            rows.append(_row(sheet, line, cells, columns))
    notices += _check_rows(path, rows)
    return Table(path, _in_event_order(rows), tuple(columns.indicators), tuple(notices))


def _cells(row: Row, names: Sequence[str], details: Sequence[str]) -> list[object]:
    return [
        *(n if _reads_back(n) else exact(n) for n in (row.event, row.operator, row.task_type)),
        *(row.difficulty, row.score, row.duration_s),
        *(row.indicators.get(name, math.nan) for name in names),
        "yes" if row.simulated else "no",
        *(row.details.get(name, "") for name in details),
    ]


def _reads_back(name: str) -> bool:
    """A name such as `1,5` would make the reader take the table's points for thousands marks."""
    misleads = "," in name and name.strip("+-0123456789.,eE") == ""
    return name.isprintable() and _name(as_text(name).strip()) == name and not misleads


def _is_plain_indicator(name: str) -> bool:
    taken = name in (*COLUMNS, SIMULATED, "") or name.startswith("unnamed_") or describes_row(name)
    return column_key(name) == name and not taken


def _cell(value: object) -> object:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0") if math.isfinite(value) else ""
    return as_text(value) if isinstance(value, str) else value


def _is_header(cells: list[str]) -> bool:
    return len(set(map(column_key, cells)) & set(COLUMNS)) >= 3


def _row(sheet: Sheet, line: int, row: list[str], columns: Columns) -> Row:
    where = f"{sheet.path}: line {line}"
    cells = {name: row[place] for name, place in columns.fixed.items()}
    values = {name: sheet.number(cells[name], line, name) for name in COLUMNS[3:]}
    known = {}
    for name, place in columns.indicators.items():
        value = TRUTHS.get(cell := row[place])
        value = sheet.number(cell, line, name) if value is None else value
        if not math.isnan(value) and value not in columns.missing_codes.get(name, ()):
            known[name] = value
    for name in COLUMNS:
        if not cells[name] or math.isnan(values.get(name, 0.0)):
            raise InputError(f"{where}: {name} is blank; fill it in, or remove the row")
    for name, value in (*values.items(), *known.items()):
        if abs(value) > MAX_MAGNITUDE:
            raise InputError(f"{where}: {name} is past {MAX_MAGNITUDE:g}; use a larger unit")
    difficulty, score, duration_s = values.values()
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
    details = {name: from_text(row[at]) for name, at in columns.details.items() if row[at]}
    simulated = _LABELS[label.lower()]
    return Row(
        event, operator, task_type, difficulty, score, duration_s, known, simulated, line, details
    )


def _name(cell: str) -> str:
    name = from_exact(cell)
    return unicodedata.normalize("NFC", from_text(cell)) if name is None else name


def _check_rows(path: Path, rows: Sequence[Row]) -> list[str]:
    """A live run, with one row an event, may truly have both `Dock` and `dock`."""
    is_live = len({row.event for row in rows}) == len(rows)
    attempts: dict[tuple[str, str], Row] = {}
    events: dict[str, Row] = {}
    spellings: dict[tuple[str, str], Row] = {}
    notices = {}
    for row in rows:
        where = f"{path}: line {row.line}"
        for column in ("operator", "task_type"):
            name = getattr(row, column)
            other = spellings.setdefault((column, name.casefold()), row)
            if getattr(other, column) != name:
                twins = f"{column} {name!r} is {getattr(other, column)!r} on line {other.line}"
                if not is_live:
                    raise InputError(f"{where}: {twins}; spell them alike, or rename one")
                notices[column, name] = f"{twins}; they count as two"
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
    return list(notices.values())


def _in_event_order(rows: list[Row]) -> tuple[Row, ...]:
    events = list(dict.fromkeys(row.event for row in rows))
    numbers = {event: to_number(event) for event in events}
    if all(number is not None and not math.isnan(number) for number in numbers.values()):
        events.sort(key=lambda event: numbers[event] or 0.0)
    rank = {event: place for place, event in enumerate(events)}
    return tuple(sorted(rows, key=lambda row: rank[row.event]))
