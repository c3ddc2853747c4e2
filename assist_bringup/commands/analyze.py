"""`assist analyze`: answer the paper's questions from a table."""

import argparse
from pathlib import Path

from assist_bringup.commands.printing import print_json, print_lines
from assist_common.errors import InputError
from assist_data.output import result_folder
from assist_data.table import read_table
from assist_study.analysis.design import PHYSIOLOGY
from assist_study.analysis.outputs import summary, summary_lines
from assist_study.analysis.study import analyze
from assist_study.analysis.trials import OUTCOMES
from assist_study.protocol.folder import PROTOCOL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="a table, or a run's folder")
    parser.add_argument(
        "--indicators",
        nargs="*",
        type=str.lower,
        metavar="NAME",
        help=f"the physiology to ask about (default: {' '.join(PHYSIOLOGY)})",
    )
    parser.add_argument(
        "--outcome",
        type=str.lower,
        metavar="NAME",
        help=f"what the answers are about: {', '.join(OUTCOMES)} (default: {OUTCOMES[0]})",
    )
    parser.add_argument("--log", action="store_true", help="analyse the outcome's logarithm")
    parser.add_argument(
        "--formula",
        metavar="TEXT",
        help="a model of your own, such as 'score ~ workload * task_type + practice'",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="a new folder for report.html (default: analysis_001, and none with --json)",
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    if (args.table / PROTOCOL).exists():
        raise InputError(f"{args.table}: is a study's folder; make its table with assist export")
    analysis = analyze(
        read_table(args.table),
        indicators=args.indicators,
        outcome=args.outcome,
        log=args.log,
        formula=args.formula,
    )
    report = None
    if args.out or not args.json:
        from assist_study.analysis.report import analysis_report  # Plotting is slow to import.

        with result_folder(args.out, "analysis") as folder:
            analysis_report(analysis).write(folder.draft / "report.html")
        report = folder.path / "report.html"
    if args.json:
        print_json(summary(analysis) | {"report": report})
    else:
        print_lines([*summary_lines(analysis), f"Report: {report}"])
    return 0
