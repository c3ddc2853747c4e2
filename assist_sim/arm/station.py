"""One rover's arm and props on the bus, in whichever simulator."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from threading import Lock
from typing import Protocol

import numpy as np

from assist_common import topics
from assist_common.arm import topics as arm_topics
from assist_common.arm.kinematics import Array, Chain, seven_of
from assist_common.bus.base import Bus
from assist_common.mission.arm import Arm
from assist_common.pose import Pose
from assist_common.records import ControlState, Plan, ToolState
from assist_common.standard import Joints, Twist
from assist_common.states import Mode
from assist_common.subtasks import current_subtask
from assist_sim.arm.servo import Fingers, Servo
from assist_sim.arm.stage import Stage
from assist_sim.world.arm_design import ARM, FINGERS, MOTORS, OPEN_M
from assist_sim.world.motion import SENSOR_HZ
from assist_tasks.props import Prop

SILENCE_S = 0.25
_LONGEST_STEP_S = 0.2
_REPEAT_S = 2.0
_STANDING = 0.05  # Less than so many m/s and rad/s together.
_FRESH_S = 1.0  # So long into a run, the fingers are still opening.
_MAY_FOLD = (Mode.AUTONOMY, Mode.OPERATOR, Mode.PATH)


class Simulation(Protocol):
    def hold(self, rover: str, targets: Mapping[str, float]) -> None:
        """Give these motors their targets."""

    def lay_out(self, rover: str, pose: Pose, tag: str, props: Sequence[Prop]) -> None: ...

    def clear(self, rover: str) -> None: ...

    def complain(self, part: str, message: str) -> None: ...


class Station:
    """It moves on with each `on_joints`, which may come on the simulator's own thread."""

    def __init__(self, bus: Bus, rover: str, arm: Arm, urdf: str, simulation: Simulation) -> None:
        self._bus, self._rover, self._arm, self._simulation = bus, rover, arm, simulation
        self._chain = Chain(urdf, f"{rover}/base_link", f"{rover}/tool")
        self._lock = Lock()
        self.stage = Stage(self._lay_out, partial(simulation.clear, rover))
        self.pose: Pose | None = None  # The rover's true one.
        self._parts: tuple[Servo, Fingers] | None = None
        self._twist: Array = np.zeros(6)
        self._heard_s = self._stamp_s = self._repeated_s = -math.inf
        self._order_m: float | None = None
        self._folding = self._may_fold = False
        self._sent: dict[str, float] = {}
        self._tick, self._commanded_mps = -1, 0.0
        self._send_work = bus.publisher(topics.WORK_AREA.of(rover))
        bus.subscribe(arm_topics.twist(arm), self._on_twist)
        if arm.gripper and arm.gripper.topic:
            bus.subscribe(arm_topics.gripper(arm.gripper.topic), self._on_gripper)
        bus.subscribe(topics.PLAN.of(rover), self._on_plan)
        bus.subscribe(topics.CONTROL.of(rover), self._on_control)

    def is_at_work(self) -> bool:
        """It has a task, or is out of its ready pose."""
        return bool(self.stage.subtask or (self._parts and not self._parts[0].folded))

    def on_wheels(self) -> None:
        """They turn. An arm that was left out folds, unless it has a task."""
        if self.is_at_work() and not self.stage.subtask:
            self._folding = True

    def on_joints(self, joints: Joints) -> None:
        self.drive(joints)
        self.report(joints)

    def drive(self, joints: Joints) -> None:
        """Give the motors their next targets, and lay out or clear what is due."""
        measured, gap_m = _read(joints)
        step_s = min(max(joints.stamp_s - self._stamp_s, 0.0), _LONGEST_STEP_S)
        self._stamp_s = joints.stamp_s
        if self.pose is None or not math.isfinite(sum(measured) + gap_m):
            return
        with self._lock:
            if self._parts is None and joints.stamp_s < _FRESH_S:
                self._parts = Servo(self._chain, [0.0] * len(ARM)), Fingers(OPEN_M)
            self._parts = self._parts or (Servo(self._chain, measured), Fingers(gap_m / 2))
            servo, fingers = self._parts
            is_ready = not servo.target.any() and fingers.target_m == OPEN_M
            awaited = self.stage.subtask is not None and self.stage.is_bare
            self._folding = (self._folding or awaited) and not is_ready
            self._commanded_mps = float(np.linalg.norm(self._move(servo, measured, step_s)[:3]))
            if self._order_m is not None:
                fingers.command(self._order_m)
            fingers.advance(step_s)
            self._hold([*servo.target.tolist(), fingers.target_m, fingers.target_m])
            stands = abs(self.pose.speed_mps) + abs(self.pose.turn_rps) < _STANDING
            self.stage.advance(joints.stamp_s, rover_is_ready=is_ready and stands)

    def report(self, joints: Joints) -> None:
        """Publish the work area, while there is a task."""
        tick = math.floor(joints.stamp_s * SENSOR_HZ + 1e-6)
        with self._lock:
            if not (self.pose and self._parts and self.stage.subtask) or tick == self._tick:
                return
            self._tick, subtask = tick, self.stage.subtask
            measured, gap_m = _read(joints)
            state = ToolState(
                stamp_s=joints.stamp_s,
                subtask_id=subtask.id,
                attempt=subtask.attempt,
                task_type=subtask.task_type,
                tool_pose=seven_of(self._chain.pose(measured)),
                commanded_mps=self._commanded_mps,
                finger_gap_m=max(gap_m, 0.0),
                gripping=self._parts[1].gripping and self.stage.laid_out,  # Not the last attempt's.
                props=self.stage.poses(self.pose),
            )
        self._send_work(state)

    def _move(self, servo: Servo, measured: list[float], step_s: float) -> Array:
        """Returns the twist that it obeyed."""
        if self._folding:
            if self._may_fold:
                servo.fold(measured, step_s)
                self._order_m = OPEN_M
            return np.zeros(6)
        twist = self._twist if self._bus.steady_s() - self._heard_s <= SILENCE_S else np.zeros(6)
        servo.jog(twist, measured, step_s)
        return twist

    def _hold(self, positions: Sequence[float]) -> None:
        """Only what has changed, but now and then all, in case one was lost."""
        if abs(self._stamp_s - self._repeated_s) > _REPEAT_S:
            self._repeated_s, self._sent = self._stamp_s, {}
        targets = {motor.name: position for motor, position in zip(MOTORS, positions, strict=True)}
        if changed := dict(each for each in targets.items() if each not in self._sent.items()):
            self._simulation.hold(self._rover, changed)
        self._sent = targets

    def _lay_out(self, tag: str, props: Sequence[Prop]) -> None:
        if self.pose:
            self._simulation.lay_out(self._rover, self.pose, tag, props)

    def _on_twist(self, twist: Twist) -> None:
        wanted = np.array((*twist.linear, *twist.angular), dtype=float)
        if twist.frame not in ("", self._arm.base_frame) or not (np.abs(wanted) < 1e3).all():
            self._refuse(f"a twist must be of finite speeds in the frame {self._arm.base_frame}")
            wanted = np.zeros(6)
        self._twist, self._heard_s = wanted, self._bus.steady_s()

    def _on_gripper(self, positions: Sequence[float]) -> None:
        if len(positions) == 1 and math.isfinite(positions[0]):
            self._order_m = positions[0]
        else:
            self._refuse("the gripper takes one number: each finger's position in metres")

    def _refuse(self, why: str) -> None:
        self._simulation.complain(f"{self._rover} arm", why)

    def _on_plan(self, plan: Plan) -> None:
        with self._lock:
            self._folding |= self.stage.take_up(current_subtask(plan))

    def _on_control(self, control: ControlState) -> None:
        self._may_fold = control.mode in _MAY_FOLD and not control.stale


def _read(joints: Joints) -> tuple[list[float], float]:
    """The arm's positions, and the gap between the fingers."""
    by_name = dict(zip(joints.names, joints.positions, strict=True))
    return [by_name[motor.name] for motor in ARM], sum(by_name[motor.name] for motor in FINGERS)
