"""A whole evaluation: what is to be done, checked before any of it starts, and its results."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from assist_common.errors import InputError
from assist_common.seeds import generator
from assist_common.settings import suggest
from assist_selector.policies.adaptive.terms import MAX_INDICATORS
from assist_selector.policies.fixed import Static
from assist_selector.policies.registry import HINDSIGHT, canonical_name, policy_factory
from assist_study.evaluation.contest import Contest, Entrants, hold_contest
from assist_study.evaluation.grid import Grid
from assist_study.evaluation.play import Progress
from assist_study.evaluation.sharing import SharingCheck, check_sharing, shared_pool
from assist_study.evaluation.teams import choose_teams

DEFAULT_POLICIES = ("random", HINDSIGHT, "kl_ucb", "linucb", "adaptive")
DEFAULT_SIZES = (3, 4, 5, 6)
DEFAULT_TEAMS = 100
MAX_CELLS = 100_000_000  # Teams x members x events, for one size.
MIN_SHARING_TEAMS = 10
_MAX_SHARING_CELLS = 20_000_000


@dataclass(frozen=True)
class Plan:
    grid: Grid
    entrants: Entrants
    settings: Mapping[str, Mapping[str, Any]]
    counts: Mapping[int, int]  # Team size -> number of teams.
    seed: int
    notices: tuple[str, ...]

    @property
    def sharing_policy(self) -> str | None:
        """The paper made its check with linucb."""
        learners = [name for name in self.entrants if name not in ("random", "static", HINDSIGHT)]
        return "linucb" if "linucb" in learners else next(iter(learners), None)

    @property
    def sharing_counts(self) -> dict[int, int]:
        """The smallest and largest size, as in the paper, where there are teams enough."""
        per_person = self.grid.indicators[:, 0].size + len(self.grid.events)
        counts = {
            size: min(
                self.counts[size],
                DEFAULT_TEAMS,
                math.comb(shared_pool(size), size),
                _MAX_SHARING_CELLS // (size * per_person),
            )
            for size in (min(self.counts), max(self.counts))
            if self.sharing_policy
        }
        return {size: count for size, count in counts.items() if count >= MIN_SHARING_TEAMS}

    @property
    def total_choices(self) -> int:
        players = sum(make is not None for make in self.entrants.values())
        teams = players * sum(self.counts.values()) + 2 * sum(self.sharing_counts.values())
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
    sizes: Sequence[int] = (),
    teams: int = DEFAULT_TEAMS,
    seed: int = 0,
) -> Plan:
    """With no `policies` or `sizes`, the defaults that suit the table."""
    settings = {canonical_name(name): values for name, values in (settings or {}).items()}
    names = [canonical_name(name) for name in policies] or [*DEFAULT_POLICIES, *settings]
    entrants = _entrants(grid, names, settings)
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


def evaluate(plan: Plan, progress: Progress = lambda _: None) -> Evaluation:
    grid, seed, contests, checks = plan.grid, plan.seed, [], []
    for size, count in plan.counts.items():
        teams = choose_teams(len(grid.operators), size, count, generator(seed, "teams", size))
        contests.append(hold_contest(grid, teams, plan.entrants, seed, progress))
    name = plan.sharing_policy or ""
    if make := plan.entrants.get(name):
        for size, count in plan.sharing_counts.items():
            checks.append(check_sharing(grid, (name, make), size, count, seed, progress))
    return Evaluation(plan, tuple(contests), tuple(checks))


def _entrants(
    grid: Grid, policies: Sequence[str], settings: Mapping[str, Mapping[str, Any]]
) -> Entrants:
    entrants = {}
    for name in policies:
        if name == "static" and name not in settings:
            raise InputError("--policy static needs its table; give it with --settings FILE")
        make = None if name == HINDSIGHT else policy_factory(name, settings.get(name))
        if make and isinstance(policy := make(), Static):
            _check_names(policy, grid)
        entrants[name] = make
    for name in settings:
        if entrants.get(name) is None:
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
