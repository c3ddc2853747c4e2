"""`assist run`"""

import argparse
from pathlib import Path

from assist_bringup.commands import options
from assist_bringup.processes import loading, plan, running
from assist_bringup.processes.process_list import Parameters, check_parts, once_listening, only
from assist_bringup.runtime.display import has_display
from assist_common.errors import InputError
from assist_common.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("mission", nargs="?", type=Path, metavar="MISSION", help="default: the sample run")
    add("--headless", action="store_true", help="open no window, and seat nobody")
    add("--recoveries", type=int, metavar="N", help="repeat the mission until N are scored")
    add("--speed", type=float, metavar="X", help="times real time; 1 when a human takes part")
    add("--free-running", action="store_true", help="no lockstep: a process for each node")
    add("--rovers", type=int, metavar="N", help="the number of robots")
    add("--policy", metavar="P", help="how operators are chosen; default: the mission's")
    add("--seed", type=int, metavar="S", help="seeds the site, the tasks and the choices")
    add("--out", type=Path, metavar="DIR", help="a new or empty folder; default: runs/run_NNN")
    add("--operator", metavar="ID", help="sit as this operator of the mission, not as one more")
    options.add_web_options(parser)
    options.add_domain_options(parser)
    options.add_only_option(parser)
    options.add_hang_option(parser)


def run(args: argparse.Namespace) -> int:
    options.check_domain_options(args)
    hang_limit_s = options.hang_limit_s(args)
    if args.speed is not None and not plan.MIN_SPEED <= args.speed <= plan.MAX_SPEED:
        limits = f"{plan.MIN_SPEED:g} to {plan.MAX_SPEED:g}"
        raise InputError(f"--speed: expected {limits}, found {args.speed:g}")
    web = options.web_endpoint(args)
    url = web.url() if web else ""
    seat = _seat(args)
    changes = loading.Changes(
        recoveries=args.recoveries,
        rovers=args.rovers,
        policy=args.policy,
        seed=args.seed,
        seat=seat,
    )
    mission = loading.load_mission(args.mission, changes)
    loading.check_runnable(mission)
    check_parts(mission, args.only)
    for warning in loading.mission_warnings(mission):
        say(warning)
    runtime = running.runtime_for(mission)
    out = plan.run_folder(args.out)
    window = seat and not web
    console: Parameters | None = {"operator": str(seat), "supervisor": True} if window else None
    speed = args.speed or (1.0 if args.network else None)
    may_step = not (args.free_running or args.network or args.only)
    everything = plan.prepare_run(
        mission, out, speed=speed, console=console, web=web, may_step=may_step
    )
    processes = only(everything, args.only)
    if web:
        processes = once_listening(processes, plan.invitation(out, url, seat))
    status = running.run_processes(
        processes, out, runtime, domain=args.domain, network=args.network, hang_limit_s=hang_limit_s
    )
    running.write_results(out, status)
    return status


def _seat(args: argparse.Namespace) -> str | None:
    """Who sits at this screen, if anybody."""
    if args.web and args.operator:
        return str(args.operator)
    if not (args.headless or args.only) and (args.web or has_display()):
        return str(args.operator or loading.USER.id)
    if args.operator:
        raise InputError(
            "--operator needs --web, or a display and neither --headless nor --only; "
            "join with assist console --operator ID instead"
        )
    if not (args.headless or args.only):
        say("there is no display, so the mission runs headless; --web needs none")
    return None
