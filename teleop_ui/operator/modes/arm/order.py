"""A grip or a step on its way to the router, over a link that may lose it."""

import math
from dataclasses import dataclass

from assist_common.records import ArmState

NEAR_M = 0.01


@dataclass(frozen=True)
class Order:
    """It keeps the token of the moment when it was given, so it is void after any stop."""

    token: str
    until_s: float
    grip: str = ""
    target: tuple[float, ...] = ()
    repeats: bool = True  # Otherwise it is only watched, as it may have come through.

    @property
    def name(self) -> str:
        return f"order to {self.grip} the gripper" if self.grip else "step"

    def settled(self, state: ArmState, now_s: float) -> bool:
        return state.token != self.token or now_s >= self.until_s

    def shows(self, state: ArmState) -> bool:
        """Whether the router has taken it."""
        if self.grip:
            return state.grip == self.grip
        places = state.target, state.tool_pose[:3]
        return any(len(each) == 3 and math.dist(each, self.target) < NEAR_M for each in places)
