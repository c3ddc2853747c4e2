"""A whole evaluation: what is to be done, checked before any of it starts, and its results."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from assist_common.errors import InputError
from assist_common.seeds import generator
from assist_common.settings import Range, Seed, parse, suggest
from assist_selector.policies import compiled
from assist_selector.policies.adaptive.constants import MAX_INDICATORS
from assist_selector.policies.arrays import Array
from assist_selector.policies.base import Policy
from assist_selector.policies.fixed import Static
from assist_selector.policies.registry import HINDSIGHT, canonical_name, is_compiled, policy_factory
from assist_study.evaluation.contest import Contest, judge
from assist_study.evaluation.grid import Grid
from assist_study.evaluation.play import play
from assist_study.evaluation.sharing import SharingCheck, check_sharing, shared_pool
from assist_study.evaluation.static_tables import CROSS_VALIDATED, TABLES
from assist_study.evaluation.teams import choose_teams
from assist_study.workers import Job, Progress, Workers

DEFAULT_POLICIES = (
    "random",
    HINDSIGHT,
    "kl_ucb",
    "linucb",
    "adaptive",
    CROSS_VALIDATED,
    "longest_idle",
)
DEFAULT_SIZES = (3, 4, 5, 6)
DEFAULT_TEAMS = 100
MAX_CELLS = 100_000_000  # Teams x operators x events, for one size.
MIN_SHARING_TEAMS = 10
_MAX_SHARING_CELLS = 20_000_000
_TEAMS_A_JOB = 100  # Fixed, so that no result depends on the number of workers.
_Size: Any = Annotated[int, Range(2, 200)]
_Teams: Any = Annotated[int, Range(1, 2000)]
_Seed: Any = Seed

Entrant = str | Callable[[], Policy]  # One of TABLES, or what makes a policy.


@dataclass(frozen=True)
class Plan:
    grid: Grid
    entrants: Mapping[str, Entrant]
    settings: Mapping[str, Mapping[str, Any]]
    counts: Mapping[int, int]  # Team size -> number of teams.
    seed: int
    notices: tuple[str, ...]

    @property
    def sharing_policy(self) -> str | None:
        """The paper made its check with linucb."""
        fixed = ("random", "longest_idle", "static", *TABLES)
        learners = [name for name in self.entrants if name not in fixed]
        return "linucb" if "linucb" in learners else next(iter(learners), None)

    @property
    def sharing_counts(self) -> dict[int, int]:
        """The smallest and largest size, as in the paper, where there are teams enough."""
        per_operator = self.grid.indicators[:, 0].size + len(self.grid.events)
        counts = {
            size: min(
                self.counts[size],
                DEFAULT_TEAMS,
                math.comb(shared_pool(size), size),
                _MAX_SHARING_CELLS // (size * per_operator),
            )
            for size in (min(self.counts), max(self.counts))
            if self.sharing_policy
        }
        return {size: count for size, count in counts.items() if count >= MIN_SHARING_TEAMS}

    @property
    def total_choices(self) -> int:
        teams = len(self.entrants) * sum(self.counts.values()) + 2 * sum(
            self.sharing_counts.values()
        )
        return teams * len(self.grid.events)


@dataclass(frozen=True)
class Evaluation:
    plan: Plan
    contests: tuple[Contest, ...]
    sharing: tuple[SharingCheck, ...]


def make_plan(
    grid: Grid,
    *,
    policies: Sequence[str] = (),
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    labelled: Mapping[str, Entrant] | None = None,
    sizes: Sequence[int] = (),
    teams: int = DEFAULT_TEAMS,
    seed: int = 0,
) -> Plan:
    """With no `policies` or `sizes`, the defaults that suit the table.

    `labelled` takes the place of `policies`: by label, a policy's name or what makes one.
    """
    sizes = [parse(_Size, size, "--team-size") for size in sizes]
    teams, seed = parse(_Teams, teams, "--teams"), parse(_Seed, seed, "--seed")
    settings = {_canonical(name): values for name, values in (settings or {}).items()}
    names = [_canonical(name) for name in policies] or [*DEFAULT_POLICIES, *settings]
    entrants = _entrants(grid, labelled or {name: name for name in names}, settings)
    pool, notices = len(grid.operators), []
    if "adaptive" in entrants and (unused := grid.indicator_names[MAX_INDICATORS:]):
        notices.append(
            f"adaptive uses {MAX_INDICATORS} indicators, and not those from {unused[0]} on"
        )
    if not sizes:
        sizes = [size for size in DEFAULT_SIZES if size <= pool] or [pool]
    counts = {}
    for size in sorted(set(sizes)):
        if size > pool:
            raise InputError(
                f"--team-size {size} is larger than the pool of {pool} operators; "
                f"use {pool} or less"
            )
        counts[size] = min(teams, math.comb(pool, size))
        if counts[size] < teams:
            notices.append(f"{pool} operators allow only {counts[size]} of the teams of {size}")
        if counts[size] * size * len(grid.events) > MAX_CELLS:
            raise InputError(
                f"--teams {teams}: teams x size x events has a limit of {MAX_CELLS}; use fewer"
            )
    return Plan(grid, entrants, settings, counts, seed, tuple(notices))


def evaluate(plan: Plan, workers: Workers, progress: Progress = lambda _: None) -> Evaluation:
    name, grid, jobs = plan.sharing_policy or "", plan.grid, []
    if callable(make := plan.entrants.get(name)):
        for size, count in plan.sharing_counts.items():
            check = partial(check_sharing, grid, (name, make), size, count, plan.seed)
            jobs.append(Job(check, 2 * count * len(grid.events)))
    done = tuple(workers.run([*jobs, *_played(plan, workers, progress)], progress))
    return Evaluation(plan, done[len(jobs) :], done[: len(jobs)])


def hold_contests(
    plan: Plan, workers: Workers, progress: Progress = lambda _: None
) -> tuple[Contest, ...]:
    return tuple(workers.run(_played(plan, workers, progress)))


def _played(plan: Plan, workers: Workers, progress: Progress) -> list[Job]:
    """Plays the contests, and gives the jobs that judge them.

    Every policy gets the same luck, so no result depends on which others take part.
    """
    grid, seed, teams, jobs = plan.grid, plan.seed, {}, {}
    if any(map(is_compiled, plan.entrants)):
        compiled.load()
    for size, count in plan.counts.items():
        teams[size] = choose_teams(len(grid.operators), size, count, generator(seed, "teams", size))
        luck = generator(seed, "luck", size).random((count, len(grid.events)))
        for name, entrant in plan.entrants.items():
            for start in range(0, count, _TEAMS_A_JOB):
                part = slice(start, start + _TEAMS_A_JOB)
                work = partial(_choose, entrant, grid, teams[size][part], luck[part])
                jobs[size, name, start] = Job(work, luck[part].size)
    order = sorted(jobs, key=lambda key: (is_compiled(key[1]), key[0]), reverse=True)  # Long first.
    chosen = dict(zip(order, workers.run([jobs[key] for key in order], progress), strict=True))
    judgements = []
    for size, count in plan.counts.items():
        starts = range(0, count, _TEAMS_A_JOB)
        choices = {n: np.concatenate([chosen[size, n, s] for s in starts]) for n in plan.entrants}
        judgements.append(Job(partial(judge, grid, teams[size], choices, seed)))
    return judgements


def _choose(entrant: Entrant, grid: Grid, teams: Array, luck: Array) -> Array:
    if isinstance(entrant, str):
        return TABLES[entrant](grid, teams)
    return play(entrant, grid, teams, luck)


def _canonical(name: str) -> str:
    plain = name.lower().replace("-", "_")
    return plain if plain in TABLES else canonical_name(name)


def _entrants(
    grid: Grid, policies: Mapping[str, Entrant], settings: Mapping[str, Mapping[str, Any]]
) -> dict[str, Entrant]:
    entrants = {}
    for label, given in policies.items():
        entrant = _canonical(given) if isinstance(given, str) else given
        if entrant == "static" and entrant not in settings:
            raise InputError("--policy static needs its table; give it with --settings FILE")
        if isinstance(entrant, str) and entrant not in TABLES:
            entrant = policy_factory(entrant, settings.get(entrant))
        if callable(entrant) and isinstance(policy := entrant(), Static):
            _check_names(policy, grid)
        entrants[label] = entrant
    for name in settings:
        if not callable(entrants.get(name)):
            raise InputError(f"--settings: {name!r} would not be used; add --policy, or remove it")
    return entrants


def _check_names(policy: Static, grid: Grid) -> None:
    for task_type, ranking in policy.rankings.items():
        named = [(task_type, grid.task_types), *((name, grid.operators) for name in ranking)]
        for name, known in named:
            if name not in known:
                raise InputError(
                    f"--settings: static.table names {name!r}, which the table of results "
                    f"lacks; {suggest(name, known)}"
                )
