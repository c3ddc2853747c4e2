"""The scene, the score, and how autonomy and simulated operators misjudge the wind."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from assist_common.records import ToolState
from assist_tasks.arm.scene import Scene, ToolPose
from assist_tasks.arm.simulated import Errors
from assist_tasks.arm.task import SLIDE_KEYS, ArmTask
from assist_tasks.sample_handling import physics, view

ANEMOMETER_ERROR_MPS = 0.85
_EYE_ERROR_MPS = 0.35


class SampleScene(Scene):
    def state(self) -> ToolState:
        wind_mps, age_s = self._wind.observed(self.time_s)
        return replace(super().state(), wind_mps=wind_mps, wind_age_s=age_s)

    def lay_out(self, difficulty: int, rng: np.random.Generator) -> None:
        self._wind = physics.Wind(difficulty, rng)
        self.sense(funnel_radius_m=physics.FUNNEL_RADIUS_M, drift_s=physics.DRIFT_S)

    def act(self) -> None:
        plume = physics.release(self.pose.x, self.pose.y, self._wind.at(self.time_s))
        self.sense(plume=(plume.x, plume.y, plume.sigma_m), captured=physics.captured(plume))


class SampleHandling(ArmTask):
    advice = "Put the scoop upwind, so that the wind carries the sample to the funnel."
    keys: Mapping[str, str] = {**SLIDE_KEYS, "trigger": "Release"}
    failure = "spill"
    settled_m = 3 * ArmTask.settled_m
    moving_target = True
    scene = SampleScene
    draw = staticmethod(view.draw)

    def score(self, tool: ToolState) -> float:
        return tool.captured

    def reason(self, tool: ToolState) -> str:
        return f"spilled {1 - tool.captured:.0%} of the sample"

    def aim(self, tool: ToolState, rng: np.random.Generator) -> ToolPose:
        """By the last observation, misread a little. It knows nothing of gusts."""
        return _upwind(tool, rng.normal(0, ANEMOMETER_ERROR_MPS, 2))

    def aim_by_eye(self, tool: ToolState, errors: Errors) -> ToolPose:
        return _upwind(tool, np.multiply(errors[:2], _EYE_ERROR_MPS))


def _upwind(tool: ToolState, error_mps: ArrayLike) -> ToolPose:
    return ToolPose(*(-np.add(error_mps, tool.wind_mps) * tool.drift_s).tolist())
