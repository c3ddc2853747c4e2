"""One recording from the files of a folder or a zip. Whatever is left out is named."""

import itertools
import re
import shutil
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NoReturn

from assist_common.errors import InputError
from assist_common.mission.units import TIME
from physio_bridge.recordings.binary import READERS
from physio_bridge.recordings.file import check_size, read_file
from physio_bridge.recordings.model import UNIX_S, Layout, NoSignalError, Recording, short
from physio_bridge.recordings.names import CONTACT, signal_of
from physio_bridge.recordings.selection import BEAT_SOURCES, MAIN
from physio_bridge.signals import Track, joined

MAX_ENTRIES = 10_000
APART_S = 3600.0  # Files with more between them are not of one recording.
_SUFFIXES = (".csv", ".tsv", ".txt", ".hrm", ".dat", *READERS)
_NOTES = re.compile(r"(info|readme|licen[cs]e)(\..*)?", re.IGNORECASE)
_EMBRACE_FOLDERS = re.compile(r"/?(digital_biomarkers/aggregated_per_minute|raw_data/v\d+)$")

Name = PurePosixPath
Parts = dict[Name, Recording]


def read_folder(path: Path, layout: Layout) -> Recording:
    entries = list(itertools.islice(path.rglob("*"), MAX_ENTRIES + 1))
    _check_count(path, len(entries))
    sizes = {Name(e.relative_to(path)): e.stat().st_size for e in entries if e.is_file()}
    return _read(path, sizes, lambda name: path / name, layout)


def read_zip(path: Path, layout: Layout) -> Recording:
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as scratch:
        _check_count(path, len(archive.infolist()))
        entries = {Name(e.filename): e for e in archive.infolist() if not e.is_dir()}

        def unpacked(name: Name) -> Path:
            check_size(Path(f"{path}/{name}"), entries[name].file_size)
            stored = Path(scratch, f"part{name.suffix}")
            stored.unlink(missing_ok=True)  # A library may still have it mapped.
            with archive.open(entries[name]) as packed, stored.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
            return stored

        return _read(path, {name: e.file_size for name, e in entries.items()}, unpacked, layout)


def _check_count(path: Path, count: int) -> None:
    if count > MAX_ENTRIES:
        raise InputError(f"{path}: past the limit of {MAX_ENTRIES:,} entries; give a smaller part")


def _read(
    path: Path, sizes: Mapping[Name, int], stored: Callable[[Name], Path], layout: Layout
) -> Recording:
    """Small files come first, so that a long wave is not read where the beats are known."""
    names = [n for n in sizes if not any(part.startswith((".", "__")) for part in n.parts)]
    names = [name for name in names if not _NOTES.fullmatch(name.name)]
    data = [name for name in names if name.suffix.lower() in _SUFFIXES]
    if not data:
        kinds = ", ".join(_SUFFIXES)
        raise InputError(f"{path}: holds no file that ends in {kinds}; give a recording's path")
    data.sort(key=lambda name: (len(name.parts), not _is_named(name), sizes[name], name))
    parts: Parts = {}
    notices: list[str] = []
    below: list[Name] = []
    errors: dict[Name, InputError] = {}
    for name in data:
        if len(name.parts) > 1 and any(len(other.parts) == 1 for other in parts):
            below.append(name)
            continue
        found = frozenset(signal for part in parts.values() for signal in part.tracks)
        told = replace(layout, elsewhere=found) if len(data) > 1 else layout
        try:
            part = read_file(Path(f"{path}/{name}"), stored(name), told)
        except InputError as error:
            if signal_of(name.stem) in MAIN or name.suffix.lower() in READERS:
                raise
            errors[name] = error
            continue
        notices += part.notices
        if part.tracks and _belongs(path, name, part, parts):
            parts[name] = part
    if not parts:
        raise next(iter(errors.values()), InputError(f"{path}: holds no samples; check the device"))
    recording, used = _merge(parts, layout)
    for signal, column in layout.columns.items():
        if signal not in (*recording.tracks, TIME, CONTACT):
            raise InputError(f"{path}: no file has a column {column!r} for {short(signal)}")
    faults = {n: error for n, error in errors.items() if not isinstance(error, NoSignalError)}
    notices += [f"left out: {error}" for error in faults.values()]
    if below:
        notices.append(f"left out, since they are in a folder of their own: {_listed(below)}")
    if left := sorted(set(names) - {*used, *faults, *below}):
        notices.append(f"left out, since they add no known signal: {_listed(left, 30)}")
    return replace(recording, notices=(*notices, *recording.notices))


def _is_named(name: Name) -> bool:
    return signal_of(name.stem) not in (None, TIME)


def _series(name: Name) -> Name:
    """An EmbracePlus writes a file each half hour, named for its wearer and its start."""
    return (
        name.with_name(name.stem.rpartition("_")[0] + "_*.avro") if name.suffix == ".avro" else name
    )


def _belongs(path: Path, name: Name, part: Recording, parts: Parts) -> bool:
    for other, earlier in parts.items():
        if _series(other) == _series(name):
            break
        if len({_EMBRACE_FOLDERS.sub("", str(each.parent)) or "." for each in (name, other)}) > 1:
            _refuse_several(path, other, name)
        if set(earlier.tracks) == set(part.tracks):
            if _is_named(name) or not _is_named(other):
                _refuse_several(path, other, name)
            return False
    return True


def _refuse_several(path: Path, *names: Name) -> NoReturn:
    raise InputError(
        f"{path}: holds several recordings ({_listed(list(names))}); give the path of one"
    )


def _merge(parts: Parts, layout: Layout) -> tuple[Recording, set[Name]]:
    """A signal comes from raw data if it can, and else from the file that holds least besides."""
    givers: dict[str, list[Name]] = {}
    for name in sorted(parts, key=lambda n: (n.suffix != ".avro", len(parts[n].tracks), n)):
        for signal in parts[name].tracks:
            if _series(givers.setdefault(signal, [name])[0]) == _series(name):
                givers[signal] = sorted({*givers[signal], name})
    offered = [signal for signal in BEAT_SOURCES if signal in givers]
    for signal in sorted(offered, key=lambda signal: signal not in layout.columns)[1:]:
        del givers[signal]
    tracks = {s: _in_order([parts[n].tracks[s] for n in names]) for s, names in givers.items()}
    sources = {signal: _series(names[0]) for signal, names in givers.items()}
    notices = []
    if len(set(sources.values())) > 1:
        notices.append("; ".join(f"{short(s)} is from {n.name!r}" for s, n in sources.items()))
    starts_s = {signal: float(track.times_s[0]) for signal, track in tracks.items()}
    last, first = (
        max(starts_s, key=starts_s.__getitem__),
        min(tracks, key=lambda s: tracks[s].times_s[-1]),
    )
    if starts_s[last] > UNIX_S[0] > min(starts_s.values()):
        tracks = {s: replace(t, times_s=t.times_s - starts_s[s]) for s, t in tracks.items()}
        notices.append("the files have no clock in common, so each is taken to start at 0")
    elif starts_s[last] - tracks[first].times_s[-1] > APART_S and sources[first] != sources[last]:
        notices.append(f"{short(first)} ends hours before {short(last)} begins; check the files")
    used = {name for names in givers.values() for name in names}
    markers = tuple(marker for name in sorted(used) for marker in parts[name].markers)
    zoned = all(parts[name].zoned for name in used)
    return Recording(parts[min(used)].format, tracks, tuple(notices), markers, zoned), used


def _in_order(tracks: list[Track]) -> Track:
    """One after another. Where two overlap, the earlier counts."""
    tracks = sorted(tracks, key=lambda track: track.times_s[0])
    ends_s = itertools.accumulate((track.times_s[-1] for track in tracks), max)
    later = [t.between(end_s, t.times_s[-1]) for t, end_s in zip(tracks[1:], ends_s, strict=False)]
    return joined([tracks[0], *later]) if later else tracks[0]


def _listed(names: list[Name], most: int = 6) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(repr(name.name if most > 6 else str(name)) for name in names[:most]) + more
