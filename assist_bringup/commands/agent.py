"""`assist agent`"""

import argparse
import asyncio
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from assist_bringup.launching.dds import dds_environment
from assist_bringup.processes.domain import LAST_DOMAIN
from assist_bringup.processes.running import write_ros_env
from assist_bringup.runtime.prepare import prepare_runtime
from assist_bringup.service.systemd import Watchdog
from assist_common.errors import InputError
from assist_common.terminal import say
from assist_robot.agent.account import claim_folder
from assist_robot.agent.dialler import Dialler
from assist_robot.agent.finding import read_entry

_OF_GAZEBO = ("GAZEBO_", "GZ_", "IGN_")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help="one entry of rovers; else it is found")
    add("--server", default="", metavar="URL", help="the console's address; it is remembered")
    add("--state", type=Path, required=True, metavar="DIR", help="the agent's own folder")
    add("--code", default="", metavar="CODE", help="the first time: from assist robot add")
    add("--ca", type=Path, metavar="FILE", help="a private authority's certificate, to trust alone")
    add("--domain", metavar="N", help="the robot's ROS domain; default: ROS_DOMAIN_ID, or 0")
    add("--network", action="store_true", help="the robot's ROS nodes are on several computers")


def run(args: argparse.Namespace) -> int:
    domain = args.domain or os.environ.get("ROS_DOMAIN_ID") or "0"
    if not (domain.isdecimal() and int(domain) <= LAST_DOMAIN):
        raise InputError(f"--domain: expected 0 to {LAST_DOMAIN}, found {domain!r:.20}")
    os.environ["ROS_DOMAIN_ID"] = str(int(domain))
    has_ros, reach = _has_ros(), dds_environment({"network": str(args.network).lower()})
    if args.file:
        read_entry(args.file, "")  # A wrong file must not cost the code.
    with claim_folder(folder := args.state.expanduser().absolute()):
        asyncio.run((dialler := Dialler(folder, args.server, args.ca)).enrol(args.code))
        given = read_entry(args.file, dialler.robot) if args.file else None
        if has_ros:
            from assist_robot.agent.node import run_agent

            ros = {name: value for name, value in reach.items() if not name.startswith(_OF_GAZEBO)}
            os.environ.update(ros)
            chosen = {"ROS_DOMAIN_ID", "RMW_IMPLEMENTATION"} & os.environ.keys()
            write_ros_env(folder, {name: os.environ[name] for name in sorted(chosen)} | ros)
            run_agent(dialler, given, _tell, Watchdog().feed)
    if not has_ros:
        _run_in_runtime(args, folder, dialler.server)
    return 0


def _run_in_runtime(args: argparse.Namespace, folder: Path, server: str) -> None:
    runtime = prepare_runtime(core_only=True)
    again = [str(runtime.python), "-P", "-m", "assist_bringup", "agent", f"--state={folder}"]
    again += [f"--server={server}", *(["--network"] if args.network else [])]
    again += [*([f"--ca={args.ca}"] if args.ca else []), *([str(args.file)] if args.file else [])]
    os.execve(again[0], again, runtime.environment() | {"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp"})


def _has_ros() -> bool:
    """Without it, the private runtime serves. That is Jazzy, which must meet no other release."""
    found = all(map(find_spec, ("rclpy", "assist_msgs"))) and _has_messages()
    if not found and (release := os.environ.get("ROS_DISTRO") or "jazzy") != "jazzy":
        raise InputError(
            f"this robot runs ROS 2 {release}, and this assist was not built for it; build it with "
            "colcon, source the workspace, and run its assist (see docs/agent.md)"
        )
    return found


def _has_messages() -> bool:
    """A checkout has a folder of that name too, with nothing built in it."""
    messages = find_spec("assist_msgs")
    return bool(messages and messages.origin)


def _tell(text: str) -> None:
    with suppress(OSError):  # An agent outlives its terminal.
        say(text)
