"""Find a table's header, and what its columns hold."""

import itertools
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.units import GSR, HEART_RATE, RR, TIME, UNITS, find_unit
from assist_data.delimited import MAX_TITLE_LINES, Sheet, column_key, find_sheet, to_number
from physio_bridge.recordings.clock import stamp_s
from physio_bridge.recordings.model import Layout, option, short

_WORDS = {
    TIME: r"time|timestamp[a-z]*|datetime|elapsed|^t|^seconds",
    RR: r"rri?|rrs|r_r|ibi|ppi|(rr|pp|nn|beat|interbeat)_?intervals?",
    GSR: r"gsr|eda|scl|(skin_?)?(conductance|resistance)",
    HEART_RATE: r"hr|heart_?rate|bpm|pulse|ppgtohr",
}
_NAMES = {signal: re.compile(rf"(^|_)({words})(_|$)") for signal, words in _WORDS.items()}
_NOT_A_SIGNAL = re.compile(r"(^|_)(range|quality|status|error|uncal|variability|zone)(_|$)")
_UNIT_PLACES = (r"[\[(]([^\[\]()]+)[\])]", r"[_ /,]([^_ /,]+)$", r"[a-z]([A-Z][a-zA-Z]*)$", "(.+)")


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    below: tuple[str, ...]  # Its cells in the rows between header and data, such as CAL and uS.
    first: str = ""  # Its cell in the first row of data.

    def unit(self, signal: str) -> str | None:
        """The unit of `signal` that the file states for this column."""
        stated, name = [*self.below], unicodedata.normalize("NFKC", self.name)
        stated += [found for place in _UNIT_PLACES for found in re.findall(place, name)]
        texts = (text.strip("[]()") for text in stated)
        return next((text for text in texts if find_unit(signal, text)), None)

    def holds(self, signal: str) -> bool:
        key = column_key(self.name)
        uncalibrated = {"raw", "uncal"} & {cell.lower() for cell in self.below}
        return bool(_NAMES[signal].search(key)) and not (uncalibrated or _NOT_A_SIGNAL.search(key))


def head(path: Path, text: str) -> list[Sheet]:
    """Each of the first lines that has content, as if it were the header."""
    lines = itertools.islice(re.finditer(r"(.*)\n?", text), MAX_TITLE_LINES)
    sheets = []
    for number, match in enumerate(lines, start=1):
        if (line := match[1][:100_000]).strip(' \t,;|"'):
            sheet = find_sheet(path, line, _splits_numbers_whole, "a header row")
            separator = sheet.separator if sheet.separator in line else ";"
            sheets.append(replace(sheet, text=text, separator=separator, header_line=number))
    return sheets


def _splits_numbers_whole(cells: list[str]) -> bool:
    """In 0,5;0,8 the commas outnumber the separator."""
    return not any(re.fullmatch(r"\d+[;\t|] *[\w-]+", cell) for cell in cells)


def is_data(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and (to_number(cell), stamp_s(cell)) != (None, None)


def find_header(sheets: list[Sheet], layout: Layout) -> Sheet | None:
    """The line that names the most signals. A title may name one too, so the later wins ties."""
    asked = {column_key(name) for name in layout.columns.values()}

    def score(sheet: Sheet) -> int:
        if any(map(is_data, sheet.header)):
            return 0
        return sum(
            column_key(name) in asked or any(Column(0, name, ()).holds(each) for each in _NAMES)
            for name in sheet.header
        )

    scores = [*map(score, sheets), 0, 0]
    named = [
        (scores[n], n)
        for n in range(len(sheets))
        # Polar Flow puts a summary, with a header and one row, above the samples.
        if scores[n] and not (scores[n + 2] and any(map(is_data, sheets[n + 1].header)))
    ]
    if not named:
        return None
    best = sheets[max(named)[1]]
    return next(sheet for sheet in sheets if sheet.header == best.header)  # Joined logs repeat it.


def data_rows(sheets: list[Sheet]) -> list[Sheet]:
    """The lines that start with a number or a time or, if none does, that hold one."""
    starting = [sheet for sheet in sheets if is_data(sheet.header[0].split(" ")[0])]
    return starting or [sheet for sheet in sheets if any(map(is_data, sheet.header))]


def header_above(row: Sheet, sheets: list[Sheet]) -> Sheet | None:
    """The column names over the first row of data, where they name no known signal."""
    above = [sheet for sheet in sheets if sheet.header_line < row.header_line]
    found = None
    for sheet in reversed(above):  # Past any row of units.
        if len(sheet.header) != len(above[-1].header) or any(map(is_data, sheet.header)):
            break
        found = sheet
    return found if found and len(found.header) >= len(row.header) > 1 else None


def columns_of(sheet: Sheet) -> tuple[list[Column], int]:
    """The columns, and how many rows of units and the like lie above the data."""
    top = [cells for _, cells in itertools.islice(sheet.rows(), 4)]
    extra = list(itertools.takewhile(lambda cells: not any(map(is_data, cells)), top[:3]))
    first = top[len(extra)] if len(top) > len(extra) else [""] * len(sheet.header)
    columns = [
        Column(index, name, tuple(cells[index] for cells in extra), first[index])
        for index, name in enumerate(sheet.header)
    ]
    return columns, len(extra)


def choose(signal: str, columns: list[Column], layout: Layout, path: Path) -> Column | None:
    """The column that the user named, or else the only one whose name says that it holds this."""
    if asked := layout.columns.get(signal):
        found = [each for each in columns if column_key(each.name) == column_key(asked)]
        found = found or [each for each in columns if str(each.index + 1) == asked]
        if not found:
            raise InputError(
                f"{path}: no column {asked!r} for {short(signal)}; use a number from 1 or one of: "
                + listed(columns)
            )
    else:
        found = [each for each in columns if each.holds(signal)]
    if signal == TIME:  # Polar's sensor timestamp, which comes second, is 0 in files of beats.
        return next(iter(found or [each for each in columns if stamp_s(each.first)]), None)
    if signal in UNITS:
        units = {each: find_unit(signal, each.unit(signal) or "") for each in found}
        stated = {each: unit for each, unit in units.items() if unit}
        found = [each for each in stated if not stated[each].reciprocal] or [*stated] or found
    if len(found) > 1:
        raise InputError(
            f"{path}: {listed(found)} could each be {short(signal)}; "
            + option("column", signal, str(found[0].index + 1))
            + " with the name or number of one"
        )
    return found[0] if found else None


def listed(columns: list[Column]) -> str:
    return ", ".join(repr(column.name[:60]) for column in columns[:30])
