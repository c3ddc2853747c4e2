"""`assist check`"""

import argparse
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from assist_bringup.commands.printing import print_result
from assist_bringup.processes import loading
from assist_common.errors import AssistError, InputError
from assist_common.mission.model import Mission
from assist_common.yaml_file import read_settings
from assist_robot.checkup import findings as checkup
from assist_study.protocol.model import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a mission file or a study file")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    kind = "study" if _is_study(args.file) else "mission"
    counts, warnings = _study(args.file) if kind == "study" else _mission(args.file)
    facts = {"file": args.file, "kind": kind, "ok": True, **counts, "warnings": warnings}
    summary = ", ".join(f"{key}: {count}" for key, count in counts.items())
    lines = [f"warning: {warning}" for warning in warnings]
    print_result(facts, [*lines, f"{args.file}: a valid {kind} ({summary})"], as_json=args.json)
    return 0


def _is_study(path: Path) -> bool:
    """By which it shares more keys with. Only a study can be whole with the keys that both have."""
    keys = {key.lower() for key in read_settings(dict[str, Any], path)}
    study, mission = (keys & {field.name for field in fields(kind)} for kind in (Study, Mission))
    return len(study) > len(mission) or study == keys


def _study(path: Path) -> tuple[dict[str, int], list[str]]:
    from assist_study.protocol.drawing import draw_protocol

    study = read_settings(Study, path)
    try:
        draw_protocol(study)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return {"trials": study.trials, "blocks": study.blocks}, []


def _mission(path: Path) -> tuple[dict[str, int], list[str]]:
    mission = loading.load_mission(path, loading.Changes())
    counts = {"rovers": len(mission.rovers), "operators": len(mission.operators)}
    robots = [warning for rover in mission.rovers for warning in checkup.mission_warnings(rover)]
    return counts, [*loading.mission_warnings(mission), *robots, *_source_warnings(path, mission)]


def _source_warnings(path: Path, mission: Mission) -> Iterator[str]:
    """One source at a time, since this Python may lack a library that the runtime has."""
    for number, operator in enumerate(mission.operators):
        for index, source in enumerate(operator.sources):
            from physio_bridge.sources.check import check_sources  # Few missions have any.

            alone = replace(mission, operators=(replace(operator, sources=(source,)),))
            try:
                yield from check_sources(alone)
            except AssistError as error:
                problem = f"operators[{number}].sources[{index}]: {str(error).partition(': ')[2]}"
                if isinstance(error, InputError):
                    raise InputError(f"{path}: {problem}") from None
                yield f"not checked here, though `assist run` has its own libraries: {problem}"
