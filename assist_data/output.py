"""Places for results. Nothing here overwrites an earlier one."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import TextIO

from assist_common.errors import AssistError, InputError

_DRAFT = ".unfinished_"
_FULL_BYTES = 2**20
_PERSONAL = (  # A service's folder may also hold files that are not ours.
    *("mission.yaml", "journal.sqlite*", "selector.snapshot", "physio_state.json", "bag", "bags"),
    *("audit.jsonl*", "events.jsonl", "escalation.json", "stops*.json*", "logs", "track.csv"),
    *("recoveries.csv", "activity.csv", "report.html", "report_files", "users.json", "logins.json"),
)


@dataclass(frozen=True)
class ResultFolder:
    path: Path  # Where the results will be: the one to tell the user.
    draft: Path  # Where to write them.


@contextmanager
def result_folder(out: Path | None, stem: str) -> Iterator[ResultFolder]:
    """`out`, or the next `stem_001`, which gets all of the results or none.

    So the same command can be given again after an error, Ctrl-C or a kill.
    """
    existed = out is not None and os.path.lexists(out)
    path = new_folder(out) if out else numbered_folder(Path(), stem)
    try:
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=path) as draft:
            yield ResultFolder(path, Path(draft))
            _publish(Path(draft), path)
    except OSError as error:
        raise AssistError(f"{path}: {error.strerror}; no results were written") from None
    finally:
        if not existed:
            with suppress(OSError):  # It holds the results.
                path.rmdir()


def _publish(draft: Path, path: Path) -> None:
    names = [entry.name for entry in draft.iterdir()]
    if taken := [name for name in names if (path / name).exists()]:
        raise InputError(f"{path}: {taken[0]} was written meanwhile; choose another output folder")
    try:
        for name in names:
            (draft / name).rename(path / name)
    except BaseException:
        for name in names:
            with suppress(FileNotFoundError):
                (path / name).rename(draft / name)
        raise


def new_folder(path: Path) -> Path:
    """Make the folder that the user named. It may exist if it is empty."""
    try:
        path.mkdir(0o700, parents=True, exist_ok=True)
        used = any(not entry.name.startswith(_DRAFT) for entry in path.iterdir())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another output folder") from None
    if used:
        raise InputError(f"{path}: holds earlier results; choose a new or empty output folder")
    return path


def disk_trouble(folder: Path) -> str:
    """Empty while the folder's disk has room."""
    try:
        return "the disk is full" if shutil.disk_usage(folder).free < _FULL_BYTES else ""
    except OSError as error:
        return f"the folder cannot be reached: {error.strerror}"


def make_private(folder: Path) -> None:
    """Close a run's or a service's folder, and what it holds of people, to all other users."""
    entries = [entry for pattern in _PERSONAL for entry in folder.glob(pattern)]
    for path in (folder, *entries, *(inner for entry in entries for inner in entry.rglob("*"))):
        with suppress(OSError):  # It is another user's, such as a container's volume.
            mode = path.stat().st_mode
            if not mode & stat.S_ISVTX:  # A folder such as /tmp is everybody's.
                path.chmod(stat.S_IMODE(mode) & ~0o077)


@contextmanager
def writing_run(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AssistError(f"{out}: {error.strerror}; choose another output folder") from None


def numbered_folder(parent: Path, stem: str) -> Path:
    """Make the first free one of `stem_001`, `stem_002`, ... Safe when two programs race."""
    for number in count(1):
        path = parent / f"{stem}_{number:03d}"
        try:
            path.mkdir(0o700, parents=True)
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(f"{parent}: {error.strerror}; choose another output folder") from None
        break
    return path


@contextmanager
def new_file(path: Path) -> Iterator[TextIO]:
    """Open a new UTF-8 text file, fit for `csv`. If writing fails, no half file stays."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        private = partial(os.open, mode=0o600)
        file = open(path, "x", encoding="utf-8", newline="", opener=private)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another output file") from None
    try:
        with file:
            yield file
    except BaseException as error:
        path.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise AssistError(f"{path}: {error.strerror}; it was not written") from None
        raise
