"""Erase one person from the folder of a service that is not running.

What they did stays in every count, under a label. Each step can be repeated, and their label is
stored first, so the same command finishes an erasure that was cut short.
"""

import json
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal

from assist_common import progress, topics
from assist_common.convert import from_mapping
from assist_common.durable import replace_file
from assist_common.errors import AssistError, InputError
from assist_common.mission.enrolled import read_fleet
from assist_common.mission.file import read_mission, write_mission
from assist_common.mission.team import Operator
from assist_common.optional import require
from assist_common.records import AUTONOMY, Decision, Outcome, RunInfo, Stop
from assist_common.stops.book import StopBook
from assist_common.stops.file import read_or_stop_all, write_book
from assist_common.stops.rules import SUPERVISOR
from assist_data.bag.reader import BagReader
from assist_selector import journal, repair, snapshot
from assist_selector.entries import Entry, Expired, Relearned
from assist_selector.lessons import prior_lessons, stored_revision
from assist_selector.salvage import bags_in, fault_of
from assist_server.accounts.users import editing_users, read_stored, read_users, write_stored
from assist_server.audit.log import AUDIT_FILE, Audit
from assist_server.care.anonymous import Anonymiser
from assist_server.care.erase_bags import erase_from_bag
from assist_server.ledger import store as ledger
from physio_bridge import state as physio_state

UNFINISHED = "erasing.json"
# They are made again from what stays. `mission.given` is a copy of the user's own file.
_DERIVED = (
    *(
        snapshot.FILE_NAME,
        f"{ledger.FILE_NAME}*",
        "mission.given",
        "pids.json",
        "logins.json",
        ".*.tmp",
    ),
    *("recoveries.csv", "report.html", "report_files", f"{repair.ASIDE}*/{journal.FILE_NAME}*"),
    f".{journal.FILE_NAME}.*",
)
_WORDED = ("away.json", "escalation.json", "memory.json")


@dataclass(frozen=True, kw_only=True)
class Leaver:
    version: Literal[1] = 1
    name: str = ""
    label: str = ""
    shown_as: tuple[str, ...] = ()
    others: tuple[str, ...] = ()


def find_leaver(folder: Path, name: str) -> Leaver:
    """Changes nothing. No near name is offered, as erasing is final."""
    if (begun := read_stored(Leaver, folder / UNFINISHED)).name:
        if begun.name.lower() != name.lower():
            raise InputError(
                f"{folder}: the erasure of {begun.name} was cut short; repeat it first"
            )
        return begun
    path = folder / journal.FILE_NAME
    if path.exists() and (fault := fault_of(path)):
        raise InputError(f"{path} {fault}; start the service once, which repairs it")
    if bags_in(folder):
        require("rosbags", "Erasing from a bag")
    shown_as = dict[str, set[str]]()
    for each, shown in _people(folder):
        shown_as.setdefault(each, set()).add(shown)
    people = shown_as.keys() - {"", SUPERVISOR, AUTONOMY}
    found = [name] if name in people else [each for each in people if each.lower() == name.lower()]
    if len(found) != 1:
        raise InputError(f"{folder}: holds nothing of anybody called {name!r:.70}; check the id")
    label = next(each for n in count(1) if (each := f"former_{n}") not in shown_as)
    robots = [rover.id for rover in read_fleet(folder / "mission.yaml").rovers]
    others = tuple(sorted({*people, *robots} - {*found}))
    return Leaver(name=found[0], label=label, shown_as=tuple(shown_as[found[0]]), others=others)


def erase(folder: Path, leaver: Leaver) -> None:
    person = Anonymiser(leaver.name, leaver.label, leaver.shown_as, leaver.others)
    try:
        write_stored(leaver, folder / UNFINISHED)
        for path in [path for pattern in _DERIVED for path in folder.glob(pattern)]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        with editing_users(folder) as users:
            users.pop(leaver.name, None)
        _from_journal(folder / journal.FILE_NAME, person)
        for bag in progress.shown(bags_in(folder), "erasing", "bags"):
            erase_from_bag(bag, person)
        _from_state(folder, person)
        _from_logs(folder, person)
        _from_mission(folder / "mission.yaml", person)
        (folder / UNFINISHED).unlink()
    except (OSError, sqlite3.Error, ValueError) as error:
        raise AssistError(f"{folder}: {error}; the erasure is NOT finished, so repeat it") from None
    Audit(folder, print).note("erase", leaver.label)


def _people(folder: Path) -> Iterator[tuple[str, str]]:
    """Each id that the folder holds, as often as it comes, with a name that was shown for it."""
    mission = read_mission(folder / "mission.yaml")
    yield from ((each.id, each.name) for each in mission.operators)
    yield from ((name, "") for name in (*read_users(folder), *mission.removed))
    for path in folder.glob(f"{AUDIT_FILE}*"):
        yield from ((name, "") for name in re.findall(r'"user": "(\w+)"', _text(path)))
    if (folder / journal.FILE_NAME).exists():
        for entry in _entries(folder / journal.FILE_NAME):
            if isinstance(entry, RunInfo):
                lessons = prior_lessons(entry)
                yield from ((name, "") for each in lessons for name in each.situation.candidates)
            elif isinstance(entry, Decision):
                yield from ((each.operator, "") for each in entry.candidates)
            yield getattr(entry, "operator", ""), ""
    for bag in bags_in(folder):
        for roster in BagReader(bag, [topics.ROSTER]).records():
            yield from ((each.id, each.name) for each in roster.operators)


def _from_journal(path: Path, person: Anonymiser) -> None:
    """The policy learns its lessons afresh at the next start, since the snapshot is gone."""
    if not (path.exists() and (info := journal.read_info(path))):
        return
    decisions = lessons = 0
    for entry in _entries(path):
        decisions = max(decisions, entry.id) if isinstance(entry, Decision) else decisions
        lessons = max(lessons, entry.lesson) if isinstance(entry, Outcome) else lessons
    with closing(journal.Journal(path)) as stored, progress.step("erasing from the journal"):
        last = stored.last_relearned()
        relearned = Relearned(
            stamp_s=entry.stamp_s,
            revision=last.revision if last else stored_revision(info),
            decisions=decisions,
            lessons=lessons,
            reason="a person's name and indicator values were erased",
        )
        stored.append(relearned)
        stored.edit(person.may_be_in, person.clean)


def _entries(path: Path) -> Iterator[Entry]:
    """With what is left of the offers and outcomes that have expired."""
    for entry in progress.shown(journal.read_journal(path), "reading the journal", "entries"):
        if isinstance(entry, Expired):
            yield from (entry.decision, entry.outcome)
        yield entry


def _from_state(folder: Path, person: Anonymiser) -> None:
    def renamed(stop: Stop) -> Stop:
        return from_mapping(Stop, person.clean(asdict(stop)))

    for path in folder.glob("stops*.json"):
        book = read_or_stop_all(path)
        write_book(
            path, StopBook(map(renamed, book.held.values()), map(renamed, book.lifted.values()))
        )
    if state := physio_state.read_state(folder / physio_state.FILE_NAME):
        state.baselines.pop(person.name, None)
        physio_state.write_state(state, folder / physio_state.FILE_NAME)
    for path in filter(Path.exists, (folder / name for name in _WORDED)):
        _rewrite(path, json.dumps(person.clean(json.loads(_text(path)))))


def _from_logs(folder: Path, person: Anonymiser) -> None:
    for path in folder.glob(f"{AUDIT_FILE}*"):
        _rewrite(path, "".join(f"{_audited(line, person)}\n" for line in _text(path).splitlines()))
    for path in [*folder.glob("logs/*"), *folder.glob(f"{repair.ASIDE}*/*.txt")]:
        if path.is_file():
            _rewrite(path, person.text(_text(path)))
            path.rename(path.with_name(person.text(path.name)))


def _audited(line: str, person: Anonymiser) -> str:
    try:
        return json.dumps(person.clean(json.loads(line)))
    except ValueError:  # A full disk cut it short.
        return person.text(line)


def _from_mission(path: Path, person: Anonymiser) -> None:
    """Last, as it tells who they were. A mission needs one operator."""
    mission = read_mission(path)
    staying = tuple(each for each in mission.operators if each.id != person.name)
    changed = replace(
        mission,
        operators=staying or (Operator(id=person.label),),
        removed=tuple(each for each in mission.removed if each != person.name),
        policy_settings=json.loads(person.text(json.dumps(mission.policy_settings))),
    )
    write_mission(changed, path)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _rewrite(path: Path, text: str) -> None:
    replace_file(path, text.encode(), 0o600)
