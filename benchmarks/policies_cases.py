"""What the policy benchmarks play: tables, their teams, and the luck that every policy shares."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assist_common.seeds import generator
from assist_data.table import read_table
from assist_study.cohorts import RECIPES, synthesize
from assist_study.evaluation.grid import Grid, grid_of
from assist_study.evaluation.play import regret
from assist_study.evaluation.study import DEFAULT_SIZES
from assist_study.evaluation.teams import choose_teams
from policies_worlds import KINDS, world

SUITES = {"cohorts": tuple(RECIPES), "worlds": tuple(KINDS)}


@dataclass(frozen=True)
class Case:
    """Teams of one size. `truth` is expected productivity, or for real people what happened."""

    grid: Grid
    truth: np.ndarray
    teams: np.ndarray
    luck: np.ndarray

    def regret(self, chosen):
        final = regret(self.truth, self.teams, np.asarray(chosen))[:, -1]
        return float(final.mean() / self.truth.mean())

    def random_regret(self):
        offered = self.truth[:, self.teams] / self.truth.mean()
        return float((offered.max(axis=2) - offered.mean(axis=2)).sum(axis=0).mean())


def simulated_cases(name, seeds, teams):
    """Each seed is new people, and gives teams of one size."""
    cases = []
    for seed in seeds:
        cohort = synthesize(name, seed=seed) if name in RECIPES else world(name, seed)
        size = DEFAULT_SIZES[seed % len(DEFAULT_SIZES)]
        cases.append(_case(cohort.grid, cohort.expected, size, teams, seed))
    return cases


def table_cases(path, seed, teams):
    grid, _ = grid_of(read_table(Path(path)))
    return [_case(grid, grid.productivity, size, teams, seed) for size in DEFAULT_SIZES]


def _case(grid, truth, size, count, seed):
    teams = choose_teams(len(grid.operators), size, count, generator(seed, "teams", size))
    luck = generator(seed, "luck", size).random((len(teams), len(grid.events)))
    return Case(grid, truth, teams, luck)
