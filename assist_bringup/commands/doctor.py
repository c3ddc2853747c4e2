"""`assist doctor`"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from assist_bringup.commands import options
from assist_bringup.commands.printing import print_result
from assist_bringup.processes.joining import find_run
from assist_bringup.runtime.findings import examine
from assist_bringup.runtime.prepare import prepare_runtime
from assist_common.errors import AssistError, InputError
from assist_common.findings import Finding
from assist_common.mission.file import read_mission
from assist_common.mission.team import Rover
from assist_common.settings import parse

LISTEN_S = 3.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--robot", metavar="ID", help="listen to this live robot instead, and name what it lacks")
    add("--alert", action="store_true", help="send a test alert wherever --mission sends alerts")
    add(
        "--mission",
        type=Path,
        metavar="FILE",
        help="for --robot, the default is the mission running here, else the usual topic names",
    )
    options.add_domain_options(parser)
    add("--json", action="store_true", help="print the findings as JSON")


def run(args: argparse.Namespace) -> int:
    if args.robot is None and (args.network or args.domain is not None):
        raise InputError("--domain and --network need --robot ID")
    if args.mission and args.robot is None and not args.alert:
        raise InputError("--mission needs --robot ID or --alert")
    findings = _alert(args.mission) if args.alert else []
    findings += [] if args.robot is None else _listen(args)
    findings = findings or list(examine())
    ready = all(finding.state in ("ok", "note") for finding in findings)
    facts = {"ready": ready, "checks": [asdict(finding) for finding in findings]}
    print_result(facts, (f"{f.state:8}{f.name:11}{f.detail}" for f in findings), as_json=args.json)
    return 0 if ready else 1


def _alert(mission: Path | None) -> list[Finding]:
    """The Python that would run the service sends it, since only that one need have Apprise."""
    if mission is None:
        raise InputError("--alert needs --mission FILE, such as a service's DIR/mission.yaml")
    settings = read_mission(mission).escalation
    if not (settings and (settings.webhook or settings.notify)):
        raise InputError(f"{mission}: sends alerts nowhere; add escalation.webhook or .notify")
    python, environment = Path(sys.executable), dict(os.environ)
    if settings.notify and not (_on_humble() or find_spec("apprise")):
        runtime = prepare_runtime(core_only=True)
        python, environment = runtime.python, runtime.environment()
    command: list[str | Path] = [python, "-m", "assist_server.alerts.destinations", mission]
    return _findings_of(command, environment, "send a test alert")


def _on_humble() -> bool:
    return os.environ.get("ROS_DISTRO") == "humble"


def _listen(args: argparse.Namespace) -> list[Finding]:
    """With Humble sourced, the user's own ROS listens: the runtime must not join its domain."""
    options.check_domain_options(args)
    mission = args.mission
    if _on_humble():
        domain = {} if args.domain is None else {"ROS_DOMAIN_ID": str(args.domain)}
        python, environment = Path(sys.executable), os.environ | domain
    else:
        joined = find_run(args.domain, network=args.network)
        mission = mission or (joined.folder and joined.folder / "mission.yaml")
        runtime = prepare_runtime(core_only=True)
        python, environment = runtime.python, runtime.environment() | joined.environment
    rover = read_mission(mission).rover(args.robot) if mission else parse(Rover, {"id": args.robot})
    if mission and not rover.external:
        raise InputError(f"--robot: {rover.id} is simulated; name one with external: true")
    command: list[str | Path] = [
        python,
        "-m",
        "assist_robot.checkup.node",
        rover.id,
        mission or "",
        str(LISTEN_S),
    ]
    return _findings_of(command, environment, f"listen to {rover.id}")


def _findings_of(
    command: Sequence[str | Path], environment: Mapping[str, str], what: str
) -> list[Finding]:
    heard = subprocess.run(command, env=environment, capture_output=True, text=True)
    if heard.returncode:
        cause = heard.stderr.strip().rpartition("\n")[2]
        raise AssistError(f"could not {what}: {cause}")
    return [Finding(**found) for found in json.loads(heard.stdout.splitlines()[-1])]
