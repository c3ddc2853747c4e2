"""`assist console`"""

import argparse
import os
from contextlib import suppress
from pathlib import Path

from assist_bringup.commands.options import add_domain_options, check_domain_options
from assist_bringup.processes.domain import domain_environment
from assist_bringup.processes.runner import NODE_ENVIRONMENT, node_command
from assist_bringup.processes.running import FOLDER_VARIABLE
from assist_bringup.processes.tree import marked_processes
from assist_bringup.runtime.display import has_display
from assist_bringup.runtime.prepare import prepare_runtime
from assist_common.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--operator", metavar="ID", default="", help="a person in the mission's operators")
    add("--supervisor", action="store_true", help="show the supervisor panel")
    add("--theme", choices=("system", "light", "dark"), default="system")
    add_domain_options(parser)


def run(args: argparse.Namespace) -> int:
    check_domain_options(args)
    if not (args.operator or args.supervisor):
        raise InputError("give --operator ID, --supervisor, or both")
    if not has_display():
        raise InputError("the console needs a display; run it on a desktop, or through ssh -X")
    domain, network = _find_run(args.domain) if not args.network else (args.domain, True)
    runtime = prepare_runtime()
    parameters = {"operator": args.operator, "supervisor": args.supervisor, "theme": args.theme}
    ros = domain_environment(domain, network=network)
    command = node_command(runtime.python, "console", parameters)
    os.execve(command[0], command, runtime.environment() | NODE_ENVIRONMENT | ros)


def _find_run(domain: int | None) -> tuple[int, bool]:
    """The domain of the user's one run on this machine, and whether it is open to the network."""
    runs = _local_runs()
    if domain is None and not runs:
        raise InputError(
            "you have no mission running on this machine; start one with assist run, or give "
            "--domain N (and --network, if it is on another host)"
        )
    if domain is None and len(runs) > 1:
        choices = "; ".join(f"--domain {n} for {runs[n][FOLDER_VARIABLE]}" for n in sorted(runs))
        raise InputError(f"several missions are running; give {choices}")
    domain = next(iter(runs)) if domain is None else domain
    opened = domain_environment(domain, network=True).items()
    return domain, opened <= runs.get(domain, {}).items()


def _local_runs() -> dict[int, dict[str, str]]:
    """The environment of each run in our network namespace, by domain."""
    runs = {}
    for pid, environment in marked_processes():
        with suppress(OSError):
            near = Path(f"/proc/{pid}/ns/net").samefile("/proc/self/ns/net")
            if near and {FOLDER_VARIABLE, "GZ_PARTITION"} <= environment.keys():  # Not a launch.
                runs[int(environment["ROS_DOMAIN_ID"])] = environment
    return runs
