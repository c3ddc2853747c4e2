"""robots.json: the robots that were added to a service, as their agents describe them.

It stands beside the service's mission.yaml, and holds no secret.
"""

import fcntl
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from assist_common.durable import open_for_owner, replace_file
from assist_common.errors import AssistError, InputError
from assist_common.mission.file import given_keys, read_mission
from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.settings import parse

FILE_NAME = "robots.json"
VERSION = 1
_SERVICES_OWN = ("priority", "site")  # Of a robot that the mission file lists too.
_REMEMBERED = 4096  # Entries, so that one more robot does not cost a reading of all.
_reading = threading.Lock()
Version = tuple[tuple[int, int, int] | None, ...]


def read_fleet(path: Path) -> Mission:
    """The mission file at `path`, with the robots that were added beside it."""
    with _reading:  # The parts of one process all ask at once.
        return _read_fleet(path, fleet_version(path))


def fleet_version(path: Path) -> Version:
    """It changes whenever `read_fleet` may give something else."""
    return _version(path), _version(path.with_name(FILE_NAME))


def with_enrolled(mission: Mission, enrolled: tuple[Rover, ...]) -> Mission:
    rovers = {rover.id: rover for rover in mission.rovers}
    for rover in enrolled:
        if listed := rovers.get(rover.id):
            if not listed.remote:
                raise InputError(
                    f"rovers: {rover.id} is also a robot that comes by agent; rename one, or "
                    "mark it with `remote: true`"
                )
            rover = replace(rover, **{key: getattr(listed, key) for key in _SERVICES_OWN})
        rovers[rover.id] = rover
    return replace(mission, rovers=tuple(rovers.values())) if enrolled else mission


def refuse_agents_keys(mission: Mission) -> None:
    """An agent describes its own robot, so the same keys in the mission would count for nothing."""
    for number, rover in enumerate(mission.rovers):
        keys = given_keys(rover).keys() - {"id", "remote", "external", *_SERVICES_OWN}
        if rover.remote and keys:
            raise InputError(
                f"rovers[{number}].{min(keys)}: a robot that comes by agent has its own settings; "
                "move this key to the file that you give `assist agent`"
            )


def read_enrolled(folder: Path) -> tuple[Rover, ...]:
    path = folder / FILE_NAME
    try:
        return _rovers_in(path.read_bytes())
    except FileNotFoundError:
        return ()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; mend that") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path}: is damaged; restore it from a backup") from None


def enrol(folder: Path, *rovers: Rover) -> None:
    """Add them, or replace those of the same id. Raises if the service could not take them."""
    with _changing(folder) as enrolled:
        enrolled |= {rover.id: rover for rover in rovers}
        if (path := folder / "mission.yaml").exists():
            with_enrolled(_read_mission(path, _version(path)), tuple(enrolled.values()))


def unenrol(folder: Path, *ids: str) -> None:
    with _changing(folder) as enrolled:
        for each in ids:
            enrolled.pop(each, None)


@contextmanager
def _changing(folder: Path) -> Iterator[dict[str, Rover]]:
    try:
        with open(folder / ".robots.lock", "ab", opener=open_for_owner) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            before = read_enrolled(folder)
            yield (enrolled := {rover.id: rover for rover in before})
            if tuple(enrolled.values()) != before:
                entries = ",\n".join(map(_entry_of, enrolled.values()))
                text = f'{{"version": {VERSION}, "rovers": [\n{entries}\n]}}\n'
                replace_file(folder / FILE_NAME, text.encode())
    except OSError as error:
        raise AssistError(f"{folder / FILE_NAME}: {error.strerror}; nothing was changed") from None


@lru_cache(1)
def _rovers_in(text: bytes) -> tuple[Rover, ...]:
    stored = json.loads(text)
    if stored["version"] != VERSION:
        raise InputError("is of a newer format; update assist")
    return tuple(_rover_of(json.dumps(entry)) for entry in stored["rovers"])


@lru_cache(_REMEMBERED)
def _rover_of(entry: str) -> Rover:
    return parse(Rover, json.loads(entry))


@lru_cache(_REMEMBERED)
def _entry_of(rover: Rover) -> str:
    return json.dumps(given_keys(rover))


@lru_cache(1)
def _read_fleet(path: Path, version: Version) -> Mission:
    return with_enrolled(_read_mission(path, version[0]), read_enrolled(path.parent))


@lru_cache(1)
def _read_mission(path: Path, version: object) -> Mission:
    return read_mission(path)


def _version(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
