"""One try with the tool, from the stowed pose to the effect of the trigger."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from assist_common.records import Subtask, ToolCommand, ToolState


@dataclass(frozen=True)
class ToolPose:
    x: float
    y: float
    angle_rad: float = 0.0


REACH_M = 0.3
SPEED_MPS = 0.12
TURN_RPS = 0.6
ACTION_S = 0.6  # From the trigger to its effect.
STOWED = ToolPose(-0.28, -0.28)


class Scene:
    """The subtask's seed and difficulty decide everything but what the tool is told to do.

    A task fills in `lay_out` and `act`, which record what the rover senses with `sense`.
    """

    def __init__(self, subtask: Subtask, lease_id: int) -> None:
        self._base = ToolState(
            subtask_id=subtask.id,
            attempt=subtask.attempt,
            lease_id=lease_id,
            task_type=subtask.task_type,
            reach_m=REACH_M,
        )
        self.pose = STOWED
        self.time_s = 0.0
        self._done_at_s = math.inf
        difficulty = 3 if subtask.difficulty > 2.5 else 2 if subtask.difficulty > 1.5 else 1
        self.lay_out(difficulty, np.random.default_rng(subtask.seed))

    def advance(self, command: ToolCommand, duration_s: float) -> None:
        """Follow the command for so long. After the trigger the tool no longer moves."""
        if self._done_at_s == math.inf and command.trigger:
            self._done_at_s = self.time_s + ACTION_S
            self.act()
        elif self._done_at_s == math.inf:
            step_m = SPEED_MPS * duration_s
            self.pose = ToolPose(
                _limit(self.pose.x + _limit(command.x, 1) * step_m, REACH_M),
                _limit(self.pose.y + _limit(command.y, 1) * step_m, REACH_M),
                self.pose.angle_rad + _limit(command.turn, 1) * TURN_RPS * duration_s,
            )
        self.time_s += duration_s

    def state(self) -> ToolState:
        return replace(
            self._base,
            x=self.pose.x,
            y=self.pose.y,
            angle_rad=math.remainder(self.pose.angle_rad, math.tau),
            done=self.time_s >= self._done_at_s,
        )

    def sense(self, **fields: Any) -> None:
        """Set fields of the ToolState."""
        self._base = replace(self._base, **fields)

    def lay_out(self, difficulty: int, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def act(self) -> None:
        raise NotImplementedError


def way_to(tool: ToolState, target: ToolPose) -> tuple[float, float, float]:
    """The move in x, y and angle to a target, or as near as the tool reaches."""
    return (
        _limit(target.x, tool.reach_m) - tool.x,
        _limit(target.y, tool.reach_m) - tool.y,
        math.remainder(target.angle_rad - tool.angle_rad, math.pi),
    )


def _limit(value: float, bound: float) -> float:
    return max(-bound, min(bound, value)) if math.isfinite(value) else 0.0
