"""From a situation's names to places in a policy's arrays."""

import math

from assist_selector.policies.base import Lesson, Situation

MAX_MAGNITUDE = 1e60  # A larger number counts as missing.
# The task type, the difficulty, each candidate's seat, and their readings with NaN for none.
Numbers = tuple[int, float, list[int], list[list[float]]]


class Names:
    def __init__(self) -> None:
        self.operators: dict[str, int] = {}
        self.tasks: dict[str, int] = {}
        self.indicators: dict[str, int] = {}

    def cover(self, situation: Situation) -> bool:
        candidates = situation.candidates
        return (
            situation.task_type in self.tasks
            and candidates.keys() <= self.operators.keys()
            and self.indicators.keys() >= set().union(*candidates.values())
        )

    def admit(self, situation: Situation) -> None:
        self.tasks.setdefault(situation.task_type, len(self.tasks))
        for operator, values in situation.candidates.items():
            self.operators.setdefault(operator, len(self.operators))
            for name in sorted(values):
                self.indicators.setdefault(name, len(self.indicators))

    def numbers(self, situation: Situation) -> Numbers:
        candidates, names, missing = situation.candidates, self.indicators, math.nan
        return (
            self.tasks[situation.task_type],
            situation.difficulty if abs(situation.difficulty) < MAX_MAGNITUDE else missing,
            [self.operators[operator] for operator in candidates],
            [[values.get(name, missing) for name in names] for values in candidates.values()],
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
