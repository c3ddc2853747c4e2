"""`assist synthesize`: a table of simulated operators who sat the paper's protocol."""

import argparse
from pathlib import Path
from typing import Annotated, Any

from assist_bringup.commands.printing import print_json, print_lines
from assist_common.errors import InputError
from assist_common.settings import Range, parse
from assist_data.table import MAX_ROWS, write_table
from assist_study.cohorts import RECIPES, synthesize

_Operators: Any = Annotated[int, Range(2, 1000)]
_Events: Any = Annotated[int, Range(1, 100_000)]
_Seed: Any = Annotated[int, Range(0, 2**32 - 1)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "cohorts:\n" + "\n".join(f"  {k:12} {v.summary}" for k, v in RECIPES.items())
    default = "default: %(default)s"
    parser.add_argument("--cohort", type=str.lower, default="paper", metavar="NAME", help=default)
    parser.add_argument("--operators", type=int, default=17, metavar="N", help=default)
    parser.add_argument("--events", type=int, default=150, metavar="N", help=default)
    parser.add_argument("--seed", type=int, default=0, metavar="S", help=default)
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="a new CSV file (default: NAME_S.csv)"
    )
    parser.add_argument("--json", action="store_true", help="print what was made as JSON")


def run(args: argparse.Namespace) -> int:
    shape = {
        "operators": parse(_Operators, args.operators, "--operators"),
        "events": parse(_Events, args.events, "--events"),
        "seed": parse(_Seed, args.seed, "--seed"),
    }
    if args.operators * args.events > MAX_ROWS:
        raise InputError(f"--operators x --events is past the limit of {MAX_ROWS} rows; use fewer")
    cohort = synthesize(args.cohort, **shape)
    path = args.out or Path(f"{args.cohort}_{args.seed}.csv")
    write_table(path, cohort.rows())
    if args.json:
        print_json({"table": path, "cohort": args.cohort, "simulated": True, **shape})
    else:
        made = f"{args.operators} simulated operators x {args.events} events"
        print_lines([f"{path}: {made}; {RECIPES[args.cohort].summary}"])
    return 0
