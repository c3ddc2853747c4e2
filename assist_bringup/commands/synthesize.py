"""`assist synthesize`: a table of simulated operators who sat the paper's protocol."""

import argparse
from pathlib import Path

from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.settings import SEEDS, Range, in_range
from assist_data.table import MAX_ROWS, write_table
from assist_study.cohorts import RECIPES, synthesize


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "cohorts:\n" + "\n".join(f"  {k:12} {v.summary}" for k, v in RECIPES.items())
    default = "default: %(default)s"
    add("--cohort", type=str.lower, default="paper", metavar="NAME", help=default)
    add("--operators", type=int, default=17, metavar="N", help=default)
    add("--events", type=int, default=150, metavar="N", help=default)
    add("--seed", type=int, default=0, metavar="S", help=default)
    add("--out", type=Path, metavar="FILE", help="a new CSV file (default: NAME_S.csv)")
    add("--json", action="store_true", help="print what was made as JSON")


def run(args: argparse.Namespace) -> int:
    shape = {
        "operators": in_range(args.operators, Range(2, 1000), "--operators"),
        "events": in_range(args.events, Range(1, 100_000), "--events"),
        "seed": in_range(args.seed, SEEDS, "--seed"),
    }
    if args.operators * args.events > MAX_ROWS:
        raise InputError(f"--operators x --events is past the limit of {MAX_ROWS} rows; use fewer")
    cohort = synthesize(args.cohort, **shape)
    path = args.out or Path(f"{args.cohort}_{args.seed}.csv")
    write_table(path, cohort.rows())
    facts = {"table": path, "cohort": args.cohort, "simulated": True, **shape}
    made = f"{args.operators} simulated operators x {args.events} events"
    print_result(facts, [f"{path}: {made}; {RECIPES[args.cohort].summary}"], as_json=args.json)
    return 0
