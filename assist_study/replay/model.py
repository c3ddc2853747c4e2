"""What each candidate would have earned, as draws from a Bayesian model of the whole log.

    reward / the task type's mean = task type + difficulty + indicators + person + mode + noise

A person has a level, a speciality in each task type, a slope for each indicator, and a form that
moves over the run. A mode has a level, and a slope for the links' round trip. The size of each of
those parts is itself uncertain. A policy that chose by what it had seen does not bias such a model,
but a part that the model lacks does.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import linalg, sparse

from assist_common.progress import shown
from assist_common.states import Way
from assist_selector.policies.adaptive.constants import MAX_INDICATORS
from assist_selector.policies.arrays import Array
from assist_selector.policies.base import Lesson, Means, Situation
from assist_selector.policies.modes import used
from assist_selector.policies.scaling import standard

# The median prior variance of each weight of a part, in units of the noise's.
_PARTS = {
    "task": 4.0,
    "difficulty": 0.3,
    "time": 0.1,
    "indicator": 0.03,
    "own indicator": 0.03,
    "person": 0.2,
    "speciality": 0.1,
    "form": 0.08,
    "slope": 0.005,
    "mode": 2.0,  # Only in a log that has several, or delayed links.
}
_DOUBT = 1.7  # The standard deviation of the log of each of those variances.
_STAY, _WARM_UP = 0.7, 5  # Of the walk over those variances.
_KNOTS = 5  # In time, between which form is a straight line.
_FIRST_NOISE = 0.1  # A variance, worth one result.


@dataclass(frozen=True)
class Worlds:
    rewards: list[Array]  # For each lesson, (world, candidate): the expected reward.
    noise: Array  # For each lesson, the standard deviation of one reward.


def draw_worlds(lessons: Sequence[Lesson], count: int, rng: np.random.Generator) -> Worlds:
    sizes = [len(lesson.situation.candidates) for lesson in lessons]
    starts = np.cumsum([0, *sizes[:-1]])
    asked = starts + [list(x.situation.candidates).index(x.operator) for x in lessons]
    units = _units(lessons)
    surplus = np.array([lesson.productivity for lesson in lessons]) / units - 1
    parts = _design(lessons, sizes)
    kernels = np.array([(part[asked] @ part[asked].T).toarray() for part in parts])
    drawn, noises = [], []
    draws = islice(_variances(kernels, surplus, rng), _WARM_UP, _WARM_UP + count)
    for variances in shown(draws, "drawing", "worlds", count):
        root, squares, _ = _fit(_covariance(kernels, variances), surplus)
        noises.append(noise := np.sqrt(squares / rng.chisquare(len(lessons) + 1)))
        weighted = list(zip(variances, parts, strict=True))
        # A draw from the prior, moved by what it would have got wrong, is one from the posterior.
        prior: Array = sum(p @ rng.normal(0, noise * np.sqrt(v), p.shape[1]) for v, p in weighted)
        wrong = linalg.cho_solve(root, surplus - rng.normal(prior[asked], noise))
        drawn.append(prior + sum(v * (p @ (p[asked].T @ wrong)) for v, p in weighted))
    rewards = np.repeat(units, sizes) * np.maximum(1 + np.array(drawn), 0)
    return Worlds(np.split(rewards, starts[1:], axis=1), units * np.mean(noises))


def _variances(kernels: Array, surplus: Array, rng: np.random.Generator) -> Iterator[Array]:
    """Draws from their posterior: Metropolis steps, each of which keeps to the prior."""
    medians = np.array([*_PARTS.values()])[: len(kernels)]
    scores, fit = np.zeros(len(kernels)), -np.inf
    while True:
        covariance = _covariance(kernels, medians * np.exp(_DOUBT * scores))
        for part in [*range(len(scores))] * 2:
            tried = scores.copy()
            tried[part] = rng.normal(_STAY * scores[part], np.sqrt(1 - _STAY**2))
            change = medians[part] * (np.exp(_DOUBT * tried[part]) - np.exp(_DOUBT * scores[part]))
            found = _fit(changed := covariance + change * kernels[part], surplus)[2]
            if found + rng.exponential() > fit:
                scores, fit, covariance = tried, found, changed
        yield medians * np.exp(_DOUBT * scores)


def _covariance(kernels: Array, variances: Array) -> Array:
    return np.tensordot(variances, kernels, 1) + np.eye(kernels.shape[1])


def _fit(covariance: Array, surplus: Array) -> tuple[Array, float, float]:
    """The Cholesky factor, the summed squared error, and the log likelihood for any noise."""
    root = linalg.cho_factor(covariance, check_finite=False)
    squares = _FIRST_NOISE + surplus @ linalg.cho_solve(root, surplus, check_finite=False)
    return root, squares, -np.log(np.diag(root[0])).sum() - (len(surplus) + 1) / 2 * np.log(squares)


def _units(lessons: Sequence[Lesson]) -> Array:
    """Each lesson's task type's mean reward, with that of all worth one more result."""
    rewards = np.array([lesson.productivity for lesson in lessons])
    tasks = _numbered([lesson.situation.task_type for lesson in lessons])
    return ((np.bincount(tasks, rewards) + rewards.mean()) / (np.bincount(tasks) + 1))[tasks]


def _design(lessons: Sequence[Lesson], sizes: Sequence[int]) -> list[Array]:
    """For each of the parts, a sparse matrix with a row for each candidate of each lesson."""
    situations = [used(lesson) for lesson in lessons]
    people = _numbered([name for seen in situations for name in seen.candidates])
    tasks = np.repeat(_numbered([seen.task_type for seen in situations]), sizes)
    difficulty = np.repeat([[seen.difficulty] for seen in situations], sizes, axis=0)
    time = np.repeat(np.linspace(0, _KNOTS - 1, len(lessons)), sizes)[:, None]
    knots = np.maximum(1 - np.abs(time - np.arange(_KNOTS)), 0)
    contexts = [values for seen in situations for values in seen.candidates.values()]
    names = [*dict.fromkeys(name for values in contexts for name in values)][:MAX_INDICATORS]
    readings = np.array([[values.get(name, np.nan) for name in names] for values in contexts])
    everybody, ones = np.zeros(len(people), int), np.ones((len(people), 1))
    team = _scores(readings, everybody)
    return [
        _by(tasks, ones),
        _by(everybody, _scores(difficulty, everybody)),
        _by(everybody, knots),
        _by(everybody, team),
        _by(everybody, _scores(readings, people)),
        _by(people, ones),
        _by(_numbered(list(zip(people.tolist(), tasks.tolist(), strict=True))), ones),
        _by(people, knots),
        _by(people, team),
        *_mode_parts(situations),
    ]


def _mode_parts(situations: Sequence[Situation]) -> list[Array]:
    if not any(seen.means for seen in situations):
        return []
    plain = Means(Way.DRIVE)
    means = [seen.means.get(name, plain) for seen in situations for name in seen.candidates]
    values = np.array([[1.0, np.log1p(each.round_trip_s)] for each in means])
    return [_by(_numbered([str(each.mode) for each in means]), values)]


def _numbered(keys: Sequence[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _by(groups: Array, values: Array) -> Array:
    """`values`, with columns of their own for each group."""
    rows, width = values.shape
    columns = (groups[:, None] * width + np.arange(width)).ravel()
    shape = rows, max((groups.max() + 1) * width, 1)
    return sparse.csr_matrix((values.ravel(), columns, np.arange(rows + 1) * width), shape)


def _scores(values: Array, groups: Array) -> Array:
    """Standard scores within each group; 0 where missing."""
    members, known = _by(groups, np.ones((len(groups), 1))).T, np.isfinite(values)
    count = np.maximum(members @ known.astype(float), 1)
    centre = (members @ np.where(known, values, 0) / count)[groups]
    spread = np.sqrt(members @ np.where(known, values - centre, 0) ** 2 / count)[groups]
    return standard(values, centre, spread)
