"""Find what a file says above its samples: the columns' names and units, and the rate."""

import itertools
import re
from dataclasses import replace

from assist_common.mission.units import TIME, find_unit
from assist_data.delimited import (
    MAX_TITLE_LINES,
    SEPARATORS,
    Sheet,
    column_key,
    first_lines,
    to_number,
)
from physio_bridge.recordings.clock import stamp_s
from physio_bridge.recordings.model import Layout
from physio_bridge.recordings.names import signal_of
from physio_bridge.recordings.text import LongSheet, join_dates

_COMMENT = re.compile(r'[ "]*(#+|%+|//|;(?= ))[ \t]*')
_KUBIOS_BEATS = "RR INTERVAL DATA"  # Its report puts them below any number of results.
_NUMBER = r"(\d+(?:[.,]\d+)?|\.\d+)"
_RATES = (
    rf"(?:sampl\w*|output)[ _]?(?:rate|freq\w*)\W*(?:hz\W*)?{_NUMBER}(?![\d.,]* ?k)",
    rf"{_NUMBER}[ \t]*(?:hertz|samples/sec)",
)
_INTERVAL = rf'(?:interval=[\s,;"]*|^"?(?=.*/sample)){_NUMBER} ?([a-z]+)'
# Two lines for each channel, then the columns, and then a row of their counts.
_BIOPAC = re.compile(r"(?m)^([1-9]\d*) channels?\n((?:.*\n)+?)(.*\bCH\d.*)")
_KEYED = re.compile(r"\W*(channel ?titles?|labels?|lead|unit ?(?:names?|s)?) ?[:=,;\t]+(.*)", re.I)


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
            ways = [way for way in first_lines(file.path, line, SEPARATORS) if _splits_whole(way)]
            found = max(ways, key=lambda way: line.count(way.separator), default=file)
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


def _splits_whole(line: Sheet) -> bool:
    """In 0,5;0,8 the commas outnumber the separator."""
    return not any(re.fullmatch(r'[\d,]+[;\t|] *"?[\w-]+', cell) for cell in line.header)


def is_data(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and (to_number(cell), stamp_s(cell)) != (None, None)


def data_rows(sheets: list[LongSheet]) -> list[LongSheet]:
    """The lines that start with a number or a time or, if none does, that hold one."""
    starting = [sheet for sheet in sheets if is_data(sheet.header[0])]
    return starting or [sheet for sheet in sheets if any(map(is_data, sheet.header))]


def find_header(sheets: list[LongSheet], layout: Layout) -> LongSheet | None:
    """The line that names the most signals, or else the names just above the samples.

    The sheet's rows start at its first sample.
    """
    asked, data = {column_key(name) for name in layout.columns.values()}, data_rows(sheets)
    width = max((len(sheet.header) for sheet in data), default=None)

    def score(sheet: Sheet) -> int:
        names = sheet.header[:width]
        is_key = len(names) == 1 and re.search(r":\s|\t\d", "\t".join(sheet.header))
        if is_key or any(map(is_data, sheet.header)):
            return 0
        signals = (signal_of(name, prefixed=len(names) > 1) for name in names)
        return len({*signals} - {None, TIME}) + len({*map(column_key, names)} & asked)

    best = max(reversed(sheets), key=score, default=None)  # A title may name one too.
    if best and score(best):
        best = next(sheet for sheet in sheets if sheet.header == best.header)  # Joined logs.
    elif not (best := _header_above(data[0], sheets) if data else None):
        return None
    after = (sheet for sheet in sheets if sheet.header_line > best.header_line)
    below = list(itertools.takewhile(lambda sheet: not any(map(is_data, sheet.header)), after))
    last = below[-1] if below else best
    return replace(best, header_line=last.header_line, below=tuple(s.header for s in below))


def _header_above(row: Sheet, sheets: list[LongSheet]) -> LongSheet | None:
    above = [sheet for sheet in sheets if sheet.header_line < row.header_line]
    found = None
    for sheet in reversed(above):  # Past any row of units.
        if len(sheet.header) != len(above[-1].header) or any(map(is_data, sheet.header)):
            break
        found = sheet
    return found if found and len(found.header) >= len(row.header) > 1 else None


def keyed_header(data: list[LongSheet]) -> LongSheet | None:
    """The columns as keys above the samples name them, such as `Labels` or `2 channels`."""
    first, width = data[0], max(len(row.header) for row in data)
    lines = [
        line.replace('"', "").strip(" \t,;")
        for line in first.text.split("\n", first.header_line)[:-1]
    ]
    keyed = filter(None, map(_KEYED.match, lines))
    keys = {key[1][:4].lower(): re.split(r" *[\t,;] *", key[2].strip()) for key in keyed}
    names = ["ECG"] if "lead" in keys else keys.get("chan") or keys.get("labe", [])
    below, unit, start = [keys.get("unit", [])], "s" if "chan" in keys else "", len(lines) - 1
    if biopac := _BIOPAC.search("\n".join(lines)):
        described, cells = biopac[2].split("\n")[: 2 * int(biopac[1])], re.split(r"\W+", biopac[3])
        names, unit, start = (
            described[::2],
            cells[0],
            biopac.string.count("\n", 0, biopac.end()) + 2,
        )
        below = [described[1::2], cells[-len(names) :]]
    if "lead" in keys and first.separator == "," and "." not in "".join(data[-1].header):
        first, width = replace(first, separator=";"), 1  # Decimal commas.
    if not names or width - len(names) not in (0, 1):
        return None
    time = [f"time ({unit})"] * (width - len(names))
    rows = tuple((*[""] * len(time), *row) for row in below)
    return replace(first, header=(*time, *names), header_line=start, below=rows)


def rate_in_title(sheet: Sheet) -> float | None:
    title = "\n".join(sheet.text.split("\n", sheet.header_line)[:-1]).lower()
    if found := next(filter(None, (re.search(rate, title) for rate in _RATES)), None):
        return to_number(found[1]) or None
    found = re.search(_INTERVAL, title, re.MULTILINE)
    unit, interval = (find_unit(TIME, found[2]), to_number(found[1])) if found else (None, None)
    return 1 / (unit.factor * interval) if unit and interval else None
