"""From a mission's goals to one lap of subtasks."""

from dataclasses import replace

from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.mission.work import listed_subtasks
from assist_common.records import Subtask
from assist_common.seeds import generator
from assist_common.states import SubtaskStatus
from assist_tasks.ground import Ground, Point
from assist_tasks.registry import require_task


def lap_subtasks(
    mission: Mission, ground: Ground, rover: Rover, lap: int, start: Point
) -> tuple[Subtask, ...]:
    """Where the file leaves a difficulty open, each of the three comes once in three laps."""
    subtasks = []
    for index, (where, settings) in enumerate(listed_subtasks(mission.goals).items(), 1):
        task = require_task(settings.type, f"{where}.type")
        order = generator(mission.seed, rover.id, index, (lap - 1) // 3).permutation(3)
        rng = generator(mission.seed, rover.id, "subtask", lap, index)
        subtask = Subtask(
            id=f"{rover.id}-{lap}-{index}",
            name=settings.name or settings.type.replace("_", " ").capitalize(),
            task_type=settings.type,
            difficulty=settings.difficulty or int(order[(lap - 1) % 3]) + 1,
            status=SubtaskStatus.QUEUED,
            timeout_s=task.timeout_s,
        )
        subtask = task.plan(subtask, settings.to, start, ground, rover, rng)
        subtasks.append(replace(subtask, seed=int(rng.integers(2**32))))
        if subtask.goal:
            start = (subtask.goal[0], subtask.goal[1])
    return tuple(subtasks)
