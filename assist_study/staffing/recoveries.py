"""A table's attempts as a source of tasks, of operators, and of their results."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from assist_common.errors import InputError
from assist_common.states import Ending
from assist_data.delimited import to_number
from assist_data.table import Row

MIN_ROWS = 5  # With fewer of a person's own rows on a task, a wider group stands in.
Task = tuple[str, float]  # Type and difficulty.


@dataclass(frozen=True, slots=True)
class Attempt:
    score: float
    duration_s: float
    complete: bool
    human_s: float  # Less than the duration, if the robot then followed a path by itself.


class Recoveries:
    def __init__(self, rows: Sequence[Row], source: object) -> None:
        if len(rows) < MIN_ROWS:
            raise InputError(f"{source}: has {len(rows)} recoveries; give at least {MIN_ROWS}")
        self.simulated = any(row.simulated for row in rows)
        self.tasks: list[Task] = [(row.task_type, row.difficulty) for row in rows]
        self._groups: dict[tuple[Any, ...], list[Attempt]] = defaultdict(list)
        for row, task in zip(rows, self.tasks, strict=True):
            attempt = Attempt(row.score, row.duration_s, _is_complete(row), _human_s(row))
            for key in _keys(row.operator, task):
                self._groups[key].append(attempt)
        durations_s = [row.duration_s for row in rows]
        self.mean_s, self.longest_s = fmean(durations_s), max(durations_s)
        self.mean_human_s = fmean(map(_human_s, rows))
        self.modes = Counter(row.details["mode"] for row in rows if "mode" in row.details)
        self.mean_error = stdev(durations_s) / math.sqrt(len(rows)) / self.mean_s
        self.complete_share = fmean(map(_is_complete, rows))
        self.best_score = max(row.score for row in rows)
        self.people = _quickest_first(rows)

    def team(self, size: int) -> list[str]:
        """People evenly spaced from the quick to the slow. A larger team repeats them."""
        count = len(self.people)
        return [self.people[(2 * place + 1) * count // (2 * size)] for place in range(size)]

    def attempts(self, person: str, task: Task) -> list[Attempt]:
        """Their own at that difficulty, or on that type; failing that, everybody's."""
        for key in _keys(person, task):
            if len(group := self._groups.get(key, [])) >= MIN_ROWS:
                break
        return group

    def borrowed_share(self, people: Sequence[str]) -> float:
        """Of the team's results, the share that is drawn from everybody's rows."""
        task_types = {task_type for task_type, _ in self.tasks}
        return fmean(
            len(self._groups.get((person, task_type), [])) < MIN_ROWS
            for person in people
            for task_type in task_types
        )


def _is_complete(row: Row) -> bool:
    return row.score > 0 and row.details.get("ending", "").lower() != Ending.INCOMPLETE


def _human_s(row: Row) -> float:
    human_s = to_number(cell := row.details.get("human_s", ""))
    if human_s is None or human_s < 0:
        raise InputError(f"{row.where}: human_s is {cell!r:.40}; write seconds, or leave it blank")
    return row.duration_s if math.isnan(human_s) else min(human_s, row.duration_s)


def _keys(person: str, task: Task) -> list[tuple[Any, ...]]:
    return [(person, *task), (person, task[0]), (None, *task), (None, task[0])]


def _quickest_first(rows: Sequence[Row]) -> list[str]:
    by_type, by_person = defaultdict(list), defaultdict(list)
    for row in rows:
        by_type[row.task_type].append(row.duration_s)
    usual_s = {task_type: fmean(values) for task_type, values in by_type.items()}
    for row in rows:
        by_person[row.operator].append(row.duration_s / usual_s[row.task_type])
    return sorted(by_person, key=lambda name: (fmean(by_person[name]), name))
