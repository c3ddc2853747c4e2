"""Models of what senses the sample. Nothing else in this folder reads where it truly is."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assist_common.pose import axes_of
from assist_common.records import ToolState
from assist_tasks import mars_arm
from assist_tasks.props import Body

EMPTY_M = 0.01  # Fingers that close this far hold nothing.


@dataclass(frozen=True)
class Sighting:
    """Where to put the tool to grip the sample."""

    place_m: tuple[float, float, float]
    yaw_rad: float


def sight(tool: ToolState, body: Body, errors: NDArray[np.float64]) -> Sighting:
    """Across its narrowest side, as it lies now. The errors are in x, y, z and yaw."""
    axes = axes_of(tool.props[3:7])
    upright = max(range(3), key=lambda index: abs(axes[index][2]))
    grips = [
        (body.size_m[index], math.remainder(math.atan2(y, x) - math.pi / 2, math.pi))
        for index, (x, y, _) in enumerate(axes)
        if index != upright
    ]
    _, yaw_rad = min(grips, key=lambda grip: (grip[0], abs(grip[1])))
    ground_m = tool.props[2] - body.size_m[upright] / 2
    height_m = max(tool.props[2], ground_m + mars_arm.FINGERTIP_M + 0.006)
    x, y, z, turn = np.add(errors, (*tool.props[:2], height_m, yaw_rad)).tolist()
    return Sighting((x, y, z), turn)


def between_fingers(tool: ToolState) -> bool:
    """By the gripper's own joint. It is also true while they close."""
    return tool.gripping and tool.finger_gap_m > EMPTY_M


def in_bin(tool: ToolState) -> bool:
    """Whether the sample has been let go inside the bin, which a scale under it would tell."""
    if not tool.props or between_fingers(tool):
        return False
    x, y, z = np.subtract(tool.props[:3], mars_arm.BIN_M).tolist()
    length_m, width_m, depth_m = mars_arm.BIN_INSIDE_M
    return bool(abs(x) < length_m / 2 and abs(y) < width_m / 2 and abs(z) < depth_m)
