"""Put a grid's events to a policy, for each team. It sees only the chosen operator's result."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from assist_common.errors import InputError
from assist_selector.policies.arrays import Array, ArrayPolicy, Learner, Result, Round
from assist_selector.policies.base import Lesson, Policy, Situation
from assist_study.evaluation.grid import Grid

Progress = Callable[[int], object]  # Told how many more choices were made.


def play(
    make: Callable[[], Policy],
    grid: Grid,
    teams: Array,
    luck: Array,
    progress: Progress = lambda _: None,
) -> Array:
    """(team, event): the chosen member. `luck` has that shape too, and is uniform on 0..1."""
    policy = make()
    if not isinstance(policy, ArrayPolicy):
        return _one_by_one(make, grid, teams, luck, progress)
    batch = policy.batch_size(len(grid.task_types), len(grid.indicator_names))
    parts = []
    for start in range(0, len(teams), batch):
        part = slice(start, start + batch)
        chosen = []
        for _, members in rounds(policy.learner(len(teams[part])), grid, teams[part], luck[part]):
            chosen.append(members)
            progress(len(members))
        parts.append(np.stack(chosen, axis=1))
    return np.concatenate(parts)


def rounds(
    learner: Learner, grid: Grid, teams: Array, luck: Array
) -> Iterator[tuple[tuple[Array, Array, Array], Array]]:
    """Each event's appraisal and chosen members, for all teams at once."""
    seats, rows = np.arange(teams.shape[1]), np.arange(len(teams))
    learner.resize(len(seats), len(grid.task_types), grid.indicator_names)
    for event, task in enumerate(grid.tasks.tolist()):
        round_ = Round(task, grid.difficulty[event], seats, grid.indicators[event][teams])
        appraisal = learner.appraise(round_)
        chosen = _draw(appraisal[2], luck[:, event])
        asked = (event, teams[rows, chosen])
        learner.learn(round_, Result(chosen, grid.score[asked], grid.duration_s[asked]))
        yield appraisal, chosen


def informed_static(grid: Grid, teams: Array) -> Array:
    """For each task type, the member who was best most often, in hindsight.

    Members who tie for an event each win it. Equal counts go to the higher total productivity.
    """
    productivity = grid.productivity[:, teams]
    best = productivity.max(axis=2, keepdims=True)
    wins = productivity >= best * (1 - 1e-12)
    chosen = np.empty((len(teams), len(grid.events)), int)
    for task in range(len(grid.task_types)):
        events = grid.tasks == task
        counts, totals = wins[events].sum(axis=0), productivity[events].sum(axis=0)
        leading = counts == counts.max(axis=1, keepdims=True)
        chosen[:, events] = np.where(leading, totals, -np.inf).argmax(axis=1)[:, None]
    return chosen


def regret(values: Array, teams: Array, chosen: Array) -> Array:
    """(team, event): the running sum of the best member's value less the chosen member's."""
    offered = values[:, teams].transpose(1, 0, 2)
    taken = np.take_along_axis(offered, chosen[..., None], axis=2)[..., 0]
    return np.cumsum(offered.max(axis=2) - taken, axis=1)


def _draw(probabilities: Array, luck: Array) -> Array:
    """`policies.base.draw` for each row."""
    edges = np.cumsum(probabilities, axis=-1)
    return (edges <= luck[..., None] * edges[..., -1:]).sum(axis=-1)


def _one_by_one(
    make: Callable[[], Policy], grid: Grid, teams: Array, luck: Array, progress: Progress
) -> Array:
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
            member = int(_draw(_chances(policy, situation), luck[row, event]))
            asked = (event, team[member])
            score, duration_s = float(grid.score[asked]), float(grid.duration_s[asked])
            policy.learn(Lesson(situation, grid.operators[team[member]], score, duration_s))
            chosen[row, event] = member
        progress(len(events))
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
