"""`assist replay`: reproduce a run's decisions, or estimate how other policies would have done."""

import argparse
import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from assist_bringup.commands.period import add_period_options
from assist_bringup.commands.printing import print_json, print_lines
from assist_common.errors import InputError
from assist_common.yaml_file import read_settings
from assist_selector.policies.base import Policy
from assist_selector.policies.registry import canonical_name, policy_factory
from assist_study.replay.estimators import CONFIDENCE, Estimate
from assist_study.replay.history import recorded_settings, run_info
from assist_study.replay.reproduce import Reproduction, reproduce
from assist_study.replay.what_if import WhatIf, what_if
from assist_study.runs.log import RunLog, read_run
from assist_study.runs.period import parse_period

MAX_SHOWN = 5
_VERDICTS = {
    "better": "would have done better",
    "worse": "would have done worse",
    "unclear": "cannot be told from the recorded policy",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="RUN_OR_BAG", help="a run's folder, or a bag")
    parser.add_argument(
        "--policy",
        action="append",
        default=[],
        metavar="P",
        help="a policy to estimate; repeatable",
    )
    parser.add_argument(
        "--settings", type=Path, metavar="FILE", help="YAML with settings under each policy's name"
    )
    add_period_options(parser)
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    log = read_run(args.source, parse_period(args.since, args.until))
    policies = _policies(log, args.policy, args.settings)
    again = reproduce(log)
    others = what_if(log, policies) if policies else None
    if args.json:
        print_json(_results(log, again) | (_estimates(others) if others else {}))
    else:
        print_lines(
            [*_reproduction_lines(log, again), *(_estimate_lines(others) if others else [])]
        )
    failed = again.different or (again.unchecked and not again.reproduced)
    return 1 if failed and not others else 0


def _policies(log: RunLog, names: list[str], path: Path | None) -> dict[str, Callable[[], Policy]]:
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
        "notes": log.notes,
    }


def _estimates(others: WhatIf) -> dict[str, object]:
    return {
        "events": others.events,
        "recorded": asdict(others.recorded),
        "estimates": [asdict(p) | {"verdict": p.verdict} for p in others.prospects],
        "ranking": others.ranking(),
    }


def _reproduction_lines(log: RunLog, again: Reproduction) -> list[str]:
    lines = [
        *log.notes,
        f"Reproduced {again.reproduced} of {again.decisions} decisions of policy "
        f"{run_info(log).policy} from {log.source}.",
    ]
    if again.fault:
        lines.append(f"In this replay, {again.fault}.")
    if again.forced:
        lines.append(f"{again.forced} were not the policy's choice, with only estimates to check.")
    if again.unchecked:
        lines.append(
            f"{len(again.unchecked)} cannot be checked, the first being {again.unchecked[0]}: the "
            "log lacks an earlier outcome, or a decision that was made together with them."
        )
    lines += [f"Decision {n} now {how}." for n, how in [*again.different.items()][:MAX_SHOWN]]
    if again.different:
        lines.append("Was the run recorded with another version of the policy?")
    if log.simulated():
        lines.append(f"Simulated operators: {', '.join(log.simulated())}.")
    return lines


def _estimate_lines(others: WhatIf) -> list[str]:
    lines = [
        "",
        f"Mean reward (score per second) over {others.events} choices, with {CONFIDENCE:.0%} "
        "intervals and effective sample size:",
        _row("recorded", others.recorded),
    ]
    for p in others.prospects:
        verdict = f"cannot be judged: {p.refusal}" if p.refusal else _VERDICTS[p.verdict]
        lines += [
            f"{p.policy} {verdict}.",
            _row("replay", p.replay),
            _row("self-normalised IPS", p.snips),
            _row("doubly robust", p.doubly_robust),
            _row("gain over recorded", p.gain),
        ]
    ranking = others.ranking()
    if ranking is None:
        return [*lines, "No ranking: the log cannot support one."]
    lines.append(f"Ranking by the doubly robust estimate: {', '.join(ranking)}.")
    if all(p.verdict == "unclear" for p in others.prospects):
        lines.append("Every gain's interval holds zero, so this order may be chance.")
    return lines


def _row(label: str, estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return f"  {label:20} no estimate"
    interval = "" if math.isnan(estimate.low) else f"{estimate.low:.4f} to {estimate.high:.4f}"
    return f"  {label:20} {estimate.value:8.4f}  {interval:>20}  n = {estimate.effective_n:.1f}"
