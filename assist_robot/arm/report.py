"""What a router tells consoles and programs of its arm."""

import math
from collections.abc import Iterable

from assist_common.arm.kinematics import Array, seven_of
from assist_common.mission.arm import Arm
from assist_common.records import ArmState
from assist_common.states import Grip
from assist_robot.arm.guard import ArmGuard
from assist_robot.arm.limits import box_warnings

EMPTY = 0.05  # Fingers that close further than this share of their travel hold nothing.
SETTLED_S, SETTLED = 0.4, 0.01
GIVE = 0.1  # By which fingers may shift on what they hold, as it is carried.
DIGITS = 5  # More would change with noise alone, and be sent over a link for nothing.


class Reporter:
    def __init__(self, rover: str, arm: Arm, guard: ArmGuard) -> None:
        self._rover, self._arm, self._guard = rover, arm, guard
        self._grip, self._opening, self._changed_s = "", -1.0, -math.inf
        self._holding = False

    def state(self, warnings: tuple[str, ...], steady_s: float) -> ArmState:
        """Call it often. `warnings` are those of the arm's own controllers."""
        arm, guard = self._arm, self._guard
        body, info, stance = guard.body, guard.wrist.info, guard.body.stance
        names = (*(stance.chain.names if stance else ()), arm.gripper.joint if arm.gripper else "")
        joints = {name: at for name in names if (at := body.position(name)) is not None}
        opening = self._measured_opening()
        still = GIVE if self._holding else SETTLED
        if guard.grip != self._grip or abs(opening - self._opening) > still:
            self._grip, self._opening, self._changed_s = guard.grip, opening, steady_s
        settled = steady_s - self._changed_s >= SETTLED_S
        self._holding = guard.grip == Grip.CLOSE and settled and EMPTY < opening < 1 - EMPTY
        own = (*stance.warnings, *box_warnings(stance.place, arm)) if stance else ()
        return ArmState(
            rover=self._rover,
            tool_pose=_seven(stance.tool if stance else None),
            camera_pose=_seven(guard.wrist.pose),
            mount=_seven(body.mount),
            pixels=info.pixels,
            lens=info.lens,
            distortion=info.distortion,
            box_m=arm.box_m,
            speed_mps=arm.speed_mps,
            turn_rps=arm.turn_rps,
            speed_share=round(guard.delay_share, 2),
            step_max_m=arm.step_max_m,
            joint_names=tuple(joints),
            joints=_rounded(joints.values()),
            grip=guard.grip,
            opening=round(opening, 3),
            holding=self._holding,
            warnings=(*own, *warnings),
            held=guard.held(steady_s),
            token=guard.token,
            target=_rounded(guard.step.target.tolist()) if guard.step else (),
            step=guard.step_state,
            note=guard.note,
            velocity=_rounded(guard.velocity.tolist()),
        )

    def _measured_opening(self) -> float:
        gripper = self._arm.gripper
        if not gripper or (position := self._guard.body.position(gripper.joint)) is None:
            return -1.0
        return min(max((position - gripper.closed) / (gripper.open - gripper.closed), 0.0), 1.0)


def _seven(pose: Array | None) -> tuple[float, ...]:
    return () if pose is None else _rounded(seven_of(pose))


def _rounded(numbers: Iterable[float]) -> tuple[float, ...]:
    return tuple(round(number, DIGITS) + 0.0 for number in numbers)
