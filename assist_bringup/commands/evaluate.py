"""`assist evaluate`: the paper's comparison of policies."""

import argparse
from pathlib import Path
from typing import Annotated, Any

from assist_bringup.commands.printing import print_json, print_lines
from assist_common.errors import InputError
from assist_common.optional import require
from assist_common.settings import Range, parse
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

_Size: Any = Annotated[int, Range(2, 200)]
_Teams: Any = Annotated[int, Range(1, 2000)]
_Seed: Any = Annotated[int, Range(0, 2**32 - 1)]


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
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a new folder (default: evaluation_001)"
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    plan, notices = _plan(args)
    tqdm = require("tqdm", "assist evaluate").tqdm
    with result_folder(args.out, "evaluation") as folder:
        with tqdm(total=plan.total_choices, unit=" choices", disable=None, leave=False) as bar:
            evaluation = evaluate(plan, bar.update)
        write_tables(evaluation, folder.draft)
        evaluation_report(args.table.name, evaluation, notices).write(folder.draft / "report.html")
    report = folder.path / "report.html"
    if args.json:
        print_json(summary(evaluation) | {"notices": notices, "report": report})
    else:
        label = ["The table holds simulated people."] if plan.grid.simulated else []
        notes = [f"Note: {notice}." for notice in notices]
        print_lines([*label, *notes, *summary_lines(evaluation), f"Report: {report}"])
    return 0


def _plan(args: argparse.Namespace) -> tuple[Plan, list[str]]:
    sizes = [parse(_Size, size, "--team-size") for size in args.team_size or ()]
    teams, seed = parse(_Teams, args.teams, "--teams"), parse(_Seed, args.seed, "--seed")
    settings = read_settings(dict[str, dict[str, Any]], args.settings) if args.settings else {}
    table = read_table(args.table)
    grid, left_out = grid_of(table, args.incomplete)
    if len(grid.operators) < 2:
        raise InputError(f"{table.path}: one operator, so nobody to choose between; add another")
    plan = make_plan(
        grid, policies=args.policy or (), settings=settings, sizes=sizes, teams=teams, seed=seed
    )
    return plan, [*table.notices, *left_out, *plan.notices]
