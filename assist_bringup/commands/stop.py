"""`assist stop`"""

import argparse

from assist_bringup.commands.stops import add_shared_arguments, robots_of, store
from assist_common.states import Cause
from assist_common.stops.book import StopBook, new_stop
from assist_common.stops.rules import SUPERVISOR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_shared_arguments(parser, "the robot to stop, or site:ID; without it, all of them")
    parser.add_argument("--reason", default="", metavar="TEXT", help="shown with the stop")


def run(args: argparse.Namespace) -> int:
    robots = robots_of(args)
    store(args, robots, StopBook([new_stop(SUPERVISOR, args.robot, Cause.PRESSED, args.reason)]))
    return 0
