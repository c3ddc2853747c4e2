"""`assist erase`"""

import argparse
import sys
from pathlib import Path

from assist_bringup.commands.printing import print_lines
from assist_bringup.service.folder import check_service_folder, claim_folder
from assist_common.errors import InputError
from assist_server.care import erase as service
from assist_study.protocol import erasure, folder

_YOURS = "Tables, reports, backups and recordings outside that folder are yours to delete."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s NAME --state DIR\n       %(prog)s STUDY ID"
    add = parser.add_argument
    add("study", nargs="?", type=Path, metavar="STUDY", help="the folder of a whole study")
    add("name", metavar="NAME", help="the person's id; a subject's whole team goes too")
    add("--state", type=Path, metavar="DIR", help="the folder of a service that is not running")


def run(args: argparse.Namespace) -> int:
    if (args.study is None) == (args.state is None):
        raise InputError("give either NAME --state DIR for a service, or STUDY ID for a study")
    done = (
        _from_service(args.state, args.name) if args.state else _from_study(args.study, args.name)
    )
    print_lines([done, _YOURS])
    return 0


def _from_service(state: Path, name: str) -> str:
    check_service_folder(state)
    claim_folder(state, "stop it, erase, and start it again")
    leaver = service.find_leaver(state, name)
    _confirm(leaver.name)
    service.erase(state, leaver)
    return (
        f"Erased {leaver.name} from {state}. What they did is counted as {leaver.label}. "
        "Take them out of your own mission file before you start the service."
    )


def _from_study(study: Path, subject: str) -> str:
    home = erasure.find(study, subject)
    if folder.is_home(home):
        team = folder.read_team(home, folder.read_protocol(study))
        _confirm(names := ", ".join(member.id for member in team.members))
        done = f"Erased {names} from {study}."
    else:
        done = f"{home.name} was already erased from {study}."
    erasure.erase(home)
    return done


def _confirm(names: str) -> None:
    if sys.stdin.isatty():
        print(f"Erase all data of {names}? This cannot be undone. [y/N] ", end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("nothing was erased")
