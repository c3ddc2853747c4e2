"""What `assist stop` and `assist release` share."""

import argparse
import time
from dataclasses import asdict
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_common.errors import AssistError, InputError
from assist_common.mission.enrolled import read_fleet
from assist_common.records import Stop
from assist_common.settings import suggest
from assist_common.states import Cause
from assist_common.stops.book import StopBook
from assist_common.stops.file import INBOX_FILE, is_empty
from assist_common.stops.sites import scope_of
from assist_common.terminal import printable, say
from assist_selector.stored_stops import leave_in_inbox, stops_in

WAIT_S = 2.0
POLL_S = 0.01
_CAUSES: dict[str, str] = {Cause.ON_SITE: ", for someone on site"}


def add_shared_arguments(parser: argparse.ArgumentParser, robot_help: str) -> None:
    add = parser.add_argument
    add("robot", nargs="?", metavar="ROBOT", help=robot_help)
    add("--state", type=Path, required=True, metavar="DIR", help="a service's folder, or a run's")
    add("--json", action="store_true", help="print the stops in force as JSON")


def robots_of(args: argparse.Namespace) -> list[str]:
    """Also checks the robot's name, which becomes empty where none is given."""
    if not (args.state / "mission.yaml").is_file():
        raise InputError(f"{args.state}: has no mission.yaml; give a service's folder, or a run's")
    fleet = read_fleet(args.state / "mission.yaml")
    robots = [rover.id for rover in fleet.rovers]
    scopes = [*robots, *(scope_of(site.id) for site in fleet.sites)]
    if args.robot is not None and args.robot not in scopes:
        hint = suggest(args.robot, scopes)
        raise InputError(f"{args.state}: there is no robot {args.robot!r:.70}; {hint}")
    args.robot = args.robot or ""
    return robots


def described(stop: Stop) -> str:
    text = (
        f"{stop.rover or 'all robots'}, by {stop.owner or 'a program'}{_CAUSES.get(stop.cause, '')}"
    )
    return printable(f"{text}: {stop.reason}" if stop.reason else text)


def store(args: argparse.Namespace, robots: list[str], news: StopBook) -> None:
    """Store the stops or releases, wait a moment for the selector, and print what is in force."""
    until_s = time.monotonic() + WAIT_S
    try:
        leave_in_inbox(args.state, news)
    except OSError as error:
        raise AssistError(f"{args.state}: NOTHING WAS STORED: {error.strerror}") from None
    while not (taken := is_empty(args.state / INBOX_FILE)) and time.monotonic() < until_s:
        time.sleep(POLL_S)
    if not taken:
        say("stored, but the selector is not running or cannot write; it takes this when it can")
    held = stops_in(args.state, robots).held.values()
    lines = [f"Lifted: {described(stop)}" for stop in news.lifted.values()]
    lines += [f"Stopped: {described(stop)}" for stop in held] or ["No stop is in force."]
    print_result({"taken": taken, "stops": list(map(asdict, held))}, lines, as_json=args.json)
