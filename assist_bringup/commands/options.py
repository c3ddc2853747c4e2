"""Options that several of the commands which start or join a mission share."""

import argparse

from assist_bringup.processes.domain import LAST_DOMAIN
from assist_bringup.processes.liveness import HANG_LIMIT_S, MAX_HANG_LIMIT_S, MIN_HANG_LIMIT_S
from assist_common.errors import InputError
from assist_server.accounts.access import DEFAULT_ADDRESS, Endpoint, endpoint_of


def add_domain_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--domain", type=int, metavar="N", help="the ROS domain to use")
    parser.add_argument(
        "--network",
        action="store_true",
        help="talk to other hosts; anybody on the network and domain can then command a robot",
    )


def add_only_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="PART",
        help="start only rover, selector, physio, operators, recorder or a robot's id; repeatable",
    )


def add_hang_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--hang-limit",
        type=float,
        default=HANG_LIMIT_S,
        metavar="S",
        help=f"kill a process that shows no life for so many seconds; default: {HANG_LIMIT_S:g}",
    )


def add_web_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--web",
        nargs="?",
        const=DEFAULT_ADDRESS,
        default="",
        metavar="HOST:PORT",
        help=f"serve the console to browsers, at {DEFAULT_ADDRESS} if no address follows",
    )
    add("--web-cert", default="", metavar="FILE", help="a PEM certificate, to serve with TLS")
    add("--web-key", default="", metavar="FILE", help="its key, unless that is in the same file")
    add("--web-proxy", default="", metavar="URL", help="the https address of a proxy before it")


def web_endpoint(args: argparse.Namespace) -> Endpoint | None:
    return endpoint_of(args.web, args.web_cert, args.web_key, args.web_proxy)


def hang_limit_s(args: argparse.Namespace) -> float:
    if not MIN_HANG_LIMIT_S <= args.hang_limit <= MAX_HANG_LIMIT_S:
        limits = f"{MIN_HANG_LIMIT_S:g} to {MAX_HANG_LIMIT_S:g} seconds"
        raise InputError(f"--hang-limit: expected {limits}, found {args.hang_limit:g}")
    return float(args.hang_limit)


def check_domain_options(args: argparse.Namespace) -> None:
    if args.network and args.domain is None:
        raise InputError("--network needs --domain N, with the same N on every host")
    if getattr(args, "only", None) and args.domain is None:
        raise InputError("--only needs --domain N, with the same N for the other parts")
    if args.domain is not None and not 0 <= args.domain <= LAST_DOMAIN:
        raise InputError(f"--domain: expected 0 to {LAST_DOMAIN}, found {args.domain}")
