"""Gather the rows of a table from runs and bags, or from a study's sittings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from assist_common.errors import InputError
from assist_data.table import Row
from assist_selector.prior import recovery_row, recovery_rows
from assist_study.protocol import folder
from assist_study.protocol.model import Protocol, Subject, subtask_id
from assist_study.runs.log import read_run


@dataclass
class Export:
    """`missing` has the numbers of the trials that each incomplete subject lacks."""

    rows: list[Row] = field(default_factory=list)
    missing: dict[str, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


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
    return next(([home] for home in homes if (home / folder.SUBJECT).exists()), None)


def _from_runs(paths: Sequence[Path]) -> Export:
    export = Export()
    seen: dict[object, Path] = {}
    runs = []
    for path in paths:
        log = read_run(path)
        export.notes += [f"{path}: {note}" for note in log.notes]
        mark = tuple((d.request_id, o.duration_s, o.score) for d, o in log.recoveries())
        if mark and seen.setdefault(mark, path) != path:
            export.notes.append(f"{path}: is the same run as {seen[mark]}, and is left out.")
            continue
        runs.append(log.offers())
        if lost := {o.decision_id for o in log.outcomes.values()} - {0, *log.decisions}:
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
        if home.name in twice:
            raise InputError(
                f"{home}: another of the folders has a subject {home.name} too; rename one folder"
            )
        _add_subject(export, home, protocol, folder.read_subject(home, protocol))
    export.rows.sort(key=lambda row: int(row.event))
    return export


def _add_subject(export: Export, home: Path, protocol: Protocol, subject: Subject) -> None:
    """`attention` and `workload` become the paper's controls, and what was measured is renamed."""
    study = protocol.study
    progress = folder.progress_in(folder.sittings(home))
    export.notes += [f"{home.name}: {note}" for note in progress.notes]
    for index in range(study.trials):
        if subtask_id(index) not in progress.finished:
            export.missing.setdefault(home.name, []).append(index + 1)
            continue
        row = recovery_row(index + 1, *progress.finished[subtask_id(index)])
        block = subject.blocks[index // study.block_size]
        rates = {"attention": block.lambda_a, "workload": block.lambda_w}
        indicators = {name: round(study.demand(rate), 6) for name, rate in rates.items()}
        indicators |= {f"{k}_measured" if k in rates else k: v for k, v in row.indicators.items()}
        details = {"block": str(index // study.block_size + 1), **row.details}
        export.rows.append(replace(row, operator=home.name, indicators=indicators, details=details))
