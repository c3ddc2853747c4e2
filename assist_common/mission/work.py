"""The `goals` section: goals hold tasks, and tasks hold subtasks."""

from dataclasses import dataclass
from typing import Annotated

from assist_common.errors import InputError
from assist_common.settings import Name, Range, Text


@dataclass(frozen=True, kw_only=True)
class SubtaskSettings:
    name: Text = ""
    type: Name  # assist_tasks.registry.check_tasks knows the types.
    difficulty: Annotated[int, Range(1, 3)] | None = None  # None draws one for each lap.
    to: Name | None = None  # None picks a place by the difficulty of the way there.

    def __post_init__(self) -> None:
        object.__setattr__(self, "type", self.type.lower())
        if self.to is not None and self.difficulty is not None:
            raise InputError(
                f"difficulty: the ground on the way to {self.to} decides it; "
                "remove either `difficulty` or `to`"
            )


@dataclass(frozen=True, kw_only=True)
class Task:
    name: Text = ""
    subtasks: Annotated[tuple[SubtaskSettings, ...], Range(1, 100)]


@dataclass(frozen=True, kw_only=True)
class Goal:
    name: Text = ""
    tasks: Annotated[tuple[Task, ...], Range(1, 100)]


def listed_subtasks(goals: tuple[Goal, ...]) -> dict[str, SubtaskSettings]:
    """In order, by their place in the file."""
    return {
        f"goals[{g}].tasks[{t}].subtasks[{s}]": subtask
        for g, goal in enumerate(goals)
        for t, task in enumerate(goal.tasks)
        for s, subtask in enumerate(task.subtasks)
    }
