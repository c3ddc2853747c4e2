"""Files with no column names: plain RR text, and columns that the user gives by number."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import RR, TIME
from assist_data.delimited import Sheet
from physio_bridge.recordings.model import Layout, Recording, option
from physio_bridge.recordings.table import read_table
from physio_bridge.signals import possible

_DECIMAL_COMMA = re.compile(r"[012],\d+")
_LIST = re.compile(r"\d+(\.\d+)?([ \t,;]+\d+(\.\d+)?){9,}[ \t,;]*")
SMOOTH_MS = 2.0  # No heart beats this evenly.
MATCH_MS = 2.0


def _numbered(data: list[Sheet]) -> Sheet:
    """The rows from the first of `data`, under the column names 1, 2, ..."""
    first, width = data[0], max(len(sheet.header) for sheet in data)
    rest = first.text.split("\n", first.header_line - 1)[-1]
    above = "\n" * (first.header_line - 1)
    if len(data) == 1 and _LIST.fullmatch(rest.strip()):
        first, width = replace(first, text=above + re.sub(r"[ \t,;]+", "\n", rest.strip())), 1
    elif all(re.fullmatch(r"[-\d.]+( +[-\d.]+)+", ";".join(sheet.header)) for sheet in data):
        text = above + re.sub(r"(?<=\d) +(?=[-\d])", ";", rest)
        first, width = replace(first, text=text), len(first.header[0].split())
    elif first.separator == "," and width == 2 and _are_decimals(data):
        first, width = replace(first, separator=";"), 1
    names = tuple(str(number + 1) for number in range(width))
    return replace(first, header=names, header_line=first.header_line - 1)


def _are_decimals(data: list[Sheet]) -> bool:
    """0,812 is one number; so are the lines of a file that mixes 812 and 812,5."""
    lines = [",".join(sheet.header) for sheet in data]
    return all(map(_DECIMAL_COMMA.fullmatch, lines)) or any("," not in line for line in lines)


def read_bare(data: list[Sheet], layout: Layout) -> Recording:
    """`data` is the first rows of numbers."""
    sheet = _numbered(data)
    if layout.columns:
        return read_table(sheet, layout)
    if len(sheet.header) == 2 and (timed := _timed_beats(sheet, layout)):
        return timed
    if len(sheet.header) > 1:
        raise InputError(
            f"{sheet.path}: line {sheet.header_line + 1}: {len(sheet.header)} unnamed "
            f"columns; {option('column', RR, 'NAME')} with a column's name or number from 1, "
            "and the same for time, gsr or heart_rate"
        )
    cure = f"if these are not beat intervals, {option('column', 'gsr', '1')} or heart_rate=1"
    try:
        recording = read_table(replace(sheet, header=("RR",)), layout)
    except InputError as error:
        raise InputError(f"{error}; {cure}") from None
    rr_ms = recording.tracks[RR].values
    steps_ms = np.abs(np.diff(rr_ms[possible(RR, rr_ms)]))
    if len(rr_ms) > 20 and np.all(np.diff(rr_ms[1:]) > 0):
        raise InputError(
            f"{sheet.path}: one unnamed column that only rises, as times do; "
            f"give the intervals between beats, or {option('column', RR, '1')}"
        )
    in_seconds = any("only s fits" in notice for notice in recording.notices)
    if in_seconds and len(steps_ms) and 0 < steps_ms.mean() < SMOOTH_MS:
        raise InputError(
            f"{sheet.path}: one unnamed column, too smooth for beats; {cure}; "
            f"if they are, {option('unit', RR, 's')}"
        )
    return replace(recording, format="RR text")


def _timed_beats(sheet: Sheet, layout: Layout) -> Recording | None:
    """Two columns are beat times and intervals when the second is the step of the first."""
    with suppress(InputError):
        recording = read_table(replace(sheet, header=(TIME, "RR")), layout)
        track = recording.tracks[RR]
        steps_ms, rr_ms = 1000 * np.diff(track.times_s), track.values
        for lengths_ms in (rr_ms[1:], rr_ms[:-1]):
            if len(steps_ms) > 2 and np.median(np.abs(steps_ms - lengths_ms)) < MATCH_MS:
                notice = "column 2 is the step of column 1, so they are read as time and RR"
                return Recording("RR text", recording.tracks, (notice, *recording.notices))
    return None
