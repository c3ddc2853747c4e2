"""`assist replay`: reproduce a run's decisions, or estimate how other policies would have done."""

import argparse
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from assist_bringup.commands.offline_options import add_period_options
from assist_bringup.commands.printing import print_json, print_lines
from assist_common.errors import InputError
from assist_common.yaml_file import read_settings
from assist_data.output import result_folder
from assist_selector.by_mode import costs_by_mode
from assist_selector.policies.base import Policy
from assist_selector.policies.registry import canonical_name, policy_factory
from assist_server.period import parse_period
from assist_server.runs.log import RunLog, read_run
from assist_study.replay.history import recorded_settings, run_info
from assist_study.replay.report import estimate_lines, replay_report, reproduction_lines
from assist_study.replay.reproduce import Reproduction, reproduce
from assist_study.replay.what_if import WhatIf, what_if

REPORTED_POLICIES = ("random", "longest_idle", "linucb")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="RUN_OR_BAG", help="a run's folder, or a bag")
    add(
        "--policy",
        action="append",
        default=[],
        metavar="P",
        help="a policy to estimate; repeatable",
    )
    add("--settings", type=Path, metavar="FILE", help="YAML with settings under each policy's name")
    add_period_options(parser)
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help=f"a new folder for a report; with no --policy it has {', '.join(REPORTED_POLICIES)}",
    )
    add("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    log = read_run(args.source, parse_period(args.since, args.until))
    names = args.policy or (REPORTED_POLICIES if args.out else ())
    policies = _policies(log, names, args.settings)
    with result_folder(args.out, "replay") if args.out else nullcontext() as folder:
        again = reproduce(log)
        others = what_if(log, policies) if policies else None
        if folder and others:
            replay_report(log, again, others).write(folder.draft / "report.html")
    report = {"report": args.out / "report.html"} if args.out else {}
    if args.json:
        print_json(_results(log, again) | (_estimates(others) if others else {}) | report)
    else:
        print_lines(reproduction_lines(log, again))
        print_lines(estimate_lines(others) if others else [])
        print_lines(f"Report: {path}" for path in report.values())
    failed = again.different or (again.unchecked and not again.reproduced)
    return 1 if failed and not args.policy else 0


def _policies(
    log: RunLog, names: Sequence[str], path: Path | None
) -> dict[str, Callable[[], Policy]]:
    names = [canonical_name(name) for name in names]
    in_file = read_settings(dict[str, dict[str, Any]], path) if path else {}
    given = {canonical_name(name): settings for name, settings in in_file.items()}
    if unused := sorted(set(given) - set(names)):
        raise InputError(f"{path}: {unused[0]}: not asked for; add --policy {unused[0]}")
    settings = {canonical_name(run_info(log).policy): recorded_settings(log), **given}
    factories = {name: policy_factory(name, settings.get(name)) for name in names}
    try:
        for make in factories.values():
            make()
    except InputError as error:
        raise InputError(f"{path}: {error}" if path else f"{error} with --settings FILE") from None
    return factories


def _results(log: RunLog, again: Reproduction) -> dict[str, object]:
    return {
        "source": log.source,
        "policy": run_info(log).policy,
        "simulated": log.simulated(),
        **asdict(again),
        "modes": [asdict(cost) for cost in costs_by_mode(log.offers())],
        "notes": log.notes,
    }


def _estimates(others: WhatIf) -> dict[str, object]:
    return {
        "events": others.events,
        "recorded": asdict(others.recorded),
        "estimates": [
            asdict(p) | {"verdict": p.verdict, "model_verdict": p.model_verdict}
            for p in others.prospects
        ],
        "ranking": others.ranking(),
    }
