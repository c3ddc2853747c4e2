"""`assist evaluate`: the paper's comparison of policies."""

import argparse
from pathlib import Path
from typing import Any

from assist_bringup.commands.offline_options import (
    add_simulation_options,
    add_table_options,
    reading_of,
)
from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.yaml_file import read_settings
from assist_data.output import result_folder
from assist_data.table import read_table
from assist_study.evaluation.grid import DROP_EVENTS, DROP_OPERATORS, grid_of
from assist_study.evaluation.outputs import summary, summary_lines, write_tables
from assist_study.evaluation.study import (
    DEFAULT_POLICIES,
    DEFAULT_TEAMS,
    Plan,
    evaluate,
    make_plan,
)
from assist_study.workers import Workers, progress_bar

_NEEDED_LATER = ("scipy.stats", "assist_study.evaluation.report")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="everybody's result at each event")
    add_table_options(parser)
    add(
        "--indicators",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="further columns that policies may see, since they were measured before the attempt",
    )
    add(
        "--policy",
        action="append",
        metavar="P",
        help=f"a policy to compare; repeat for more (default: {', '.join(DEFAULT_POLICIES)})",
    )
    add("--settings", type=Path, metavar="FILE", help="a YAML file of settings, by policy")
    add(
        "--team-size",
        action="append",
        type=int,
        metavar="N",
        help="operators in a team; repeat for more (default: 3 to 6)",
    )
    add(
        "--teams",
        type=int,
        default=DEFAULT_TEAMS,
        metavar="N",
        help="teams of each size (default: %(default)s)",
    )
    add(
        "--incomplete",
        choices=(DROP_EVENTS, DROP_OPERATORS),
        help="what to leave out when rows are missing (default: stop and name them)",
    )
    add_simulation_options(parser, "evaluation")


def run(args: argparse.Namespace) -> int:
    workers = Workers(args.workers, args.scheduler, _NEEDED_LATER)
    plan, inputs, notices = _plan(args)
    with result_folder(args.out, "evaluation") as folder:
        with progress_bar(plan.total_choices, "choices") as bar:
            evaluation = evaluate(plan, workers, bar.update)
        from assist_study.evaluation.report import evaluation_report

        write_tables(evaluation, folder.draft)
        page = evaluation_report(inputs, evaluation, notices)
        page.draw(workers.here)
        page.write(folder.draft / "report.html")
    report = folder.path / "report.html"
    facts = summary(evaluation) | {"notices": notices, "report": report}
    label = ["The table holds simulated operators."] if plan.grid.simulated else []
    notes = [f"Note: {notice}." for notice in notices]
    lines = [*label, *notes, *summary_lines(evaluation), f"Report: {report}"]
    print_result(facts, lines, as_json=args.json)
    return 0


def _plan(args: argparse.Namespace) -> tuple[Plan, list[Path], list[str]]:
    settings = read_settings(dict[str, dict[str, Any]], args.settings) if args.settings else {}
    table = read_table(args.table, reading_of(args, args.indicators))
    grid, left_out = grid_of(table, args.incomplete)
    if len(grid.operators) < 2:
        raise InputError(f"{table.path}: one operator, so nobody to choose between; add another")
    plan = make_plan(
        grid,
        policies=args.policy or (),
        settings=settings,
        sizes=args.team_size or (),
        teams=args.teams,
        seed=args.seed,
    )
    inputs = [table.path, *([args.settings] if args.settings else [])]
    return plan, inputs, [*table.notices, *left_out, *plan.notices]
