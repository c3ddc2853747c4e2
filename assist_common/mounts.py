"""Where a sensor sits on its robot, from the mission or from the robot's transforms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # It is a third of a node's start, and most nodes place no sensor.
    from scipy.spatial.transform import Rotation

BASE_FRAMES = ("base_link", "base_footprint")  # REP 105 and REP 120.
MAX_FRAMES = 10_000


@dataclass(frozen=True)
class Mount:
    """The sensor's origin and axes seen from above the base: real is ahead, imaginary is left."""

    origin: complex = 0j
    x_axis: complex = 1 + 0j
    y_axis: complex = 1j
    height_m: float = 0.0
    orientation: tuple[float, ...] = (0.0, 0.0, 0.0, 1.0)  # x, y, z, w


def mount_of(pose: Sequence[float]) -> Mount:
    """From x, y, z, roll, pitch and yaw, as in a URDF."""
    from scipy.spatial.transform import Rotation

    return _from_above(np.array(pose[:3]), Rotation.from_euler("xyz", pose[3:]))


@dataclass(frozen=True)
class _Joint:
    parent: str
    shift: tuple[float, ...]
    quaternion: tuple[float, ...]


class Frames:
    """The latest transform of each frame to its parent."""

    def __init__(self) -> None:
        self._joints: dict[str, _Joint] = {}

    def hear(self, message: Any) -> None:
        """A tf2_msgs/TFMessage. A transform that is no rigid motion leaves its frame unplaced."""
        for each in message.transforms:
            t, q = each.transform.translation, each.transform.rotation
            joint = _Joint(each.header.frame_id.lstrip("/"), (t.x, t.y, t.z), (q.x, q.y, q.z, q.w))
            child = each.child_frame_id.lstrip("/")
            self._joints.pop(child, None)
            rigid = math.hypot(*joint.shift) < 1e7 and abs(math.hypot(*joint.quaternion) - 1) < 0.01
            if rigid and len(self._joints) < MAX_FRAMES:
                self._joints[child] = joint

    def mount(self, frame: str) -> Mount | None:
        """On the topmost base frame above it. None if there is none."""
        from scipy.spatial.transform import Rotation

        frame, shift, turn = frame.lstrip("/"), np.zeros(3), Rotation.identity()
        found, passed = None, set()
        while frame not in passed:
            passed.add(frame)
            if frame.rpartition("/")[2] in BASE_FRAMES:
                found = _from_above(shift, turn)
            if joint := self._joints.get(frame):
                step = Rotation.from_quat(joint.quaternion)
                frame, shift, turn = joint.parent, step.apply(shift) + joint.shift, step * turn
        return found


def _from_above(shift: NDArray[np.float64], turn: "Rotation") -> Mount:
    x_axis, y_axis, _ = turn.apply(np.eye(3))
    from_above = complex(*shift[:2]), complex(*x_axis[:2]), complex(*y_axis[:2])
    return Mount(*from_above, float(shift[2]), tuple(turn.as_quat().tolist()))
