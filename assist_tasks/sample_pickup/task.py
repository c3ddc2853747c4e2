"""The task: its props, its autonomy, its detectors and its score."""

from collections.abc import Sequence

import numpy as np

from assist_common.mission.arm import mars_arm
from assist_common.mission.team import Rover
from assist_common.records import Subtask, Ticket, ToolState
from assist_tasks.base import Detector, Result, Skill, Task, Work
from assist_tasks.ground import Ground, Point
from assist_tasks.mars_arm import BIN_M, CARRY_Z_M
from assist_tasks.props import Prop
from assist_tasks.sample_pickup.autonomy import Pickup
from assist_tasks.sample_pickup.detectors import Drop, Miss, Stall
from assist_tasks.sample_pickup.layout import lay_out
from assist_tasks.sample_pickup.senses import in_bin
from assist_tasks.sample_pickup.simulated import PickupWork


class SamplePickup(Task):
    advice = "Grip the green sample across its narrow side, lift it, and drop it in the bin."
    uses_arm = has_props = True
    let_go_m = (*BIN_M[:2], CARRY_Z_M)
    grip_height_m = 0.04  # About the middle of a sample on its slab.
    timeout_s = 60.0

    def props(self, subtask: Subtask) -> tuple[Prop, ...]:
        return lay_out(subtask)

    def autonomy(self, subtask: Subtask, ground: Ground, rover: Rover) -> Skill:
        return Pickup(subtask, mars_arm(rover.id))

    def detectors(self) -> list[Detector]:
        return [Miss(), Drop(), Stall()]

    def judge(
        self, subtask: Subtask, start: Sequence[float], here: Point, tool: ToolState | None
    ) -> Result:
        done = tool is not None and in_bin(tool)
        return Result(score=float(done), complete=done, over=done)

    def simulated(
        self, ticket: Ticket, delay_s: float, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> Work:
        return PickupWork(ticket, delay_s, mars_arm(rover.id), rng)
