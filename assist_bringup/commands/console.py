"""`assist console`"""

import argparse

from assist_bringup.commands import options
from assist_bringup.processes.joining import find_run
from assist_bringup.processes.overseer import Overseer, stop_requests
from assist_bringup.processes.process_list import window
from assist_bringup.processes.route import private_route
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
    joined = find_run(args.domain, network=args.network)
    runtime = prepare_runtime()
    parameters = {"operator": args.operator, "supervisor": args.supervisor, "theme": args.theme}
    route = private_route(runtime.python, runtime.environment() | joined.environment)
    with stop_requests() as stops:
        overseer = Overseer([window(parameters)], route, None, say, hang_limit_s=hang_limit_s)
        status = overseer.run(stops)
    return 0 if stops else status
