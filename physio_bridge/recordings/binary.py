"""XDF, EDF, BDF, BIOPAC, FIT and EmbracePlus files, each through its own library."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np

from assist_common.errors import AssistError, InputError
from assist_common.mission.units import RR
from assist_common.optional import require
from physio_bridge.recordings import clock
from physio_bridge.recordings.likeness import refuse_unlike_beats
from physio_bridge.recordings.model import Layout, Recording
from physio_bridge.recordings.names import Column, signal_of
from physio_bridge.recordings.selection import Selection
from physio_bridge.signals import Track

PAUSE_S = 5.0  # A FIT file's beats have no stamps, so only a longer loss shows.


@dataclass(frozen=True)
class Channel:
    name: str
    unit: str
    load: Callable[[], Any]  # Times in seconds, and values.


Contents = tuple[list[Channel], Recording]


def read_binary(path: Path, stored: Path, layout: Layout) -> Recording:
    module, read = READERS[path.suffix.lower()]
    library = require(module, f"reading {path.name}")
    with _complaints(path, module) as complaints:
        channels, recording = read(library, stored)
        columns = [Column(n, each.name, (each.unit,)) for n, each in enumerate(channels)]
        select, tracks = Selection(path, columns, layout, strict=()), {}
        chosen = select.signals()
        for signal, column in chosen.items():
            with select.unless_asked(signal):
                times_s, values = (np.asarray(a, np.float64) for a in channels[column.index].load())
                if len(values):
                    times_s, notices = clock.forward(times_s, lambda row: row + 1, str(path))
                    track = Track(signal, times_s, select.converted(signal, column, values))
                    select.check_rate(column, track)
                    if signal == RR:
                        refuse_unlike_beats(
                            track, select.where(column), stamped=True, has_unit=True
                        )
                    tracks[signal] = track
                    select.notices += notices
        select.name_the_rest(*chosen.values())
        if select.doubts:
            select.require_some(tracks)
    return replace(recording, tracks=tracks, notices=(*complaints, *select.notices))


@contextmanager
def _complaints(path: Path, module: str) -> Iterator[list[str]]:
    """A library that meets damage may only warn or log, and return what it has."""
    found: list[str] = []
    logged, logger = BufferingHandler(10**9), logging.getLogger(module)
    logged.setLevel(logging.ERROR)
    logger.addHandler(logged)
    try:
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always", UserWarning)
            yield found
    except AssistError:
        raise
    except Exception as error:  # Each library has errors of its own, and lets others through.
        cause = f"{type(error).__name__}: {error}"[:200]
        raise InputError(f"{path}: {module} cannot read it ({cause}); export it again") from None
    finally:
        logger.removeHandler(logged)
    texts = [str(each.message) for each in warned if each.category is UserWarning]
    texts += [record.getMessage() for record in logged.buffer]
    found += [f"{module} says: {text[:200]}" for text in texts[:3]]


def _even(start_s: float, rate_hz: float, values: Any) -> tuple[Any, Any]:
    return start_s + np.arange(len(values)) / rate_hz, values


def _xdf(pyxdf: Any, path: Path) -> Contents:
    """All streams are on the recorder's clock. Their stamps are kept: beats have no even rate."""
    channels, markers = [], []
    for stream in pyxdf.load_xdf(path, dejitter_timestamps=False)[0]:
        info, times_s, rows = stream["info"], stream["time_stamps"], stream["time_series"]
        if _text(info, "channel_format") == "string":
            markers += [(float(at_s), row[0]) for at_s, row in zip(times_s, rows, strict=True)]
        elif len(times_s):
            described = _child(_child(info, "desc"), "channels").get("channel", [])
            for index in range(rows.shape[1]):
                entry = (described[index] if index < len(described) else None) or {}
                name = _text(entry, "label")
                if not signal_of(name, prefixed=False) and (rows.shape[1] == 1 or not name):
                    kind = _text(info, "type")
                    name = kind if signal_of(kind) else name or _text(info, "name")
                load = partial(lambda *both: both, times_s, rows[:, index])
                channels.append(Channel(name, _text(entry, "unit"), load))
    return channels, Recording("XDF", {}, markers=tuple(markers))


def _child(element: Any, name: str) -> Any:
    return (element.get(name) or [None])[0] or {}


def _text(element: Any, name: str) -> str:
    return str(_child(element, name) or "")


def _edf(edfio: Any, path: Path) -> Contents:
    kind = path.suffix[1:].lower()
    file = getattr(edfio, f"read_{kind}")(path)
    if not file.is_continuous:
        raise ValueError("it has gaps between its records, and must be continuous")
    start_s = 0.0
    with suppress(ValueError):  # The date was withheld.
        start_s = datetime.combine(file.startdate, file.starttime, timezone.utc).timestamp()

    def load(signal: Any) -> tuple[Any, Any]:
        return _even(start_s, signal.sampling_frequency, signal.data)

    channels = [Channel(s.label, s.physical_dimension, partial(load, s)) for s in file.signals]
    return channels, Recording(kind.upper(), {}, zoned=False)


def _biopac(bioread: Any, path: Path) -> Contents:
    file = bioread.read_file(str(path))
    began = file.earliest_marker_created_at
    start_s = began.timestamp() if began else 0.0
    channels = [
        Channel(c.name, c.units, partial(lambda c: _even(start_s, c.samples_per_second, c.data), c))
        for c in file.channels
    ]
    return channels, Recording("BIOPAC", {})


def _fit(fitdecode: Any, path: Path) -> Contents:
    rates, stored, beats, now_s, beat_s = [], [], [], 0.0, 0.0
    with fitdecode.FitReader(path, check_crc=fitdecode.CrcCheck.RAISE) as frames:
        for frame in frames:
            if frame.frame_type != fitdecode.FIT_FRAME_DATA:
                continue
            if frame.name in ("record", "event"):
                stamp = frame.get_value("timestamp", fallback=None)
                now_s = stamp.timestamp() if isinstance(stamp, datetime) else stamp or now_s
                if (bpm := frame.get_value("heart_rate", fallback=None)) is not None:
                    rates.append((now_s, bpm))
            elif frame.name == "hr":  # What a strap stored under water, and sent afterwards.
                stamps = [each.value for each in frame.get_fields("event_timestamp")]
                if stamps and isinstance(stamps[-1], datetime):
                    stored.append(
                        (stamps[-1].timestamp(), np.mean(frame.get_value("filtered_bpm")))
                    )
            elif frame.name == "hrv" and now_s:
                for rr_s in filter(None, np.atleast_1d(frame.get_value("time"))):
                    beat_s = beat_s + rr_s if beat_s + rr_s > now_s - PAUSE_S else now_s
                    beats.append((beat_s, rr_s))
    channels = [
        Channel(name, unit, partial(lambda rows: np.reshape(rows, (-1, 2)).T, rows))
        for name, unit, rows in (("heart_rate", "bpm", sorted(stored) or rates), ("rr", "s", beats))
    ]
    return channels, Recording("FIT", {})


def _embrace(fastavro: Any, path: Path) -> Contents:
    with path.open("rb") as file:
        (record,) = fastavro.reader(file)
    raw = record["rawData"]

    def regular(name: str) -> tuple[Any, Any]:
        part = raw[name]
        return _even(part["timestampStart"] / 1e6, part["samplingFrequency"] or 1, part["values"])

    peaks_ns = np.array(raw["systolicPeaks"]["peaksTimeNanos"], dtype=np.int64)
    channels = [
        Channel("ibi", "ms", lambda: (peaks_ns[1:] / 1e9, np.diff(peaks_ns) / 1e6)),
        Channel("eda", "uS", partial(regular, "eda")),
        Channel("bvp", "", partial(regular, "bvp")),
    ]
    return channels, Recording("Empatica EmbracePlus", {})


READERS: dict[str, tuple[str, Callable[[Any, Path], Contents]]] = {
    ".xdf": ("pyxdf", _xdf),
    ".edf": ("edfio", _edf),
    ".bdf": ("edfio", _edf),
    ".acq": ("bioread", _biopac),
    ".fit": ("fitdecode", _fit),
    ".avro": ("fastavro", _embrace),
}
