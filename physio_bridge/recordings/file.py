"""Recognise one file and read it."""

from dataclasses import replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.units import RR
from physio_bridge.recordings.bare import numbered, read_bare
from physio_bridge.recordings.binary import READERS, read_binary
from physio_bridge.recordings.empatica import read_empatica
from physio_bridge.recordings.header import data_rows, find_header, head, keyed_header
from physio_bridge.recordings.model import Layout, NoSignalError, Recording, option
from physio_bridge.recordings.opensignals import is_opensignals, read_opensignals
from physio_bridge.recordings.polar_hrm import is_hrm, read_hrm
from physio_bridge.recordings.table import read_table
from physio_bridge.recordings.text import LongSheet, open_text

MAX_BYTES = 1_000_000_000


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes; split it")


def read_file(path: Path, stored: Path, layout: Layout) -> Recording:
    """`path` is its name for the user, which may be inside a zip."""
    check_size(path, stored.stat().st_size)
    if path.suffix.lower() in READERS:
        recording = read_binary(path, stored, layout)
    else:
        recording = _read_text(open_text(path, stored), layout)
    return replace(recording, tracks={s: t for s, t in recording.tracks.items() if len(t.values)})


def _read_text(file: LongSheet, layout: Layout) -> Recording:
    if not file.text.strip():
        return Recording("text", {})
    sheets = head(file)
    data = data_rows(sheets)
    if is_hrm(file.text):
        recording: Recording | None = read_hrm(file.path, file.text + "".join(file.more()))
    elif is_opensignals(file.text) and data:
        recording = read_opensignals(numbered(data), layout)
    else:
        recording = read_empatica(sheets, layout)
    if recording:
        if layout.units or layout.rate_hz:
            fixed = f"{recording.format} files have their own units and rate; yours are not used"
            return replace(recording, notices=(*recording.notices, fixed))
        return recording
    if sheet := (keyed_header(data) if data else None) or find_header(sheets, layout):
        return read_table(sheet, layout)
    if data:
        return read_bare(data, layout)
    raise NoSignalError(
        f"{file.path}: not a known recording: no rows of numbers near its top; save it as CSV, "
        f"and {option('column', RR, 'NAME')}"
    )
