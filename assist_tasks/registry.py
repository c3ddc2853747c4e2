"""Task types by name, with those that other packages add."""

import logging
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from assist_common.errors import InputError
from assist_common.mission.arm import mars_arm
from assist_common.mission.model import Mission
from assist_common.mission.work import listed_subtasks
from assist_common.records import ToolState
from assist_common.settings import suggest
from assist_tasks.base import Task
from assist_tasks.drilling import Drilling
from assist_tasks.grasping.task import Grasping
from assist_tasks.navigation.task import Navigation
from assist_tasks.sample_handling.task import SampleHandling
from assist_tasks.sample_pickup.task import SamplePickup
from assist_tasks.shapes import Shape

PAPER_TASKS: dict[str, Task] = {
    "navigation": Navigation(),
    "grasping": Grasping(),
    "sample_handling": SampleHandling(),
}


class _Unknown(Task):
    """Of a user's robot, which judges it. The operator drives."""


def task_for(task_type: str) -> Task:
    """For any name, since a robot may ask for help with whatever it likes."""
    task = _tasks().get(task_type)
    return _Unknown() if task is None or isinstance(task, str) else task


def require_task(task_type: str, where: str) -> Task:
    """For a name at the key `where` of a file."""
    cure = f"{suggest(task_type, _tasks())} (a new type needs its package installed beside assist)"
    task = _tasks().get(task_type, f"there is no task type {task_type!r:.60}; {cure}")
    if isinstance(task, str):
        raise InputError(f"{where}: {task}")
    return task


def check_tasks(mission: Mission) -> None:
    for where, subtask in listed_subtasks(mission.goals).items():
        if not require_task(subtask.type, f"{where}.type").has_goal and subtask.to is not None:
            raise InputError(f"{where}.to: {subtask.type} goes to no place; remove this key")


def with_arms(mission: Mission) -> Mission:
    """The simulated rovers carry an arm only if a task needs it, since it slows the simulator."""
    subtasks = listed_subtasks(mission.goals).items()
    needs = next((where for where, each in subtasks if task_for(each.type).has_props), None)
    rovers = []
    for rover in mission.rovers:
        if needs and rover.model:
            raise InputError(f"{needs}: it takes the Mars rover's arm, and {rover.id} has a model")
        arm = mars_arm(rover.id) if needs else None
        rovers.append(rover if rover.external or arm == rover.arm else replace(rover, arm=arm))
    return replace(mission, rovers=tuple(rovers))


def view_of(tool: ToolState) -> list[Shape]:
    return task_for(tool.task_type).view(tool)


def load_libraries() -> None:
    """The tasks import scipy only when they use it, which a node must not wait for mid-mission."""
    for name in ("scipy.sparse.csgraph", "scipy.special"):
        import_module(name)


@cache
def _tasks() -> dict[str, Task | str]:
    """Each task, or why it cannot be used. No plug-in replaces a built-in type."""
    tasks: dict[str, Task | str] = {}
    for entry in entry_points(group="assist.tasks"):
        try:
            task = entry.load()()
            if Task not in type(task).__mro__:
                raise TypeError("not a subclass of assist_tasks.base.Task")
        except Exception as error:
            task = f"cannot load {entry.value} ({error!r}); mend or reinstall its package"
            logging.getLogger(__name__).warning("task type %s: %s", entry.name, task)
        tasks[entry.name.lower()] = task
    return {**tasks, **PAPER_TASKS, "drilling": Drilling(), "sample_pickup": SamplePickup()}
