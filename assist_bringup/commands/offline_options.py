"""Options that several of the commands which need no ROS share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from assist_common.errors import InputError
from assist_data.column_names import Reading


def add_column_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="OURS=YOURS",
        help="which column (name, or number from 1) holds one of ours, as in operator=participant",
    )


def add_table_options(parser: argparse.ArgumentParser) -> None:
    add_column_option(parser)
    parser.add_argument(
        "--drop-blank", action="store_true", help="leave out rows with no score or duration"
    )


def reading_of(args: argparse.Namespace, indicators: Sequence[str] = ()) -> Reading:
    columns = pairs("--column", args.column, "operator=participant")
    return Reading(columns=columns, indicators=tuple(indicators), drop_blank=args.drop_blank)


def pairs(flag: str, arguments: list[str], example: str) -> dict[str, str]:
    found = {}
    for argument in arguments:
        name, _, value = (part.strip() for part in argument.partition("="))
        if not value or name in found:
            raise InputError(f"{flag} {argument!r}: give each name once, as in {flag} {example}")
        found[name] = value
    return found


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
