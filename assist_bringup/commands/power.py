"""`assist power`: how many subjects a study needs."""

import argparse
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any

from assist_bringup.commands.offline_options import (
    add_simulation_options,
    add_table_options,
    reading_of,
)
from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.settings import SEEDS, Range, in_range, parse
from assist_common.yaml_file import read_settings
from assist_data.output import result_folder
from assist_data.table import read_table
from assist_study.planning.assumptions import EFFECTS, EXAMPLE_EFFECTS, Assumptions, from_pilot
from assist_study.planning.power import power_curves
from assist_study.planning.report import power_report, summary_lines
from assist_study.protocol.model import Study
from assist_study.workers import Workers, progress_bar

FORMAT_VERSION = 1
_Sizes: Any = Annotated[tuple[Annotated[int, Range(2, 500)], ...], Range(1, 20)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    names = ", ".join(field.name for field in fields(Assumptions))
    add("study", type=Path, metavar="STUDY", help="a study file")
    add(
        "--subjects",
        type=int,
        nargs="+",
        action="extend",
        required=True,
        metavar="N",
        help="the numbers of subjects to try",
    )
    add("--pilot", type=Path, metavar="TABLE", help="take the effects and the noise from a table")
    add_table_options(parser)
    add(
        "--effect",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"an assumption, such as attention=-0.1 for 10%% less productivity; one of {names}",
    )
    add("--simulations", type=int, default=200, metavar="N", help="of each size (default: 200)")
    add_simulation_options(parser, "power")


def run(args: argparse.Namespace) -> int:
    sizes = parse(_Sizes, sorted(set(args.subjects)), "--subjects")
    how = {
        "simulations": in_range(args.simulations, Range(10, 10_000), "--simulations"),
        "seed": in_range(args.seed, SEEDS, "--seed"),
    }
    workers, study = Workers(args.workers, args.scheduler), read_settings(Study, args.study)
    stated = dict(map(_stated, args.effect))
    parse(Assumptions, stated, "--effect")
    inputs, source = [args.study], "example"
    notices: list[str] = []
    found: dict[str, float] = {}
    if args.pilot:
        pilot = read_table(args.pilot, reading_of(args))
        found, notices = from_pilot(pilot)
        inputs.append(pilot.path)
        source = "simulated pilot" if pilot.simulated else "pilot"
    elif not stated.keys() & EFFECTS:
        found = EXAMPLE_EFFECTS
        notices.append("The effects are examples. State your own with --effect, or give --pilot.")
    try:
        assumed = parse(Assumptions, found | stated)
    except InputError as error:
        raise InputError(f"{args.pilot}: {error}; state it with --effect") from None
    sources = dict.fromkeys(found, source) | dict.fromkeys(stated, "stated")

    with result_folder(args.out, "power") as folder:
        total = len(sizes) * args.simulations
        with progress_bar(total, "studies") as bar:
            curves = power_curves(
                study, assumed, sizes, workers=workers, progress=bar.update, **how
            )
        if curves.unfit:
            notices.append(f"{curves.unfit} of {total} studies were too small to analyse: no Yes.")
        page = power_report(curves, assumed, sources, notices, inputs=inputs, **how)
        page.write(folder.draft / "report.html")
    report = folder.path / "report.html"
    facts = {
        "version": FORMAT_VERSION,
        "simulated": True,
        **how,
        "assumptions": asdict(assumed),
        "results": [asdict(point) for point in curves.points],
        "needed": curves.needed(),
        "notices": notices,
        "report": report,
    }
    lines = [*summary_lines(curves, assumed), *notices, f"Report: {report}"]
    print_result(facts, lines, as_json=args.json)
    return 0


def _stated(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip().lower(), float(value)
    except ValueError:
        raise InputError(
            f"--effect {text:.60}: expected NAME=NUMBER, such as attention=-0.1"
        ) from None
