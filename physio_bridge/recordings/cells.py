"""The numbers in chosen columns of a table."""

import re
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import TIME
from assist_common.progress import shown
from assist_data.delimited import Sheet, to_number
from physio_bridge.recordings import clock
from physio_bridge.recordings.model import option
from physio_bridge.recordings.names import Column
from physio_bridge.recordings.plain import Plain
from physio_bridge.recordings.text import LongSheet
from physio_bridge.signals import Floats
from physio_bridge.threads import map_ahead

# A strap's packet holds zero to many intervals, and loggers put them in one cell.
_INTERVAL = r"(?:\d{3,4}(?:\.\d+)?|[012]\.\d+)"
_SEVERAL = re.compile(rf"{_INTERVAL}(?:(?:[,;|]? |[;|]){_INTERVAL})+|\[[\d., ]*\]")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?")
_ON = "true|yes|on|worn|contact|detected|wahr|vrai|verdadero|vero|waar"  # Spreadsheets translate.
_OFF = "false|no|off|notworn|nocontact|notdetected|falsch|faux|falso|onwaar"
_FLAGS = dict.fromkeys(_ON.split("|"), 1.0) | dict.fromkeys(_OFF.split("|"), 0.0)

MAX_CLOSING_LINES = 20

Reader = Callable[[Sheet, str, int, str], float]


def flag(sheet: Sheet, cell: str, line: int, name: str) -> float:
    """1 or 0 for words such as True and NotWorn."""
    return _FLAGS.get(re.sub("[ _]", "", cell.lower()), if_number(sheet, cell, line, name))


def if_number(sheet: Sheet, cell: str, line: int, name: str) -> float:
    number = to_number(cell)
    return np.nan if number is None else number


@dataclass
class Cells:
    sheet: LongSheet
    readers: Mapping[Column, Reader]
    time: Column | None
    beats: Column | None
    dated: bool = False
    closing: list[int] = field(default_factory=list)  # Lines after the last sample.
    _fault: InputError | None = None  # Of the first of them, in case more samples follow.
    _lines: list[Sequence[int]] = field(default_factory=list)

    def read(self) -> dict[Column, Floats]:
        found = {column: array("d") for column in (*self.readers, self.time) if column}
        self._read_rows(self.sheet, found)
        places, dated = [column.index for column in found], self.dated

        def begin(piece: Sheet) -> tuple[Sheet, Plain | None, list[Floats] | None]:
            plain = Plain.of(piece)
            return piece, plain, plain.by_pyarrow(places) if plain and not dated else None

        for piece, plain, parts in shown(
            map_ahead(begin, self.sheet.pieces()), "reading", "pieces"
        ):
            if self._fault or not self._read_plain(piece, found, plain, parts):
                self._read_rows(piece, found)
        if self._fault and not any(self._lines):
            raise self._fault
        return {column: np.frombuffer(numbers) for column, numbers in found.items()}

    def line_of(self, row: int) -> int:
        for lines in self._lines:
            if row < len(lines):
                break
            row -= len(lines)
        return lines[row]

    def _read_rows(self, sheet: Sheet, found: "dict[Column, array[float]]") -> None:
        readers = [(c.index, self.readers.get(c, self._time), c.name) for c in found]
        self._lines.append(lines := array("I"))
        for line, given in sheet.unpadded():
            try:
                rows = [
                    [read(sheet, cells[index], line, name) for index, read, name in readers]
                    for cells in self._beats(sheet.padded(line, given))
                ]
            except InputError as error:
                if not self._is_no_sample(given, [column.index for column in found]):
                    self._fault = self._fault or error
                    self.closing.append(line)
                rows = []
            if self._fault and (rows or len(self.closing) > MAX_CLOSING_LINES):
                raise self._fault
            for row in rows:
                lines.append(line)
                for numbers, number in zip(found.values(), row, strict=True):
                    numbers.append(number)

    def _is_no_sample(self, cells: list[str], places: list[int]) -> bool:
        """A row of other columns, of counts before the first time, or a joined log's header."""
        filled = {place for place, cell in enumerate(cells) if cell}
        if any(self._lines):
            return filled.isdisjoint(places) or tuple(cells[: max(filled) + 1]) == self.sheet.header
        return filled.isdisjoint([self.time.index] if self.time else places)

    def _beats(self, cells: list[str]) -> list[list[str]]:
        """A row with several intervals becomes one row for each."""
        if not (self.beats and _SEVERAL.fullmatch(cells[place := self.beats.index])):
            return [cells]
        intervals = re.findall(r"[\d.]+", cells[place]) or [""]
        return [[*cells[:place], interval, *cells[place + 1 :]] for interval in intervals]

    def _read_plain(
        self,
        sheet: Sheet,
        found: "dict[Column, array[float]]",
        plain: Plain | None,
        parts: list[Floats] | None,
    ) -> bool:
        """`parts` are its columns, if they have been read as numbers already."""
        dates = self.time if self.dated else None
        if not plain or (dates and not _ISO.fullmatch(dates.first)):
            return False
        if dates or not parts:
            parts = plain.by_numpy(
                [column.index for column in found], dates.index if dates else None
            )
        if not parts:
            return False
        if self.time and not np.isfinite(parts[list(found).index(self.time)]).all():
            return False
        self._lines.append(range(sheet.lines_before + 1, sheet.lines_before + 1 + len(parts[0])))
        for numbers, part in zip(found.values(), parts, strict=True):
            numbers.frombytes(part.tobytes())
        return True

    def _time(self, sheet: Sheet, cell: str, line: int, name: str) -> float:
        if (time_s := clock.stamp_s(cell) if ":" in cell else None) is not None:
            self.dated = True
            return time_s
        if not self.dated and to_number(cell) is not None and any(map(str.isdigit, cell)):
            return sheet.number(cell, line, name)
        raise InputError(
            f"{sheet.path}: line {line}: {name} is {cell[:40]!r}; write a number or a time with "
            f"seconds such as 2024-01-31 14:05:09.25, or {option('column', TIME, 'NAME')} "
            "or --rate-hz"
        )
