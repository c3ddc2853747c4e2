"""Read a recording, from a file, a folder or a zip."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.units import signal_name
from physio_bridge.recordings.bundle import read_folder, read_zip
from physio_bridge.recordings.file import read_file
from physio_bridge.recordings.model import UNIX_S, Layout, Recording, option, short
from physio_bridge.signals import possible

MAX_DAYS = 31


def read_recording(
    path: Path,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    rate_hz: float | None = None,
) -> Recording:
    """Its tracks are not empty, and their times start at 0 and never fall."""
    recording = _read(path, Layout(_by_signal(columns), _by_signal(units), rate_hz))
    tracks = recording.tracks
    if not tracks:
        raise InputError(f"{path}: holds no samples; check that the device was recording")
    start_s = float(min(track.times_s[0] for track in tracks.values()))
    if not max(track.times_s[-1] for track in tracks.values()) - start_s <= MAX_DAYS * 86_400:
        raise InputError(
            f"{path}: spans more than the limit of {MAX_DAYS} days; check its times, "
            f"or {option('unit', 'time', 'UNIT')}"
        )
    notices = [*recording.notices] + [
        f"{1 - share:.0%} of the {short(signal)} values are absent or impossible for a body, "
        "and left out; check the sensor and the unit"
        for signal, track in tracks.items()
        if (share := possible(signal, track.values).mean()) < 0.5
    ]
    for times_s in {id(track.times_s): track.times_s for track in tracks.values()}.values():
        times_s -= start_s  # In place: a month of them is large, and a table's signals share one.
    return replace(
        recording,
        notices=tuple(dict.fromkeys(notices)),
        markers=tuple((time_s - start_s, text) for time_s, text in recording.markers),
        start_s=start_s if UNIX_S[0] < start_s < UNIX_S[1] else None,
    )


def _by_signal(settings: Mapping[str, str] | None) -> dict[str, str]:
    return {signal_name(name): value for name, value in (settings or {}).items()}


def _read(path: Path, layout: Layout) -> Recording:
    try:
        if path.is_dir():
            return read_folder(path, layout)
        if path.suffix.lower() == ".zip":
            return read_zip(path, layout)
        return read_file(path, path, layout)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read ({error}); unpack or download it again") from None
