"""What each column of a table is: fixed, an indicator, a detail of the row, or of no use."""

import math
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from assist_common.errors import InputError
from assist_data.delimited import Sheet, column_key, from_exact, to_number

COLUMNS = ("event", "operator", "task_type", "difficulty", "score", "duration_s")
SIMULATED = "simulated"
DETAILS = frozenset(
    {"ending", "pickup_s", "charged_s", "lesson", "context", "rover", "policy", "success"}
    | {"block", "sitting", "trial", "clock_time", "time", "time_s", "timestamp", "date"}
    | {"team", "policy_period", "rehearsals", "productivity", "reward"}
)
MAX_COLUMNS = 200
TRUTHS = {
    spell(word): float(word == "true")
    for word in ("true", "false")
    for spell in (str.lower, str.upper, str.title)
}
_CODES = frozenset(sign * (10.0**digits - 1) for digits in range(2, 7) for sign in (1, -1))
_FAR = 3  # A code lies more than this many of the other values' ranges away from them.


@dataclass
class Columns:
    """Positions by name."""

    fixed: dict[str, int] = field(default_factory=dict)
    indicators: dict[str, int] = field(default_factory=dict)
    details: dict[str, int] = field(default_factory=dict)
    missing_codes: dict[str, set[float]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def describes_row(name: str) -> bool:
    return name in DETAILS or name.startswith("questionnaire_")


def read_columns(sheet: Sheet) -> Columns:
    where = f"{sheet.path}: line {sheet.header_line}"
    if len(sheet.header) > MAX_COLUMNS:
        raise InputError(f"{where}: past the limit of {MAX_COLUMNS} columns; remove some")
    columns = Columns()
    others: dict[str, int] = {}
    for place, cell in enumerate(sheet.header):
        kind, name = others, from_exact(cell)
        if name is None:
            name = column_key(cell)
            if not name or name.startswith("unnamed_"):
                continue
            if name in (*COLUMNS, SIMULATED):
                kind = columns.fixed
            elif describes_row(name):
                kind = columns.details
        if kind.setdefault(name, place) != place:
            count = max(2, [*map(column_key, sheet.header)].count(name))
            raise InputError(f"{where}: the column {name} appears {count} times; rename one")
    if missing := [column for column in COLUMNS if column not in columns.fixed]:
        raise InputError(f"{where}: no column {', '.join(missing)}; add it, or mend its name")
    if "context" in columns.details and "lesson" in columns.details:  # A run's: all was measured.
        columns.indicators = _numeric(sheet, others, columns.notices)[0]
    else:
        _sort_out(sheet, others, columns)
    return columns


def _numeric(
    sheet: Sheet, places: dict[str, int], notices: list[str]
) -> tuple[dict[str, int], dict[str, Sequence[float]]]:
    """The columns of mostly numbers, and those numbers. A typing slip in one is reported later."""
    numbers = {name: array("d") for name in places}
    texts: Counter[str] = Counter()
    truths = set()
    for _, cells in sheet.rows():
        for name, place in places.items():
            if (value := TRUTHS.get(cells[place])) is not None:
                truths.add(name)
            elif (value := to_number(cells[place])) is None:
                texts[name] += 1
            if value is not None and not math.isnan(value):
                numbers[name].append(value)
    kept = {name: place for name, place in places.items() if len(numbers[name]) > texts[name]}
    for name in places:
        if name not in kept:
            holds = "holds text" if texts[name] else "is empty"
            notices.append(f"the column {name} {holds} and is ignored")
        elif name in truths:
            notices.append(f"in the column {name}, TRUE is read as 1 and FALSE as 0")
    return kept, dict(numbers)


def _sort_out(sheet: Sheet, others: dict[str, int], columns: Columns) -> None:
    """Set aside what only looks like a measurement."""
    results = {name: columns.fixed[name] for name in COLUMNS[3:]}
    kept, numbers = _numeric(sheet, others, columns.notices)
    for name, place in kept.items():
        if _numbers_rows(name, numbers[name]):
            columns.notices.append(f"the column {name} only numbers the rows and is ignored")
            continue
        columns.indicators[name] = place
        if codes := _missing_codes(numbers[name]):
            columns.missing_codes[name] = codes
            columns.notices.append(f"{_cells_of(name, numbers[name], codes)} are read as missing")
    for name, values in _numeric(sheet, results, [])[1].items():
        if codes := _missing_codes(values):
            raise InputError(
                f"{sheet.path}: {_cells_of(name, values, codes)} look like a code for missing; "
                f"remove those rows or, if it was measured, write it as {min(codes):g}.001"
            )


def _cells_of(name: str, values: Sequence[float], codes: set[float]) -> str:
    count = sum(value in codes for value in values)
    shown = " or ".join(f"{code:g}" for code in sorted(codes))
    return f"the {count} cells of {name} that hold {shown}, far from all the others,"


def _numbers_rows(name: str, values: Sequence[float]) -> bool:
    """1, 2, 3, ... or, under a name that R or pandas gives them, what sorting left of those."""
    if name in ("x", "index", "row", "row_names"):
        return all(map(float.is_integer, values)) and len(set(values)) == len(values)
    return len(values) >= 5 and all(v == values[0] + n and v <= n + 1 for n, v in enumerate(values))


def _missing_codes(values: Sequence[float]) -> set[float]:
    present = set(values)
    rest = present - _CODES
    if len(rest) < 2:
        return set()
    low, high = min(rest), max(rest)
    reach = _FAR * (high - low)
    below, above = min(low - reach, _FAR * low, 0), max(high + reach, _FAR * high, 0)
    return {code for code in present & _CODES if not below <= code <= above or code < 0 <= low}
