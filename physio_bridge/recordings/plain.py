"""The quick way to read a piece of a table in which every row is whole and plainly written.

It is twenty times faster than going row by row, and with pyarrow a hundred times.
"""

import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assist_data.delimited import Sheet
from physio_bridge.signals import Floats

_LOADING_WARNINGS = ".*(loadtxt|timezone)"  # Only these, since all threads share the filters.


@dataclass(frozen=True)
class Plain:
    """A piece that looks plain, with decimal points. Reading gives None if it is not."""

    text: str
    separator: str
    width: int

    @classmethod
    def of(cls, sheet: Sheet) -> "Plain | None":
        text, separator = sheet.text, sheet.separator
        if '"' in text or not text.endswith("\n"):
            return None
        end = f"{separator}\n"
        trailing = text.endswith(end) and text.count(end) == text.count("\n")
        text = text.replace(",", ".") if separator != "," and "." not in text else text
        return cls(text, separator, len(sheet.header) + trailing)

    def by_pyarrow(self, places: Sequence[int]) -> list[Floats] | None:
        """Columns of numbers. Any thread may call it."""
        if self.separator == " ":  # To pyarrow, two spaces hold an empty cell.
            return None
        try:
            import pyarrow
            from pyarrow import csv
        except ImportError:
            return None
        names, content = [str(place) for place in range(self.width)], self.text.encode()
        wanted = {names[place]: pyarrow.float64() for place in places}
        try:
            table = csv.read_csv(
                pyarrow.py_buffer(content),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
                csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                csv.ConvertOptions(column_types=wanted, include_columns=[*wanted], null_values=[]),
            )
        except pyarrow.ArrowException:
            return None
        columns = [table[names[place]].chunk(0) for place in places]
        # Their own `to_numpy` would import pandas.
        return [np.frombuffer(each.buffers()[1], float, len(each)) for each in columns]

    def by_numpy(self, places: Sequence[int], dates: int | None) -> list[Floats] | None:
        """The column at the place `dates` has ISO dates, and comes as Unix time."""
        count = self.text.count("\n")
        if self.separator != " " and self.text.count(self.separator) != count * (self.width - 1):
            return None
        kinds = [(f"f{n}", "M8[us]" if place == dates else "f8") for n, place in enumerate(places)]
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("error", _LOADING_WARNINGS)
                rows = np.loadtxt(
                    io.StringIO(self.text),
                    kinds,
                    comments=None,
                    delimiter=None if self.separator == " " else self.separator,
                    usecols=places,
                    ndmin=1,
                )
        except (ValueError, IndexError, Warning):
            return None
        if len(rows) != count:
            return None
        epoch, second = np.datetime64(0, "us"), np.timedelta64(1, "s")
        return [
            rows[name] if kind == "f8" else (rows[name] - epoch) / second for name, kind in kinds
        ]
