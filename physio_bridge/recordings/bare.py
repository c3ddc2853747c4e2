"""Files with no column names: plain RR text, and columns that the user gives by number."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import RR, TIME
from assist_data.delimited import to_number
from physio_bridge.recordings.model import Layout, NoSignalError, Recording, option
from physio_bridge.recordings.table import read_table
from physio_bridge.recordings.text import LongSheet

_DECIMAL_COMMA = re.compile(r"[012],\d+")
_LIST = re.compile(r"\d+(\.\d+)?([ \t,;]+\d+(\.\d+)?){9,}[ \t,;]*")
_PACKET = re.compile(r"(\d+,){3}[A-Z][A-Z\d%](,\d+){2}")
MATCH_MS = 2.0


def numbered(data: list[LongSheet]) -> LongSheet:
    """The rows from the first of `data`, under the column names 1, 2, ..."""
    first, width = data[0], max(len(sheet.header) for sheet in data)
    rest = first.text.split("\n", first.header_line - 1)[-1].strip()
    if len(data) == 1 and _LIST.fullmatch(rest):
        text = "\n" * (first.header_line - 1) + re.sub(r"[ \t,;]+", "\n", rest)
        first, width = replace(first, text=text), 1
    elif first.separator == "," and width == 2 and _are_decimals(data):
        first, width = replace(first, separator=";"), 1
    names = tuple(str(number + 1) for number in range(width))
    return replace(first, header=names, header_line=first.header_line - 1)


def _are_decimals(data: list[LongSheet]) -> bool:
    """0,812 is one number; so are the lines of a file that mixes 812 and 812,5."""
    lines = [",".join(sheet.header) for sheet in data]
    return all(map(_DECIMAL_COMMA.fullmatch, lines)) or any("," not in line for line in lines)


def read_bare(data: list[LongSheet], layout: Layout) -> Recording:
    """`data` is the first rows of numbers."""
    sheet = numbered(data)
    if _PACKET.match(",".join(data[0].header)):
        raise NoSignalError(
            f"{sheet.path}: holds an EmotiBit's packets; give the folder of files that its "
            "DataParser makes of them"
        )
    if layout.columns:
        return read_table(sheet, layout)
    if len(sheet.header) == 2 and (timed := _timed_beats(sheet, layout)):
        return timed
    if len(sheet.header) > 1:
        raise NoSignalError(
            f"{sheet.path}: line {sheet.header_line + 1}: {len(sheet.header)} unnamed "
            f"columns; say what one holds: {option('column', 'SIGNAL', 'N')} with its number from "
            "1, where SIGNAL is time, rr, gsr, heart_rate or, for a raw wave, ecg or ppg"
        )
    column = [n for _, cells in sheet.unpadded() if (n := to_number(cells[0])) is not None]
    if len(column) > 20 and np.all(np.diff(column[1:]) > 0):
        raise InputError(
            f"{sheet.path}: one unnamed column that only rises, as times do; "
            "give the intervals between beats"
        )
    cure = f"if these are not beats, {option('column', 'gsr', '1')}, ecg=1, ppg=1 or heart_rate=1"
    try:
        read = read_table(sheet.named("RR"), layout)
    except InputError as error:
        raise InputError(
            str(error) if "gsr=1" in str(error) and "ecg=" in str(error) else f"{error}; {cure}"
        ) from None
    doubts = []
    if RR not in layout.units and (np.nanmedian(column) < 10 or len(column) > 5000):
        doubts.append(f"the column has no name, and a noisy level or wave can look like it; {cure}")
    return replace(read, format="RR text", notices=(*read.notices, *doubts))


def _timed_beats(sheet: LongSheet, layout: Layout) -> Recording | None:
    """Two columns are beat times and intervals when the second is the step of the first."""
    with suppress(InputError):
        recording = read_table(sheet.named(TIME, "RR"), layout)
        track = recording.tracks[RR]
        steps_ms, rr_ms = 1000 * np.diff(track.times_s), track.values
        for lengths_ms in (rr_ms[1:], rr_ms[:-1]):
            if len(steps_ms) > 2 and np.median(np.abs(steps_ms - lengths_ms)) < MATCH_MS:
                notice = "column 2 is the step of column 1, so they are read as time and RR"
                return replace(recording, format="RR text", notices=(notice, *recording.notices))
    return None
