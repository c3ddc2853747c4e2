"""`assist user`"""

import argparse
import sys
from dataclasses import replace
from getpass import getpass
from pathlib import Path
from typing import Any

from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.settings import Name, parse, suggest
from assist_common.terminal import say
from assist_server.accounts import users as stored
from assist_server.accounts.users import User
from assist_server.audit.log import Audit

_DONE = {
    "add": "added",
    "passwd": "changed the password of",
    "change": "changed",
    "remove": "removed",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=("add", "list", "passwd", "change", "remove"), help="what to do")
    add("name", nargs="?", metavar="NAME", help="to drive, their id among the mission's operators")
    add("--state", type=Path, required=True, metavar="DIR", help="a service's folder, or a run's")
    add("--role", choices=stored.ROLES, help="for add; with change, a new role")
    add("--site", action="append", metavar="ID", help="limit them to this site; may be repeated")
    add("--all-sites", action="store_true", help="with change, lift their limit to sites")
    add(
        "--takes-control",
        action=argparse.BooleanOptionalAction,
        help="whether an operator may take control of a robot that has not asked",
    )
    add("--password-stdin", action="store_true", help="read the password's line; else it is asked")
    add("--json", action="store_true", help="list as JSON")


def run(args: argparse.Namespace) -> int:
    if args.action != "add" and not args.state.is_dir():
        raise InputError(f"{args.state}: no such folder; give that of a service or a run")
    if args.action == "list":
        _list(stored.read_users(args.state), as_json=args.json)
        return 0
    _check(args, stored.read_users(args.state))
    given = {"role": args.role, "takes_control": args.takes_control, "sites": _sites(args)}
    if args.action in ("add", "passwd"):
        given["password"] = stored.hash_password(_password(args))
    changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    with stored.editing_users(args.state) as users:
        _check(args, users)  # Another editor may have been quicker.
        before = User(role=args.role) if args.action == "add" else users.pop(args.name)
        user = replace(before, **changes)
        if args.action != "remove":
            users[args.name] = user
    audit = Audit(args.state, say)
    audit.note(f"user_{args.action}", args.name, **_rights(user))
    say(f"{_DONE[args.action]} {args.name} ({_described(user)})")
    return 0


def _list(users: dict[str, User], *, as_json: bool) -> None:
    names = sorted(users)
    facts = {"users": [{"name": name, **_rights(users[name])} for name in names]}
    print_result(facts, (f"{name}  {_described(users[name])}" for name in names), as_json=as_json)


def _rights(user: User) -> dict[str, object]:
    given = {"role": user.role, "sites": user.sites, "takes_control": user.takes_control}
    return {key: value for key, value in given.items() if value}


def _described(user: User) -> str:
    sites = f" at {', '.join(user.sites)}" if user.sites else ""
    return user.role + sites + (", takes control" if user.takes_control else "")


def _sites(args: argparse.Namespace) -> tuple[str, ...] | None:
    """None where they stay as they are. Before a service's first start, any id is taken."""
    if not args.site:
        return () if args.all_sites else None
    if args.all_sites:
        raise InputError("--site and --all-sites contradict each other; give one")
    sites = tuple(parse(Name, site, "--site") for site in dict.fromkeys(args.site))
    if (path := args.state / "mission.yaml").exists():
        from assist_common.mission.file import read_mission  # Half of this command's start.

        mission = read_mission(path)
        for site in sites:
            mission.check_site(site, "--site")
    return sites


def _check(args: argparse.Namespace, users: dict[str, User]) -> None:
    if args.name is None:
        raise InputError(f"{args.action} needs a name: assist user {args.action} NAME")
    if args.action == "add":
        if not args.role:
            raise InputError(f"add needs --role, one of: {', '.join(stored.ROLES)}")
        if twin := next((name for name in users if name.lower() == args.name.lower()), None):
            raise InputError(f"{args.state}: {twin} is a user already; use passwd, or remove")
    elif args.name not in users:
        cure = suggest(args.name, users) if users else "it has none yet"
        raise InputError(f"{args.state}: there is no user {args.name!r:.70}; {cure}")
    elif users[args.name].subject and args.action != "remove":
        raise InputError(f"{args.name} signs in through the provider; change them there")
    stored.check_name(args.name, args.role or users[args.name].role)


def _password(args: argparse.Namespace) -> str:
    if args.password_stdin:
        line = sys.stdin.buffer.readline(8 * stored.MAX_PASSWORD)
        try:
            return line.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise InputError("password: not UTF-8 text; give it as UTF-8") from None
    if not sys.stdin.isatty():
        raise InputError("there is no terminal to ask for the password; use --password-stdin")
    try:
        password, again = getpass("Password: "), getpass("Again: ")
    except EOFError:
        raise InputError("password: none was given; nothing has changed") from None
    if password != again:
        raise InputError("password: the two differ; nothing has changed")
    return password
