"""A study's folder.

protocol.yaml           the settings and the subtasks
SUBJECT/subject.yaml    that subject's distractor rates; a team has team.yaml
SUBJECT/sitting_001/    a run; its journal and its events say what is finished
SUBJECT/erased          all that is left of one who withdrew, so that the id is not used again
"""

import fcntl
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from assist_common.durable import replace_file
from assist_common.errors import InputError
from assist_common.records import SCORED_ENDINGS, Decision, Event, Outcome
from assist_common.request_key import key_of
from assist_common.settings import unparse
from assist_common.states import Method
from assist_common.yaml_file import read_settings
from assist_selector import journal
from assist_server.runs.log import read_run
from assist_study.protocol import events
from assist_study.protocol.events import Kind, Logged
from assist_study.protocol.model import Protocol, Subject, Team

PROTOCOL = "protocol.yaml"
SUBJECT = "subject.yaml"
TEAM = "team.yaml"
ERASED = "erased"
SITTING = "sitting"


@dataclass(frozen=True)
class Attempt:
    """One offer of a trial. It has no outcome if its sitting ended first."""

    name: str
    sitting: Path
    decision: Decision
    outcome: Outcome | None
    counts: bool


@dataclass
class Progress:
    """By subtask id. `attempts` counts the last sitting's requests, and `unanswered` has its open
    ones. `latest` has its events."""

    finished: dict[str, tuple[Decision, Outcome]] = field(default_factory=dict)
    sittings: dict[str, Path] = field(default_factory=dict)  # Where each was finished.
    rehearsals: Counter[str] = field(default_factory=Counter)  # Scores before the one that counts.
    offers: list[Attempt] = field(default_factory=list)  # Of all sittings.
    attempts: Counter[str] = field(default_factory=Counter)
    unanswered: set[str] = field(default_factory=set)
    events: list[Logged] = field(default_factory=list)
    latest: list[Event] = field(default_factory=list)
    consents: dict[str, bool] = field(default_factory=dict)
    answers: dict[tuple[str, str], int] = field(default_factory=dict)  # By member and key.
    notes: list[str] = field(default_factory=list)
    damaged: bool = False  # A record of consent may have been lost.
    incomplete: bool = False  # So may a part of a sitting's journal.

    @property
    def trials_done(self) -> int:
        return sum(name.startswith("trial_") for name in self.finished)

    @property
    def paused(self) -> bool:
        kinds = (each.event.kind for each in reversed(self.events))
        return next((k for k in kinds if k in (Kind.PAUSE, Kind.RESUME)), None) == Kind.PAUSE

    @property
    def leaving(self) -> Event | None:
        """A subject's wish to leave, or their withdrawal, if it stands in the last sitting."""
        said = [
            each for each in self.latest if each.kind in (Kind.LEAVE, Kind.STAY, Kind.WITHDRAWN)
        ]
        return said[-1] if said and said[-1].kind != Kind.STAY else None

    def consented(self, team: Team) -> bool:
        """Trials come only after consent, so they vouch for a record of it that is damaged."""
        agreed = all(self.consents.get(member.id) for member in team.members)
        return agreed or (bool(self.finished or self.damaged) and all(self.consents.values()))

    def mark(self, name: str) -> str:
        """What names a finished trial's result in the event that voids it."""
        return _mark(self.sittings[name], self.finished[name][0])


def read_protocol(study: Path) -> Protocol:
    return read_settings(Protocol, study / PROTOCOL)


def read_team(home: Path, protocol: Protocol) -> Team:
    if protocol.study.team:
        team = read_settings(Team, home / TEAM)
    else:
        subject = read_settings(Subject, home / SUBJECT)
        team = Team(id=subject.id, order=subject.order, members=(subject,))
    strange = any(condition not in protocol.study.crossed for condition in team.conditions)
    if strange or any(len(member.blocks) != protocol.study.blocks for member in team.members):
        raise InputError(f"{home}: belongs to another study; move it back there")
    return team


def store(value: Protocol | Team, folder: Path) -> None:
    name, stored = PROTOCOL, unparse(value)
    if isinstance(value, Team):
        name, stored = (TEAM, stored) if value.policies else (SUBJECT, stored["members"][0])
    text = yaml.safe_dump(stored, sort_keys=False, default_flow_style=None)
    try:
        replace_file(folder / name, text.encode(), 0o600)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; choose another output folder") from None


def is_home(folder: Path) -> bool:
    enrolled = (folder / SUBJECT).exists() or (folder / TEAM).exists()
    return enrolled and not (folder / ERASED).exists()


def subject_folders(study: Path) -> list[Path]:
    """Or those of its teams."""
    return sorted(filter(is_home, study.glob("*")))


def sittings(subject: Path) -> list[Path]:
    """Those that got as far as a journal, a bag or an event."""
    records = (journal.FILE_NAME, "bag", events.FILE_NAME)
    return sorted({path.parent for name in records for path in subject.glob(f"{SITTING}_*/{name}")})


def progress_in(runs: list[Path]) -> Progress:
    """A trial is finished once it was scored in one unbroken lease.

    After a lost lease the next one starts where that ended, unlike for other subjects. The
    selector does not learn from such a score, or from one with a stop in it, and neither does it
    count here. Nor does one that the experimenter has voided, or gave to somebody by hand.
    """
    progress = Progress()
    for run in runs:
        progress.events += (logged := list(events.read_events(run, progress.notes)))
        progress.latest = [each.event for each in logged]
    progress.damaged, void = bool(progress.notes), set()
    for event in (each.event for each in progress.events):
        if event.kind == Kind.CONSENT:
            progress.consents[event.operator] = bool(event.value)
        elif event.kind == Kind.ANSWER:
            progress.answers[event.operator, event.text] = int(event.value)
        elif event.kind == Kind.VOID:
            void.add(event.text)
    for run in runs:
        _add_trials(progress, run, void)
    progress.damaged |= bool(progress.notes) and not progress.events
    return progress


def _add_trials(progress: Progress, run: Path, void: set[str]) -> None:
    progress.attempts, progress.unanswered = Counter(), set()
    try:
        log = read_run(run)
    except InputError as error:
        progress.notes.append(f"{error}.")
        return
    progress.notes += log.notes
    progress.incomplete |= log.incomplete
    closed = {key_of(outcome) for outcome in log.outcomes.values() if outcome.final}
    progress.attempts.update(request.subtask_id for request in log.requests.values())
    progress.unanswered |= {r.subtask_id for r in log.requests.values() if key_of(r) not in closed}
    for decision, outcome in log.offers():
        if (request := log.requests.get(key_of(decision))) is None:
            continue
        name, counts = request.subtask_id, False
        if outcome and outcome.ending in SCORED_ENDINGS and name not in progress.finished:
            by_hand = decision.method == Method.OVERRIDE and (run.parent / TEAM).exists()
            counts = bool(outcome.lesson) and not by_hand and _mark(run, decision) not in void
            if counts:
                progress.finished[name], progress.sittings[name] = (decision, outcome), run
            else:
                progress.rehearsals[name] += 1
        progress.offers.append(Attempt(name, run, decision, outcome, counts))


def _mark(run: Path, decision: Decision) -> str:
    return f"{run.name}/{decision.id}"


@contextmanager
def locked(folder: Path, *, wait: bool) -> Iterator[bool]:
    """Whether this process now holds the folder. The lock cannot outlive the process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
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
