"""`assist staff`: how many operators a fleet needs."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from assist_bringup.commands.offline_options import (
    add_column_option,
    add_simulation_options,
    reading_of,
)
from assist_bringup.commands.printing import print_result
from assist_common.mission.file import read_mission
from assist_common.settings import SEEDS, Range, in_range, parse
from assist_data.column_names import DURATION
from assist_data.output import result_folder
from assist_data.sheets import table_files
from assist_data.table import is_recorded, read_table
from assist_selector.policies.registry import canonical_name, policy_factory
from assist_study.export import gather
from assist_study.staffing.recoveries import Recoveries
from assist_study.staffing.report import staffing_report, summary_lines
from assist_study.staffing.sweep import AHEAD, Fleet, notices_of, sweep
from assist_study.workers import Workers

FORMAT_VERSION = 1
DEFAULT_POLICIES = ("longest_idle", "adaptive", f"adaptive{AHEAD}")  # The last is a run's default.
_Sizes: Any = Annotated[tuple[Annotated[int, Range(1, 200)], ...], Range(1, 50)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a table, or the folder of a run, bag or study")
    add_column_option(parser)
    parser.set_defaults(drop_blank=True)
    add("--robots", type=int, required=True, metavar="N", help="the size of the fleet")
    add(
        "--operators",
        type=int,
        nargs="+",
        action="extend",
        required=True,
        metavar="K",
        help="the numbers of operators on duty to try",
    )
    add(
        "--autonomy-s",
        type=float,
        required=True,
        metavar="S",
        help="how long a robot works before it needs help, on average",
    )
    add(
        "--policy",
        action="append",
        default=[],
        metavar="P",
        help=f"repeatable; adaptive{AHEAD} looks ahead (default: {', '.join(DEFAULT_POLICIES)})",
    )
    add("--hours", type=float, default=168.0, metavar="H", help="to simulate (default: 168)")
    add(
        "--mission",
        type=Path,
        metavar="FILE",
        help="take qualifications, delays, and limits of rest and recovery from a mission file",
    )
    add_simulation_options(parser, "staffing")


def run(args: argparse.Namespace) -> int:
    sizes = parse(_Sizes, sorted(set(args.operators)), "--operators")
    question = {
        "robots": in_range(args.robots, Range(1, 2000), "--robots"),
        "autonomy_s": in_range(args.autonomy_s, Range(1, 10**8), "--autonomy-s"),
        "hours": in_range(args.hours, Range(0.1, 100_000), "--hours"),
        "seed": in_range(args.seed, SEEDS, "--seed"),
    }
    workers = Workers(args.workers, args.scheduler)
    mission = read_mission(args.mission) if args.mission else None
    settings = {canonical_name(mission.policy): mission.policy_settings} if mission else {}
    policies = {}
    for given in args.policy or DEFAULT_POLICIES:
        name = canonical_name(given.removesuffix(AHEAD))
        label = name + AHEAD if given.endswith(AHEAD) else name
        policies[label] = policy_factory(name, settings.get(name))
    for make in policies.values():
        make()
    recoveries, notices = _read(args)
    fleet = Fleet(recoveries=recoveries, mission=mission, **question)

    with result_folder(args.out, "staffing") as folder:
        results = sweep(fleet, sizes, policies, workers)
        notices += notices_of(fleet, results)
        inputs = [args.table, *filter(None, [args.mission])]
        staffing_report(fleet, results, notices, inputs).write(folder.draft / "report.html")
    report = folder.path / "report.html"
    facts = {
        "version": FORMAT_VERSION,
        "simulated": recoveries.simulated,
        **question,
        "recoveries": len(recoveries.tasks),
        "people": len(recoveries.people),
        "mean_duration_s": recoveries.mean_s,
        "mean_human_s": recoveries.mean_human_s,
        "indicators": [],
        "results": [asdict(result) for result in results],
        "notices": notices,
        "report": report,
    }
    lines = [*summary_lines(fleet, results), *notices, f"Report: {report}"]
    print_result(facts, lines, as_json=args.json)
    return 0


def _read(args: argparse.Namespace) -> tuple[Recoveries, list[str]]:
    path = args.table
    if is_recorded(path) or (path.is_dir() and not table_files(path)):
        export = gather([path])
        return Recoveries(export.rows, path), list(export.notes)
    table = read_table(path, replace(reading_of(args), needs=(DURATION,), is_log=True))
    return Recoveries(table.rows, path), [f"Note: {notice}." for notice in table.notices]
