"""`assist export`: the scored recoveries of runs, bags or a study, every request, or episodes."""

import argparse
from itertools import groupby, islice
from pathlib import Path

from assist_bringup.commands.export_episodes import export_episodes
from assist_bringup.commands.offline_options import add_period_options
from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.progress import shown
from assist_common.settings import suggest
from assist_data.output import new_file
from assist_data.table import write_csv, write_table
from assist_server.ledger import table
from assist_server.ledger.reading import read_requests
from assist_server.ledger.selection import Selection
from assist_server.period import parse_period
from assist_study.codebook import CODEBOOK_COLUMNS, codebook
from assist_study.export import EventRow, gather

_FILTERS = ("since", "until", "site", "robot", "task")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="PATH", help="a study, a subject, a run or a bag")
    add(
        "--format",
        choices=("table", "requests", "lerobot"),
        default="table",
        help="table, the default, has each scored recovery; requests has every request; "
        "lerobot is a data set of episodes",
    )
    add("--out", type=Path, help="default: table.csv, requests.csv, or a folder lerobot_001")
    add_period_options(parser)
    add("--site", metavar="ID", help="only this site's requests")
    add("--robot", metavar="ID", help="only this robot's")
    add("--task", metavar="TYPE", help="only those of this task type")
    add("--min-score", type=float, metavar="SCORE", help="only episodes scored at least so, 0 to 1")
    add("--complete-only", action="store_true", help="leave out subjects who have not finished")
    add("--json", action="store_true", help="print the summary as JSON")


def run(args: argparse.Namespace) -> int:
    if args.format == "lerobot":
        return export_episodes(args)
    if args.min_score is not None:
        raise InputError("--min-score: only for episodes; add --format lerobot")
    args.out = args.out or Path(f"{args.format}.csv")
    if args.format == "requests":
        return _requests(args)
    if given := [name for name in _FILTERS if getattr(args, name) is not None]:
        raise InputError(f"--{given[0]}: a table is never filtered; add --format requests")
    return _table(args)


def _requests(args: argparse.Namespace) -> int:
    if args.sources[1:] or args.complete_only:
        raise InputError("--format requests takes one folder of a run or a service, and no study")
    folder, count = args.sources[0], 0
    period = parse_period(args.since, args.until)
    with read_requests(folder, period) as found:
        totals = found.store.totals()
        known = {
            "site": {*found.sites.zones, *(each.site for each in totals)} - {""},
            "robot": {*found.sites.robots, *(each.robot for each in totals)},
        }
        for name, names in known.items():
            if (value := getattr(args, name)) is not None and value not in names:
                cure = suggest(value, names) if names else "leave this option out"
                raise InputError(f"--{name}: {folder} has no {name} {value!r:.70}; {cure}")
        zones = found.sites.zones
        wanted = Selection(
            sites=[args.site] if args.site else (),
            robot=args.robot or "",
            task=args.task or "",
            period=period,
            site_periods={s: parse_period(args.since, args.until, z) for s, z in zones.items()},
        )
        rows = iter(shown(found.store.select(wanted), "exporting", "requests"))
        with new_file(args.out) as file:
            file.write(table.HEADER)
            while some := [*islice(rows, 1000)]:
                file.write(table.lines_of(some, zones))
                count += len(some)
    facts = {"requests": args.out, "rows": count, "damaged": found.incomplete, "notes": found.notes}
    print_result(facts, [*found.notes, f"Wrote {args.out} (rows: {count})."], as_json=args.json)
    return 1 if found.incomplete else 0


def _table(args: argparse.Namespace) -> int:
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
        cause = " ".join([*gaps, *export.notes]) or "For every request, add --format requests."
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
    lines = [*export.notes, *gaps, done, f"Beside it: {also}."]
    if not export.events:
        lines.append("It has only scored recoveries. For every request, add --format requests.")
    print_result(facts, lines, as_json=args.json)
    return 1 if export.damaged else 0


def _beside(table: Path, what: str) -> Path:
    return table.parent / f"{table.stem}_{what}.csv"


def _ranges(numbers: list[int]) -> str:
    """1, 2, 3, 7 as "1-3, 7"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
