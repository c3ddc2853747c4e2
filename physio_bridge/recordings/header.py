"""Find a table's header."""

import itertools
import re
from dataclasses import replace

from assist_common.mission.units import RR, TIME
from assist_data.delimited import (
    MAX_TITLE_LINES,
    SEPARATORS,
    Sheet,
    column_key,
    find_sheet,
    to_number,
)
from physio_bridge.recordings.clock import stamp_s
from physio_bridge.recordings.model import Layout
from physio_bridge.recordings.names import Column, signal_of
from physio_bridge.recordings.text import LongSheet, join_dates

_COMMENT = re.compile(r'[ "]*(#+|%+|//|;(?= ))[ \t]*')
_KUBIOS_BEATS = "RR INTERVAL DATA"  # Its report puts them below any number of results.
_RATE = re.compile(
    r"sampl\w*[ _]?(?:rate|freq\w*)\W*(?:hz\W*)?(\d+(?:[.,]\d+)?)(?![\d.,]* ?k)", re.IGNORECASE
)


def head(file: LongSheet) -> list[LongSheet]:
    """Each of the first lines that has content, as if it were the header."""
    skipped = file.text.count("\n", 0, max(file.text.find(_KUBIOS_BEATS), 0))
    matches = itertools.islice(
        re.finditer(r"(.*)\n?", file.text), skipped, skipped + MAX_TITLE_LINES
    )
    lines = {
        number: match[1][:100_000]
        for number, match in enumerate(matches, start=skipped + 1)
        if match[1].strip(' \t,;|"')
    }
    width = _spaced_width([line for line in lines.values() if not _COMMENT.match(line)])
    file = replace(file, text=join_dates(file.text)) if width else file
    sheets: list[LongSheet] = []
    row = None
    for number, line in reversed(lines.items()):
        if comment := _COMMENT.match(line):  # It names the columns if it has a name for each.
            if row is None:
                continue
            separator, names = row.separator, line[comment.end() :].rstrip(' \t,;"')
            cells = _split(names, len(row.header), separator)
            if len(cells) != len(row.header):
                continue
        elif width:
            separator, cells = " ", _split(join_dates(line), width, " ")
        else:
            found = find_sheet(file.path, line, _splits_numbers_whole, "a header row")
            separator, cells = found.separator if found.separator in line else ";", found.header
        sheets.append(replace(file, separator=separator, header=cells, header_line=number))
        row = sheets[-1] if not comment and any(map(is_data, cells)) else row
    return [sheet for sheet in reversed(sheets) if sheet.header]


def _spaced_width(lines: list[str]) -> int:
    """The number of columns, if spaces separate them."""
    rows = [re.findall("[^ ]+", join_dates(line)) for line in lines[-6:-1] or lines]
    rows = [row for row in rows if any(map(is_data, row))]
    for row in rows:  # A comma may only be a decimal mark among numbers.
        marked = [cell for cell in row if set(cell) & set(SEPARATORS)]
        if marked and not all(re.fullmatch(r"-?\d+([,.]\d+)?", cell) for cell in row):
            return 0
    widths = set(map(len, rows))
    return widths.pop() if len(widths) == 1 and min(widths) > 1 else 0


def _split(line: str, width: int, separator: str) -> tuple[str, ...]:
    """A name may hold a space where wider gaps align the columns, and before its unit."""
    if width == 1:
        return (line,)
    for pattern in (re.escape(separator), " {2,}|\t", r"[ \t,;]+(?![ \[(])", r"[ \t]+"):
        cells = tuple(cell.strip(' "') for cell in re.split(pattern, line.strip()))
        if len(cells) == width and all(cells):
            break
    return cells


def _splits_numbers_whole(cells: list[str]) -> bool:
    """In 0,5;0,8 the commas outnumber the separator."""
    return not any(re.fullmatch(r"\d+[;\t|] *[\w-]+", cell) for cell in cells)


def is_data(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and (to_number(cell), stamp_s(cell)) != (None, None)


def find_header(sheets: list[LongSheet], layout: Layout) -> LongSheet | None:
    """The line that names the most signals. A title may name one too, so the later wins ties."""
    asked = {column_key(name) for name in layout.columns.values()}
    width = max((len(sheet.header) for sheet in data_rows(sheets)), default=None)

    def score(sheet: Sheet) -> int:
        if any(map(is_data, sheet.header)):
            return 0
        names = sheet.header[:width]
        if len(names) == 1 and column_key(names[0]) not in asked:  # Perhaps only a title.
            signal, words = signal_of(names[0]), len(names[0].split())
            titled = signal != RR and (words > 3 or ": " in names[0].replace("\t", " "))
            return int(signal not in (None, TIME) and not titled)
        return sum(column_key(name) in asked or bool(signal_of(name)) for name in names)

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


def data_rows(sheets: list[LongSheet]) -> list[LongSheet]:
    """The lines that start with a number or a time or, if none does, that hold one."""
    starting = [sheet for sheet in sheets if is_data(sheet.header[0].split(" ")[0])]
    return starting or [sheet for sheet in sheets if any(map(is_data, sheet.header))]


def header_above(row: Sheet, sheets: list[LongSheet]) -> LongSheet | None:
    """The column names over the first row of data, where they name no known signal."""
    above = [sheet for sheet in sheets if sheet.header_line < row.header_line]
    found = None
    for sheet in reversed(above):  # Past any row of units.
        if len(sheet.header) != len(above[-1].header) or any(map(is_data, sheet.header)):
            break
        found = sheet
    return found if found and len(found.header) >= len(row.header) > 1 else None


def columns_of(sheet: LongSheet) -> tuple[list[Column], LongSheet]:
    """The columns, and the sheet from below any rows of comments, units and the like."""
    below = itertools.islice(re.finditer(r".*\n?", sheet.text), sheet.header_line, None)
    comments = itertools.takewhile(lambda line: _is_remark(line[0], sheet), below)
    sheet = replace(sheet, header_line=sheet.header_line + sum(1 for _ in comments))
    top = list(itertools.islice(sheet.rows(), 4))
    extra = list(itertools.takewhile(lambda row: not any(map(is_data, row[1])), top[:3]))
    first = top[len(extra)][1] if len(top) > len(extra) else [""] * len(sheet.header)
    columns = [
        Column(index, name, tuple(cells[index] for _, cells in extra), first[index])
        for index, name in enumerate(sheet.header)
    ]
    return columns, replace(sheet, header_line=extra[-1][0]) if extra else sheet


def _is_remark(line: str, sheet: Sheet) -> bool:
    """A comment, unless it has a cell for each column, as a row of units has."""
    cells = [cell for cell in line.strip().split(sheet.separator) if cell]
    return bool(_COMMENT.match(line)) and (len(cells) == 1 or len(cells) != len(sheet.header))


def rate_in_title(sheet: Sheet) -> float | None:
    found = _RATE.search("\n".join(sheet.text.split("\n", sheet.header_line)[:-1]))
    return (to_number(found[1]) or None) if found else None
