"""The sheets of a table: delimited text, a workbook, JSON, or a folder of such files."""

import csv
import io
import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from assist_common.errors import InputError
from assist_common.optional import require
from assist_data.delimited import MAX_BYTES, Sheet, first_lines, read_text, to_number

WORKBOOKS, JSON_LINES = (".xlsx", ".xlsm"), (".jsonl", ".ndjson")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, ".json", *JSON_LINES, *OTHER_WORKBOOKS)
IsKnown = Callable[[str], bool]  # Whether a cell is a column's name that means something to us.


def table_files(folder: Path) -> list[Path]:
    """Without hidden files, Excel's locks and notes."""
    files = (each for each in folder.glob("*") if each.suffix.lower() in SUFFIXES)
    return sorted(f for f in files if not f.name.lower().startswith((".", "~$", "readme")))


def read_sheets(path: Path, is_known: IsKnown, notices: list[str]) -> Iterator[Sheet]:
    if path.is_dir() and not table_files(path):
        raise InputError(f"{path}: holds no CSV, Excel or JSON file; give the path of a table")
    for file in table_files(path) if path.is_dir() else [path]:
        suffix = file.suffix.lower()
        if suffix in OTHER_WORKBOOKS:
            raise InputError(f"{file}: {suffix} is not read; save it as .xlsx or as CSV UTF-8")
        if suffix in WORKBOOKS:
            yield from _workbook(file, is_known, notices)
        elif suffix in (".json", *JSON_LINES):
            yield _json(file)
        else:
            yield _with_header(file, first_lines(file, read_text(file)), is_known).past_row_names()


def _with_header(path: Path, lines: Iterable[Sheet], is_known: IsKnown) -> Sheet:
    if sheet := max(lines, key=lambda line: _likeness(line, is_known), default=None):
        return sheet
    raise InputError(f"{path}: is empty; give a table with a header and a row for each attempt")


def _likeness(line: Sheet, is_known: IsKnown) -> tuple[int, bool, int]:
    """A header has the most names that we know, or else is the widest line without numbers."""
    cells = [cell for cell in line.header if cell]
    known = sum(map(is_known, cells[:1000]))
    named = len(cells) > 1 and line.separator != " "
    words = all(to_number(cell) is None for cell in cells) and (named or known == len(cells))
    least = 4 if line.separator == " " else 2  # Spaces also separate the words of a title.
    return known if known >= least else 0, words, len(cells) if named else 0


def _workbook(path: Path, is_known: IsKnown, notices: list[str]) -> list[Sheet]:
    """The sheet that is most like a table, and any others with its header."""
    openpyxl = require("openpyxl", f"reading {path.name}")
    try:
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")  # Of styles and the like, which are not read.
            texts = {}
            for tab in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                tab.reset_dimensions()  # Some programs state too few rows.
                texts[tab.title] = _as_text(path, tab.values)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}; check the path") from None
    except Exception as error:  # The library lets through those of zip, XML and more.
        raise InputError(
            f"{path}: cannot be read as a workbook ({error!s:.100}); save it again as .xlsx, "
            "without a password"
        ) from None
    tabs = [
        _with_header(path, lines, is_known)
        for title, text in texts.items()
        if (lines := list(first_lines(path / title if len(texts) > 1 else path, text, ",")))
    ]
    header = _with_header(path, tabs, is_known).header
    if len(tabs) > 1:
        read = ", ".join(repr(tab.path.name) for tab in tabs if tab.header == header)
        notices.append(f"of the {len(tabs)} sheets of {path.name}, these are read: {read}")
    return [replace(tab, noun="row") for tab in tabs if tab.header == header]


def _json(path: Path) -> Sheet:
    text = read_text(path)
    try:
        if path.suffix.lower() in JSON_LINES:
            text = "[" + ",\n".join(filter(str.strip, text.split("\n"))) + "]"
        records = _records(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: is not JSON ({error}); mend it or, if each line is an object, name it .jsonl"
        ) from None
    if not records:
        raise InputError(f"{path}: holds no table; write a list with an object for each attempt")
    header = tuple(dict.fromkeys(key for record in records for key in record))
    rows = ([record.get(key) for key in header] for record in records)
    return Sheet(path, _as_text(path, rows), ",", header, 0, noun="object")


def _records(data: Any) -> list[dict[str, Any]]:
    """A list of objects, alone or under one key, or an object of columns as pandas writes it."""
    if not isinstance(data, dict):
        return data if isinstance(data, list) and all(isinstance(r, dict) for r in data) else []
    if lists := [value for value in data.values() if isinstance(value, list) and _records(value)]:
        return lists[0] if len(lists) == 1 else []
    columns = {k: dict(enumerate(v)) if isinstance(v, list) else v for k, v in data.items()}
    if not all(isinstance(column, dict) for column in columns.values()):
        return []
    rows = dict.fromkeys(row for column in columns.values() for row in column)
    return [{name: column.get(row) for name, column in columns.items()} for row in rows]


def _as_text(path: Path, rows: Iterable[Sequence[object]]) -> str:
    """One line a row, so that these meet every check that a CSV file does."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow(map(_cell, row))
        if text.tell() > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES} bytes; split it")
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    return "" if value is None else " ".join(str(value).splitlines())
