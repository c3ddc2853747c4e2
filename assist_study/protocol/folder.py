"""A study's folder.

protocol.yaml           the settings and the subtasks
SUBJECT/subject.yaml    that subject's distractor rates
SUBJECT/sitting_001/    a run; its journal says which trials were finished
"""

import fcntl
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from assist_common.errors import InputError
from assist_common.records import Decision, Outcome
from assist_common.settings import unparse
from assist_common.yaml_file import read_settings
from assist_selector import journal
from assist_study.protocol.model import Protocol, Subject
from assist_study.runs.log import read_run

PROTOCOL = "protocol.yaml"
SUBJECT = "subject.yaml"
SITTING = "sitting"


@dataclass
class Progress:
    """By subtask id. `attempts` counts requests, and `unanswered` has those still open."""

    finished: dict[str, tuple[Decision, Outcome]] = field(default_factory=dict)
    attempts: Counter[str] = field(default_factory=Counter)
    unanswered: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def read_protocol(study: Path) -> Protocol:
    return read_settings(Protocol, study / PROTOCOL)


def read_subject(folder: Path, protocol: Protocol) -> Subject:
    subject = read_settings(Subject, folder / SUBJECT)
    if len(subject.blocks) != protocol.study.blocks:
        raise InputError(f"{folder / SUBJECT}: belongs to another study; move it back there")
    return subject


def store(value: Protocol | Subject, folder: Path) -> None:
    """All of it or nothing, so that a crash leaves no half file."""
    path = folder / (PROTOCOL if isinstance(value, Protocol) else SUBJECT)
    text = yaml.safe_dump(unparse(value), sort_keys=False, default_flow_style=None)
    draft = path.with_name(f".{path.name}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another output folder") from None


def subject_folders(study: Path) -> list[Path]:
    return sorted(path.parent for path in study.glob(f"*/{SUBJECT}"))


def sittings(subject: Path) -> list[Path]:
    """Those that got as far as a journal or a bag."""
    records = (journal.FILE_NAME, "bag")
    return sorted({path.parent for name in records for path in subject.glob(f"{SITTING}_*/{name}")})


def progress_in(runs: list[Path]) -> Progress:
    """A trial is finished once it was scored in one unbroken lease.

    After a lost lease the next one starts where that ended, unlike for other subjects. The
    selector does not learn from such a score, and neither does it count here.
    """
    progress = Progress()
    for run in runs:
        try:
            log = read_run(run)
        except InputError as error:
            progress.notes.append(f"{error}.")
            continue
        progress.notes += log.notes
        closed = {outcome.request_id for outcome in log.outcomes.values() if outcome.final}
        progress.attempts.update(request.subtask_id for request in log.requests.values())
        progress.unanswered |= {r.subtask_id for r in log.requests.values() if r.id not in closed}
        for decision, outcome in log.recoveries():
            if outcome.lesson and (request := log.requests.get(decision.request_id)):
                progress.finished.setdefault(request.subtask_id, (decision, outcome))
    return progress


@contextmanager
def locked(folder: Path, *, wait: bool) -> Iterator[bool]:
    """Whether this process now holds the folder. The lock cannot outlive the process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / ".lock").open("w")
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; choose another output folder") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            held = False
        else:
            held = True
        yield held
