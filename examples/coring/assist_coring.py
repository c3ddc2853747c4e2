"""Coring: put a drill on a mineral vein, and take a core."""

import math
from collections.abc import Mapping

import numpy as np

from assist_common.records import ToolState
from assist_tasks.arm.scene import Scene, ToolPose
from assist_tasks.arm.simulated import Errors
from assist_tasks.arm.task import SLIDE_KEYS, ArmTask
from assist_tasks.shapes import Shape, cross

BIT_RADIUS_M = 0.02
VEIN_WIDTH_M = {1: 0.07, 2: 0.05, 3: 0.04}  # By difficulty.
VEIN_LENGTH_M = 0.3
CAMERA_ERROR_M = 0.025
EYE_ERROR_M = 0.008


class CoringScene(Scene):
    """`outline` carries the vein's four corners, and `captured` the share of vein in the core."""

    def lay_out(self, difficulty: int, rng: np.random.Generator) -> None:
        self._centre = complex(*rng.uniform(-0.1, 0.1, 2))
        self._along = np.exp(1j * rng.uniform(0, math.pi))
        self._half = complex(VEIN_LENGTH_M, VEIN_WIDTH_M[difficulty]) / 2
        box = np.array([self._half, -self._half.conjugate(), -self._half, self._half.conjugate()])
        corners = self._centre + self._along * box
        self.sense(outline=tuple(np.column_stack([corners.real, corners.imag]).ravel().tolist()))

    def act(self) -> None:
        count = np.arange(2000) + 0.5  # A sunflower's seeds cover a disc evenly.
        disc = BIT_RADIUS_M * np.sqrt(count / len(count)) * np.exp(1j * math.pi * 5**0.5 * count)
        core = disc + (complex(self.pose.x, self.pose.y) - self._centre) / self._along
        in_vein = (abs(core.real) < self._half.real) & (abs(core.imag) < self._half.imag)
        self.sense(captured=float(in_vein.mean()))


class Coring(ArmTask):
    advice = "Put the drill's ring wholly on the vein, then take the core."
    keys: Mapping[str, str] = {**SLIDE_KEYS, "trigger": "Take core"}
    failure = "barren_core"
    scene = CoringScene

    def score(self, tool: ToolState) -> float:
        return tool.captured

    def reason(self, tool: ToolState) -> str:
        return f"only {tool.captured:.0%} of the core is vein"

    def aim(self, tool: ToolState, rng: np.random.Generator) -> ToolPose:
        return _middle(tool, *rng.normal(0, CAMERA_ERROR_M, 2))

    def aim_by_eye(self, tool: ToolState, errors: Errors) -> ToolPose:
        return _middle(tool, EYE_ERROR_M * errors[0], EYE_ERROR_M * errors[1])

    def draw(self, tool: ToolState) -> list[Shape]:
        vein = tuple(zip(tool.outline[::2], tool.outline[1::2], strict=False))
        shapes = [
            Shape("polygon", vein, line="text", fill="sample"),
            Shape("circle", ((tool.x, tool.y),), BIT_RADIUS_M, line="info", width_px=3),
            *cross(tool.x, tool.y),
        ]
        if tool.done:
            shapes.append(Shape("chip", text=f"{tool.captured:.0%} vein", fill="info"))
        return shapes


def _middle(tool: ToolState, east_m: float, north_m: float) -> ToolPose:
    x, y = np.reshape(tool.outline, (-1, 2)).mean(axis=0)
    return ToolPose(float(x + east_m), float(y + north_m))
