"""From the tool's velocity to the joints' targets, as MoveIt Servo does on a real arm."""

import math
from collections.abc import Sequence

import numpy as np

from assist_common.arm.kinematics import Array, Chain
from assist_sim.world.arm_design import FINGER_MPS, OPEN_M
from assist_tasks.mars_arm import CARRY_Z_M

MAX_CONDITION = 30.0  # Of the Jacobian, where Servo too stops.
MAX_JOINT_RADPS = 1.5
LIMIT_MARGIN_RAD = 0.1
# The target leads the tool by at most so many metres and radians, and what the tool now travels
# in so long. That bounds the force on whatever is in the way.
SLACK, LEAD_S = (0.008, 0.08), 0.2
_SETTLE_S = 1.0
_FOLD_RADPS, _FOLD_LEAD_RAD = 1.0, 0.4
_RISE = np.array([0.0, 0.0, 0.3, 0.0, 0.0, 0.0])


class Servo:
    """`target` is its output. It starts where the arm is."""

    def __init__(self, chain: Chain, measured: Sequence[float]) -> None:
        self._chain = chain
        self.target: Array = np.array(measured, dtype=float)
        self._lower = np.array([joint.lower + LIMIT_MARGIN_RAD for joint in chain.joints])
        self._upper = np.array([joint.upper - LIMIT_MARGIN_RAD for joint in chain.joints])
        self._measured = self.target
        self._still_s = math.inf

    @property
    def folded(self) -> bool:
        return bool(np.abs(self.target).max() < 0.01)

    def jog(self, twist: Array, measured: Sequence[float], step_s: float) -> None:
        """`twist` is the tool's linear and angular velocity, along the base's axes."""
        self._still_s = 0.0 if twist.any() else self._still_s + step_s
        before, self._measured = self._measured, np.array(measured)
        if self._still_s > _SETTLE_S or not step_s:
            return
        jacobian = self._chain.jacobian(self.target)
        lead = (jacobian @ (self.target - measured)).reshape(2, 3)
        travel = (jacobian @ (self._measured - before)).reshape(2, 3)
        allowed = SLACK + np.linalg.norm(travel, axis=1) * LEAD_S / step_s
        excess = 1 - allowed / np.maximum(np.linalg.norm(lead, axis=1), allowed)
        move = twist * step_s - (lead * excess[:, None]).ravel()
        if not move.any():
            return
        halfway = self.target + _within(_solve(jacobian, move), MAX_JOINT_RADPS * step_s) / 2
        turns = _within(_solve(self._chain.jacobian(halfway), move), MAX_JOINT_RADPS * step_s)
        if self._is_safe(self.target + turns, jacobian):
            self.target = self.target + turns

    def fold(self, measured: Sequence[float], step_s: float) -> None:
        """Toward the ready pose: up until the tool is clear of the bin, then joint by joint."""
        before = self.target
        if self._chain.pose(before)[2, 3] < CARRY_Z_M - 0.04:
            self.jog(_RISE, measured, step_s)
        if self.target is before and np.abs(before - measured).max() < _FOLD_LEAD_RAD:
            self.target = before - _within(before, _FOLD_RADPS * step_s)
        self._still_s, self._measured = math.inf, np.array(measured)

    def _is_safe(self, target: Array, jacobian: Array) -> bool:
        """Any move away from a limit or a singularity is."""
        lower, upper = np.minimum(self._lower, self.target), np.maximum(self._upper, self.target)
        if (target < lower).any() or (target > upper).any():
            return False
        after = self._chain.jacobian(target)
        crosses = np.linalg.det(after) * np.linalg.det(jacobian) < 0
        worst = max(MAX_CONDITION, np.linalg.cond(jacobian))
        return not crosses and bool(np.linalg.cond(after) <= worst)


class Fingers:
    """`target_m` is each finger's. They squeeze what keeps them from it."""

    def __init__(self, measured_m: float) -> None:
        """Fingers that stand part way hold something, and keep it."""
        self.target_m = self._wanted_m = 0.0 if 0.003 < measured_m < OPEN_M - 0.003 else OPEN_M

    @property
    def gripping(self) -> bool:
        return self._wanted_m < OPEN_M / 2

    def command(self, position_m: float) -> None:
        self._wanted_m = min(max(position_m, 0.0), OPEN_M)

    def advance(self, step_s: float) -> None:
        most_m = FINGER_MPS * step_s
        self.target_m = min(max(self._wanted_m, self.target_m - most_m), self.target_m + most_m)


def _solve(jacobian: Array, move: Array) -> Array:
    return np.asarray(np.linalg.lstsq(jacobian, move, rcond=None)[0], dtype=float)


def _within(turns: Array, most: float) -> Array:
    """Scaled as one, so that the tool keeps its direction."""
    largest = float(np.abs(turns).max())
    return turns if largest <= most else turns * (most / largest)
