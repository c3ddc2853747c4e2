"""`assist study`: the sittings of one subject or team, or a dry run with simulated subjects."""

import argparse
from pathlib import Path

from assist_bringup.commands import options
from assist_bringup.processes import plan
from assist_bringup.processes.sittings import sit
from assist_bringup.runtime.display import has_display
from assist_common.errors import InputError
from assist_common.mission.sources import Source
from assist_common.yaml_file import read_settings
from assist_study.protocol.enrolment import enrol, open_study
from assist_study.protocol.model import Study

MAX_SIMULATED = 999


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", nargs="?", type=Path, metavar="STUDY", help="a study file; default: the paper's")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder of the whole study")
    add("--subject", metavar="ID", help="a pseudonym, to start or resume; default: the next free")
    add(
        "--sources",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a YAML list of this seat's sensors; for a team, repeat it for each member",
    )
    add("--simulated", type=int, metavar="N", help="a dry run, with N simulated subjects in turn")
    add("--speed", type=float, metavar="X", help="times real time, for a dry run")
    options.add_web_options(parser)


def run(args: argparse.Namespace) -> int:
    _check(args)
    if web := options.web_endpoint(args):
        web.url()  # Before anybody is enrolled.
    out = args.out.resolve()
    protocol = open_study(out, args.study)
    if args.simulated is None:
        if protocol.study.team and not web:
            raise InputError("a team sits at browsers; give --web")
        sources = _read_sources(args.sources, protocol.study)
        team = enrol(out, protocol, args.subject, simulated=False)
        return sit(out, protocol, team, sources=sources, web=web)
    for number in range(1, args.simulated + 1):
        team = enrol(out, protocol, f"sim_{number:03d}", simulated=True)
        if status := sit(out, protocol, team, speed=args.speed):
            return status
    return 0


def _read_sources(paths: list[Path], study: Study) -> list[tuple[Source, ...]]:
    seats = study.team.size if study.team else 1
    if paths and len(paths) != seats:
        raise InputError(f"--sources: expected one for each of {seats} seats, found {len(paths)}")
    return [read_settings(tuple[Source, ...], path) for path in paths]


def _check(args: argparse.Namespace) -> None:
    if args.simulated is None:
        if args.speed is not None:
            raise InputError("--speed: a human subject sits in real time; use it with --simulated")
        if not (args.web or has_display()):
            raise InputError("a subject needs a display or --web; for a dry run use --simulated N")
    elif args.subject or args.sources or args.web:
        raise InputError("--subject, --sources and --web are for human subjects, not for a dry run")
    elif not 1 <= args.simulated <= MAX_SIMULATED:
        raise InputError(f"--simulated: expected 1 to {MAX_SIMULATED}, found {args.simulated}")
    elif args.speed is not None and not plan.MIN_SPEED <= args.speed <= plan.MAX_SPEED:
        raise InputError(f"--speed: expected {plan.MIN_SPEED:g} to {plan.MAX_SPEED:g}")
