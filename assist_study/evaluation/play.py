"""Put a grid's events to a policy, for each team. It sees only the chosen operator's result."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from assist_common.errors import InputError
from assist_selector.policies.arrays import Array, ArrayPolicy, Learner, Round, Tries
from assist_selector.policies.base import Appraisal, Lesson, Policy, Situation, place_of
from assist_study.evaluation.grid import Grid

_REMEMBERED = 50_000  # Operators' readings, which many teams share.


def play(make: Callable[[], Policy], grid: Grid, teams: Array, luck: Array) -> Array:
    """(team, event): the chosen operator. `luck` has that shape too, and is uniform on 0..1."""
    policy = make()
    if not isinstance(policy, ArrayPolicy):
        each, known = zip(teams, luck, strict=True), lru_cache(_REMEMBERED)(grid.known)
        return np.array([[seat for _, seat in turns(make(), grid, *team, known)] for team in each])
    batch = policy.batch_size(len(grid.task_types), len(grid.indicator_names))
    parts = []
    for start in range(0, len(teams), batch):
        part = slice(start, start + batch)
        played = _rounds(policy.learner(len(teams[part])), grid, teams[part], luck[part])
        parts.append(np.stack(list(played), axis=1))
    return np.concatenate(parts)


def _rounds(learner: Learner, grid: Grid, teams: Array, luck: Array) -> Iterator[Array]:
    """Each event's chosen operators, for all teams at once."""
    seats, rows = np.arange(teams.shape[1]), np.arange(len(teams))
    learner.resize(len(seats), len(grid.task_types), grid.indicator_names)
    for event, task in enumerate(grid.tasks.tolist()):
        round_ = Round(task, grid.difficulty[event], seats, grid.indicators[event][teams])
        chosen = _draw(learner.appraise(round_).probabilities, luck[:, event])
        asked = (event, teams[rows, chosen])
        learner.learn(round_, Tries(chosen, grid.score[asked], grid.duration_s[asked]))
        yield chosen


def regret(values: Array, teams: Array, chosen: Array) -> Array:
    """(team, event): the running sum of the best operator's value less the chosen operator's."""
    offered = values[:, teams].transpose(1, 0, 2)
    taken = np.take_along_axis(offered, chosen[..., None], axis=2)[..., 0]
    return np.cumsum(offered.max(axis=2) - taken, axis=1)


def _draw(probabilities: Array, luck: Array) -> Array:
    """`policies.base.place_of` for each row."""
    edges = np.cumsum(probabilities, axis=-1)
    return (edges <= luck[..., None] * edges[..., -1:]).sum(axis=-1)


def turns(
    policy: Policy,
    grid: Grid,
    team: Array,
    luck: Array,
    known: Callable[[int, int], dict[str, float]] | None = None,
) -> Iterator[tuple[Appraisal, int]]:
    """Each event's appraisal and chosen operator, for one team. `known` is `grid.known`, cached."""
    members, known = [(grid.operators[each], each) for each in team.tolist()], known or grid.known
    columns = grid.tasks, grid.difficulty, luck, grid.score[:, team], grid.duration_s[:, team]
    events = zip(*(column.tolist() for column in columns), strict=True)
    for event, (task, difficulty, lot, scores, durations_s) in enumerate(events):
        candidates = {name: known(event, member).copy() for name, member in members}
        situation = Situation(grid.task_types[task], float(difficulty), candidates)
        appraisal = policy.appraise(situation)
        seat = place_of(lot, _chances(policy, appraisal, len(members)))
        policy.learn(Lesson(situation, members[seat][0], float(scores[seat]), durations_s[seat]))
        yield appraisal, seat


def _chances(policy: Policy, appraisal: Appraisal, count: int) -> list[float]:
    chances = list(appraisal.probabilities)
    total = math.fsum(chances)
    if len(chances) != count or not abs(total - 1) < 1e-6 or min(chances) < 0:
        raise InputError(
            f"{type(policy).__name__}.appraise gave the probabilities {chances!r:.200}; "
            "it must give one for each candidate, from 0 up, that sum to 1"
        )
    return chances
