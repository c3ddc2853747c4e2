"""Why the hindsight table beats LinUCB on the `paper` cohort, though in the paper it loses.

Each row changes one thing about that cohort, for this experiment alone. A figure is the share of
a random choice's regret that a policy saves, so more is better.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from assist_selector.policies.arrays import Array
from assist_selector.policies.registry import policy_factory
from assist_study.cohorts import RECIPES, Cohort, synthesize
from assist_study.evaluation.play import play, regret
from assist_study.evaluation.static_tables import cross_validated_static, informed_static
from assist_study.evaluation.teams import choose_teams

SIZES, TEAMS = (3, 6), 100
PAPER = RECIPES["paper"]
DEMANDS = ("attention", "workload", "both_demands")
RECIPES["demands"] = replace(PAPER, **{name: 5 * getattr(PAPER, name) for name in DEMANDS})
RECIPES["equals"] = replace(PAPER, talent=0, speciality=0, sensitivity=0)
RECIPES["both"] = replace(RECIPES["demands"], talent=0, speciality=0, sensitivity=0)
RECIPES["drifting"] = replace(PAPER, wander=0.3)
LINUCB = ({}, {"alpha": 0}, {"alpha": 2}, {"scaled": False}, {"indicators": []})


def made(name: str, events: int, seed: int) -> Cohort:
    return synthesize(name, events=events, seed=seed)


def shuffled(seed: int) -> Cohort:
    """Each event's results are dealt out anew, so nothing predicts them."""
    cohort, rng = made("paper", 150, seed), np.random.default_rng(seed)
    score = rng.permuted(cohort.grid.productivity, axis=1)
    grid = replace(cohort.grid, score=score, duration_s=np.ones(score.shape))
    return Cohort(grid, np.ones(score.shape))


def spiky(seed: int) -> Cohort:
    """A third of the operators take a fifth of the time in a fifth of their attempts.

    In the others they are slower, by 30%: they win less often, and earn more.
    """
    cohort, rng = made("paper", 150, seed), np.random.default_rng(seed)
    bold = np.arange(len(cohort.grid.operators)) % 3 == 0
    speed = np.where(bold, np.where(rng.random(cohort.expected.shape) < 0.2, 5, 0.7), 1)
    grid = replace(cohort.grid, duration_s=cohort.grid.duration_s / speed)
    return Cohort(grid, cohort.expected * np.where(bold, 0.2 * 5 + 0.8 * 0.7, 1))


CASES: dict[str, Callable[[int], Cohort]] = {
    "as it is": partial(made, "paper", 150),
    "results shuffled within each event": shuffled,
    "600 events": partial(made, "paper", 600),
    "2,400 events": partial(made, "paper", 2400),
    "distractor effects five times as large": partial(made, "demands", 150),
    "no lasting differences between operators": partial(made, "equals", 150),
    "both of those": partial(made, "both", 150),
    "both of those, 600 events": partial(made, "both", 600),
    "slow good and bad spells, SD 0.3": partial(made, "drifting", 150),
    "a third are often slower, at times far faster": spiky,
}


def savings(cohort: Cohort, size: int, seed: int, settings: tuple[dict, ...]) -> list[float]:
    grid, rng = cohort.grid, np.random.default_rng([seed, size])
    teams = choose_teams(len(grid.operators), size, TEAMS, rng)
    luck = rng.random((TEAMS, len(grid.events)))
    offered = grid.productivity[:, teams]
    chance = (offered.max(axis=2) - offered.mean(axis=2)).sum(axis=0).mean()
    choices: list[Array] = [
        informed_static(grid, teams),
        cross_validated_static(grid, teams),
        cohort.expected[:, teams].argmax(axis=2).T,
        *(play(policy_factory("linucb", each), grid, teams, luck) for each in settings),
    ]
    return [1 - regret(grid.productivity, teams, c)[:, -1].mean() / chance for c in choices]


def row(label: str, make: Callable[[int], Cohort], seeds: int, settings: tuple[dict, ...]) -> None:
    cohorts = [make(seed) for seed in range(seeds)]
    found = np.mean([[savings(c, n, s, settings) for n in SIZES] for s, c in enumerate(cohorts)], 1)
    errors = found.std(axis=0, ddof=1) / np.sqrt(seeds)
    cells = [f"{100 * m:.1f} ± {100 * e:.1f}" for m, e in zip(found.mean(0), errors, strict=True)]
    ahead = f"{(found[:, 3] > found[:, 0]).sum()} of {seeds}"
    print("| " + " | ".join([label, *cells, ahead]) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--case", action="append", choices=list(CASES))
    args = parser.parse_args()
    print(f"Simulated operators, teams of {SIZES}; per cent, with the standard error over seeds")
    print("| Cohort | informed_static | cross-validated | oracle | linucb | linucb ahead |")
    for label in args.case or CASES:
        row(label, CASES[label], args.seeds, LINUCB[:1])
    if not args.case:
        row(f"as it is, with linucb's settings {LINUCB}", CASES["as it is"], args.seeds, LINUCB)


if __name__ == "__main__":
    main()
