"""What the selector decided in one run and what came of it, from its journal or from a bag."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assist_common import topics
from assist_common.errors import AssistError, InputError
from assist_common.records import SCORED_ENDINGS, Decision, HelpRequest, Outcome, Reply, RunInfo
from assist_data.bag.metadata import METADATA
from assist_data.bag.reader import BagReader, splits_of
from assist_selector import journal

_TOPICS: tuple[topics.Topic[Any], ...] = (
    topics.RUN_INFO,
    topics.REQUESTS,
    topics.DECISIONS,
    topics.OUTCOMES,
)


@dataclass
class RunLog:
    """Records by id. `notes` tell the user what was lost."""

    source: Path
    info: RunInfo | None = None
    requests: dict[str, HelpRequest] = field(default_factory=dict)
    decisions: dict[int, Decision] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    accepted_s: dict[int, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, entries: Iterable[object]) -> None:
        """A repeat of an id is the same record again, unless it belongs to another run."""
        for entry in entries:
            if isinstance(entry, Decision):
                first = self.decisions.setdefault(entry.id, entry)
                if (first.request_id, first.operator) != (entry.request_id, entry.operator):
                    raise InputError(
                        f"{self.source}: holds two runs, each with a decision {entry.id}; "
                        "record each run into a bag of its own"
                    )
            elif isinstance(entry, Outcome):
                self.outcomes.setdefault(entry.id, entry)
            elif isinstance(entry, HelpRequest):
                self.requests.setdefault(entry.id, entry)
            elif isinstance(entry, Reply) and entry.answer == "accept":
                self.accepted_s.setdefault(entry.lease_id, entry.stamp_s)
            elif isinstance(entry, RunInfo):
                self.info = self.info or entry

    def offers(self) -> list[tuple[Decision, Outcome | None]]:
        """Every decision in order, with its outcome if it has one."""
        endings = {outcome.decision_id: outcome for outcome in self.outcomes.values()}
        return [(self.decisions[number], endings.get(number)) for number in sorted(self.decisions)]

    def recoveries(self) -> list[tuple[Decision, Outcome]]:
        return [(d, o) for d, o in self.offers() if o and o.ending in SCORED_ENDINGS]

    def simulated(self) -> list[str]:
        return sorted({d.operator for d in self.decisions.values() if d.simulated})


def read_run(path: Path) -> RunLog:
    """Read a run's folder, a journal, a bag's folder or one file of a bag."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; give a run's folder or a bag")
    if path.name == METADATA:
        path = path.parent
    if splits_of(path):
        return _read_bag(path)
    file = path if path.suffix == ".sqlite" else path / journal.FILE_NAME
    has_bag = bool(splits_of(path / "bag")) if path.is_dir() else False
    if not file.exists():
        if has_bag:
            return _read_bag(path / "bag")
        raise InputError(
            f"{path}: is neither a run nor a bag; give a folder that holds {journal.FILE_NAME}, "
            ".db3 or .mcap files"
        )
    log = RunLog(file)
    try:
        log.add(journal.read_journal(file))
    except InputError:
        if not (log.info or has_bag):
            raise
        log.notes.append(f"{file} is damaged or too new, and was read only in part.")
        if has_bag:
            _complete_from_bag(log, path / "bag")
    return log


def _complete_from_bag(log: RunLog, path: Path) -> None:
    bag = BagReader(path, _TOPICS)
    try:
        log.add(bag.records())
    except AssistError as error:
        if not log.info:
            raise
        log.notes.append(f"The bag could not stand in for it: {error}.")
    else:
        log.notes += ["The rest comes from the bag.", *bag.notes]


def _read_bag(path: Path) -> RunLog:
    bag = BagReader(path, _TOPICS)
    log = RunLog(path, notes=bag.notes)
    log.add(bag.records())
    needed = (topics.RUN_INFO, topics.DECISIONS, topics.OUTCOMES)
    absent = [f"/{topic.name}" for topic in needed if topic in bag.absent()]
    if set(absent) - {f"/{topics.RUN_INFO.name}"}:  # A table can do without that one.
        cure = "use an intact copy, or record again" if bag.damaged else "record them too"
        lack = f"{path}: lacks the topics {', '.join(absent)}; {cure}."
        raise InputError(" ".join([lack, *bag.notes]))
    return log
