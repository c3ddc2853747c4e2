"""`assist convert`: a bag of any release as one that is safe to play into today's panels."""

import argparse
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_data.bag.conversion import convert_bag
from assist_data.bag.reader import splits_of
from assist_data.output import result_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bag", type=Path, metavar="BAG", help="a bag's folder, or one of its files")
    add("--out", type=Path, metavar="DIR", help="a new folder; default: the next of bag_001, ...")
    add("--json", action="store_true", help="print the summary as JSON")


def run(args: argparse.Namespace) -> int:
    if not splits_of(args.bag):
        raise InputError(
            f"{args.bag}: is no bag; give a folder of .db3 or .mcap files, such as a run's bag/"
        )
    with result_folder(args.out, "bag") as folder:
        done = convert_bag(args.bag, folder.draft)
    facts = {"bag": folder.path, "messages": done.messages, "notes": done.notes}
    lines = [*done.notes, f"Wrote {folder.path} (messages: {done.messages})."]
    print_result(facts, lines, as_json=args.json)
    return 0
