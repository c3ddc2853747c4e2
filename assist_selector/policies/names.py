"""From a situation's names to places in a policy's arrays."""

import math
from dataclasses import dataclass, field

from assist_selector.policies.base import Lesson, Situation

MAX_MAGNITUDE = 1e60  # A larger number counts as missing.
# The task, the difficulty, the candidates' seats, and their indicators in turn, with NaN for none.
Numbers = tuple[int, float, list[int], list[float]]


@dataclass(frozen=True)
class Names:
    operators: dict[str, int] = field(default_factory=dict)
    tasks: dict[str, int] = field(default_factory=dict)
    indicators: dict[str, int] = field(default_factory=dict)

    def cover(self, situation: Situation) -> bool:
        candidates = situation.candidates
        return (
            situation.task_type in self.tasks
            and candidates.keys() <= self.operators.keys()
            and self.indicators.keys() >= set().union(*candidates.values())
        )

    def including(self, situation: Situation) -> "Names":
        operators, tasks, indicators = {**self.operators}, {**self.tasks}, {**self.indicators}
        tasks.setdefault(situation.task_type, len(tasks))
        for operator, values in situation.candidates.items():
            operators.setdefault(operator, len(operators))
            for name in sorted(values):
                indicators.setdefault(name, len(indicators))
        return Names(operators, tasks, indicators)

    def numbers(self, situation: Situation) -> Numbers:
        candidates, names, missing = situation.candidates, self.indicators, math.nan
        return (
            self.tasks[situation.task_type],
            situation.difficulty if abs(situation.difficulty) < MAX_MAGNITUDE else missing,
            list(map(self.operators.__getitem__, candidates)),
            [values.get(name, missing) for values in candidates.values() for name in names],
        )


def makes_sense(lesson: Lesson) -> bool:
    """A policy drops a lesson that does not."""
    return (
        lesson.operator in lesson.situation.candidates
        and abs(lesson.score) < MAX_MAGNITUDE
        and 1 / MAX_MAGNITUDE < lesson.duration_s < MAX_MAGNITUDE
    )


def score_of(lesson: Lesson) -> float:
    return float(lesson.score) if lesson.score > 1 / MAX_MAGNITUDE else 0.0
