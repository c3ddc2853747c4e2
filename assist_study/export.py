"""Gather the rows of a table from runs and bags, or from a study's sittings."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from assist_common.errors import InputError
from assist_common.records import Event
from assist_data.column_names import CONDITION
from assist_data.table import Row
from assist_selector.prior import recovery_row, recovery_rows
from assist_server.runs.log import read_run
from assist_study import incidents
from assist_study.protocol import folder
from assist_study.protocol.erasure import lacks_consent
from assist_study.protocol.events import Kind, Logged
from assist_study.protocol.model import Protocol, Study, Team, subtask_id
from assist_study.protocol.schedule import owed_questions, parts_of


class EventRow(NamedTuple):
    """The codebook says what each field means."""

    subject: str
    sitting: str
    request: str
    clock_time: str
    mission_s: float
    who: str
    kind: str
    text: str
    value: object
    simulated: str


@dataclass
class Export:
    """`missing` has the numbers of the trials that each incomplete subject lacks.

    `unanswered` counts the questions that each still owes about finished blocks.
    """

    rows: list[Row] = field(default_factory=list)
    missing: dict[str, list[int]] = field(default_factory=dict)
    unanswered: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    damaged: bool = False  # Rows may be lacking, as the notes explain.
    study: Study | None = None
    events: list[EventRow] = field(default_factory=list)


def gather(paths: Sequence[Path]) -> Export:
    """In a study an event is a trial, which all subjects share. In runs it is one recovery."""
    paths = [path.resolve() if path.exists() else path for path in paths]
    subjects = {path: _subjects_at(path) for path in paths}
    runs = [path for path in subjects if subjects[path] is None]
    if not runs:
        return _from_subjects(sorted({home for homes in subjects.values() for home in homes or ()}))
    if len(runs) < len(subjects):
        raise InputError(
            f"{runs[0]}: is not part of a study, so its events are not the study's trials; "
            "export it to a table of its own"
        )
    return _from_runs(runs)


def _subjects_at(path: Path) -> list[Path] | None:
    """A sitting stands for its subject, since a resumed one holds only some of the trials."""
    if (path / folder.PROTOCOL).exists():
        return folder.subject_folders(path)
    homes = (path, path.parent) if path.is_dir() else ()
    if any((home / folder.ERASED).exists() for home in homes):
        return []
    return next(([home] for home in homes if folder.is_home(home)), None)


def _from_runs(paths: Sequence[Path]) -> Export:
    export = Export()
    seen: dict[object, Path] = {}
    runs = []
    for path in paths:
        log = read_run(path)
        export.notes += [f"{path}: {note}" for note in log.notes]
        export.damaged |= log.incomplete
        mark = tuple((d.request_id, o.duration_s, o.score) for d, o in log.recoveries())
        if mark and seen.setdefault(mark, path) != path:
            export.notes.append(f"{path}: is the same run as {seen[mark]}, and is left out.")
            continue
        runs.append(log.offers())
        if lost := {o.decision_id for o in log.outcomes.values()} - {0, *log.decisions}:
            export.damaged = True
            export.notes.append(
                f"{path}: {len(lost)} outcomes lack their decision and have no row."
            )
    export.rows = recovery_rows(runs)
    return export


def _from_subjects(homes: Sequence[Path]) -> Export:
    export = Export()
    protocols = {study: folder.read_protocol(study) for study in {home.parent for home in homes}}
    twice = {name for name, count in Counter(home.name for home in homes).items() if count > 1}
    for home in homes:
        protocol = protocols[home.parent]
        if protocol.trials != protocols[homes[0].parent].trials:
            raise InputError(f"{home}: has other trials than {homes[0]}; export each study alone")
        if protocol.study.conditions != protocols[homes[0].parent].study.conditions:
            raise InputError(f"{home}: has other conditions than {homes[0]}; export each alone")
        if home.name in twice:
            raise InputError(
                f"{home}: another of the folders has a subject {home.name} too; rename one folder"
            )
        export.study = protocol.study
        if not lacks_consent(home, protocol):
            _add_team(export, home, protocol, folder.read_team(home, protocol))
    export.rows.sort(key=lambda row: int(row.event))
    return export


def _add_team(export: Export, home: Path, protocol: Protocol, team: Team) -> None:
    """`attention` and `workload` become the paper's controls, and what was measured is renamed.

    A lone subject goes by the name of their folder.
    """
    study, progress = protocol.study, folder.progress_in(folder.sittings(home))
    export.notes += [f"{home.name}: {note}" for note in progress.notes]
    export.damaged |= progress.incomplete
    members = {member.id: member for member in team.members}
    owed = [
        question
        for part in parts_of(protocol, team)
        for member in members
        for question in owed_questions(protocol, part, member, progress)
    ]
    if owed:
        export.unanswered[home.name] = len(owed)
    offered = {
        (each.sitting, each.event.value): _clock_time(each.unix_s)
        for each in progress.events
        if each.event.kind == Kind.OFFER
    }
    marks = incidents.incidents(progress, {p.steps[0].name for p in parts_of(protocol, team)})
    tries = Counter(each.name for each in progress.offers)
    if discarded := sum("discarded" in incidents.marks(each) for each in progress.offers):
        export.notes.append(f"{home.name}: {discarded} attempts were set aside; see the events.")
    if progress.leaving and progress.leaving.kind == Kind.WITHDRAWN:
        export.notes.append(f"{home.name}: left the study, and chose to leave their data.")
    for index in range(study.trials):
        if (name := subtask_id(index)) not in progress.finished:
            export.missing.setdefault(home.name, []).append(index + 1)
            continue
        decision, outcome = progress.finished[name]
        row, number = recovery_row(index + 1, decision, outcome), index // study.block_size + 1
        block = members[decision.operator].blocks[number - 1]
        rates = {"attention": block.lambda_a, "workload": block.lambda_w}
        indicators = {name: round(study.demand(rate), 6) for name, rate in rates.items()}
        indicators |= {f"{k}_measured" if k in rates else k: v for k, v in row.indicators.items()}
        details = {
            "clock_time": offered.get((progress.sittings[name], decision.id), ""),
            "sitting": _number(progress.sittings[name]),
            "block": str(number),
            "rehearsals": str(progress.rehearsals[name]),
            "attempts": str(tries[name]),
            "incidents": marks.get(name, ""),
            **row.details,
            **_scores(study, progress, decision.operator, number),
        }
        period = index * len(team.conditions) // study.trials
        details |= {CONDITION + k.lower(): level for k, level in team.conditions[period].items()}
        if team.policies:
            policy = team.policies[period]
            details |= {"team": home.name, "policy": policy, "policy_period": str(period + 1)}
        operator = decision.operator if team.policies else home.name
        export.rows.append(replace(row, operator=operator, indicators=indicators, details=details))
    export.events += _events(home, study, team, progress)


def _scores(study: Study, progress: folder.Progress, member: str, block: int) -> dict[str, str]:
    scores = {}
    for form in study.questionnaires:
        keys = form.keys(form.asked_after(block, study.blocks))
        score = form.score([progress.answers.get((member, key)) for key in keys])
        scores[f"questionnaire_{form.name}"] = "" if score is None else f"{score:.6g}"
    return scores


def _events(home: Path, study: Study, team: Team, progress: folder.Progress) -> Iterator[EventRow]:
    """An answer is given as its option's label, and each event with the last request offered."""
    labels = {
        key: question.options
        for form in study.questionnaires
        for block in range(1, study.blocks + 1)
        for key, question in zip(form.keys(block), form.questions, strict=True)
    }
    trial, simulated = "", "yes" if team.simulated else "no"
    for each in _with_offers(progress):
        event = each.event
        value: object = event.value
        if event.kind in (Kind.OFFER, Kind.START):
            trial = event.text if event.kind == Kind.OFFER else ""
        elif event.kind == Kind.ANSWER:
            label = labels[event.text][int(event.value)]
            value = int(label) if label.removeprefix("-").isdecimal() else label
        place = home.name, _number(each.sitting), trial, _clock_time(each.unix_s), event.stamp_s
        yield EventRow(*place, event.operator, event.kind, event.text, value, simulated)


def _with_offers(progress: folder.Progress) -> list[Logged]:
    """The stored events, with what the journals tell of offers that were not ordinary ones."""
    events = list(progress.events)
    for attempt in progress.offers:
        decision, text = attempt.decision, incidents.described(attempt)
        for kind in incidents.marks(attempt):
            stamp_s = (
                attempt.outcome if kind != "override" and attempt.outcome else decision
            ).stamp_s
            at = sum(when <= (attempt.sitting, stamp_s) for when in incidents.times_of(events))
            told = Event(operator=decision.operator, kind=kind, text=text, value=decision.id)
            events.insert(at, Logged(replace(told, stamp_s=stamp_s), math.nan, attempt.sitting))
    return events


def _number(sitting: Path) -> str:
    return sitting.name.rpartition("_")[2].lstrip("0")


def _clock_time(unix_s: float) -> str:
    if math.isnan(unix_s):
        return ""
    return datetime.fromtimestamp(unix_s, timezone.utc).isoformat(timespec="milliseconds")
