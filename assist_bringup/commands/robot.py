"""`assist robot`"""

import argparse
import time
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.mission.enrolled import read_enrolled
from assist_common.terminal import say
from assist_robot.agent.account import server_url
from assist_server.audit.log import Audit
from assist_server.gateway import credentials

_SOME_SERVER = "https://YOUR-SERVICE"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=("add", "list", "rotate", "revoke"), help="what to do")
    add("name", nargs="?", metavar="NAME", help="the robot's id")
    add("--state", type=Path, required=True, metavar="DIR", help="the service's folder")
    add("--site", default="", metavar="SITE", help="for add: one of the mission's sites")
    add("--server", default="", metavar="URL", help="for add: the address that the robot dials")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    if args.action != "add" and not args.state.is_dir():
        raise InputError(f"{args.state}: no such folder; give that of a service")
    if args.action == "list":
        _list(args.state, as_json=args.json)
        return 0
    if args.name is None:
        raise InputError(f"{args.action} needs a name: assist robot {args.action} NAME")
    if args.action == "add":
        _add(args)
    elif args.action == "rotate":
        credentials.rotate_robot(args.state, args.name)
        done = f"{args.name} will draw a new credential when it is next connected and idle"
        print_result({"name": args.name, "state": "rotating"}, [done], as_json=args.json)
    else:
        credentials.revoke_robot(args.state, args.name)
        done = f"revoked the credential of {args.name}"
        print_result({"name": args.name, "state": "revoked"}, [done], as_json=args.json)
    Audit(args.state, say).note(f"robot_{args.action}", "", robot=args.name)
    return 0


def _add(args: argparse.Namespace) -> None:
    server = server_url(args.server) if args.server else _address(args.state)
    invitation = credentials.add_robot(args.state, args.name, args.site)
    command, minutes = invitation.command(server), credentials.CODE_LIFE_S // 60
    facts = {**vars(invitation), "command": command}
    lines = [
        f"The code of {args.name} is {invitation.code}. It works once, within {minutes} minutes.",
        "Run this on the robot:",
        f"  {command}",
    ]
    if server == _SOME_SERVER:
        lines.append(f"No service has served a console from {args.state} yet; fill in its address.")
    elif server.startswith("http:"):
        lines.append(
            "That address serves only this machine; others need --web-cert or --web-proxy."
        )
    print_result(facts, lines, as_json=args.json)


def _address(folder: Path) -> str:
    try:
        return (folder / credentials.ADDRESS_FILE).read_text().strip() or _SOME_SERVER
    except (OSError, ValueError):
        return _SOME_SERVER


def _list(folder: Path, *, as_json: bool) -> None:
    sites = {rover.id: rover.site or "" for rover in read_enrolled(folder)}
    robots = [
        {"name": name, "state": entry.standing(time.time()), "site": sites.get(name, "")}
        for name, entry in sorted(credentials.read_credentials(folder).items())
    ]
    lines = ("  ".join(robot.values()).rstrip() for robot in robots)
    print_result({"robots": robots}, lines, as_json=as_json)
