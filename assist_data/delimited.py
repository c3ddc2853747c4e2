"""Delimited text as people and spreadsheets save it: any separator, titles, decimal commas."""

import csv
import itertools
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from assist_common.errors import InputError

MAX_BYTES = 200_000_000
MAX_TITLE_LINES = 100
MAX_CELL_LINES = 20
MAX_CELLS = 1_000_000  # In one line.
SEPARATORS = ",;\t|"
BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})

csv.field_size_limit(MAX_BYTES)  # A run's table has a column of JSON.

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL = re.compile(r"[+-]?(?:[\d.]*\d(?=,)|\d+)([.,])\d+([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ,.'])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


@dataclass(frozen=True)
class Sheet:
    """A header and the rows below it. Lines count from 1, and cells are stripped."""

    path: Path
    text: str
    separator: str
    header: tuple[str, ...]
    header_line: int
    lines_before: int = 0  # In the file, above `text`.
    noun: str = "line"  # What its user calls one.

    def at(self, line: int = 0) -> str:
        """The place of a line, or of the header, for a message."""
        line = line or self.header_line
        return f"{self.path}: {self.noun} {line}" if line else str(self.path)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Line and cells of each row with content, padded to the header's width."""
        return ((line, self.padded(line, cells)) for line, cells in self.unpadded())

    def unpadded(self) -> Iterator[tuple[int, list[str]]]:
        for line, cells in self._records():
            is_comment = cells and cells[0].startswith("#") and not any(cells[1:])
            if any(cell.strip("-=_") for cell in cells) and not is_comment:
                yield line, cells

    def padded(self, line: int, cells: list[str]) -> list[str]:
        width = len(self.header)
        if any(cells[width:]):
            raise InputError(
                f"{self.at(line)}: {len(cells)} cells under {width} column names; "
                f"name each column, and quote any cell that holds {self.separator!r}"
            )
        return cells[:width] + [""] * (width - len(cells))

    def past_row_names(self) -> "Sheet":
        """R's `write.table` starts each row with a name, for which the header has no cell."""
        names: set[str] = set()
        for _, cells in self._records():
            if any(cells):
                if len(cells) != len(self.header) + 1 or not cells[-1] or cells[0] in names:
                    return self
                names.add(cells[0])
        # Between commas, unquoted decimal commas also make one cell too many. R quotes its names.
        if self.separator == "," and not all(f'\n"{n}",' in self.text for n in sorted(names)[:5]):
            return self
        return replace(self, header=("", *self.header))

    def number(self, cell: str, line: int, column: str) -> float:
        """The cell's number, or NaN when it is blank. Anything else is an error."""
        value = to_number(cell)
        if value is None:
            cure = "write a plain number such as 0.5"
        elif _MAYBE_THOUSANDS.fullmatch(cell) and ("," in cell) != self._has_decimal_commas:
            cure = "its mark may be for decimals or thousands; save it without thousands marks"
        else:
            return value
        raise InputError(f"{self.at(line)}: {column} is {cell[:40]!r}; {cure}")

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        lines = itertools.islice(_lines(self.text), self.header_line, None)
        return _records(self.path, lines, self.separator, self.lines_before + self.header_line)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether more of the numbers that leave no doubt have a comma than a point."""
        if not re.search(r"\d,\d", self.text) or (self.separator == "," and '"' not in self.text):
            return False
        marks = Counter(
            found[1]
            for _, cells in self.unpadded()
            for cell in cells
            if (found := _DECIMAL.fullmatch(cell)) and not _MAYBE_THOUSANDS.fullmatch(cell)
        )
        return marks[","] > marks["."]


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    if len(text) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES} bytes; split it")
    return text


def first_lines(path: Path, text: str, separators: str = f"{SEPARATORS} ") -> Iterator[Sheet]:
    """Each line that could be the header, as each separator in it would split it."""
    for line, content in enumerate(itertools.islice(_lines(text), MAX_TITLE_LINES), start=1):
        for separator in [each for each in separators if each in content] or separators[0]:
            _, cells = next(_records(path, [content], separator, line - 1), (0, []))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Sheet(path, text, separator, tuple(cells), line)


def column_key(name: str) -> str:
    """One spelling for `Duration (s)`, `DURATION_S` and `duration s`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).lower()).strip("_")


def to_number(cell: str) -> float | None:
    """NaN for a blank, None for text. A lone comma is a decimal mark: `Sheet.number` checks."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        if grouped := _GROUPED.fullmatch(cell):
            return float(cell.replace(grouped[1], "").replace(",", "."))
        return math.nan if cell.lower() in BLANKS else None
    return None if math.isinf(value) or "_" in cell else value


def as_text(text: str) -> str:
    """A cell that a spreadsheet shows and does not run."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def exact(text: str) -> str:
    """A cell for any text at all, such as one with outer spaces or control characters."""
    return "'" + json.dumps(text)


def from_exact(cell: str) -> str | None:
    """The inverse of `exact`, or None for any other cell."""
    try:
        return str(json.loads(cell[1:])) if cell.startswith("'\"") else None
    except ValueError:
        return None


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _records(
    path: Path, lines: Iterable[str], separator: str, skip: int
) -> Iterator[tuple[int, list[str]]]:
    def checked() -> Iterator[str]:
        for number, text in enumerate(lines, skip + 1):
            if len(text) > MAX_CELLS and text.count(separator) > MAX_CELLS:
                raise InputError(
                    f"{path}: line {number}: over the limit of {MAX_CELLS:,} cells; "
                    "give a table with one line for each row"
                )
            yield text

    reader = csv.reader(checked(), delimiter=separator, skipinitialspace=True)
    line = skip
    try:
        for cells in reader:
            if skip + reader.line_num - line > MAX_CELL_LINES:
                raise InputError(
                    f"{path}: line {line + 1}: a quote is not closed; close or remove it"
                )
            line = skip + reader.line_num
            yield line, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(
            f"{path}: line {skip + reader.line_num}: {error}; check its quotes, "
            "and save it as CSV UTF-8"
        ) from None
