"""Places for results. Nothing here overwrites an earlier one."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TextIO

from assist_common.errors import AssistError, InputError


def new_folder(path: Path) -> Path:
    """Make the folder that the user named. It may exist if it is empty."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        used = any(path.iterdir())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another output folder") from None
    if used:
        raise InputError(f"{path}: holds earlier results; choose a new or empty output folder")
    return path


def numbered_folder(parent: Path, stem: str) -> Path:
    """Make the first free one of `stem_001`, `stem_002`, ... Safe when two programs race."""
    for number in count(1):
        path = parent / f"{stem}_{number:03d}"
        try:
            path.mkdir(parents=True)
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
        file = path.open("x", encoding="utf-8", newline="")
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
