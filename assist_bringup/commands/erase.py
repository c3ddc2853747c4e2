"""`assist erase`"""

import argparse
from pathlib import Path

from assist_bringup.commands.printing import print_lines
from assist_study.protocol.enrolment import erase


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="DIR", help="the folder of the whole study")
    parser.add_argument("subject", metavar="ID", help="the subject; their whole team goes too")


def run(args: argparse.Namespace) -> int:
    erased = ", ".join(member.id for member in erase(args.study, args.subject).members)
    rest = "Tables, reports, backups and recordings outside that folder are yours to delete."
    print_lines([f"Erased {erased} from {args.study}.", rest])
    return 0
