"""Put a grid's events to a policy, for each team. It sees only the chosen operator's result."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from assist_common.errors import InputError
from assist_selector.policies.arrays import Array, ArrayPolicy, Learner, Result, Round
from assist_selector.policies.base import Lesson, Policy, Situation
from assist_study.evaluation.grid import Grid


def play(make: Callable[[], Policy], grid: Grid, teams: Array, luck: Array) -> Array:
    """(team, event): the chosen operator. `luck` has that shape too, and is uniform on 0..1."""
    policy = make()
    if not isinstance(policy, ArrayPolicy):
        return _one_by_one(make, grid, teams, luck)
    batch = policy.batch_size(len(grid.task_types), len(grid.indicator_names))
    parts = []
    for start in range(0, len(teams), batch):
        part = slice(start, start + batch)
        played = rounds(policy.learner(len(teams[part])), grid, teams[part], luck[part])
        parts.append(np.stack([seats for _, seats in played], axis=1))
    return np.concatenate(parts)


def rounds(
    learner: Learner, grid: Grid, teams: Array, luck: Array
) -> Iterator[tuple[tuple[Array, Array, Array], Array]]:
    """Each event's appraisal and chosen operators, for all teams at once."""
    seats, rows = np.arange(teams.shape[1]), np.arange(len(teams))
    learner.resize(len(seats), len(grid.task_types), grid.indicator_names)
    for event, task in enumerate(grid.tasks.tolist()):
        round_ = Round(task, grid.difficulty[event], seats, grid.indicators[event][teams])
        appraisal = learner.appraise(round_)
        chosen = _draw(appraisal[2], luck[:, event])
        asked = (event, teams[rows, chosen])
        learner.learn(round_, Result(chosen, grid.score[asked], grid.duration_s[asked]))
        yield appraisal, chosen


def regret(values: Array, teams: Array, chosen: Array) -> Array:
    """(team, event): the running sum of the best operator's value less the chosen operator's."""
    offered = values[:, teams].transpose(1, 0, 2)
    taken = np.take_along_axis(offered, chosen[..., None], axis=2)[..., 0]
    return np.cumsum(offered.max(axis=2) - taken, axis=1)


def _draw(probabilities: Array, luck: Array) -> Array:
    """`policies.base.draw` for each row."""
    edges = np.cumsum(probabilities, axis=-1)
    return (edges <= luck[..., None] * edges[..., -1:]).sum(axis=-1)


def _one_by_one(make: Callable[[], Policy], grid: Grid, teams: Array, luck: Array) -> Array:
    events = range(len(grid.events))
    known = {o: [grid.known(e, o) for e in events] for o in np.unique(teams).tolist()}
    chosen = np.empty(luck.shape, int)
    for row, team in enumerate(teams.tolist()):
        policy = make()
        for event in events:
            situation = Situation(
                grid.task_types[grid.tasks[event]],
                float(grid.difficulty[event]),
                {grid.operators[o]: dict(known[o][event]) for o in team},
            )
            seat = int(_draw(_chances(policy, situation), luck[row, event]))
            asked = (event, team[seat])
            score, duration_s = float(grid.score[asked]), float(grid.duration_s[asked])
            policy.learn(Lesson(situation, grid.operators[team[seat]], score, duration_s))
            chosen[row, event] = seat
    return chosen


def _chances(policy: Policy, situation: Situation) -> Array:
    chances = list(policy.appraise(situation).probabilities)
    total = math.fsum(chances)
    if len(chances) != len(situation.candidates) or not abs(total - 1) < 1e-6 or min(chances) < 0:
        raise InputError(
            f"{type(policy).__name__}.appraise gave the probabilities {chances!r:.200}; "
            "it must give one for each candidate, from 0 up, that sum to 1"
        )
    return chances
