"""One list of subtasks for everybody; demands drawn for each operator and block of five."""

from dataclasses import dataclass

import numpy as np

from assist_common.errors import InputError
from assist_common.settings import suggest
from assist_data.table import Row
from assist_selector.policies.arrays import Array
from assist_study.cohorts.recipes import RECIPES, Recipe
from assist_study.evaluation.grid import Grid
from assist_tasks.registry import PAPER_TASKS

TASK_TYPES = tuple(PAPER_TASKS)
INDICATORS = ("attention", "workload", "heart_rate_bpm", "gsr_us")
BLOCK = 5
_TYPICAL_S = np.array([45.5, 18.7, 27.0])  # For each of TASK_TYPES.
_DIFFICULTY_COST = 0.26
_SCORE_CONCENTRATION = 14.0


@dataclass(frozen=True)
class Cohort:
    grid: Grid
    expected: Array  # (event, operator): productivity before the luck of the attempt.

    def rows(self) -> list[Row]:
        return self.grid.rows()


def synthesize(name: str, *, operators: int = 17, events: int = 150, seed: int = 0) -> Cohort:
    if name not in RECIPES:
        raise InputError(f"there is no cohort {name!r:.60}; {suggest(name, RECIPES)}")
    recipe = RECIPES[name]
    rng = np.random.default_rng([seed, *name.encode()])
    shape = (events, operators)
    tasks = rng.integers(len(TASK_TYPES), size=events)
    difficulty = rng.integers(1, 4, size=events)
    attention, workload = _demand(rng, shape), _demand(rng, shape)
    stress = 0.9 * _spells(rng, shape, 8) + 1.5 * (workload - 0.5)

    form = _ability(recipe, rng, tasks, operators) - _DIFFICULTY_COST * (difficulty[:, None] - 2)
    form -= _strain(recipe, rng, attention, workload, stress)
    quality = 1 / (1 + np.exp(-1.5 - form))
    typical_s = _TYPICAL_S[tasks, None] * np.exp(-form)
    proneness = rng.gamma(3, 1 / 3, operators) * (0.5 + attention)
    botch = np.minimum(recipe.botch * proneness, 0.9)

    score = rng.beta(_SCORE_CONCENTRATION * quality, _SCORE_CONCENTRATION * (1 - quality))
    score[rng.random(shape) < botch] = 0
    duration_s = typical_s * np.exp(recipe.noise * rng.standard_normal(shape))
    grid = Grid(
        events=tuple(map(str, range(events))),
        operators=tuple(f"sim_{i + 1:0{max(2, len(str(operators)))}d}" for i in range(operators)),
        task_types=TASK_TYPES,
        indicator_names=INDICATORS,
        tasks=tasks,
        difficulty=difficulty.astype(float),
        score=score.round(4),
        duration_s=np.maximum(duration_s.round(2), 0.01),
        indicators=np.stack([attention, workload, *_sensors(recipe, rng, stress)], -1).round(3),
        simulated=True,
    )
    return Cohort(grid, (1 - botch) * quality / typical_s * np.exp(recipe.noise**2 / 2))


def _demand(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    """The rate of a distractor as a share of its highest. The first block has none."""
    blocks = rng.random((shape[0] // BLOCK + 1, shape[1]))
    blocks[0] = 0
    return np.repeat(blocks, BLOCK, axis=0)[: shape[0]]


def _spells(rng: np.random.Generator, shape: tuple[int, int], length: float) -> Array:
    """Standard normal values that stay alike for about `length` events."""
    keep = np.exp(-1 / length)
    values = rng.standard_normal(shape)
    for event in range(1, shape[0]):
        values[event] = keep * values[event - 1] + np.sqrt(1 - keep**2) * values[event]
    return values


def _ability(recipe: Recipe, rng: np.random.Generator, tasks: Array, operators: int) -> Array:
    time = np.arange(len(tasks))[:, None]
    talent = recipe.talent * rng.standard_normal(operators)
    speciality = recipe.speciality * rng.standard_normal((len(TASK_TYPES), operators))[tasks]
    handicap = recipe.learning * rng.uniform(0, 2, operators)
    unpractised = np.exp(-time / rng.uniform(20, 70, operators))
    tired = recipe.fatigue * rng.uniform(0, 2, operators) * np.minimum(time / 150, 1) ** 2
    spells = recipe.wander * _spells(rng, (len(tasks), operators), 40)
    return talent + speciality - handicap * unpractised - tired + spells


def _strain(
    recipe: Recipe, rng: np.random.Generator, attention: Array, workload: Array, stress: Array
) -> Array:
    operators = attention.shape[1]
    limit = rng.uniform(0.8, 1.5, operators)
    losses = np.stack(
        [
            recipe.attention * attention,
            recipe.workload * workload,
            recipe.both_demands * attention * workload,
            recipe.overload / (1 + np.exp((limit - attention - workload) / 0.1)),
            recipe.stress * stress,
        ]
    )
    personal = 1 + recipe.sensitivity * rng.standard_normal((len(losses), 1, operators))
    return (losses * personal).sum(axis=0)


def _sensors(recipe: Recipe, rng: np.random.Generator, stress: Array) -> list[Array]:
    """Each operator has their own resting level and their own strength of response."""
    events, operators = stress.shape
    heart_rate = rng.normal(72, 8, operators) + rng.uniform(3, 8, operators) * stress
    heart_rate += rng.normal(0, 2.5, stress.shape)
    log_gsr = rng.normal(1, 0.6, operators) + rng.uniform(0.05, 0.25, operators) * stress
    gsr = np.exp(log_gsr + 0.15 * _spells(rng, (events, operators), 20))
    for values in (heart_rate, gsr):
        values[_demand(rng, (events, operators)) > 1 - recipe.dropout] = np.nan
    return [heart_rate, gsr]
