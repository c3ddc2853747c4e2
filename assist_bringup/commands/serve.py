"""`assist serve`"""

import argparse
import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from assist_bringup.commands import options
from assist_bringup.processes import running
from assist_bringup.processes.domain import private_domain
from assist_bringup.processes.overseer import Overseer, stop_requests
from assist_bringup.processes.process_list import Process, in_one_hub, needs_ros
from assist_bringup.processes.route import hub_route
from assist_bringup.runtime.prepare import prepare_runtime
from assist_bringup.service.folder import write_marker
from assist_bringup.service.service import Service
from assist_common.mission.model import Mission
from assist_common.terminal import say
from physio_bridge.sources.check import check_sources


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("mission", type=Path, metavar="MISSION", help="a mission file; SIGHUP reads it again")
    add("--state", type=Path, required=True, metavar="DIR", help="the folder to carry on from")
    options.add_web_options(parser)
    add("--bus", default="", metavar="HOST:PORT", help="let other gateways join, over NATS")
    options.add_domain_options(parser)
    options.add_only_option(parser)
    options.add_hang_option(parser)


def run(args: argparse.Namespace) -> int:
    options.check_domain_options(args)
    hang_limit_s = options.hang_limit_s(args)
    on_ros = args.domain is not None
    service = Service(
        args.mission,
        args.state,
        check_sources=partial(_check_sources, on_ros=on_ros),
        tell=_tell,
        web=options.web_endpoint(args),
        bus=args.bus,
        only=args.only,
        on_ros=on_ros,
    )
    if not service.on_ros:
        return _run_hub(service, hang_limit_s)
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


def _run_hub(service: Service, hang_limit_s: float) -> int:
    def gather(processes: list[Process] | None) -> list[Process] | None:
        return processes and in_one_hub(processes, {"hang_limit_s": hang_limit_s})

    out = service.folder
    (out / "ros.env").unlink(missing_ok=True)  # An earlier start's would lead nowhere.
    with stop_requests() as stops:
        hint = f"Ctrl-C ends it, and `kill -HUP {os.getpid()}` reloads the mission"
        say(f"running into {out} (without ROS: robots come by agent); {hint}")
        return Overseer(
            gather(service.prepare({})) or [],
            hub_route({running.FOLDER_VARIABLE: str(out)}),
            out,
            say,
            hang_limit_s=hang_limit_s,
            reload=lambda: gather(service.poll()),
        ).run(stops)


def _check_sources(mission: Mission, *, on_ros: bool) -> list[str]:
    """In the Python that will read them."""
    if on_ros or needs_ros(mission):
        return running.check_sources_in_runtime(mission)
    return check_sources(mission)


def _tell(text: str) -> None:
    with suppress(OSError):  # A service outlives its terminal.
        say(text)
