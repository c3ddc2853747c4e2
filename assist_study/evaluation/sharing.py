"""The paper's hypothesis 1: does reusing operators across teams change the crossover points?

Independent teams need hundreds of operators. As in the paper, both arms are therefore simulated,
here as look-alikes: each has one real operator's mean on each task type, moved by a random part of
the differences between operators, and at each event the luck and the indicators of a random one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from assist_common.seeds import generator
from assist_selector.policies.base import Policy
from assist_study.evaluation.crossover import Crossovers, crossovers
from assist_study.evaluation.grid import Grid
from assist_study.evaluation.play import play, regret
from assist_study.evaluation.static_tables import informed_static
from assist_study.evaluation.teams import choose_teams

_BLUR = 0.5


@dataclass(frozen=True)
class SharingCheck:
    size: int
    policy: str
    shared: Crossovers
    independent: Crossovers
    h: float  # Kruskal-Wallis; NaN when all teams fared alike.
    p: float


def check_sharing(
    grid: Grid, policy: tuple[str, Callable[[], Policy]], size: int, count: int, seed: int
) -> SharingCheck:
    rng = generator(seed, "sharing", size)
    name, make = policy
    overlapping = choose_teams(shared_pool(size), size, count, rng)
    found = []
    for teams in (overlapping, np.arange(overlapping.size).reshape(overlapping.shape)):
        alike = look_alikes(grid, int(teams.max()) + 1, rng)
        chosen = play(make, alike, teams, rng.random((len(teams), len(grid.events))))
        regrets = (
            regret(alike.productivity, teams, picks)
            for picks in (chosen, informed_static(alike, teams))
        )
        found.append(crossovers(*regrets))
    shared, independent = found
    h = p = math.nan
    first, second = (
        [0] * each.never_behind + list(each.points) + [len(grid.events) + 1] * each.never_crossed
        for each in found
    )
    if len({*first, *second}) > 1:
        from scipy.stats import kruskal  # It is slow to load, and the contests start without it.

        h, p = map(float, kruskal(first, second))
    return SharingCheck(size, name, shared, independent, h, p)


def shared_pool(size: int) -> int:
    """Ten operators, as in the paper, unless the teams are larger than its."""
    return max(10, size + 4)


def look_alikes(grid: Grid, count: int, rng: np.random.Generator) -> Grid:
    events, pool = grid.score.shape
    real = grid.productivity
    edge = np.ones((len(grid.task_types), pool))
    for task in np.unique(grid.tasks):
        means = real[grid.tasks == task].mean(axis=0)
        edge[task] = np.maximum(means / means.mean(), 0.01) if means.any() else 1
    model, first, second = rng.integers(pool, size=(3, count))
    blur = (edge[:, first] / edge[:, second]) ** (_BLUR / math.sqrt(2))
    own_edge = (edge[:, model] * blur) ** (1 / math.sqrt(1 + _BLUR**2))
    donors = (np.arange(events)[:, None], rng.integers(pool, size=(events, count)))
    baselines = np.nansum(grid.indicators, axis=0)
    baselines /= np.maximum((~np.isnan(grid.indicators)).sum(axis=0), 1)
    return replace(
        grid,
        operators=tuple(f"sim_{i}" for i in range(count)),
        score=grid.score[donors],
        duration_s=(grid.duration_s * edge[grid.tasks])[donors] / own_edge[grid.tasks],
        indicators=(grid.indicators - baselines)[donors] + baselines[model],
        simulated=True,
    )
