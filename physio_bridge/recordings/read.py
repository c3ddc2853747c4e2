"""Recognise a recording and read it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.units import RR, signal_name
from physio_bridge.recordings.bare import read_bare
from physio_bridge.recordings.bundle import read_files
from physio_bridge.recordings.empatica import read_empatica
from physio_bridge.recordings.header import data_rows, find_header, head, header_above
from physio_bridge.recordings.model import Layout, Recording, option, short
from physio_bridge.recordings.polar_hrm import is_hrm, read_hrm
from physio_bridge.recordings.table import read_table
from physio_bridge.signals import Track, possible

MAX_DAYS = 31


def read_recording(
    path: Path,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    rate_hz: float | None = None,
) -> Recording:
    """A file, folder or zip as tracks that are not empty, whose times start at 0 and never fall."""
    layout = Layout(_by_signal(columns), _by_signal(units), rate_hz)
    parts = [_read_file(file, text, layout) for file, text in read_files(path) if text.strip()]
    tracks: dict[str, Track] = {}
    for part in parts:  # HR.txt comes before PPI.txt, which repeats the heart rate.
        tracks = {name: track for name, track in part.tracks.items() if len(track.values)} | tracks
    if not tracks:
        raise InputError(f"{path}: holds no samples; check that the device was recording")
    start_s = min(track.times_s[0] for track in tracks.values())
    if not max(track.times_s[-1] for track in tracks.values()) - start_s <= MAX_DAYS * 86_400:
        raise InputError(
            f"{path}: spans more than the limit of {MAX_DAYS} days; check its times, "
            f"or {option('unit', 'time', 'UNIT')}"
        )
    notices = [notice for part in parts for notice in part.notices]
    notices += [
        f"{1 - share:.0%} of the {short(signal)} values are absent or impossible for a person, "
        "and left out; check the sensor and the unit"
        for signal, track in tracks.items()
        if (share := possible(signal, track.values).mean()) < 0.5
    ]
    tracks = {name: replace(t, times_s=t.times_s - start_s) for name, t in tracks.items()}
    return Recording(parts[0].format, tracks, tuple(dict.fromkeys(notices)))


def _by_signal(settings: Mapping[str, str] | None) -> dict[str, str]:
    return {signal_name(name): value for name, value in (settings or {}).items()}


def _read_file(path: Path, text: str, layout: Layout) -> Recording:
    sheets = head(path, text)
    if recording := read_hrm(path, text) if is_hrm(text) else read_empatica(sheets, layout):
        if layout.units or layout.rate_hz:
            fixed = f"{recording.format} files have their own units and rate; yours are not used"
            return replace(recording, notices=(*recording.notices, fixed))
        return recording
    if sheet := find_header(sheets, layout):
        return read_table(sheet, layout)
    if data := data_rows(sheets):
        sheet = header_above(data[0], sheets)
        return read_table(sheet, layout) if sheet else read_bare(data, layout)
    raise InputError(
        f"{path}: not a known recording: no rows of numbers near its top; save it as CSV, and "
        + option("column", RR, "NAME")
    )
