"""`assist erase`"""

import argparse
import sys
from pathlib import Path

from assist_bringup.commands.printing import print_lines
from assist_common.errors import InputError
from assist_study.protocol import folder
from assist_study.protocol.erasure import erase, find


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="DIR", help="the folder of the whole study")
    parser.add_argument("subject", metavar="ID", help="the subject; their whole team goes too")


def run(args: argparse.Namespace) -> int:
    home = find(args.study, args.subject)
    if folder.is_home(home):
        team = folder.read_team(home, folder.read_protocol(args.study))
        names = ", ".join(member.id for member in team.members)
        if sys.stdin.isatty() and not _confirmed(names):
            raise InputError("nothing was erased")
        done = f"Erased {names} from {args.study}."
    else:
        done = f"{home.name} was already erased from {args.study}."
    erase(home)
    rest = "Tables, reports, backups and recordings outside that folder are yours to delete."
    print_lines([done, rest])
    return 0


def _confirmed(names: str) -> bool:
    print(f"Erase all data of {names}? This cannot be undone. [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
