"""Command-line options that several commands share."""

import argparse

from assist_bringup.processes.domain import LAST_DOMAIN
from assist_common.errors import InputError


def add_domain_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--domain", type=int, metavar="N", help="the ROS domain to use")
    parser.add_argument(
        "--network",
        action="store_true",
        help="talk to other hosts; anybody on the network and domain can then command a rover",
    )


def check_domain_options(args: argparse.Namespace) -> None:
    if args.network and args.domain is None:
        raise InputError("--network needs --domain N, with the same N on every host")
    if args.domain is not None and not 0 <= args.domain <= LAST_DOMAIN:
        raise InputError(f"--domain: expected 0 to {LAST_DOMAIN}, found {args.domain}")
