"""Where an arm is, and which way is up. Points are in the arm's base frame."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from assist_common.arm.kinematics import Array, matrix_of
from assist_common.records import ArmState, RobotShape
from assist_common.states import Grip, JogFrame
from teleop_ui.operator.lens import Lens, lens_at, lens_of

STEEP = 0.3  # The sine of the least slope at which the fingers count as pointing at the floor.
# For each frame, the columns are the screen's right, its up, and the way out of it.
_FROM_ABOVE = np.array([(0.0, -1, 0), (1, 0, 0), (0, 0, 1)]).T
_OPTICAL = np.diag([1.0, -1, -1])
_ALONG_FINGERS: Array = _OPTICAL @ _FROM_ABOVE  # Taken to point along z, with x at the top.


@dataclass(frozen=True, eq=False)
class Posture:
    state: ArmState
    tool: Array  # These three are 4 x 4.
    camera: Array | None
    mount: Array | None  # On the robot's base.
    grip_height_m: float  # Above the floor, of what is to be gripped.

    @property
    def place(self) -> Array:
        return self.tool[:3, 3]

    @property
    def upwards(self) -> Array:
        return np.array([0.0, 0, 1]) if self.mount is None else self.mount[2, :3]

    @property
    def corners(self) -> Array:
        """The box's, with z changing fastest."""
        box = self.state.box_m
        return np.array([*product(*zip(box[:3], box[3:], strict=True))])

    @property
    def pointing(self) -> Array:
        """Out of the fingers."""
        return -self.turn(JogFrame.TOOL) @ self.axes(JogFrame.TOOL)[:, 2]

    @property
    def frames(self) -> tuple[JogFrame, ...]:
        """Those to jog in. In the first, the keys best match what the operator sees."""
        if self.camera is None:
            return JogFrame.BASE, JogFrame.TOOL
        return JogFrame.TOOL, JogFrame.BASE, JogFrame.CAMERA

    @property
    def wrist_lens(self) -> Lens | None:
        state = self.state
        shape = RobotShape(pixels=state.pixels, lens=state.lens, distortion=state.distortion)
        return None if self.camera is None else lens_at(shape, self.camera)

    def body_lens(self, shape: RobotShape | None) -> Lens | None:
        """That of the robot's first camera."""
        if shape is None or self.mount is None or (lens := lens_of(shape)) is None:
            return None
        inward = self.mount[:3, :3].T
        return Lens(shape, inward @ lens.turn, inward @ (lens.origin - self.mount[:3, 3]))

    def turn(self, frame: str) -> Array:
        """From that frame's axes to the base's."""
        if frame == JogFrame.CAMERA and self.camera is not None:
            return self.camera[:3, :3]
        return self.tool[:3, :3] if frame == JogFrame.TOOL else np.eye(3)

    def axes(self, frame: str) -> Array:
        """The screen's right, up and out, as columns in that frame.

        The tool's are those of its own axes that lie nearest to the wrist picture's.
        """
        if frame != JogFrame.TOOL:
            return _OPTICAL if frame == JogFrame.CAMERA else _FROM_ABOVE
        if self.camera is None:
            return _ALONG_FINGERS
        _, up, out = (self.tool[:3, :3].T @ self.camera[:3, :3] @ _OPTICAL).T
        out = np.array([0.0, 0, -1]) if out[2] < -STEEP else _nearest_axis(out)
        up = _nearest_axis(up * (out == 0))
        return np.column_stack([np.cross(up, out), up, out])

    def height_m(self, point: Array) -> float:
        """Above the floor: the plane that the robot stands on, or the box's bottom if higher."""
        floor_m = float(min(self.corners @ self.upwards))
        floor_m = floor_m if self.mount is None else max(floor_m, -float(self.mount[2, 3]))
        return float(point @ self.upwards) - floor_m

    def on_floor(self, start: Array, way: Array, least_slope: float = 0.0) -> Array | None:
        """Where a ray meets what lies there. That is never taken to be above the tool."""
        level_m = min(self.grip_height_m, self.height_m(self.place))
        slope, height_m = -float(way @ self.upwards), self.height_m(start) - level_m
        meets = slope > least_slope * np.linalg.norm(way) and height_m >= 0
        return start + way * height_m / slope if meets else None

    def landing(self, place: Array) -> Array | None:
        """Where the fingers would meet the floor from there, going the way that they point."""
        return self.on_floor(place, self.pointing, STEEP)


@lru_cache(maxsize=64)
def posture_of(state: ArmState, grip_height_m: float = 0.0) -> Posture | None:
    """None unless the state has a pose and a box that make sense."""
    tool = _pose(state.tool_pose)
    if tool is None or not sound(state.box_m, 6):
        return None
    return Posture(state, tool, _pose(state.camera_pose), _pose(state.mount), grip_height_m)


def shut(state: ArmState) -> bool:
    """Whether the fingers have closed on nothing."""
    return state.grip == Grip.CLOSE and 0 <= state.opening < 0.05


def sound(numbers: tuple[float, ...], count: int) -> bool:
    return len(numbers) == count and all(abs(number) < 1e3 for number in numbers)


def _pose(seven: tuple[float, ...]) -> Array | None:
    return matrix_of(seven) if sound(seven, 7) and np.linalg.norm(seven[3:]) > 0.5 else None


def _nearest_axis(way: Array) -> Array:
    index = np.argmax(np.abs(way))
    return np.array(np.eye(3)[index] * np.sign(way[index]))
