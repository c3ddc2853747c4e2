"""The requests of a folder, for a command."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from assist_common.errors import AssistError, InputError
from assist_common.mission.enrolled import read_fleet
from assist_common.mission.model import Mission
from assist_common.progress import shown
from assist_selector import journal
from assist_selector.progress import read_progress
from assist_selector.salvage import bags_in, fault_of, read_whole, repair_notes
from assist_server.ledger.folding import Mark, fold, give_sites, last_mark, mark_before
from assist_server.ledger.ledger import Ledger
from assist_server.ledger.request import Request
from assist_server.ledger.selection import Selection
from assist_server.ledger.store import FILE_NAME, Store
from assist_server.period import WHOLE, Period

TURN_S = 1.0  # So that a running service gets to write too.


@dataclass(frozen=True)
class Sites:
    robots: Sequence[str] = ()
    homes: Mapping[str, str] = field(default_factory=dict)  # The site of each robot that has one.
    zones: Mapping[str, str] = field(default_factory=dict)  # By site.
    console: str = ""

    def zone_of(self, robot: str) -> str:
        """For no one robot, that which all the sites share, if they do."""
        shared = {*self.zones.values()}
        return self.zones.get(self.homes.get(robot, ""), shared.pop() if len(shared) == 1 else "")


@dataclass(frozen=True)
class Found:
    """`notes` tell what was lost. `incomplete`: something is, or may be, missing."""

    requests: Iterable[Request]
    store: Store
    sites: Sites
    notes: Sequence[str]
    incomplete: bool

    @property
    def zones(self) -> Mapping[str, str]:
        return self.sites.zones


def read_sites(folder: Path) -> Sites:
    """With no mission that can be read, times are in the machine's zone, and say so."""
    try:
        mission = read_fleet(folder / "mission.yaml")
    except AssistError:
        return Sites()
    console = (mission.escalation and mission.escalation.console) or ""
    zones = {site.id: site.time_zone for site in mission.sites}
    return Sites(
        [robot.id for robot in mission.rovers], homes_of(mission), zones, console.rstrip("/")
    )


def homes_of(mission: Mission) -> dict[str, str]:
    return {robot.id: robot.site for robot in mission.rovers if robot.site}


@contextmanager
def read_requests(folder: Path, period: Period = WHOLE) -> Iterator[Found]:
    """Oldest first, with those still open. A damaged journal is filled in from the bags."""
    path = folder / journal.FILE_NAME
    if not (path.exists() or bags_in(folder)):
        raise InputError(
            f"{folder}: has no {journal.FILE_NAME}; give the folder of a run or a service"
        )
    sites, wanted = read_sites(folder), Selection(period=period)
    with closing(Ledger(folder)) as ledger:
        if _catches_up(ledger, sites.homes) and (period != WHOLE or not fault_of(path)):
            with ledger.opened() as store:
                yield Found(store.select(wanted), store, sites, repair_notes(path), False)
            return
    whole = read_whole(path)
    with closing(Store(None)) as store:
        store.database.execute("BEGIN")
        fold(store, enumerate(shown(whole.entries, "indexing", "entries"), 1), lambda: True)
        give_sites(store, sites.homes, lambda: True)
        yield Found(store.select(wanted), store, sites, whole.notes, whole.incomplete)


def mark_for(folder: Path, since_s: float) -> Mark:
    """Where a reader of the time from `since_s` on may begin. With no ledger, at the start."""
    with closing(Ledger(folder)) as ledger:
        if not _catches_up(ledger, {}):
            return Mark()
        with ledger.opened() as store:
            return mark_before(store, since_s)


def _catches_up(ledger: Ledger, homes: Mapping[str, str]) -> bool:
    """Only with one that a service has left, that we may write, and with no sign of damage."""
    folder = ledger.journal.parent
    progress = read_progress(folder)
    if progress.damage or not all(
        os.access(each, os.W_OK) for each in (folder / FILE_NAME, folder)
    ):
        return False
    try:
        for _ in shown(iter(lambda: ledger.update(homes, TURN_S), True), "indexing", "turns"):
            pass
        with ledger.opened() as store:
            return ledger.journal.exists() and last_mark(store).number >= max(progress.entries, 1)
    except AssistError:  # The journal itself is then read, and says what is wrong with it.
        return False
