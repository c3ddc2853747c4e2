"""`assist learn`: train an apprentice, and judge it on episodes that it has not seen."""

import argparse
from dataclasses import asdict
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_common.mission.apprentice import ApprenticeSettings
from assist_common.settings import SEEDS, Range, in_range
from assist_data.output import result_folder
from assist_learning.apprentice.policy import write_apprentice
from assist_learning.helping.learning import read_schooling


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", type=Path, nargs="+", metavar="RUN", help="the folder of a run or of a service")
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the apprentice")
    add(
        "--least-score",
        type=float,
        default=ApprenticeSettings.least_score,
        metavar="S",
        help="of an episode that is learned from (default: %(default)s)",
    )
    add("--seed", type=int, default=0, metavar="S", help="default: %(default)s")
    add("--json", action="store_true", help="print the results as JSON")


def run(args: argparse.Namespace) -> int:
    least_score = in_range(args.least_score, Range(0, 1), "--least-score")
    seed = in_range(args.seed, SEEDS, "--seed")
    with result_folder(args.out, "apprentice") as folder:
        schooling = read_schooling(args.runs, least_score)
        apprentice = schooling.train(seed)
        write_apprentice(apprentice, folder.draft)
    own, idle = schooling.judge(apprentice), schooling.judge_idleness(apprentice)
    facts = {
        "apprentice": args.out,
        "learned_from": len(schooling.taught),
        "left_out": dict(schooling.left_out),
        "held_out": asdict(own),
        "error_of_doing_nothing": idle.error,
    }
    lines = [
        f"Learned from {len(schooling.taught)} recoveries by people; {own.recoveries} held out.",
        *(f"Left out: {count} {why}." for why, count in schooling.left_out.most_common()),
        f"On those held out it declines {own.declined}, and its way is on average {own.error:.2f} "
        f"robot radii from the person's. Doing nothing is {idle.error:.2f} from it.",
        f"To use it, put in the mission: apprentice: {{model: {args.out}}}"
        if own.error < idle.error
        else "That is no better, so record more recoveries before you use it.",
    ]
    print_result(facts, lines, as_json=args.json)
    return 0
