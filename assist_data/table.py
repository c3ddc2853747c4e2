"""The table that studies write and evaluation reads: one row per event and operator."""

import csv
import io
import math
import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, groupby
from pathlib import Path
from typing import TextIO

from assist_common.errors import InputError
from assist_common.progress import shown
from assist_data.cells import UNITS_S, VERDICTS, written_s
from assist_data.column_names import COLUMNS, DURATION, SIMULATED, Reading, describes_row
from assist_data.columns import TRUTHS, Columns, read_columns
from assist_data.delimited import (
    BLANKS,
    Sheet,
    as_text,
    column_key,
    exact,
    from_exact,
    from_text,
    to_number,
)
from assist_data.output import new_file
from assist_data.sheets import read_sheets

RUN_TABLE = "recoveries.csv"
MAX_ROWS = 1_000_000
MAX_MAGNITUDE = 1e30
UNNAMED = "unnamed"  # An operator or a task type that the table does not give.

_RECORDS = ("journal.sqlite", "bag", "metadata.yaml", "protocol.yaml", "subject.yaml", "team.yaml")
_SUMS = ("total", "totals", "grand total", "sum", "average")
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
    source: str = field(default="line", compare=False)  # Its file, and the word for a line.

    @property
    def where(self) -> str:
        return f"{self.source} {self.line}"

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


def indicators_line(names: Iterable[str]) -> str:
    return f"Indicators in use: {', '.join(names) or 'none'}."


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
        _write_rows(file, chain([header], rows))


def csv_cell(value: object) -> str:
    """As `write_csv` writes it, for a long file that repeats a few values."""
    _write_rows(line := io.StringIO(), [[value]])
    return line.getvalue().removesuffix("\n")


def _write_rows(file: TextIO, rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def is_recorded(path: Path) -> bool:
    """Whether it is the folder of a run, a bag, a study or a subject, and not one of tables."""
    return any((path / name).exists() for name in _RECORDS)


def read_table(path: Path, reading: Reading | None = None) -> Table:
    """A file, a folder of files, or the table in a run's folder. It may have no rows."""
    reading = reading or Reading()
    if (path / RUN_TABLE).is_file():
        path = path / RUN_TABLE
    elif is_recorded(path):
        raise InputError(
            f"{path}: has no table yet; make one with `assist export {shlex.quote(str(path))} "
            "--out table.csv`, and give that"
        )
    rows: list[Row] = []
    notices: list[str] = []
    indicators: dict[str, int] = {}
    sheets, lines = [], 0
    for sheet in read_sheets(path, reading.knows, notices):
        sheets.append(sheet)
        lines += sheet.text.rstrip().count("\n") + 1 - sheet.header_line
        if lines > MAX_ROWS:
            raise InputError(f"{path}: past the limit of {MAX_ROWS} rows; give a part of it")
    numbers, several = map(str, count(1)), len(sheets) > 1 or path.is_dir()
    for sheet in sheets:
        columns = read_columns(sheet, reading, one_of_several=several)
        person = sheet.path.stem if several else UNNAMED
        rows += shown(_rows(sheet, columns, reading, person, numbers), "reading", "rows")
        indicators |= columns.indicators
        notices += columns.notices
    notices += _check_rows(rows)
    return Table(path, _in_event_order(rows), tuple(indicators), tuple(dict.fromkeys(notices)))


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
    return column_key(name) == name and not taken and not name.startswith("duration_")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0") if math.isfinite(value) else ""
    return as_text(value) if isinstance(value, str) else value


def _rows(
    sheet: Sheet, columns: Columns, reading: Reading, person: str, numbers: Iterator[str]
) -> Iterator[Row]:
    absent = {"operator": person, "task_type": UNNAMED, "difficulty": "1", "score": "1"}
    source, left_out = f"{sheet.path}: {sheet.noun}", []
    for line, row in sheet.rows():
        given = {name: row[place] for name, place in columns.fixed.items()}
        label = next(filter(None, row))
        if label.lower() in _SUMS and given.get("operator", "") in ("", label):
            columns.notices.append(f"{sheet.noun} {line} is a summary row and is ignored")
            continue
        if reading.is_log:
            given = {name: cell for name, cell in given.items() if cell or name in COLUMNS[4:]}
        cells = absent | given
        blank = [n for n in COLUMNS if n in given and _is_blank(n, given[n])]
        lacks_result = any(name in blank for name in COLUMNS[4:])
        is_no_attempt = all(n in blank for n in COLUMNS if n in given and n != "operator")
        timeless = (
            reading.is_log and not re.search("[1-9]", cells[DURATION]) and "0" in cells[DURATION]
        )
        if is_no_attempt or timeless or (lacks_result and reading.drop_blank):
            left_out.append(str(line))
        elif blank:
            option = ", or add --drop-blank" if lacks_result and not reading.in_mission else ""
            raise InputError(
                f"{sheet.at(line)}: {blank[0]} is blank; fill it in, or remove the row{option}"
            )
        else:
            cells["event"] = given.get("event") or next(numbers)
            yield _row(sheet, line, row, cells, columns, source)
    if left_out:
        columns.notices.append(
            f"left out {len(left_out)} rows of {sheet.path.name} with no score or duration: "
            f"{sheet.noun} {', '.join(left_out[:8])}{' and more' if left_out[8:] else ''}"
        )


def _is_blank(name: str, cell: str) -> bool:
    return cell.lower() in BLANKS if name in COLUMNS[3:] else not cell


def _row(
    sheet: Sheet, line: int, row: list[str], cells: dict[str, str], columns: Columns, source: str
) -> Row:
    where = sheet.at(line)
    difficulty = sheet.number(cells["difficulty"], line, "difficulty")
    if (score := VERDICTS.get(cells["score"].lower())) is None:
        score = sheet.number(cells["score"], line, "score")
    duration_s = _duration_s(sheet, line, cells[DURATION], columns.unit)
    known = {}
    for name, place in columns.indicators.items():
        value = TRUTHS.get(cell := row[place])
        value = sheet.number(cell, line, name) if value is None else value
        if not math.isnan(value) and value not in columns.missing_codes.get(name, ()):
            known[name] = value
    results = zip(COLUMNS[3:], (difficulty, score, duration_s), strict=True)
    for name, value in (*results, *known.items()):
        if not abs(value) <= MAX_MAGNITUDE:
            raise InputError(f"{where}: {name} is past {MAX_MAGNITUDE:g}; use a larger unit")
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
    attempt = event, operator, task_type, difficulty, score, duration_s
    return Row(*attempt, known, _LABELS[label.lower()], line, details, source)


def _duration_s(sheet: Sheet, line: int, cell: str, unit: str | None) -> float:
    if unit and to_number(cell) is not None:
        return UNITS_S[unit] * sheet.number(cell, line, DURATION)
    if (duration_s := written_s(cell, unit)) is None:
        plain = f", or a number of {unit}" if unit else ""
        raise InputError(
            f"{sheet.at(line)}: {DURATION} is {cell[:40]!r}; write it like 00:02:23{plain}"
        )
    return duration_s


def _name(cell: str) -> str:
    name = from_exact(cell)
    return unicodedata.normalize("NFC", from_text(cell)) if name is None else name


def _check_rows(rows: Sequence[Row]) -> list[str]:
    """A live run, with one row an event, may truly have both `Dock` and `dock`."""
    is_live = len({row.event for row in rows}) == len(rows)
    attempts: dict[tuple[str, str], Row] = {}
    events: dict[str, Row] = {}
    spellings: dict[tuple[str, str], Row] = {}
    notices = {}
    for row in rows:
        where = row.where
        for column in ("operator", "task_type"):
            name = getattr(row, column)
            other = spellings.setdefault((column, name.casefold()), row)
            if getattr(other, column) != name:
                twins = f"{column} {name!r} is {getattr(other, column)!r} on {_beside(row, other)}"
                if not is_live:
                    raise InputError(f"{where}: {twins}; spell them alike, or rename one")
                notices[column, name] = f"{twins}; they count as two"
        if (twin := attempts.setdefault((row.event, row.operator), row)) is not row:
            raise InputError(
                f"{where}: event {row.event!r} and operator {row.operator!r} are a duplicate of "
                f"{_beside(row, twin)}; remove one of the rows, or give it an event of its own"
            )
        first = events.setdefault(row.event, row)
        if (first.task_type, first.difficulty) != (row.task_type, row.difficulty):
            raise InputError(
                f"{where}: event {row.event!r} is {row.task_type!r:.60} at difficulty "
                f"{row.difficulty:g}, but {first.task_type!r:.60} at {first.difficulty:g} on "
                f"{_beside(row, first)}; give each subtask its own event"
            )
    return list(notices.values())


def _beside(row: Row, other: Row) -> str:
    """Where `other` is, in a message that has named the file of `row`."""
    return other.where.rpartition(": ")[2] if other.source == row.source else other.where


def _in_event_order(rows: list[Row]) -> tuple[Row, ...]:
    events = list(dict.fromkeys(row.event for row in rows))
    numbers = {event: to_number(event) for event in events}
    if all(number is not None and not math.isnan(number) for number in numbers.values()):
        events.sort(key=lambda event: numbers[event] or 0.0)
    rank = {event: place for place, event in enumerate(events)}
    return tuple(sorted(rows, key=lambda row: rank[row.event]))
