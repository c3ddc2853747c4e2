"""`assist doctor`"""

import argparse
import json
import os
import subprocess
import sys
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
from assist_server.alerts.destinations import send_test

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
    width = max(10, *(len(finding.name) for finding in findings))
    lines = (f"{f.state:8}{f.name:{width}} {f.detail}" for f in findings)
    print_result(facts, lines, as_json=args.json)
    return 0 if ready else 1


def _alert(path: Path | None) -> list[Finding]:
    if path is None:
        raise InputError("--alert needs --mission FILE, such as a service's DIR/mission.yaml")
    if not (findings := [*send_test(read_mission(path))]):
        raise InputError(f"{path}: sends alerts nowhere; add escalation.webhook or .notify")
    return findings


def _listen(args: argparse.Namespace) -> list[Finding]:
    """With Humble sourced, the user's own ROS listens: the runtime must not join its domain."""
    options.check_domain_options(args)
    mission = args.mission
    if os.environ.get("ROS_DISTRO") == "humble":
        domain = {} if args.domain is None else {"ROS_DOMAIN_ID": str(args.domain)}
        python, environment = Path(sys.executable), os.environ | domain
    else:
        joined = find_run(args.domain, network=args.network)
        mission = mission or (joined.folder and joined.folder / "mission.yaml")
        if find_spec("rclpy") and find_spec("control_msgs"):  # The runtime lacks an arm's types.
            python, environment = Path(sys.executable), os.environ | joined.environment
        else:
            runtime = prepare_runtime(core_only=True)
            python, environment = runtime.python, runtime.environment() | joined.environment
    rover = read_mission(mission).rover(args.robot) if mission else parse(Rover, {"id": args.robot})
    if mission and not rover.external:
        raise InputError(f"--robot: {rover.id} is simulated; name one with external: true")
    command = [python, "-m", "assist_robot.checkup.node", rover.id, mission or "", str(LISTEN_S)]
    heard = subprocess.run(command, env=environment, capture_output=True, text=True)
    if heard.returncode:
        cause = heard.stderr.strip().rpartition("\n")[2]
        raise AssistError(f"could not listen to {rover.id}: {cause}")
    return [Finding(**found) for found in json.loads(heard.stdout.splitlines()[-1])]
