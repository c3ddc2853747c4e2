"""The way from the ground to the bin, which autonomy and simulated operators both take."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assist_common.pose import axes_of
from assist_common.records import ToolState
from assist_common.states import Grip
from assist_tasks import mars_arm
from assist_tasks.sample_pickup.senses import Sighting

HOVER_M = 0.1  # Above the sample, and clear of the rocks.
CLEAR_Z_M = 0.45  # From here, a straight line to the bin clears the deck and the rim.


@dataclass(frozen=True)
class Move:
    """Of the tool, which points down."""

    place_m: tuple[float, float, float]
    yaw_rad: float
    within_m: float

    def way(self, tool: ToolState) -> NDArray[np.float64]:
        """What is left, as a shift and a turn about each axis of the base's frame."""
        _, _, (out_x, out_y, _) = axes_of(tool.tool_pose[3:])
        turn_rad = math.remainder(self.yaw_rad - _yaw_rad(tool), math.tau)
        return np.array([*np.subtract(self.place_m, tool.tool_pose[:3]), -out_y, out_x, turn_rad])

    def is_done(self, way: NDArray[np.float64], slack_m: float = 0.0) -> bool:
        """A turn counts as the shift that it makes 10 cm out."""
        return max(math.hypot(*way[:3]), 0.1 * math.hypot(*way[3:])) < self.within_m + slack_m


Stage = Move | Grip


def to_grip(tool: ToolState, seen: Sighting) -> list[Stage]:
    x, y, z = seen.place_m
    here_x, here_y, here_z = tool.tool_pose[:3]
    rise = Move((here_x, here_y, z + HOVER_M), _yaw_rad(tool), 0.02)
    return [
        Grip.OPEN,
        *([rise] if here_z < z + HOVER_M / 2 else []),
        *([Move((x, y, CLEAR_Z_M), seen.yaw_rad, 0.06)] if here_z > CLEAR_Z_M + HOVER_M else []),
        Move((x, y, z + HOVER_M), seen.yaw_rad, 0.005),
        Move((x, y, z), seen.yaw_rad, 0.005),
        Grip.CLOSE,
        Move((x, y, CLEAR_Z_M), seen.yaw_rad, 0.04),
    ]


def to_bin() -> list[Stage]:
    return [Move((*mars_arm.BIN_M[:2], mars_arm.CARRY_Z_M), 0.0, 0.03), Grip.OPEN]


def _yaw_rad(tool: ToolState) -> float:
    (x, y, _), _, _ = axes_of(tool.tool_pose[3:])
    return math.atan2(y, x)
