"""Policies that take no notice of how anybody did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from assist_common.settings import Range, parse
from assist_selector.policies.base import Appraisal, Lesson, Situation


def _evenly(favoured: Sequence[bool]) -> Appraisal:
    unknown = (math.nan,) * len(favoured)
    count = sum(favoured)
    return Appraisal(unknown, unknown, tuple([flag / count for flag in favoured]))


class Random:
    """Every candidate has the same chance."""

    def appraise(self, situation: Situation) -> Appraisal:
        return _evenly([True] * len(situation.candidates))

    def explain(self, situation: Situation, operator: str) -> str:
        return f"drawn at random from {len(situation.candidates)}"

    def learn(self, lesson: Lesson) -> None:
        pass


class LongestIdle:
    """The candidate whose last result is the oldest, as a dispatcher would choose."""

    def __init__(self) -> None:
        self._lessons = 0
        self._last: dict[str, int] = {}

    def appraise(self, situation: Situation) -> Appraisal:
        lasts = [self._last.get(operator, 0) for operator in situation.candidates]
        oldest = min(lasts, default=0)
        return _evenly([last == oldest for last in lasts])

    def explain(self, situation: Situation, operator: str) -> str:
        if operator not in self._last:
            return "not yet asked"
        return f"idle while others took {self._lessons - self._last[operator]} offers"

    def learn(self, lesson: Lesson) -> None:
        self._lessons += 1
        self._last[lesson.operator] = self._lessons


@dataclass(frozen=True, kw_only=True)
class StaticSettings:
    table: Annotated[
        dict[str, Any], Range(1, 10_000)
    ]  # Task type -> operator, or several in order.


class Static:
    """The first listed operator who is a candidate. With none of them there, anybody."""

    def __init__(self, settings: StaticSettings) -> None:
        self.rankings = {
            task_type: parse(
                tuple[str, ...],
                names if isinstance(names, list | tuple) else [names],
                f"table.{task_type}",
            )
            for task_type, names in settings.table.items()
        }

    def appraise(self, situation: Situation) -> Appraisal:
        first = self._first(situation)
        return _evenly([first in (None, operator) for operator in situation.candidates])

    def explain(self, situation: Situation, operator: str) -> str:
        ranking = self.rankings.get(situation.task_type, ())
        if operator in ranking:
            return f"number {ranking.index(operator) + 1} in the table for {situation.task_type}"
        return f"not in the table for {situation.task_type}"

    def learn(self, lesson: Lesson) -> None:
        pass

    def _first(self, situation: Situation) -> str | None:
        ranking = self.rankings.get(situation.task_type, ())
        return next((name for name in ranking if name in situation.candidates), None)
