"""All that a gateway needs of the service's folder. A gateway elsewhere calls it over the bus."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from assist_common.errors import AssistError
from assist_common.link.wire import Denial, DeniedError, Trade
from assist_common.mission.enrolled import enrol, read_enrolled
from assist_common.mission.team import Rover
from assist_common.records import Stop
from assist_common.stops.file import SELECTOR_FILE, read_book
from assist_server.audit.log import Audit
from assist_server.gateway.credentials import (
    CREDENTIALS_FILE,
    Entry,
    editing_credentials,
    read_credentials,
    traded,
)


@dataclass(frozen=True, kw_only=True)
class Admission:
    name: str
    credential: str  # Its digest.
    rotate: bool = False
    revoked: bool = False


@dataclass(frozen=True, kw_only=True)
class Admissions:
    """With the `version` that was asked about, it holds nothing else."""

    version: str = ""
    robots: tuple[Admission, ...] = ()
    lifted: tuple[Stop, ...] = ()  # A robot that has been away may still hold one of them.
    fault: str = ""


@dataclass(frozen=True, kw_only=True)
class Traded:
    name: str = ""
    denial: str = ""
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Note:
    """For the audit log."""

    event: str
    robot: str
    address: str


@dataclass(frozen=True, kw_only=True)
class News:
    entries: tuple[Rover, ...] = ()  # As their agents describe them.
    notes: tuple[Note, ...] = ()


class Registry:
    """The disk is left to a thread, since the caller's carries stops."""

    def __init__(self, folder: Path, audit: Audit) -> None:
        self._folder, self._audit = folder, audit
        self._disk = ThreadPoolExecutor(1)
        self._version = ""
        self._robots: dict[str, Entry] = {}

    async def admissions(self, known: Admissions) -> Admissions:
        return await asyncio.wrap_future(self._disk.submit(self._admissions, known.version))

    async def trade(self, trade: Trade) -> Traded:
        return await asyncio.wrap_future(self._disk.submit(self._trade, trade))

    async def tell(self, news: News) -> str:
        """Returns why it could not be stored, if so."""
        return await asyncio.wrap_future(self._disk.submit(self._tell, news))

    def _follow(self) -> None:
        version = "none"
        with suppress(OSError):
            status = (self._folder / CREDENTIALS_FILE).stat()
            version = f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"
        if version != self._version:
            self._robots, self._version = read_credentials(self._folder), version

    def _admissions(self, known: str) -> Admissions:
        try:
            self._follow()
        except AssistError as error:
            return Admissions(version=known, fault=str(error))
        if known == self._version:
            return Admissions(version=known)
        lifted: tuple[Stop, ...] = ()
        with suppress(AssistError):  # The selector reports that.
            lifted = tuple(read_book(self._folder / SELECTOR_FILE).lifted.values())
        robots = tuple(
            Admission(name=name, credential=e.credential, rotate=e.rotate, revoked=e.revoked)
            for name, e in self._robots.items()
            if e.credential
        )
        return Admissions(version=self._version, robots=robots, lifted=lifted)

    def _trade(self, trade: Trade) -> Traded:
        attempt = partial(traded, proof=trade.proof, credential=trade.credential, now_s=time.time())
        try:
            self._follow()
            name = attempt(tried := dict(self._robots))  # A wrong code must not cost a write.
            if tried != self._robots:
                with editing_credentials(self._folder) as robots:
                    name = attempt(robots)
                self._audit.note("robot_enrolled", "", robot=name, address=trade.address)
        except DeniedError as error:
            return Traded(denial=error.code, reason=str(error))
        except AssistError:
            return Traded(denial=Denial.LATER, reason=f"the service cannot use {CREDENTIALS_FILE}")
        return Traded(name=name)

    def _tell(self, news: News) -> str:
        for note in news.notes:
            self._audit.note(note.event, "", robot=note.robot, address=note.address)
        try:
            known = {rover.id: rover for rover in read_enrolled(self._folder)}
            entries = [
                replace(rover, site=known[rover.id].site, priority=known[rover.id].priority)
                for rover in news.entries
                if rover.id in known
            ]
            if changed := [rover for rover in entries if rover != known[rover.id]]:
                enrol(self._folder, *changed)
        except AssistError as error:
            return str(error)
        return ""
