"""The place to which one step will take the tool."""

import numpy as np

from assist_common.arm.kinematics import Array
from assist_common.sensors import Point
from teleop_ui.operator.lens import Lens
from teleop_ui.operator.modes.arm.posture import Posture

MARGIN_M = 0.002  # Inside each limit, so that rounding cannot have the router refuse the step.
LOW_M, ALONG_M = 0.1, 0.03
_WAYS = ("forward", "back"), ("left", "right"), ("up", "down")


def clicked(posture: Posture, lens: Lens, spot: Point, start: Array) -> Array | None:
    """`start`, moved until the fingers point at what the spot shows. It comes no nearer to that.

    A picture has no depth. The spot is taken to be on the floor if the fingers point there, and
    else to be as far from the camera as `start` is.
    """
    ray = lens.ray(spot)
    if (landing := posture.landing(start)) is not None:
        seen = posture.on_floor(lens.origin, ray)
        return None if seen is None else start + seen - landing
    depth_m = float((start - lens.origin) @ lens.turn[:, 2])
    return lens.origin + ray * depth_m if depth_m > 0 else None


def allowed(posture: Posture, wanted: Array) -> Array:
    """Brought within the box, and within one step of the tool."""
    state = posture.state
    low, high = np.reshape(state.box_m, (2, 3))
    move = np.clip(wanted, low + MARGIN_M, high - MARGIN_M) - posture.place
    most_m = max(0.0, state.step_max_m - MARGIN_M)
    return np.array(posture.place + move * min(1.0, most_m / (float(np.linalg.norm(move)) or 1)))


def grazes(posture: Posture, target: Array) -> bool:
    """Whether the step runs along the floor, among whatever lies there."""
    level_m = np.linalg.norm(np.cross(target - posture.place, posture.upwards))
    return bool(level_m > ALONG_M and posture.height_m(posture.place) < LOW_M)


def in_words(posture: Posture, target: Array, digits: int = 1) -> str:
    """From the tool, in the robot's own directions."""
    move = target - posture.place
    move = move if posture.mount is None else posture.mount[:3, :3] @ move
    lengths_cm = (round(100 * float(length_m), digits) for length_m in move)
    parts = [
        f"{abs(cm):g} cm {way[cm < 0]}" for cm, way in zip(lengths_cm, _WAYS, strict=True) if cm
    ]
    return ", ".join(parts) or "where the tool is"
