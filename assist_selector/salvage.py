"""All that a folder still holds of its journal. The selector and every reader go through this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assist_common import topics
from assist_common.errors import AssistError, InputError
from assist_common.records import Decision, HelpRequest, Outcome, Stop
from assist_data.bag import rotation
from assist_data.bag.reader import BagReader, splits_of
from assist_selector import journal
from assist_selector.entries import Entry, Repair, ids_of
from assist_selector.gap_filling import GapFiller, Recorded
from assist_selector.journal import JournalDamagedError
from assist_selector.progress import Progress, read_progress

# Ids that are passed over when the journal's end is lost, since some may have been given out.
SKIPPED_IDS, SKIPPED_IDS_WITHOUT_MARK = 1000, 1_000_000
_TOPICS: tuple[topics.Topic[Any], ...] = (
    topics.RUN_INFO,
    topics.REQUESTS,
    topics.DECISIONS,
    topics.REPLIES,
    topics.RESPONSES,
    topics.OUTCOMES,
)


@dataclass(frozen=True)
class WholeJournal:
    """`notes` say what was recovered and lost. `incomplete`: something is, or may be, missing."""

    entries: Iterable[Entry]
    notes: Sequence[str] = ()
    incomplete: bool = False


@dataclass(frozen=True)
class Salvage:
    """`repair` belongs after the entries."""

    entries: Sequence[Entry]
    repair: Repair
    incomplete: bool
    lessons_changed: bool


def read_whole(path: Path) -> WholeJournal:
    """The entries of the journal at `path`, filled in from its folder's bags if it lacks any."""
    if not (fault := fault_of(path)):
        return WholeJournal(journal.read_journal(path), repair_notes(path))
    found = salvage(path, fault)
    if not (found.entries or path.exists()):
        raise InputError(f"{path}: no such journal; give the folder of a run")
    earlier = [entry.report for entry in found.entries if isinstance(entry, Repair)]
    notes = [*earlier, f"{path}: {found.repair.report}"]
    return WholeJournal(found.entries, notes, found.incomplete)


def repair_notes(path: Path) -> list[str]:
    return [
        f"The selector once had to rebuild this journal. {repair.report}"
        for repair in journal.read_kind(path, Repair)
    ]


def fault_of(path: Path) -> str:
    """What is wrong with a journal; empty if it is whole. It reads every entry."""
    progress = read_progress(path.parent)  # First, since a selector may be at work.
    if not path.exists():
        return "is missing"
    if progress.damage:
        return f"is damaged ({progress.damage})"
    try:
        count = journal.check(path)
    except JournalDamagedError as error:
        return f"is damaged ({error.cause})"
    if not count:
        return "is empty, or was copied without its -wal file"
    if count < progress.entries:
        return f"ends after {count} of its {progress.entries} entries"
    return ""


def bags_in(folder: Path) -> list[Path]:
    """A run's bag, or a service's bags from the oldest."""
    found = [folder / "bag", *sorted((folder / rotation.FOLDER).glob("*"))]
    return [path for path in found if path.is_dir() and splits_of(path)]


def salvage(path: Path, fault: str) -> Salvage:
    progress = read_progress(path.parent)
    remains = journal.read_remains(path, progress.entries)
    bags, problems = _read_bags(path.parent)
    filler = GapFiller(remains.entries, bags)
    last = max(remains.entries, default=0)
    end_lost = not (last and remains.has_end) or last < progress.entries
    if end_lost:
        filler.doubt_open_requests()
    entries, recovered = filler.entries, filler.recovered
    decisions = _count(entries, Decision, progress)
    outcomes = _count(entries, Outcome, progress)
    unread = max(last, progress.entries) - len(remains.entries)
    others = max(unread - recovered.total() - decisions.lost - outcomes.lost, 0)
    end_unknown = end_lost and not progress.entries
    lost = decisions.lost + outcomes.lost + others
    incomplete = bool(lost) or end_unknown
    sentences = [
        f"The journal {fault}.",
        f"Entries that could be read: {len(remains.entries)}.",
        f"Recovered: {_many(recovered[HelpRequest], 'request')}, "
        f"{_many(recovered[Decision], 'offer')} and {_many(recovered[Outcome], 'outcome')}.",
    ]
    if lost:
        sentences.append(
            f"Lost: {_many(decisions.lost, 'offer')}, {_many(outcomes.lost, 'outcome')} and "
            f"{others} of the other entries, such as past stops, pauses and outages."
        )
    if end_unknown:
        sentences.append(
            "Nothing says how long the journal was, so whatever the bags lack is lost uncounted, "
            "as are its past stops, pauses and outages."
        )
    if incomplete:
        sentences += problems
    else:
        sentences.append("Nothing is lost.")
    skipped = 0
    if end_lost:
        skipped = SKIPPED_IDS if progress.entries else SKIPPED_IDS_WITHOUT_MARK
    lessons = (entry.lesson for entry in entries if isinstance(entry, Outcome))
    repair = Repair(
        stamp_s=next((e.stamp_s for e in entries[::-1] if not isinstance(e, Stop)), 0.0),
        decisions=decisions.highest + skipped,
        outcomes=outcomes.highest + skipped,
        lessons=max(progress.lessons, max(lessons, default=0)),
        absent_decisions=decisions.absent + skipped,
        absent_outcomes=outcomes.absent + skipped,
        dropped=tuple(key.id for key in filler.doubtful()),
        rovers=tuple(key.rover for key in filler.doubtful()),
        paused=progress.paused,
        report=" ".join(sentences),
    )
    changed = bool(decisions.lost or outcomes.lost) or 1 not in remains.entries
    return Salvage(entries, repair, incomplete, changed)


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


@dataclass(frozen=True)
class _Ids:
    highest: int
    absent: int
    lost: int  # Those of the absent that no earlier repair has told of.


def _count(
    entries: Sequence[Entry], kind: type[Decision] | type[Outcome], progress: Progress
) -> _Ids:
    ids = ids_of(entries, kind)
    before = next((entry for entry in entries[::-1] if isinstance(entry, Repair)), Repair())
    if kind is Decision:
        leases = (entry.decision_id for entry in entries if isinstance(entry, Outcome))
        highest = max(progress.decisions, before.decisions, *leases, *ids)
        told = before.absent_decisions
    else:
        highest, told = max(progress.outcomes, before.outcomes, *ids), before.absent_outcomes
    return _Ids(highest, highest - len(ids), max(highest - len(ids) - told, 0))


def _read_bags(folder: Path) -> tuple[Recorded, list[str]]:
    """With what kept any of them from being read whole."""
    recorded, problems = Recorded(), []
    for path in bags_in(folder):
        bag = BagReader(path, _TOPICS)
        try:
            for record in bag.records():
                recorded.add(record)
        except AssistError as error:
            problems.append(f"A bag could not be read: {error}.")
        if bag.damaged:
            problems += bag.notes
    return recorded, problems[:3]
