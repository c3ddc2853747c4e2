"""`assist report`: the report of a run, or of a service while it runs."""

import argparse
import os
from pathlib import Path

from assist_bringup.commands.offline_options import add_period_options
from assist_bringup.commands.printing import print_result
from assist_data.bag.disk_budget import left_out
from assist_data.output import result_folder
from assist_server.period import parse_period
from assist_server.runs.log import read_run
from assist_server.runs.outputs import REPORT
from assist_server.runs.report.page import run_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="DIR", help="the folder of a run or a service, or a bag")
    add_period_options(parser)
    add("--out", type=Path, metavar="DIR", help=f"a new folder (default: replace DIR/{REPORT})")
    add("--json", action="store_true", help="print a summary as JSON")


def run(args: argparse.Namespace) -> int:
    log = read_run(args.source, parse_period(args.since, args.until))
    home = log.source.parent
    log.notes += left_out(home / "bag")
    page = run_report(log, home)
    if args.out is None and args.source.resolve() == home.resolve() and os.access(home, os.W_OK):
        page.write(path := home / REPORT, replace=True)
    else:
        with result_folder(args.out, "report") as folder:
            page.write(folder.draft / REPORT)
        path = folder.path / REPORT
    counts = {
        "requests": len(log.requests),
        "recoveries": len(log.recoveries()),
        "stops": len(log.stops.held) + len(log.stops.lifted),
    }
    losses = {"notes": log.notes, "incomplete": log.incomplete}
    facts = {"report": path, **counts, "simulated": log.simulated(), **losses}
    shown = ", ".join(f"{name}: {count}" for name, count in counts.items())
    print_result(facts, [*log.notes, f"Wrote {path} ({shown})."], as_json=args.json)
    return 1 if log.incomplete else 0
