"""`assist restore`"""

import argparse
from dataclasses import asdict
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_server.care.restore import restore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("backup", type=Path, metavar="FILE", help="what assist backup wrote")
    add("--state", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--json", action="store_true", help="print what was restored as JSON")


def run(args: argparse.Namespace) -> int:
    done = restore(args.backup, args.state)
    lines = [
        f"Restored {args.state} as it was at {done.made}.",
        "Users and robots that were removed since then are back, and so is anybody erased since.",
        "STOP ALL is in force, as the backup lacks any later stop. Check the robots, then "
        f"press Lift STOP ALL, or run: assist release --state {args.state}",
    ]
    print_result(asdict(done), lines, as_json=args.json)
    return 0
