"""`assist console`"""

import argparse
from contextlib import suppress
from pathlib import Path

from assist_bringup.commands import options
from assist_bringup.processes.domain import domain_environment
from assist_bringup.processes.overseer import Overseer
from assist_bringup.processes.process_list import window
from assist_bringup.processes.runner import ProcessRunner, stop_requests
from assist_bringup.processes.running import FOLDER_VARIABLE
from assist_bringup.processes.tree import marked_processes
from assist_bringup.runtime.display import has_display
from assist_bringup.runtime.prepare import prepare_runtime
from assist_common.errors import InputError
from assist_common.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--operator",
        metavar="ID",
        default="",
        help="one of the mission's operators, not a simulated one",
    )
    add("--supervisor", action="store_true", help="show the supervisor panel")
    add("--theme", choices=("system", "light", "dark"), default="system", help="the colours")
    options.add_domain_options(parser)
    options.add_hang_option(parser)


def run(args: argparse.Namespace) -> int:
    options.check_domain_options(args)
    hang_limit_s = options.hang_limit_s(args)
    if not (args.operator or args.supervisor):
        raise InputError("give --operator ID, --supervisor, or both")
    if not has_display():
        raise InputError("the console needs a display; run it on a desktop, or through ssh -X")
    domain, network = _find_run(args.domain) if not args.network else (args.domain, True)
    runtime = prepare_runtime()
    parameters = {"operator": args.operator, "supervisor": args.supervisor, "theme": args.theme}
    environment = runtime.environment() | domain_environment(domain, network=network)
    with stop_requests() as stops:
        overseer = Overseer([window(parameters)], None, say, hang_limit_s=hang_limit_s)
        status = ProcessRunner(overseer, runtime.python, environment).run(stops)
    return 0 if stops else status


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
