"""Autonomy takes one look, from which it is a little wrong, and goes through with it."""

import numpy as np
from numpy.typing import NDArray

from assist_common.mission.arm import Arm
from assist_common.pose import Pose
from assist_common.records import Command, Subtask, ToolState
from assist_common.states import Grip
from assist_tasks.base import perception
from assist_tasks.sample_pickup.layout import sample_of
from assist_tasks.sample_pickup.senses import sight
from assist_tasks.sample_pickup.stages import Move, Stage, to_bin, to_grip

# In x, y, z and yaw. It sees as well as in the planar tasks, whatever the difficulty.
SIGHT_ERRORS = (0.017, 0.017, 0.004, 0.15)
CLOSING_S = 1.2
_GAIN = 1.2  # Per second. It settles even if the tool answers half a second late.
_SLOWEST = 0.08  # As a share of full speed, so that a stall soon shows.


class Pickup:
    def __init__(self, subtask: Subtask, arm: Arm) -> None:
        self._subtask = subtask
        self._limits = np.repeat((arm.speed_mps, arm.turn_rps), 3)
        self._stages: list[Stage] | None = None
        self._since_s = 0.0

    def step(self, pose: Pose, tool: ToolState | None, elapsed_s: float) -> Command:
        if tool is None or not tool.props:
            return Command()
        if self._stages is None:
            errors = perception(self._subtask).normal(0, SIGHT_ERRORS)
            self._stages = to_grip(tool, sight(tool, sample_of(self._subtask), errors)) + to_bin()
        while self._stages:
            stage = self._stages[0]
            if isinstance(stage, Move):
                if not stage.is_done(way := stage.way(tool)):
                    return self._towards(way)
            elif tool.gripping != (stage == Grip.CLOSE):
                self._since_s = elapsed_s
                return Command(grip=stage)
            elif tool.gripping and elapsed_s - self._since_s < CLOSING_S:
                break
            del self._stages[0]
        return Command()

    def _towards(self, way: NDArray[np.float64]) -> Command:
        shares = _GAIN * way / self._limits
        size = max(np.linalg.norm(shares[:3]), np.linalg.norm(shares[3:]))
        return Command(jog=tuple((shares * np.clip(size, _SLOWEST, 1) / size).tolist()))
