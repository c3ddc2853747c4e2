"""`assist export`: runs, bags or a study's sittings as one table."""

import argparse
from itertools import groupby
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_data.table import write_csv, write_table
from assist_study.codebook import CODEBOOK_COLUMNS, codebook
from assist_study.export import EventRow, gather


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="PATH", help="a study, a subject, a run or a bag")
    add("--out", type=Path, default=Path("table.csv"), metavar="FILE", help="default: table.csv")
    add("--complete-only", action="store_true", help="leave out subjects who have not finished")
    add("--json", action="store_true", help="print the summary as JSON")


def run(args: argparse.Namespace) -> int:
    export = gather(args.sources)
    left_out = sorted({*export.missing, *export.unanswered}) if args.complete_only else []
    rows = [row for row in export.rows if row.details.get("team", row.operator) not in left_out]
    fate = "left out" if args.complete_only else "any finished ones are kept"
    unanswered = "left out" if args.complete_only else "those scores are blank"
    gaps = [
        f"{name} is incomplete, lacking trials {_ranges(trials)}; {fate}."
        for name, trials in export.missing.items()
    ]
    gaps += [
        f"{name} is incomplete, with {count} questions unanswered; {unanswered}."
        for name, count in export.unanswered.items()
    ]
    if not rows:
        cause = " ".join([*gaps, *export.notes]) or "Let a recovery finish first."
        raise InputError(f"{args.sources[0]}: has no scored recovery to export. {cause}")
    files = {"table": args.out, "codebook": _beside(args.out, "codebook")}
    files |= {"events": _beside(args.out, "events")} if export.events else {}
    if taken := [path for path in files.values() if path.exists()]:
        raise InputError(f"{taken[0]}: File exists; choose another output file")
    write_table(args.out, rows)
    write_csv(files["codebook"], CODEBOOK_COLUMNS, codebook(rows, export))
    if export.events:
        write_csv(
            files["events"],
            EventRow._fields,
            (e for e in export.events if e.subject not in left_out),
        )
    operators = sorted({row.operator for row in rows})
    simulated = sorted({row.operator for row in rows if row.simulated})
    facts = {
        **files,
        "rows": len(rows),
        "operators": operators,
        "simulated": simulated,
        "incomplete": export.missing,
        "unanswered": export.unanswered,
        "left_out": left_out,
        "damaged": export.damaged,
        "notes": export.notes,
    }
    label = f", simulated: {len(simulated)}" if simulated else ""
    done = f"Wrote {args.out} (rows: {len(rows)}, operators: {len(operators)}{label})."
    also = " and ".join(path.name for path in list(files.values())[1:])
    print_result(facts, [*export.notes, *gaps, done, f"Beside it: {also}."], as_json=args.json)
    return 1 if export.damaged else 0


def _beside(table: Path, what: str) -> Path:
    return table.parent / f"{table.stem}_{what}.csv"


def _ranges(numbers: list[int]) -> str:
    """1, 2, 3, 7 as "1-3, 7"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
