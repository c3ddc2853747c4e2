"""Policies against each other on teams of one size."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assist_common.seeds import generator
from assist_selector.policies.arrays import Array
from assist_selector.policies.registry import HINDSIGHT
from assist_study.evaluation.crossover import Crossovers, crossovers
from assist_study.evaluation.grid import Grid
from assist_study.evaluation.play import regret
from assist_study.evaluation.static_tables import informed_static
from assist_study.evaluation.statistics import Anova, Difference, anova, differences


@dataclass(frozen=True)
class Contest:
    teams: Array  # (team, operator): places among the grid's operators.
    choices: Mapping[str, Array]  # By policy, (team, event): the chosen operator.
    regret: Mapping[str, Array]  # By policy, (team, event): cumulative.
    crossovers: Mapping[str, Crossovers]  # Against informed_static, even when it is no entrant.
    anova: Anova | None
    differences: list[Difference]

    @property
    def size(self) -> int:
        return int(self.teams.shape[1])

    def mean_final(self, policy: str) -> float:
        return float(self.regret[policy][:, -1].mean())

    def sd_final(self, policy: str) -> float:
        finals = self.regret[policy][:, -1]
        return float(finals.std(ddof=1)) if len(finals) > 1 else np.nan


def judge(grid: Grid, teams: Array, choices: Mapping[str, Array], seed: int) -> Contest:
    regrets = {name: regret(grid.productivity, teams, chosen) for name, chosen in choices.items()}
    baseline = regret(grid.productivity, teams, informed_static(grid, teams))
    finals = {name: values[:, -1] for name, values in regrets.items()}
    return Contest(
        teams,
        choices,
        regrets,
        {name: crossovers(regrets[name], baseline) for name in regrets if name != HINDSIGHT},
        anova(finals),
        differences(finals, teams, generator(seed, "resampling", teams.shape[1])),
    )
