"""Search the constants of adaptive, or take its parts away one at a time.

    policies_tuning.py search [TABLE.csv ...] [--only NAME ...]
    policies_tuning.py ablate [TABLE.csv ...]

Both play the cohorts and worlds on seeds below 1000, and the tables. Give no table that you mean
to judge the policy on. Every variant meets the same teams and the same luck.
"""

import argparse
import math
import sys
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from assist_selector.policies.adaptive import AdaptiveSettings
from assist_selector.policies.adaptive.constants import Constants
from assist_selector.policies.adaptive.policy import Adaptive
from assist_study.evaluation.play import play
from assist_study.workers import Job, Workers
from policies_cases import SUITES, simulated_cases, table_cases

NONE, EVER = 1e-9, 1e9
ABLATIONS = {
    "optimism": {"optimism": 0},
    "specialities": {"speciality": NONE},
    "sixteen models": {"doubt": 0},
    "echoes": {"echo_odds": 0},
    "form": {"form": NONE},
    "relevance": {"relevance_firmness": EVER, "relevance_pooling": EVER},
    "sensitivity, curvature": {"sensitivity": NONE, "curvature": NONE},
    "hunch": {"hunch": 0},
    "clipping": {"outlier": EVER},
}
STEP, POWER_STEP = 1.6, 1.15
LEAST_GAIN = 0.01  # A smaller one is as likely luck.


def regrets(constants, sets, workers):
    make = partial(Adaptive, AdaptiveSettings().exploration, constants)

    def mean_regret(cases):
        return np.mean([c.regret(play(make, c.grid, c.teams, c.luck)) for c in cases])

    return np.array(workers.run([Job(partial(mean_regret, cases)) for cases in sets.values()]))


def geometric_mean(values):
    return math.exp(np.log(values).mean())


def ablate(sets, groups, workers):
    whole, names = regrets(Constants(), sets, workers), list(sets)
    print(f"Regret without each part, against the whole: {', '.join(groups)}; the worst")
    for part, changes in ABLATIONS.items():
        ratios = regrets(Constants(**changes), sets, workers) / whole
        means = (
            geometric_mean([ratios[names.index(n)] for n in group]) for group in groups.values()
        )
        worst = f"{ratios.max():.2f} on {names[ratios.argmax()]}"
        print(f"{part:24}", *(f"{mean:.3f}" for mean in means), worst, flush=True)


def search(sets, names, workers):
    """One constant at a time, up and down, for as long as a step gains."""
    best = Constants()
    least = geometric_mean(regrets(best, sets, workers))
    for name in names:
        step = POWER_STEP if name.endswith("_power") else STEP
        for factor in (step, 1 / step):
            while (value := getattr(best, name) * factor) < 1 or name != "echo_calm":
                found = geometric_mean(regrets(best._replace(**{name: value}), sets, workers))
                print(f"{name} {value:.3g}: {found / least:.3f}", flush=True)
                if found > least * (1 - LEAST_GAIN):
                    break
                best, least = best._replace(**{name: value}), found
    print(best)


def main():
    names = list(Constants._fields)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["search", "ablate"])
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME")
    parser.add_argument("--teams", type=int, default=48, help="for each cohort, world and table")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    sets = {n: simulated_cases(n, range(args.teams), 1) for s in SUITES.values() for n in s}
    sets |= {path.stem: table_cases(path, 0, args.teams // 4) for path in args.tables}
    if args.job == "search":
        search(sets, args.only, Workers(args.workers))
    else:
        groups = SUITES | ({"tables": [path.stem for path in args.tables]} if args.tables else {})
        ablate(sets, groups, Workers(args.workers))


if __name__ == "__main__":
    main()
