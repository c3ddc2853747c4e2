"""`assist join`: fill a study's table from recordings that were made on a device."""

import argparse
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from assist_bringup.commands import physio
from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_data.output import result_folder
from assist_data.table import write_table
from assist_study.export import gather
from assist_study.join.alignment import Clock, utc
from assist_study.join.fill import Joined, fill, join
from assist_study.join.offers import trials_of
from assist_study.join.report import join_page
from assist_study.protocol import folder

MOST_OFFSET_S, MOST_ZONE_H = 1e8, 14


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", type=Path, metavar="STUDY", help="a study's folder")
    add("recordings", nargs="+", metavar="SUBJECT=PATH", help="a subject may have several")
    for flag, metavar, text in (
        ("--offset-s", "S", "how far the device's clock is ahead of the study's computer"),
        ("--utc-offset-h", "H", "the device's time zone, for a file that names none"),
        ("--start", "TIME", "when a recording with no dates began, with its zone"),
    ):
        help_text = f"{text}; WHOSE is a subject or a recording's path"
        add(flag, action="append", default=[], metavar=f"[WHOSE=]{metavar}", help=help_text)
    physio.add_layout_arguments(parser)
    add("--out", type=Path, metavar="DIR", help="for table.csv and report.html (default: join_NNN)")
    add("--json", action="store_true", help="print the summary as JSON")


def run(args: argparse.Namespace) -> int:
    if not (args.study / folder.PROTOCOL).is_file():
        raise InputError(f"{args.study}: has no {folder.PROTOCOL}; give a study's folder")
    export, count = gather([args.study]), folder.read_protocol(args.study).study.trials
    subjects = sorted({row.operator for row in export.rows})
    homes = {
        row.operator: args.study / row.details.get("team", row.operator) for row in export.rows
    }
    recordings = [_recording(argument, subjects) for argument in args.recordings]
    clocks = _clocks(args, recordings)
    with result_folder(args.out, "join") as out:
        joins = [
            join(name, path, physio.read(path, args), trials_of(homes[name], count, name), clock)
            for (name, path), clock in zip(recordings, clocks, strict=True)
        ]
        notes = [*export.notes, *(f"{j.path}: {notice}" for j in joins for notice in j.notices)]
        if unjoined := sorted(set(subjects) - {each.subject for each in joins}):
            notes.append(f"No recording was given for {', '.join(unjoined)}; their rows are kept.")
        notes += [f"{name} is incomplete; finished trials are kept." for name in export.missing]
        simulated = sorted({row.operator for row in export.rows if row.simulated})
        write_table(out.draft / "table.csv", fill(export.rows, joins))
        join_page(args.study, joins, notes, simulated).write(out.draft / "report.html")
    files = {"table": out.path / "table.csv", "report": out.path / "report.html"}
    facts = {"recordings": list(map(_facts, joins)), "simulated": simulated, "notes": notes}
    label = [f"Simulated subjects: {', '.join(simulated)}."] if simulated else []
    done = f"Wrote {files['table']} and {files['report']}."
    print_result(files | facts, [*notes, *label, *map(_line, joins), done], as_json=args.json)
    return 0


def _recording(argument: str, subjects: list[str]) -> tuple[str, Path]:
    name, _, path = argument.partition("=")
    if not path or name not in subjects:
        raise InputError(
            f"{argument!r}: write SUBJECT=PATH; those who finished a trial are: "
            + (", ".join(subjects) or "none")
        )
    return name, Path(path)


def _clocks(args: argparse.Namespace, recordings: list[tuple[str, Path]]) -> list[Clock]:
    """A value for a recording comes before one for its subject, and that before one for all."""

    def stated(flag: str, given: list[str], read: Callable[[str], float], form: str) -> list[Any]:
        values: dict[str | Path, float] = {}
        for argument in given:
            whose, _, text = argument.rpartition("=")
            key = Path(whose) if any(Path(whose) == path for _, path in recordings) else whose
            if key in values or (key and not any(key in pair for pair in recordings)):
                raise InputError(f"{flag} {argument!r}: name a joined subject or recording, once")
            try:
                values[key] = read(text)
            except ValueError:
                raise InputError(f"{flag} {argument!r}: write {form}") from None
        return [values.get(path, values.get(name, values.get(""))) for name, path in recordings]

    return list(
        map(
            Clock,
            stated("--offset-s", args.offset_s, _within(MOST_OFFSET_S), "seconds, such as -1.5"),
            stated("--utc-offset-h", args.utc_offset_h, _within(MOST_ZONE_H), "hours, such as 5.5"),
            stated("--start", args.start, _unix_s, "a time such as 2025-01-31T14:05:09+01:00"),
        )
    )


def _within(most: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not abs(float(text)) <= most:
            raise ValueError
        return float(text)

    return read


def _unix_s(text: str) -> float:
    time = datetime.fromisoformat(text.replace("Z", "+00:00"))
    if time.tzinfo is None or not 1970 < time.year < 2200:
        raise ValueError
    return time.timestamp()


def _facts(joined: Joined) -> dict[str, Any]:
    alignment = joined.alignment
    return {
        "subject": joined.subject,
        "path": joined.path,
        "format": joined.format,
        "aligned_by": alignment.method,
        "start": alignment.start_s and utc(alignment.start_s),
        "spread_s": alignment.spread_s,
        "trials": joined.trials,
        "offers_s": alignment.offers_s,
        "coverage": dict(joined.coverage),
    }


def _line(joined: Joined) -> str:
    counts = ", ".join(f"{name} {count}" for name, count in joined.coverage.items())
    head = f"{joined.subject}: {joined.path.name}, by {joined.alignment.method}"
    return f"{head}; of {joined.trials} trials: {counts}."
