"""What each column of a table is: fixed, an indicator, a detail of the row, or of no use."""

import math
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from assist_common.errors import InputError
from assist_data.cells import split_unit
from assist_data.column_names import (
    COLUMNS,
    DURATION,
    DURATIONS,
    INDICATORS,
    SIMULATED,
    Reading,
    describes_row,
    listed,
    probable_columns,
    usual_columns,
)
from assist_data.delimited import Sheet, column_key, from_exact, to_number

MAX_COLUMNS, MAX_INDICATORS = 2000, 200
TRUTHS = {
    spell(word): float(word == "true")
    for word in ("true", "false")
    for spell in (str.lower, str.upper, str.title)
}
_CODES = frozenset(sign * (10.0**digits - 1) for digits in range(2, 7) for sign in (1, -1))
_FAR = 3  # A code lies more than this many of the other values' ranges away from them.
_WITHOUT = {
    "operator": "all rows count as one person's",
    "task_type": "all tasks count as one type",
    "difficulty": "all tasks count as equally hard",
    "score": "every attempt counts as a success",
}


@dataclass
class Columns:
    """Positions by name."""

    fixed: dict[str, int] = field(default_factory=dict)
    indicators: dict[str, int] = field(default_factory=dict)
    details: dict[str, int] = field(default_factory=dict)
    unit: str | None = None  # Of the durations.
    missing_codes: dict[str, set[float]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def read_columns(sheet: Sheet, reading: Reading, *, one_of_several: bool) -> Columns:
    """`one_of_several` sheets may go without an operator, who is then its name."""
    if len(sheet.header) > MAX_COLUMNS:
        raise InputError(f"{sheet.at()}: past the limit of {MAX_COLUMNS} columns; remove some")
    columns = Columns()
    others = _by_name(sheet, reading, columns)
    if reading.is_log:
        columns.fixed.pop("event", None)
        _take_usual(sheet, columns)
    _note_absent(sheet, reading, columns, one_of_several)
    if not reading.is_log:
        _take_indicators(sheet, reading, columns, others)
    if not {"context", "lesson"} <= columns.details.keys():  # In a run's, all was measured.
        _find_codes(sheet, columns)
    return columns


def _by_name(sheet: Sheet, reading: Reading, columns: Columns) -> dict[str, int]:
    """Place the fixed columns and the details, and return the others."""
    given = [(ours, _place_of(sheet, ours, theirs)) for ours, theirs in reading.columns.items()]
    taken = {DURATION if ours in DURATIONS else ours for ours, _ in given}
    others: dict[str, int] = {}
    named = []
    for place, cell in enumerate(sheet.header):
        name, (stem, unit) = column_key(cell), split_unit(cell)
        if (exact := from_exact(cell)) is not None:
            others[exact] = place
        elif name and not name.startswith("unnamed_") and place not in dict(given).values():
            named.append((DURATION if stem == "duration" and unit else name, place))
    if DURATION in (keys := [*map(column_key, sheet.header)]):
        named = [(name, at) for name, at in named if name != DURATION or keys[at] == DURATION]
    for name, place in (*given, *(each for each in named if each[0] not in taken)):
        kind = columns.details if describes_row(name) else others
        if name in DURATIONS:  # The table knows its unit better than the user does.
            columns.unit = split_unit(sheet.header[place])[1] or DURATIONS[name]
            columns.fixed.setdefault(DURATION, place)
            first = columns.fixed[DURATION]
        else:
            first = (columns.fixed if name in (*COLUMNS, SIMULATED) else kind).setdefault(
                name, place
            )
        used = name in (*COLUMNS, SIMULATED, *INDICATORS, *reading.indicators, *reading.mentioned)
        if first != place and used:
            count = max(2, keys.count(name))
            raise InputError(f"{sheet.at()}: the column {name} appears {count} times; rename one")
    return others


def _place_of(sheet: Sheet, ours: str, theirs: str) -> int:
    names = list(enumerate(sheet.header))
    found = [place for place, cell in names if cell == theirs]
    found = found or [at for at, cell in names if column_key(cell) == column_key(theirs) != ""]
    found = found or [place for place, _ in names if str(place + 1) == theirs]
    if len(found) != 1:
        raise InputError(
            f"{sheet.at()}: {len(found) or 'no'} columns are called {theirs!r:.60}; for {ours}, "
            f"use a number from 1, or one of: {listed(sheet)}"
        )
    return found[0]


def _free(sheet: Sheet, columns: Columns) -> list[int]:
    return [at for at, cell in enumerate(sheet.header) if cell and at not in columns.fixed.values()]


def _take_usual(sheet: Sheet, columns: Columns) -> None:
    taken = []
    for name in COLUMNS:
        found = [] if name in columns.fixed else usual_columns(sheet, name, _free(sheet, columns))
        if len(found) == 1:
            columns.fixed[name], theirs = found[0], sheet.header[found[0]]
            columns.unit = split_unit(theirs)[1] if name == DURATION else columns.unit
            taken.append(f"{theirs!r} as {name}")
    if taken:
        columns.notices.append(f"the columns are read so: {', '.join(taken)}")


def _note_absent(sheet: Sheet, reading: Reading, columns: Columns, one_of_several: bool) -> None:
    wanted = [name for name in COLUMNS if name != "event" or not reading.is_log]
    absent = [name for name in wanted if name not in columns.fixed]
    probable = probable_columns(sheet, absent, _free(sheet, columns))
    without = (
        _WITHOUT | {"operator": "each file or sheet is one person"} if one_of_several else _WITHOUT
    )
    missing = [n for n in absent if n in reading.needs and not (n == "operator" and one_of_several)]
    if missing:
        options = reading.naming(probable | {n: "NAME" for n in missing if n not in probable})
        units = f" ({', '.join([*DURATIONS][1:])} if it is not in seconds)"
        raise InputError(
            f"{sheet.at()}: no column {', '.join(missing)} among {listed(sheet)}; say which holds "
            f"each{units if DURATION in missing else ''}, probably with {options}"
        )
    for name in filter(without.__contains__, absent):
        cure = f"; perhaps add {reading.naming({name: probable[name]})}" if name in probable else ""
        columns.notices.append(f"there is no column {name}, so {without[name]}{cure}")


def _take_indicators(
    sheet: Sheet, reading: Reading, columns: Columns, others: dict[str, int]
) -> None:
    """A column may have been measured after the attempt, so an unknown one must be asked for."""
    numbers = _numbers(sheet, others)
    for name in reading.indicators:
        if name not in numbers:
            cure = f"name one of: {', '.join(numbers)}" if numbers else "name none"
            raise InputError(f"{sheet.at()}: has no indicator {name!r:.60}; {cure}")
    asked = {*INDICATORS, *reading.indicators, *reading.mentioned}
    chosen = {n: at for n, at in others.items() if n in asked or at in _declared(sheet)}
    columns.indicators = {name: place for name, place in chosen.items() if name in numbers}
    if len(columns.indicators) > MAX_INDICATORS:
        raise InputError(f"{sheet.at()}: past the limit of {MAX_INDICATORS} indicators; use fewer")
    columns.details |= {n: others[n] for n in others if n in reading.mentioned and n not in numbers}
    if texts := [sheet.header[others[n]] for n in others if n not in (*numbers, *columns.details)]:
        columns.notices.append(f"ignored, since they hold text or nothing: {', '.join(texts)}")
    if unused := [sheet.header[others[name]] for name in numbers if name not in chosen]:
        option = "start_from_indicators: [NAME]" if reading.in_mission else "--indicators NAME"
        columns.notices.append(
            f"not used, since they may have been measured after the attempt: {', '.join(unused)}; "
            f"for one that was measured before it, add {option}"
        )


def _declared(sheet: Sheet) -> range:
    """Our own tables start with the fixed columns, and have their indicators up to `simulated`."""
    ours = sheet.header[: len(COLUMNS)] == COLUMNS and SIMULATED in sheet.header
    return range(len(COLUMNS), sheet.header.index(SIMULATED) if ours else 0)


def _numbers(sheet: Sheet, places: dict[str, int]) -> dict[str, Sequence[float]]:
    """The columns of mostly numbers. A typing slip in one is reported later."""
    numbers = {name: array("d") for name in places}
    texts: Counter[str] = Counter()
    for _, cells in sheet.rows() if places else ():
        for name, place in places.items():
            value = TRUTHS.get(cells[place])
            if value is None and (value := to_number(cells[place])) is None:
                texts[name] += 1
            elif not math.isnan(value):
                numbers[name].append(value)
    return {name: values for name, values in numbers.items() if len(values) > texts[name]}


def _find_codes(sheet: Sheet, columns: Columns) -> None:
    for name, values in _numbers(sheet, columns.indicators).items():
        if codes := _missing_codes(values):
            columns.missing_codes[name] = codes
            columns.notices.append(f"{_cells_of(name, values, codes)} are read as missing")
    results = {name: place for name, place in columns.fixed.items() if name in COLUMNS[3:]}
    for name, values in _numbers(sheet, results).items():
        if codes := _missing_codes(values):
            measured = f" or, if it was measured, write it as {min(codes):g}.001"
            raise InputError(
                f"{sheet.path}: {_cells_of(name, values, codes)} look like a code for missing; "
                f"remove those rows{measured if min(codes) > 0 else ''}"
            )


def _cells_of(name: str, values: Sequence[float], codes: set[float]) -> str:
    count = sum(value in codes for value in values)
    shown = " or ".join(f"{code:g}" for code in sorted(codes))
    return f"the {count} cells of {name} that hold {shown}, far from all the others,"


def _missing_codes(values: Sequence[float]) -> set[float]:
    present = set(values)
    rest = present - _CODES
    if len(rest) < 2:
        return set()
    low, high = min(rest), max(rest)
    reach = _FAR * (high - low)
    below, above = min(low - reach, _FAR * low, 0), max(high + reach, _FAR * high, 0)
    return {code for code in present & _CODES if not below <= code <= above or code < 0 <= low}
