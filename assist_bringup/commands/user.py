"""`assist user`"""

import argparse
import sys
from getpass import getpass
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.settings import suggest
from assist_common.terminal import say
from assist_server.accounts import users as stored
from assist_server.accounts.users import User
from assist_server.audit.log import Audit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=("add", "list", "passwd", "remove"), help="what to do")
    add("name", nargs="?", metavar="NAME", help="to drive, their id among the mission's operators")
    add("--state", type=Path, required=True, metavar="DIR", help="a service's folder, or a run's")
    add("--role", choices=stored.ROLES, help="for add; with passwd, a new role")
    add("--password-stdin", action="store_true", help="read the password's line; else it is asked")
    add("--json", action="store_true", help="list as JSON")


def run(args: argparse.Namespace) -> int:
    if args.action != "add" and not args.state.is_dir():
        raise InputError(f"{args.state}: no such folder; give that of a service or a run")
    if args.action == "list":
        _list(stored.read_users(args.state), as_json=args.json)
        return 0
    _check(args, stored.read_users(args.state))
    password = "" if args.action == "remove" else stored.hash_password(_password(args))
    with stored.editing_users(args.state) as users:
        _check(args, users)  # Another editor may have been quicker.
        role = args.role or users[args.name].role
        if args.action == "remove":
            del users[args.name]
        else:
            users[args.name] = User(role=role, password=password)
    audit = Audit(args.state, say)
    audit.note(f"user_{args.action}", args.name, role=role)
    done = {"add": "added", "passwd": "changed the password of", "remove": "removed"}
    say(f"{done[args.action]} {args.name} ({role})")
    return 0


def _list(users: dict[str, User], *, as_json: bool) -> None:
    roles = sorted((name, user.role) for name, user in users.items())
    facts = {"users": [{"name": name, "role": role} for name, role in roles]}
    print_result(facts, (f"{name}  {role}" for name, role in roles), as_json=as_json)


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
