"""Options that several of the commands which need no ROS share."""

import argparse
from pathlib import Path


def add_period_options(parser: argparse.ArgumentParser) -> None:
    forms = "2026-03-01T08:00, an age such as 12h, or seconds on the mission clock"
    parser.add_argument("--since", metavar="T", help=f"leave out what ended before T: {forms}")
    parser.add_argument("--until", metavar="T", help="leave out what happened from T on")


def add_simulation_options(parser: argparse.ArgumentParser, folder_stem: str) -> None:
    """For a command that spreads many simulations over cores or a cluster, and reports on them."""
    add = parser.add_argument
    add("--seed", type=int, default=0, metavar="S", help="default: 0")
    add("--workers", type=int, metavar="N", help="processes on this machine (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="use this Dask cluster, such as tcp://HOST:8786")
    add("--out", type=Path, metavar="DIR", help=f"a new folder (default: {folder_stem}_001)")
    add("--json", action="store_true", help="print the results as JSON")
