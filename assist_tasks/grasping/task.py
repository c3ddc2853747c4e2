"""The scene, the score, and how autonomy and simulated operators misjudge the grip."""

import math
from collections.abc import Mapping

import numpy as np

from assist_common.records import ToolState
from assist_tasks.arm.scene import Scene, ToolPose
from assist_tasks.arm.simulated import Errors
from assist_tasks.arm.task import SLIDE_KEYS, ArmTask
from assist_tasks.grasping import physics, view

FRICTION_RAD = 0.5  # A jaw slides off a facet that is this far from flat.
LEVER_M = 0.05  # The object twists out of a grip that is this far from its centre.
CORNER_ERROR_M = 0.009
OBJECT_ERROR_M = 0.017
_EYE_ERROR = np.array([0.009, 0.009, 0.08])  # In x, y and angle.


class GraspScene(Scene):
    def lay_out(self, difficulty: int, rng: np.random.Generator) -> None:
        self._outline = physics.make_object(difficulty, rng)
        outline = tuple(self._outline.ravel().tolist())
        self.sense(outline=outline, jaw_gap_m=physics.JAW_GAP_M, jaw_width_m=physics.JAW_WIDTH_M)

    def act(self) -> None:
        grip = physics.close_jaws(self._outline, self.pose)
        self.sense(contact_rad=grip.contact_rad, grip_offset_m=grip.offset_m)


class Grasping(ArmTask):
    advice = "Centre the jaws on the object, square them to two flat faces, then close."
    keys: Mapping[str, str] = dict(
        SLIDE_KEYS, spin_left="Turn ↺", spin_right="Turn ↻", trigger="Close jaws"
    )
    failure = "poor_grasp"
    scene = GraspScene
    draw = staticmethod(view.draw)

    def score(self, tool: ToolState) -> float:
        """The product of 1 - (angle / 0.5 rad)^2 for each jaw and 1 - (offset / 5 cm)^2."""
        if len(tool.contact_rad) != 2:
            return 0.0
        faults = [*(a / FRICTION_RAD for a in tool.contact_rad), tool.grip_offset_m / LEVER_M]
        return math.prod(1 - fault**2 if abs(fault) < 1 else 0.0 for fault in faults)

    def reason(self, tool: ToolState) -> str:
        return f"poor grasp: quality {self.score(tool):.2f}" if tool.contact_rad else "grasp missed"

    def aim(self, tool: ToolState, rng: np.random.Generator) -> ToolPose:
        """The best grip of the outline that its camera gives, which is a little wrong."""
        outline = np.reshape(tool.outline, (-1, 2))
        outline = outline + rng.normal(0, CORNER_ERROR_M, outline.shape)
        return physics.best_grip(outline + rng.normal(0, OBJECT_ERROR_M, 2))

    def aim_by_eye(self, tool: ToolState, errors: Errors) -> ToolPose:
        grip = physics.best_grip(np.reshape(tool.outline, (-1, 2)))
        return ToolPose(*(_EYE_ERROR * errors + (grip.x, grip.y, grip.angle_rad)).tolist())
