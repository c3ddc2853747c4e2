"""What the selector decided in one run and what came of it, from its journal or from a bag."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from assist_common import topics
from assist_common.errors import InputError
from assist_common.progress import shown
from assist_common.records import (
    SCORED_ENDINGS,
    Decision,
    HelpRequest,
    Instruction,
    Outcome,
    Release,
    Reply,
    RunInfo,
    Stop,
)
from assist_common.request_key import RequestKey, key_of
from assist_common.states import Answer
from assist_data.bag.metadata import METADATA
from assist_data.bag.reader import BagReader, splits_of
from assist_selector import journal
from assist_selector.entries import Expired, Outage
from assist_selector.salvage import bags_in, read_whole, repair_notes
from assist_server.ledger.reading import mark_for
from assist_server.ledger.stops import StopLog
from assist_server.period import WHOLE, Period, show_time

_TOPICS: tuple[topics.Topic[Any], ...] = (
    topics.RUN_INFO,
    topics.REQUESTS,
    topics.DECISIONS,
    topics.OUTCOMES,
)


class Offer(NamedTuple):
    decision: Decision
    outcome: Outcome | None  # None while it is open.


class Recovery(NamedTuple):
    decision: Decision
    outcome: Outcome


@dataclass
class RunLog:
    """Records by id. `notes` tell the user what was lost.

    Of the time before `period` it keeps what was still open, and how many lessons were learned.
    """

    source: Path
    info: RunInfo | None = None
    requests: dict[RequestKey, HelpRequest] = field(default_factory=dict)
    decisions: dict[int, Decision] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    accepted_s: dict[int, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    incomplete: bool = False  # Something is, or may be, missing.
    period: Period = WHOLE
    outages_s: float = 0.0
    earlier_lessons: int = 0
    carried_over: set[int] = field(default_factory=set)  # Offers made before, and still open.
    first_s: float = math.inf  # Of all that was read, also outside the period.
    last_s: float = -math.inf
    expired: list[Expired] = field(default_factory=list)  # What is left of old outcomes.

    def __post_init__(self) -> None:
        self.stops = StopLog(self.period)

    def add(self, entries: Iterable[object]) -> None:
        """A repeat of an id is the same record again, unless it belongs to another run."""
        for entry in self._within_period(shown(entries, "reading", "entries")):
            if isinstance(entry, Decision):
                first = self.decisions.setdefault(entry.id, entry)
                if (key_of(first), first.operator) != (key_of(entry), entry.operator):
                    raise InputError(
                        f"{self.source}: holds two runs, each with a decision {entry.id}; "
                        "record each run into a bag of its own"
                    )
            elif isinstance(entry, Outcome):
                self.outcomes.setdefault(entry.id, entry)
            elif isinstance(entry, HelpRequest):
                self.requests.setdefault(key_of(entry), replace(entry, picture=b""))
            elif isinstance(entry, Reply) and entry.answer == Answer.ACCEPT:
                self.accepted_s.setdefault(entry.lease_id, entry.stamp_s)
            elif isinstance(entry, RunInfo):
                self.info = self.info or entry
            elif isinstance(entry, Stop | Release | Instruction):
                self.stops.add(entry)
            elif isinstance(entry, Expired) and entry.outcome.id:
                self.expired.append(entry)
            elif isinstance(entry, Outage):
                clip = self.period.clip
                self.outages_s += clip(entry.stamp_s) - clip(entry.stamp_s - entry.duration_s)

    def _within_period(self, entries: Iterable[object]) -> Iterator[object]:
        begun = False  # Once begun, it goes on even if the clock is set back.
        for entry in entries:
            if isinstance(entry, HelpRequest | Decision | Reply | Outcome):
                self.first_s = min(self.first_s, entry.stamp_s)
                self.last_s = max(self.last_s, entry.stamp_s)
                if entry.stamp_s >= self.period.until_s:
                    return
                begun |= entry.stamp_s >= self.period.since_s
            if not begun and isinstance(entry, Decision):
                self.carried_over.add(entry.id)
            if begun or not isinstance(entry, Outcome):
                yield entry
                continue
            self.earlier_lessons = entry.lesson or self.earlier_lessons
            self.decisions.pop(entry.decision_id, None)
            self.carried_over.discard(entry.decision_id)
            self.accepted_s.pop(entry.decision_id, None)
            if entry.final:
                self.requests.pop(key_of(entry), None)

    def offers(self) -> list[Offer]:
        """Every decision in order, with its outcome if it has one."""
        endings = {outcome.decision_id: outcome for outcome in self.outcomes.values()}
        return [Offer(self.decisions[n], endings.get(n)) for n in sorted(self.decisions)]

    def recoveries(self) -> list[Recovery]:
        return [Recovery(d, o) for d, o in self.offers() if o and o.ending in SCORED_ENDINGS]

    def simulated(self) -> list[str]:
        return sorted({d.operator for d in self.decisions.values() if d.simulated})


def read_run(path: Path, period: Period = WHOLE) -> RunLog:
    """Read a run's folder, a journal, a bag's folder or one file of a bag."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; give a run's folder or a bag")
    if path.name == METADATA:
        path = path.parent
    if splits_of(path):
        return _read_bag(path, period)
    file = path if path.suffix == ".sqlite" else path / journal.FILE_NAME
    if not (file.exists() or bags_in(path)):
        raise InputError(
            f"{path}: is neither a run nor a bag; give a folder that holds {journal.FILE_NAME}, "
            ".db3 or .mcap files"
        )
    if not (log := _read_from_mark(file, period)):
        whole = read_whole(file)
        log = RunLog(file, notes=[*whole.notes], incomplete=whole.incomplete, period=period)
        log.add(whole.entries)
    if log.expired and (expired_s := log.expired[-1].stamp_s) >= period.since_s:
        log.notes.append(f"Requests up to {show_time(expired_s)} have expired, and are left out.")
    if period != WHOLE and not log.requests:
        log.notes.append("No request was open in this period.")
        if -math.inf < log.last_s < period.since_s:
            log.notes.append(f"The last was open at {show_time(log.last_s)}.")
        elif period.until_s <= log.first_s < math.inf:
            log.notes.append(f"The first came at {show_time(log.first_s)}.")
    return log


def _read_from_mark(file: Path, period: Period) -> RunLog | None:
    """A service's ledger says how things stood shortly before the period."""
    if period.since_s == WHOLE.since_s or file.name != journal.FILE_NAME:
        return None
    if not (mark := mark_for(file.parent, period.since_s)).number:
        return None
    try:
        log = RunLog(file, journal.read_info(file), notes=repair_notes(file), period=period)
        log.first_s, log.last_s, log.earlier_lessons = mark.first_s, mark.latest_s, mark.lessons
        log.add(chain(mark.stops, journal.read_journal(file, mark.number)))
    except journal.JournalDamagedError:
        return None
    return log


def _read_bag(path: Path, period: Period) -> RunLog:
    if period != WHOLE:
        raise InputError(f"{path}: --since and --until need a journal; give the run's folder")
    bag = BagReader(path, _TOPICS)
    log = RunLog(path, notes=bag.notes)
    log.add(bag.records())
    log.incomplete = bag.damaged
    needed = (topics.RUN_INFO, topics.DECISIONS, topics.OUTCOMES)
    absent = [f"/{topic.name}" for topic in needed if topic in bag.absent()]
    if set(absent) - {f"/{topics.RUN_INFO.name}"}:  # A table can do without that one.
        cure = "use an intact copy, or record again" if bag.damaged else "record them too"
        lack = f"{path}: lacks the topics {', '.join(absent)}; {cure}."
        raise InputError(" ".join([lack, *bag.notes]))
    return log
