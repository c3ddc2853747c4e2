"""`assist gateway`"""

import argparse
import re
from contextlib import suppress
from pathlib import Path

from assist_bringup.service.systemd import Watchdog
from assist_common.errors import InputError
from assist_common.terminal import say
from assist_server.accounts.access import DEFAULT_ADDRESS, Endpoint, endpoint_of
from assist_server.cluster.server import run_gateway

_ADDRESS = re.compile(r"(?:(\[[0-9a-fA-F:.]+\]|[\w.-]+):)?(\d{1,5})", re.A)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--bus", required=True, metavar="HOST:PORT", help="where the service's --bus is reached")
    add("--key", type=Path, required=True, metavar="FILE", help="a copy of the service's bus.key")
    add("--web", default=DEFAULT_ADDRESS, metavar="HOST:PORT", help="where to take agents")
    add("--web-cert", default="", metavar="FILE", help="a PEM certificate, to serve with TLS")
    add("--web-key", default="", metavar="FILE", help="its key, unless that is in the same file")
    add("--web-proxy", default="", metavar="URL", help="the https address of a proxy before it")


def run(args: argparse.Namespace) -> int:
    found = _ADDRESS.fullmatch(args.bus)
    if not (found and 0 < int(found[2]) < 2**16):
        raise InputError(f"bus: expected HOST:PORT, such as 10.0.0.2:4222, found {args.bus!r:.60}")
    endpoint = endpoint_of(args.web, args.web_cert, args.web_key, args.web_proxy)
    bus = f"{found[1] or '127.0.0.1'}:{found[2]}"
    run_gateway(endpoint or Endpoint(DEFAULT_ADDRESS), bus, args.key, _tell, Watchdog().feed)
    return 0


def _tell(text: str) -> None:
    with suppress(OSError):  # A gateway outlives its terminal.
        say(text)
