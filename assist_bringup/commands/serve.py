"""`assist serve`"""

import argparse
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from assist_bringup.commands import options
from assist_bringup.processes import running
from assist_bringup.processes.domain import private_domain
from assist_bringup.runtime.prepare import prepare_runtime
from assist_bringup.service.folder import write_marker
from assist_bringup.service.service import Service
from assist_common.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("mission", type=Path, metavar="MISSION", help="a mission file; SIGHUP reads it again")
    add("--state", type=Path, required=True, metavar="DIR", help="the folder to carry on from")
    options.add_web_options(parser)
    options.add_domain_options(parser)
    options.add_only_option(parser)
    options.add_hang_option(parser)


def run(args: argparse.Namespace) -> int:
    options.check_domain_options(args)
    hang_limit_s = options.hang_limit_s(args)
    service = Service(
        args.mission,
        args.state,
        check_sources=running.check_sources_in_runtime,
        tell=_tell,
        web=options.web_endpoint(args),
        only=args.only,
    )
    runtime = prepare_runtime(core_only=not service.mission.simulated_rovers)
    with ExitStack() as held:
        domain, last = args.domain, service.marker.domain
        if domain is None:
            domain = held.enter_context(private_domain(first=last))
            if last not in (None, domain):
                say(f"another run holds domain {last} now; robots must source ros.env again")
            with suppress(OSError):
                write_marker(service.folder, replace(service.marker, domain=domain))
        return running.run_processes(
            service.prepare({}),
            service.folder,
            runtime,
            domain=domain,
            network=args.network,
            hang_limit_s=hang_limit_s,
            reload=service.poll,
        )


def _tell(text: str) -> None:
    with suppress(OSError):  # A service outlives its terminal.
        say(text)
