"""`assist analyze`: the paper's mixed-effects model of a table."""

import argparse
from dataclasses import asdict
from pathlib import Path

from assist_bringup.commands.printing import print_json, print_lines
from assist_common.errors import InputError
from assist_data.output import result_folder
from assist_data.table import read_table
from assist_study.analysis.answers import answers, p_text
from assist_study.analysis.design import PHYSIOLOGY, Design, design_of
from assist_study.analysis.model import Fit, fit_model
from assist_study.protocol.folder import PROTOCOL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="a table, or a run's folder")
    parser.add_argument(
        "--indicators",
        nargs="*",
        type=str.lower,
        metavar="NAME",
        help=f"the indicators to cross with the controls (default: {' '.join(PHYSIOLOGY)})",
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
    table = read_table(args.table)
    design = design_of(table, args.indicators)
    try:
        fit = fit_model(design)
    except InputError as error:
        raise InputError(f"{table.path}: {error}") from None
    notices = [*table.notices, *design.notices, *fit.notices]
    report = None
    if args.out or not args.json:
        from assist_study.analysis.report import analysis_report  # Plotting is slow to import.

        page = analysis_report(table.path.name, design, fit, notices, simulated=table.simulated)
        with result_folder(args.out, "analysis") as folder:
            page.write(folder.draft / "report.html")
        report = folder.path / "report.html"
    if args.json:
        extras = {"simulated": table.simulated, "notices": notices, "report": report}
        print_json(_results(design, fit) | extras)
    else:
        label = ["The table holds simulated people."] if table.simulated else []
        print_lines([*label, *_lines(design, fit), *notices, f"Report: {report}"])
    return 0


def _results(design: Design, fit: Fit) -> dict[str, object]:
    return {
        "formula": design.formula,
        "factors": sorted(design.factors),
        "rows": len(design.productivity),
        "operators": len(fit.operator_effects),
        "wald": [asdict(test) for test in (*fit.wald, fit.operator_test)],
        "operator_sd": fit.operator_sd,
        "residual_sd": fit.residual_sd,
        "singular": fit.singular,
        "answers": {key: answer.answer for key, answer in answers(design, fit).items()},
    }


def _lines(design: Design, fit: Fit) -> list[str]:
    tests = (*fit.wald, fit.operator_test)
    width = max(len(test.term) for test in tests)
    return [
        design.formula,
        f"Factors: {', '.join(sorted(design.factors)) or 'none'}.",
        "",
        f"{'term':{width}} {'chisq':>9} {'df':>3} {'p':>8}",
        *(
            f"{t.term:{width}} "
            + (f"{t.chisq:9.3f} {t.df:3} {p_text(t.p):>8}" if t.df else "cannot be tested")
            for t in tests
        ),
        "",
        *(f"{key}. {a.question} {a.answer}" for key, a in answers(design, fit).items()),
    ]
