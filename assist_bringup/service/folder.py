"""A service's folder: one holder at a time, and files that survive a power cut."""

import fcntl
import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from assist_bringup.processes.running import FOLDER_VARIABLE
from assist_bringup.processes.tree import MARK, end_tree, marked_processes
from assist_common.durable import replace_file
from assist_common.errors import InputError
from assist_common.settings import unparse
from assist_common.yaml_file import read_settings
from assist_data.output import make_private
from assist_server.accounts.access import TOKEN_FILE

MARKER = "service.json"
_OF_A_RUN = ("mission.yaml", "journal.sqlite", "logs", "bag")


@dataclass(frozen=True, kw_only=True)
class Marker:
    version: Literal[1] = 1
    domain: int | None = None  # The last private one, which is tried first.


def check_service_folder(path: Path) -> None:
    if not (path / MARKER).is_file():
        raise InputError(f"{path}: is not a service's folder; give the --state of assist serve")


def claim_folder(path: Path, cure: str = "stop that one, or choose another folder") -> Marker:
    """Hold the folder until this process ends, however it ends."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        fcntl.flock(os.open(path, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not (path / MARKER).exists():
            if any((path / name).exists() for name in _OF_A_RUN):
                raise InputError(
                    f"{path}: holds a run's files, and is not a service's; choose a new folder. "
                    "To learn from a run, name it in the mission's `start_from`"
                )
            write_marker(path, Marker())
        make_private(path)
        marker = read_settings(Marker, path / MARKER)
        (token := path / TOKEN_FILE).touch(0o600)
        if not token.stat().st_size:
            token.write_text(f"{secrets.token_urlsafe()}\n")
    except BlockingIOError:
        raise InputError(f"{path}: another service is using it; {cure}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another folder") from None
    _end_leftovers(path)
    return marker


def write_marker(path: Path, marker: Marker) -> None:
    replace_file(path / MARKER, json.dumps(unparse(marker)).encode())


def _end_leftovers(path: Path) -> None:
    """If the last service was killed, its processes may still be writing here."""
    ours = (found for _, found in marked_processes() if found.get(FOLDER_VARIABLE) == str(path))
    for tree in {environment[MARK].partition(":")[0] for environment in ours}:
        end_tree(tree)
