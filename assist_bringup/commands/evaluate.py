"""`assist evaluate`: the paper's comparison of policies."""

import argparse
from pathlib import Path
from typing import Any

from assist_bringup.commands.printing import print_json, print_lines
from assist_bringup.commands.worker_options import add_worker_options
from assist_common.errors import InputError
from assist_common.optional import require
from assist_common.yaml_file import read_settings
from assist_data.output import result_folder
from assist_data.table import read_table
from assist_study.evaluation.grid import DROP_EVENTS, DROP_OPERATORS, grid_of
from assist_study.evaluation.outputs import summary, summary_lines, write_tables
from assist_study.evaluation.report import evaluation_report
from assist_study.evaluation.study import (
    DEFAULT_POLICIES,
    DEFAULT_TEAMS,
    Plan,
    evaluate,
    make_plan,
)
from assist_study.workers import Workers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", type=Path, metavar="TABLE", help="everybody's result at each event"
    )
    parser.add_argument(
        "--policy",
        action="append",
        metavar="P",
        help=f"a policy to compare; repeat for more (default: {', '.join(DEFAULT_POLICIES)})",
    )
    parser.add_argument(
        "--settings", type=Path, metavar="FILE", help="a YAML file of settings, by policy"
    )
    parser.add_argument(
        "--team-size",
        action="append",
        type=int,
        metavar="N",
        help="operators in a team; repeat for more (default: 3 to 6)",
    )
    parser.add_argument(
        "--teams",
        type=int,
        default=DEFAULT_TEAMS,
        metavar="N",
        help="teams of each size (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: %(default)s")
    parser.add_argument(
        "--incomplete",
        choices=(DROP_EVENTS, DROP_OPERATORS),
        help="what to leave out when rows are missing (default: stop and name them)",
    )
    add_worker_options(parser)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a new folder (default: evaluation_001)"
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    workers = Workers(args.workers, args.scheduler)
    plan, inputs, notices = _plan(args)
    tqdm = require("tqdm", "assist evaluate").tqdm
    with result_folder(args.out, "evaluation") as folder:
        with tqdm(total=plan.total_choices, unit=" choices", disable=None, leave=False) as bar:
            evaluation = evaluate(plan, workers, bar.update)
        write_tables(evaluation, folder.draft)
        evaluation_report(inputs, evaluation, notices).write(folder.draft / "report.html")
    report = folder.path / "report.html"
    if args.json:
        print_json(summary(evaluation) | {"notices": notices, "report": report})
    else:
        label = ["The table holds simulated operators."] if plan.grid.simulated else []
        notes = [f"Note: {notice}." for notice in notices]
        print_lines([*label, *notes, *summary_lines(evaluation), f"Report: {report}"])
    return 0


def _plan(args: argparse.Namespace) -> tuple[Plan, list[Path], list[str]]:
    settings = read_settings(dict[str, dict[str, Any]], args.settings) if args.settings else {}
    table = read_table(args.table)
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
