"""Where an arm's tool is, and how its joints move it, by the robot's URDF."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from assist_common.errors import InputError
from assist_common.settings import suggest

Array = NDArray[np.float64]
MAX_URDF_CHARACTERS = 10_000_000
MAX_JOINTS = 200  # Between a frame and the root.
_MOVING = ("revolute", "continuous", "prismatic")


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    kind: str
    origin: Array  # 4 x 4, on its parent link.
    axis: Array
    lower: float
    upper: float

    def motion(self, position: float) -> Array:
        moved = np.eye(4)
        if self.kind == "prismatic":
            moved[:3, 3] = self.axis * position
        else:
            x, y, z = self.axis
            cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
            moved[:3, :3] += math.sin(position) * cross + (1 - math.cos(position)) * cross @ cross
        return moved


class Chain:
    """The joints from the link `base` down to the link `tip`. Results are in `base`'s frame."""

    def __init__(self, urdf: str, base: str, tip: str) -> None:
        self._all = _joints_between(urdf, base, tip)
        self.joints = tuple(joint for joint in self._all if joint.kind in _MOVING)
        self.names = tuple(joint.name for joint in self.joints)

    def pose(self, positions: Sequence[float] | Array) -> Array:
        """The tip's, as a 4 x 4 matrix."""
        return self._frames(positions)[-1]

    def jacobian(self, positions: Sequence[float] | Array) -> Array:
        """From the joints' speeds to the tip's linear and angular velocity: 6 rows."""
        *frames, tip = self._frames(positions)
        axes = np.array([f[:3, :3] @ j.axis for f, j in zip(frames, self.joints, strict=True)])
        levers = tip[:3, 3] - np.array(frames)[:, :3, 3]
        slides = np.array([[joint.kind == "prismatic"] for joint in self.joints])
        return np.hstack([np.where(slides, axes, np.cross(axes, levers)), axes * ~slides]).T

    def _frames(self, positions: Sequence[float] | Array) -> list[Array]:
        """Each moving joint's, then the tip's."""
        by_name = dict(zip(self.names, positions, strict=True))
        frame, frames = np.eye(4), []
        for joint in self._all:
            frame = frame @ joint.origin
            if joint.kind in _MOVING:
                frames.append(frame)
                frame = frame @ joint.motion(by_name[joint.name])
        return [*frames, frame]


def seven_of(matrix: Array) -> tuple[float, ...]:
    """x, y, z and a quaternion x, y, z, w."""
    return (*matrix[:3, 3].tolist(), *Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist())


def matrix_of(seven: Sequence[float]) -> Array:
    return _matrix(seven[:3], Rotation.from_quat(seven[3:]))


def _matrix(shift: Sequence[float] | Array, turn: Rotation) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), shift
    return matrix


def _joints_between(urdf: str, base: str, tip: str) -> list[Joint]:
    if len(urdf) > MAX_URDF_CHARACTERS:
        raise InputError(f"the URDF is past the limit of {MAX_URDF_CHARACTERS:,} characters")
    try:
        robot = ElementTree.fromstring(urdf)
    except ElementTree.ParseError as error:
        raise InputError(f"the URDF is no XML: {error}") from None
    links = {link.get("name", "") for link in robot.findall("link")}
    for link in (base, tip):
        if link not in links:
            raise InputError(f"the URDF has no link {link!r:.70}; {suggest(link, links)}")
    above = {_word(each, "child", "link"): each for each in robot.findall("joint")}
    joints: list[Joint] = []
    link = tip
    while link != base:
        if link not in above or len(joints) >= MAX_JOINTS:
            raise InputError(f"in the URDF, {tip} does not hang from {base}")
        joints.insert(0, _joint(above[link]))
        link = _word(above[link], "parent", "link")
    return joints


def _joint(element: ElementTree.Element) -> Joint:
    name, kind = element.get("name", ""), element.get("type", "")
    if kind not in (*_MOVING, "fixed") or (kind in _MOVING and element.find("mimic") is not None):
        raise InputError(f"the URDF's joint {name:.70} is neither fixed nor one motor's own")

    def numbers(tag: str, key: str, default: str) -> Array:
        text = _word(element, tag, key) or default
        try:
            values = np.array([float(word) for word in text.split()])
        except ValueError:
            values = np.array([])
        if len(values) != len(default.split()) or not (np.abs(values) < 1e30).all():
            raise InputError(f"the URDF's joint {name:.70} has {text!r:.70} as its {tag} {key}")
        return values

    turn = Rotation.from_euler("xyz", numbers("origin", "rpy", "0 0 0"))
    origin, axis = _matrix(numbers("origin", "xyz", "0 0 0"), turn), numbers("axis", "xyz", "1 0 0")
    if kind in _MOVING and not axis.any():
        raise InputError(f"the URDF's joint {name:.70} has no axis")
    lower, upper = -math.inf, math.inf
    if kind in ("revolute", "prismatic"):
        lower, upper = (float(numbers("limit", key, "0")[0]) for key in ("lower", "upper"))
    return Joint(name, kind, origin, axis / (np.linalg.norm(axis) or 1), lower, upper)


def _word(element: ElementTree.Element, tag: str, key: str) -> str:
    child = element.find(tag)
    return "" if child is None else child.get(key, "")
