"""A text file of any length: its opening, in which the header is found, and the rest in pieces."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from assist_common.errors import InputError
from assist_data.delimited import Sheet

OPENING, PIECE = 250_000, 2_000_000  # Characters.
LONGEST_LINE = 20_000_000
_REMARK = re.compile(r"(?m)^(\d.*?)\t#[* ].*")  # At the end of a row of samples.
_DATE_THEN_TIME = re.compile(r"(?<=\d[-/.]\d\d[-/.]\d\d) (?=\d\d:\d\d)")


@dataclass(frozen=True)
class LongSheet(Sheet):
    """A sheet whose `text` is the opening of the file."""

    more: Callable[[], Iterator[str]] = field(kw_only=True)
    below: tuple[tuple[str, ...], ...] = ()  # Rows that say more of each column, such as its unit.

    def pieces(self) -> Iterator[Sheet]:
        """What follows the opening, in whole lines."""
        before = self.text.count("\n")
        for text in self.more():
            text = join_dates(text) if self.separator == " " else text
            yield Sheet(self.path, text, self.separator, self.header, 0, before)
            before += text.count("\n")

    def named(self, *header: str) -> "LongSheet":
        return replace(self, header=header)


def open_text(path: Path, stored: Path) -> LongSheet:
    """`path` is its name for the user. Titles and notes may be in any code page."""
    opening = next(_pieces(path, stored), "")
    if "\0" in opening[:1000]:
        raise InputError(f"{path}: not UTF-8 text; save or export it as CSV UTF-8")
    return LongSheet(
        path, opening, ";", (), 0, more=lambda: itertools.islice(_pieces(path, stored), 1, None)
    )


def join_dates(text: str) -> str:
    """Keep a date and its time in one cell, where spaces separate cells."""
    return _DATE_THEN_TIME.sub("T", text)


def _pieces(path: Path, stored: Path) -> Iterator[str]:
    with stored.open(encoding="utf-8-sig", errors="replace") as file:
        for size in itertools.chain([OPENING], itertools.repeat(PIECE)):
            text, rest = file.read(size), file.readline(LONGEST_LINE)
            if len(rest) == LONGEST_LINE:
                raise InputError(f"{path}: a line is past {LONGEST_LINE:,} characters; split it")
            if not text:
                return
            text += rest
            yield _REMARK.sub(r"\1", text) if "#" in text and "\t#" in text else text
