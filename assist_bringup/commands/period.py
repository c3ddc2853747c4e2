"""The options that choose a period of a run or a service."""

import argparse


def add_period_options(parser: argparse.ArgumentParser) -> None:
    forms = "2026-03-01T08:00, an age such as 12h, or seconds on the mission clock"
    parser.add_argument("--since", metavar="T", help=f"leave out what ended before T: {forms}")
    parser.add_argument("--until", metavar="T", help="leave out what happened from T on")
