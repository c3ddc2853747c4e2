"""What a router can tell of an arm from its URDF and its joint states."""

import math
from collections import deque
from functools import cached_property

import numpy as np

from assist_common.arm.kinematics import Array, Chain
from assist_common.errors import InputError
from assist_common.mission.arm import Arm
from assist_common.mounts import BASE_FRAMES
from assist_common.standard import Joints

STALE_S = 0.25
MAX_JOINTS = 1000
MAX_POSITION = 1e6
SPEED_WINDOW_S = 0.3  # Long enough for stamps by a simulator's clock, which may tick in tenths.
NEAR_LIMIT = {"revolute": 0.15, "prismatic": 0.02}  # Servo halts at 0.1 rad, by default.
NEAR_SINGULAR = 17.0  # The Jacobian's condition number at which Servo slows, by default.


class Stance:
    """The arm at one moment. Poses are 4 x 4 matrices in its base frame."""

    def __init__(self, chain: Chain, positions: tuple[float, ...]) -> None:
        self.chain, self.positions = chain, positions
        self.tool = chain.pose(positions)
        self.place = self.tool[:3, 3]

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found = [
            f"{joint.name} is near its limit"
            for joint, position in zip(self.chain.joints, self.positions, strict=True)
            if min(position - joint.lower, joint.upper - position) < NEAR_LIMIT.get(joint.kind, 0)
        ]
        gains = np.linalg.svd(self.chain.jacobian(self.positions), compute_uv=False)
        singular = gains[0] > NEAR_SINGULAR * gains[-1]
        return (*found, "The arm is near a singularity") if singular else tuple(found)


class Body:
    """Each joint has an age of its own, since several drivers may share the topic."""

    def __init__(self, arm: Arm) -> None:
        self._arm, self._urdf = arm, ""
        self._chain: Chain | None = None
        self._flaw = f"No URDF has come on {arm.description_topic}"
        self._others: dict[tuple[str, str], Chain | None] = {}
        self._joints: dict[str, tuple[float, float, float]] = {}  # Position, stamp, when heard.
        self._stance: Stance | None = None
        self._recent: deque[tuple[float, Stance]] = deque(maxlen=200)

    def hear_urdf(self, urdf: str) -> None:
        if urdf == self._urdf:
            return
        arm, self._urdf, self._others = self._arm, urdf, {}
        self._chain = self._stance = None
        self._recent.clear()
        try:
            chain = Chain(urdf, arm.base_frame, arm.tool_frame)
            if not chain.joints:
                raise InputError(f"no joint moves {arm.tool_frame} on {arm.base_frame}")
            if arm.tip_frame and Chain(urdf, arm.base_frame, arm.tip_frame).names != chain.names:
                raise InputError(f"{arm.tool_frame} is not fixed to {arm.tip_frame}")
            self._chain, self._flaw = chain, ""
        except InputError as error:
            self._flaw = f"The arm does not fit its URDF: {error}"

    def hear_joints(self, joints: Joints, steady_s: float) -> None:
        """A frozen driver repeats its last message, stamp and all, which makes it no newer."""
        for name, position in zip(joints.names, joints.positions, strict=False):
            before = self._joints.get(name)
            if not abs(position) < MAX_POSITION:
                self._joints.pop(name, None)
            elif before and joints.stamp_s and before[:2] == (position, joints.stamp_s):
                continue
            elif before or len(self._joints) < MAX_JOINTS:
                self._joints[name] = position, joints.stamp_s, steady_s

    @property
    def stance(self) -> Stance | None:
        """The last that is known, however old."""
        if not self._chain or (positions := self._positions(self._chain)) is None:
            return None
        if not self._stance or self._stance.positions != positions:
            self._stance = Stance(self._chain, positions)
        return self._stance

    def fault(self, steady_s: float) -> str:
        """Why nobody can tell where the tool is; empty if one can."""
        if not self._chain:
            return self._flaw
        topic = self._arm.joint_states_topic
        if missing := [name for name in self._chain.names if name not in self._joints]:
            return f"No position of {missing[0]:.70} has come on {topic}"
        return f"The joint states on {topic} have stopped" if self.age_s(steady_s) > STALE_S else ""

    def age_s(self, steady_s: float) -> float:
        return steady_s - self._oldest[2]

    def robot_time_s(self, steady_s: float) -> float | None:
        """By the joints' stamps, if they have any. Servo judges a command's age by that clock."""
        _, stamp_s, heard_s = max(self._entries, key=lambda entry: entry[2])
        return stamp_s + steady_s - heard_s if stamp_s else None

    def position(self, joint: str) -> float | None:
        return self._joints[joint][0] if joint in self._joints else None

    def pose(self, link: str, base: str = "") -> Array | None:
        """Of any link that hangs from `base`, which is the arm's if not given."""
        if (key := (base or self._arm.base_frame, link)) not in self._others:
            if len(self._others) >= MAX_JOINTS:
                self._others.clear()
            try:
                self._others[key] = Chain(self._urdf, *key)
            except InputError:
                self._others[key] = None
        chain = self._others[key]
        positions = self._positions(chain) if chain else None
        return None if chain is None or positions is None else chain.pose(positions)

    @property
    def mount(self) -> Array | None:
        """The pose of the arm's base frame on the robot's base."""
        prefix, slash, _ = (frame := self._arm.base_frame).rpartition("/")
        poses = (self.pose(frame, f"{prefix}{slash}{base}") for base in BASE_FRAMES)
        return next((pose for pose in poses if pose is not None), None)

    def speeds(self) -> tuple[float, float]:
        """The tool's, in m/s and rad/s, over the latest calls; 0 until they span enough time."""
        (_, stamp_s, heard_s), stance, recent = self._oldest, self.stance, self._recent
        if stance is None:
            return 0.0, 0.0
        if recent and not 0 <= (stamp_s or heard_s) - recent[-1][0] <= STALE_S:
            recent.clear()
        recent.append((time_s := stamp_s or heard_s, stance))
        while len(recent) > 1 and time_s - recent[1][0] >= SPEED_WINDOW_S:
            recent.popleft()
        (then_s, then), now = recent[0], stance
        if (span_s := time_s - then_s) < SPEED_WINDOW_S:
            return 0.0, 0.0
        cosine = (np.trace(then.tool[:3, :3].T @ now.tool[:3, :3]) - 1) / 2
        turned_rad = math.acos(min(max(cosine, -1.0), 1.0))
        return math.dist(then.place, now.place) / span_s, turned_rad / span_s

    @property
    def _entries(self) -> list[tuple[float, float, float]]:
        never = 0.0, 0.0, -math.inf
        names = self._chain.names if self._chain else ()
        return [self._joints.get(name, never) for name in names] or [never]

    @property
    def _oldest(self) -> tuple[float, float, float]:
        return min(self._entries, key=lambda entry: entry[2])

    def _positions(self, chain: Chain) -> tuple[float, ...] | None:
        known = tuple(self._joints[name][0] for name in chain.names if name in self._joints)
        return known if len(known) == len(chain.names) else None
