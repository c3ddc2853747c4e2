"""A miss, a drop and a stall, from the arm's joints and the scale under the bin."""

import math

from assist_tasks.base import Detector, Step
from assist_tasks.sample_pickup.senses import between_fingers, in_bin

LIFTED_M = 0.02  # What the fingers lose before they have risen so far, they never had.
FALL_S = 2.0
STALL_M, STALL_SHARE = 0.06, 0.15


class _Grip(Detector):
    def __init__(self) -> None:
        self._closed_z_m: float | None = None
        self.lifted = False
        self.empty_s = 0.0  # Since the fingers were first told to close.

    def follow(self, step: Step) -> None:
        tool = step.tool
        if tool is None or not tool.tool_pose:
            return
        if self._closed_z_m is None and tool.gripping:
            self._closed_z_m = tool.tool_pose[2]
        if self._closed_z_m is not None:
            holds = between_fingers(tool)
            self.lifted |= holds and tool.tool_pose[2] > self._closed_z_m + LIFTED_M
            self.empty_s = 0.0 if holds or in_bin(tool) else self.empty_s + step.duration_s


class Miss(_Grip):
    name = "miss"

    def check(self, step: Step) -> str | None:
        self.follow(step)
        return "the fingers closed on nothing" if self.empty_s > 0.2 and not self.lifted else None


class Drop(_Grip):
    name = "drop"

    def check(self, step: Step) -> str | None:
        self.follow(step)
        return "the sample fell outside the bin" if self.lifted and self.empty_s > FALL_S else None


class Stall(Detector):
    name = "stall"

    def __init__(self) -> None:
        self._from: tuple[float, ...] = ()
        self._commanded_m = 0.0

    def check(self, step: Step) -> str | None:
        tool = step.tool
        if tool is None or not tool.tool_pose:
            return None
        here = tool.tool_pose[:3]
        if not self._from or math.dist(here, self._from) > STALL_SHARE * STALL_M:
            self._from, self._commanded_m = here, 0.0
        self._commanded_m += tool.commanded_mps * step.duration_s
        return "the arm is blocked" if self._commanded_m > STALL_M else None

    def reset(self) -> None:
        self._from = ()
