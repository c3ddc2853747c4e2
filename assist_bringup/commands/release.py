"""`assist release`"""

import argparse

from assist_bringup.commands.stops import add_shared_arguments, described, robots_of, store
from assist_common.errors import InputError
from assist_common.states import Cause
from assist_common.stops.book import StopBook
from assist_selector.stored_stops import stops_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(
        parser, "the robot to release, or site:ID; without it, only STOP ALL is lifted"
    )
    add = parser.add_argument
    add("--owner", metavar="NAME", help="where there are several stops, lift this owner's")
    add("--every", action="store_true", help="where there are several stops, lift them all")


def run(args: argparse.Namespace) -> int:
    robots = robots_of(args)
    book = stops_in(args.state, robots)
    held = book.holding(args.robot) if args.robot else list(book.held.values())
    meant = [s for s in held if s.rover == args.robot and args.owner in (None, s.owner)]
    listing = "".join(f"\n  {described(stop)}" for stop in held)
    if held and not meant:
        raise InputError(
            "nothing was released, as there is no such stop. Name a robot to lift its own stop, "
            f"or none to lift STOP ALL. In force:{listing}"
        )
    if len({(stop.owner, stop.cause or Cause.PRESSED) for stop in meant}) > 1 and not args.every:
        raise InputError(
            f"nothing was released, as several stops hold; use --owner or --every:{listing}"
        )
    store(args, robots, StopBook(lifted=meant))
    return 0
