"""`assist analyze`: answer the paper's questions from a table."""

import argparse
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from assist_bringup.commands.offline_options import add_table_options, reading_of
from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_data.delimited import column_key
from assist_data.output import result_folder
from assist_data.table import Table, read_table
from assist_study.analysis.design import PHYSIOLOGY
from assist_study.analysis.outputs import summary, summary_lines
from assist_study.analysis.periods import compare_policies, is_team_study
from assist_study.analysis.study import analyze, reading_for
from assist_study.analysis.trials import OUTCOMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a table, a folder of them, or a run's folder")
    add_table_options(parser)
    add(
        "--indicators",
        nargs="*",
        action="extend",
        type=column_key,
        metavar="NAME",
        help=f"the physiology to ask about (default: {' '.join(PHYSIOLOGY)})",
    )
    add(
        "--outcome",
        type=str.lower,
        metavar="NAME",
        help=f"what the answers are about: {', '.join(OUTCOMES)}, human_s (default: {OUTCOMES[0]})",
    )
    add("--log", action="store_true", help="analyse the outcome's logarithm")
    add(
        "--formula",
        metavar="TEXT",
        help="a model of your own, such as 'score ~ workload * task_type + practice'",
    )
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="a new folder for report.html (default: analysis_001, and none with --json)",
    )
    add("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    told = reading_of(args, args.indicators or ())
    table = read_table(args.table, reading_for(told, args.indicators, args.formula))
    if is_team_study(table) and not args.formula:
        return _compare_policies(table, args)
    analysis = analyze(
        table,
        indicators=args.indicators,
        outcome=args.outcome,
        log=args.log,
        formula=args.formula,
    )
    report = _report(args, "assist_study.analysis.report", analysis)
    return _print(args, summary(analysis), summary_lines(analysis), report)


def _compare_policies(table: Table, args: argparse.Namespace) -> int:
    if args.indicators is not None or args.outcome or args.log:
        raise InputError(
            f"{args.table}: is a team study's, whose policies are compared on every outcome; "
            "leave out --indicators, --outcome and --log, or give a --formula"
        )
    comparison = compare_policies(table)
    report = _report(args, "assist_study.analysis.periods_report", comparison)
    return _print(args, comparison.summary(), comparison.lines(), report)


def _report(args: argparse.Namespace, module: str, results: object) -> Path | None:
    if args.json and not args.out:
        return None
    with result_folder(args.out, "analysis") as folder:  # Plotting is slow to import.
        import_module(module).analysis_report(results).write(folder.draft / "report.html")
    return folder.path / "report.html"


def _print(
    args: argparse.Namespace, facts: dict[str, Any], lines: Iterable[str], report: Path | None
) -> int:
    print_result(facts | {"report": report}, [*lines, f"Report: {report}"], as_json=args.json)
    return 0
