"""The base of a task of the arm."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np

from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import Command, Subtask, Ticket, ToolState
from assist_tasks.arm.scene import SPEED_MPS, TURN_RPS, Scene, ToolPose, way_to
from assist_tasks.arm.simulated import Errors, ToolWork
from assist_tasks.base import Detector, Result, Skill, Step, Task, Work, perception, share
from assist_tasks.ground import Ground, Point
from assist_tasks.shapes import Shape

GOOD_ENOUGH = 0.7  # A score that meets the specification.
SLIDE_KEYS = {"up": "Up", "down": "Down", "left": "Left", "right": "Right"}
MAX_VALUE = 1000.0
_UNBOUNDED = ("stamp_s", "wind_age_s")
_SERVO_GAIN = 1.5  # Per second.
_SETTLED_RAD = 0.03


class ArmTask(Task, ABC):
    scene: type[Scene]
    uses_arm = recoverable = True
    keys: Mapping[str, str] = {**SLIDE_KEYS, "trigger": "Go"}
    failure = "poor_result"  # The name under which a low score is recorded.
    settled_m = 0.006  # Autonomy pulls the trigger this near its target.
    moving_target = False  # Then autonomy keeps aiming, and simulated operators hurry.

    @abstractmethod
    def score(self, tool: ToolState) -> float:
        """From 0 to 1; 0 before the trigger."""

    @abstractmethod
    def reason(self, tool: ToolState) -> str:
        """Why a low score is a failure, for people."""

    @abstractmethod
    def aim(self, tool: ToolState, rng: np.random.Generator) -> ToolPose:
        """Where autonomy puts the tool, with errors drawn from `rng`."""

    @abstractmethod
    def aim_by_eye(self, tool: ToolState, errors: Errors) -> ToolPose:
        """Where a simulated operator does. The three errors have a deviation of about 1."""

    @abstractmethod
    def draw(self, tool: ToolState) -> list[Shape]: ...

    def autonomy(self, subtask: Subtask, ground: Ground, rover: Rover) -> Skill:
        return _Servo(self, subtask)

    def detectors(self) -> list[Detector]:
        return [_LowScore(self)]

    def judge(
        self, subtask: Subtask, start: Sequence[float], here: Point, tool: ToolState | None
    ) -> Result:
        if tool is None:
            return Result()
        score = self.score(tool)
        score = min(score, 1.0) if score > 0 else 0.0
        return Result(score=score, complete=score >= GOOD_ENOUGH, over=tool.done)

    def view(self, tool: ToolState) -> list[Shape]:
        fields = (value for name, value in asdict(tool).items() if name not in _UNBOUNDED)
        values = np.hstack([value for value in fields if isinstance(value, float | tuple)])
        if not (tool.reach_m > 1e-3 and (np.abs(values) < MAX_VALUE).all()):
            return [Shape("notice", text="✕ The arm's report is damaged")]
        title = Shape("chip", text=tool.task_type.replace("_", " ").capitalize())
        return [Shape("grid", radius_m=tool.reach_m), title, *self.draw(tool)]

    def simulated(
        self, ticket: Ticket, delay_s: float, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> Work:
        return ToolWork(ticket, delay_s, rng, self.aim_by_eye, self.moving_target)


class _Servo:
    def __init__(self, task: ArmTask, subtask: Subtask) -> None:
        self._task, self._subtask = task, subtask
        self._target: ToolPose | None = None

    def step(self, pose: Pose, tool: ToolState | None, elapsed_s: float) -> Command:
        if tool is None or tool.done:
            return Command()
        if self._target is None or self._task.moving_target:
            self._target = self._task.aim(tool, perception(self._subtask))
        x, y, turn_rad = way_to(tool, self._target)
        if math.hypot(x, y) < self._task.settled_m and abs(turn_rad) < _SETTLED_RAD:
            return Command(trigger=True)
        return Command(
            tool_x=share(_SERVO_GAIN * x, SPEED_MPS),
            tool_y=share(_SERVO_GAIN * y, SPEED_MPS),
            tool_turn=share(_SERVO_GAIN * turn_rad, TURN_RPS),
        )


class _LowScore(Detector):
    def __init__(self, task: ArmTask) -> None:
        self._task, self.name = task, task.failure

    def check(self, step: Step) -> str | None:
        tool = step.tool
        if tool is None or not tool.done or self._task.score(tool) >= GOOD_ENOUGH:
            return None
        return self._task.reason(tool)
