"""Who has marked themselves away, so that it outlasts their page and the server."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from assist_common.errors import InputError
from assist_server.accounts.users import read_stored, write_stored

AWAY_FILE = "away.json"
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class StoredAway:
    version: Literal[1] = 1
    away: tuple[str, ...] = ()


class AwayList:
    """A file that cannot be read or written must not keep anybody from their seat."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / AWAY_FILE
        self._names: set[str] = set()
        try:
            self._names = set(read_stored(StoredAway, self._path).away)
        except InputError as error:
            _log.warning("everybody starts as available: %s", error)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def mark(self, name: str, *, away: bool) -> None:
        if away == (name in self._names):
            return
        self._names ^= {name}
        try:
            write_stored(StoredAway(away=tuple(sorted(self._names))), self._path)
        except OSError as error:
            _log.warning("%s: %s; a restart will forget who is away", self._path, error.strerror)
