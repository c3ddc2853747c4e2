"""The share of simulated studies in which `assist analyze` answers each question with Yes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from scipy.stats import binomtest

from assist_common.errors import InputError
from assist_common.seeds import generator
from assist_study.analysis.answers import QUESTIONS
from assist_study.analysis.design import PHYSIOLOGY
from assist_study.analysis.findings import default_formulas, find
from assist_study.planning.assumptions import Assumptions
from assist_study.planning.subjects import simulate
from assist_study.protocol.model import Study
from assist_study.workers import Job, Progress, Workers

TARGET = 0.8
_STUDIES_A_JOB = 10
_UNFIT = "unfit"


@dataclass(frozen=True)
class Point:
    """`low` and `high` are the 95% interval that so many simulations leave."""

    subjects: int
    question: str
    power: float
    low: float
    high: float


@dataclass(frozen=True)
class Curves:
    points: tuple[Point, ...]
    unfit: int  # Studies with too few rows for the model, which count as no Yes.

    def needed(self) -> dict[str, int | None]:
        """By question, the fewest of the subjects tried that reach the target."""
        enough = [point for point in self.points if point.power >= TARGET]
        return {
            key: min((point.subjects for point in enough if point.question == key), default=None)
            for key in QUESTIONS
        }


def power_curves(
    study: Study,
    assumed: Assumptions,
    sizes: Sequence[int],
    *,
    simulations: int,
    seed: int,
    workers: Workers,
    progress: Progress = lambda _: None,
) -> Curves:
    parts = [
        (subjects, range(simulations)[start : start + _STUDIES_A_JOB])
        for subjects in sizes
        for start in range(0, simulations, _STUDIES_A_JOB)
    ]
    jobs = [Job(partial(_tally, study, assumed, seed, *part), len(part[1])) for part in parts]
    counts: Counter[tuple[int, str]] = sum(workers.run(jobs, progress), Counter())
    points = []
    for subjects in sizes:
        for key in QUESTIONS:
            yes = counts[subjects, key]
            interval = binomtest(yes, simulations).proportion_ci(method="wilson")
            points.append(Point(subjects, key, yes / simulations, *map(float, interval)))
    return Curves(tuple(points), sum(counts[subjects, _UNFIT] for subjects in sizes))


def _tally(
    study: Study, assumed: Assumptions, seed: int, subjects: int, numbers: range
) -> Counter[tuple[int, str]]:
    counts: Counter[tuple[int, str]] = Counter()
    for number in numbers:
        trials = simulate(study, subjects, assumed, generator(seed, "power", subjects, number))
        try:
            found = find(trials, default_formulas(trials, "productivity", PHYSIOLOGY))
        except InputError:
            counts[subjects, _UNFIT] += 1
        else:
            counts.update((subjects, key) for key, answer in found.answers.items() if answer.yes)
    return counts
