"""Every rule that an arm's commands must pass. The router says whose they may be."""

import math
import uuid
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from assist_common.arm.kinematics import Array
from assist_common.errors import RefusedError
from assist_common.mission.arm import Arm
from assist_common.pace import STALE_INPUT_S, delay_share, speed_share
from assist_common.records import Command, Safety
from assist_common.standard import Twist
from assist_common.states import Grip, JogFrame, PathState
from assist_robot.arm.body import Body, Stance
from assist_robot.arm.limits import within_box, within_speeds
from assist_robot.arm.step import Step
from assist_robot.arm.stillness import Stillness
from assist_robot.arm.wrist import Wrist

TWIST_S = 0.01  # A review sooner than this after a twist sends no other.
ZEROS_S = 0.1
SILENT_S = 1.0  # A step ends when its sender has been silent for so long.
LATE_ORDER_S = 0.5  # Beyond the usual round trip of the sender's link.
TOO_FAST = 1.5  # Times a limit.
MAX_NUMBER = 1e6


class Outlet(Protocol):
    """The arm's own controllers."""

    @property
    def fault(self) -> str:
        """Why they cannot take a velocity; empty if they can."""

    def move(self, velocity: Array) -> None: ...

    def grip(self, grip: Grip) -> None:
        """Raises `RefusedError` if the gripper cannot be told. Nothing is ever sent later."""


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What the router allows just now."""

    barred: str = "Nobody has control of the arm"  # Empty if the holder may move it.
    halted: bool = False
    by_sight: bool = False  # The holder works by the wrist camera.
    round_trip_s: float = 0.0


def flaw_of(command: Command) -> str:
    """What is wrong with the fields that are for an arm."""
    if len(command.jog) not in (0, 6) or len(command.target) not in (0, 3):
        return "needs 6 numbers in jog and 3 in target, or none"
    if not all(abs(number) < MAX_NUMBER for number in (*command.jog, *command.target)):
        return "holds a jog or a target that is not finite"
    if command.frame not in ("", *JogFrame) or command.grip not in ("", *Grip):
        return f"needs a frame of {', '.join(JogFrame)}, and a grip of {', '.join(Grip)}, or none"
    return ""


class ArmGuard:
    """A velocity is worked out afresh at each `review`, for as long as its command is fresh.

    A grip or a step is an *order*. It must repeat `token`, which changes with each order and
    whenever control does or its holder falls silent. So none counts twice, or after a stop or an
    outage, or with another router.

    At rest it sends nothing. Humble's Servo answers a zero with the last position that it
    commanded, which would throw back an arm that a planner has moved since.
    """

    def __init__(self, arm: Arm, limits: Safety, outlet: Outlet, *, checks_speed: bool) -> None:
        self.body = Body(arm)
        self.wrist = Wrist(arm, self.body)
        self.stillness = Stillness()
        self.terms = Terms()
        self.token = uuid.uuid4().hex
        self.step: Step | None = None
        self.grip = self.step_state = self.note = self.tripped = ""
        self.stale = False
        self.velocity: Array = np.zeros(6)  # What the tool was last told, along the base's axes.
        self.arm, self._limits, self._outlet = arm, limits, outlet
        self._checks_speed = checks_speed
        self._command = Command()
        self._jog = np.zeros(6)  # Along the axes of the command's frame.
        self._input_s = self._moved_s = self._sent_s = -math.inf
        self._owes_zeros = False

    @property
    def driven(self) -> bool:
        return self.step is not None or bool(self._jog.any())

    @property
    def active(self) -> bool:
        """Whether it needs a `review` at the rate at which Servo needs commands."""
        return self.driven or self._owes_zeros

    @property
    def delay_share(self) -> float:
        return delay_share(self.terms.round_trip_s, self.arm.speed_mps, self.arm.blind_m)

    def held(self, steady_s: float) -> str:
        """Why the arm may not move; empty if it may."""
        why = self.terms.barred or self.body.fault(steady_s) or self._outlet.fault or self.tripped
        if not why and not self._sight_share(steady_s):
            return self.wrist.watch.fault or "The wrist camera's picture is too old"
        return why

    def alarms(self, steady_s: float) -> list[str]:
        moving = ["is MOVING under a stop, by its joints"] * self.stillness.broken(steady_s)
        return [*moving, f"is held: {_in_a_sentence(self.tripped)}"] if self.tripped else moving

    def stop(self, why: str, steady_s: float) -> None:
        """Control has changed. The gripper is told nothing, so it keeps what it holds."""
        self.step_state = self.note = self.tripped = ""
        self.token, self.stale, self._command = uuid.uuid4().hex, False, Command()
        self._rest(why)
        self._send(np.zeros(6), steady_s)

    def hear(self, command: Command, late_s: float, steady_s: float) -> None:
        """The holder's, which has no `flaw_of` and is newer than all before it."""
        arm, age_s = self.arm, max(command.input_age_s, 0.0)
        self._command, self.stale = command, age_s >= STALE_INPUT_S
        if age_s < SILENT_S:
            self._input_s = max(self._input_s, steady_s - age_s)
        shares = np.clip(command.jog, -1, 1) if command.jog and not self.stale else np.zeros(6)
        if shares.any() and not self._jog.any():
            self.note = ""
        self._jog = shares * np.repeat([arm.speed_mps, arm.turn_rps], 3)
        if (command.grip or command.target) and command.token == self.token and not self.stale:
            self._take_order(command, late_s, steady_s)
        if self._jog.any():
            self._end_step(PathState.FAILED, "The step ended: the arm was jogged")
        elif age_s >= SILENT_S:
            self._end_step(PathState.FAILED, "The step ended: its sender let go")
        self._tick(steady_s)

    def shares_of(self, twist: Twist) -> tuple[float, ...]:
        """The jog that a program's twist for Servo comes to. Raises `RefusedError`."""
        pose, arm = self.body.pose(twist.frame), self.arm
        if not all(abs(number) < MAX_NUMBER for number in (*twist.linear, *twist.angular)):
            raise RefusedError("holds a number that is not finite")
        if pose is None:
            raise RefusedError(f"is in {twist.frame!r:.70}, which is no link on {arm.base_frame}")
        linear, angular = pose[:3, :3] @ twist.linear, pose[:3, :3] @ twist.angular
        velocity = np.concatenate([linear + np.cross(angular, self._lever()), angular])
        allowed = within_speeds(velocity, arm.speed_mps, arm.turn_rps)
        return tuple((allowed / np.repeat([arm.speed_mps, arm.turn_rps], 3)).tolist())

    def review(self, terms: Terms, steady_s: float) -> None:
        """Call it often. It sends a twist when one is due."""
        self.terms, stance = terms, self.body.stance if terms.halted else None
        self.stillness.note(stance.positions if stance else (), steady_s, halted=terms.halted)
        if (
            -math.inf < self._input_s + SILENT_S <= steady_s
        ):  # What was held up meanwhile must not count.
            self.token, self._input_s = uuid.uuid4().hex, -math.inf
        if steady_s - self._sent_s >= TWIST_S:
            self._tick(steady_s)

    def _tick(self, steady_s: float) -> None:
        if self.active:
            self._send(self._velocity(steady_s), steady_s)

    def _velocity(self, steady_s: float) -> Array:
        if self._jog.any() and steady_s - self._input_s >= STALE_INPUT_S:
            self._jog, self.stale = np.zeros(6), True
        if self.driven and self._checks_speed:
            self._check_speed()
        held, stance = self.held(steady_s), self.body.stance
        if held or stance is None:
            self._rest(held)
            return np.zeros(6)
        sight = self._sight_share(steady_s)
        if self.step:
            wanted = self._follow(self.step, stance, sight, steady_s)
        else:
            wanted = self._jogged(stance) * sight * self.delay_share
        return within_box(wanted, stance.place, self.arm, self.body.age_s(steady_s))

    def _jogged(self, stance: Stance) -> Array:
        frame, pose = self._command.frame, np.eye(4)
        if frame == JogFrame.TOOL:
            pose = stance.tool
        elif frame == JogFrame.CAMERA and self._jog.any():
            if (camera := self.wrist.pose) is None:
                self.note = f"It cannot jog in the camera's frame: {self.wrist.unplaced}"
                return np.zeros(6)
            pose = camera
        along_base = (self._jog.reshape(2, 3) @ pose[:3, :3].T).ravel()
        return within_speeds(along_base, self.arm.speed_mps, self.arm.turn_rps)

    def _follow(self, step: Step, stance: Stance, share: float, steady_s: float) -> Array:
        try:
            if steady_s - self._input_s >= SILENT_S:
                raise RefusedError("its sender fell silent")
            if not step.arrived(stance.place):
                return step.velocity(stance.place, share, steady_s)
            self._end_step(PathState.ARRIVED, "")
        except RefusedError as error:
            self._end_step(PathState.FAILED, f"The step ended: {error}")
        return np.zeros(6)

    def _take_order(self, command: Command, late_s: float, steady_s: float) -> None:
        self.token, self.note, stance = uuid.uuid4().hex, "", self.body.stance
        if command.target:
            self.step, self.step_state = None, PathState.FAILED
        try:
            if (held := self.held(steady_s)) or stance is None:
                raise RefusedError(_in_a_sentence(held))
            if late_s > LATE_ORDER_S:
                raise RefusedError(f"it came {late_s:.1f} s late")
            target = np.array(command.target)
            step = Step(self.arm, stance.place, target, steady_s) if command.target else None
            if command.grip:
                self._outlet.grip(Grip(command.grip))
                self.grip = command.grip
            if step:
                self.step, self.step_state = step, PathState.FOLLOWING
        except RefusedError as error:
            self.note = f"The {'step' if command.target else 'grip'} was refused: {error}"

    def _check_speed(self) -> None:
        """The last defence against a controller that takes other units than it seems to."""
        arm, (speed_mps, turn_rps) = self.arm, self.body.speeds()
        if speed_mps > TOO_FAST * arm.speed_mps or turn_rps > TOO_FAST * arm.turn_rps:
            self.tripped = (
                f"The tool moved at {speed_mps:.2f} m/s and {turn_rps:.2f} rad/s, past its limits; "
                "check its controller's units, and tip_frame"
            )

    def _sight_share(self, steady_s: float) -> float:
        if not self.terms.by_sight:
            return 1.0
        age_s = max(self.wrist.watch.age_s(steady_s), self._command.picture_age_s)
        return speed_share(age_s, self._limits, creep=self._command.creep)

    def _rest(self, why: str) -> None:
        self._jog = np.zeros(6)
        self._end_step(PathState.FAILED, f"The step ended: {_in_a_sentence(why)}")

    def _end_step(self, state: PathState, note: str) -> None:
        if self.step:
            self.step, self.step_state, self.note = None, state, note

    def _lever(self) -> Array:
        """From the link about which the controller turns, to the tool."""
        stance, frame = self.body.stance, self.arm.tip_frame
        tip = self.body.pose(frame) if frame else None
        return np.zeros(3) if stance is None or tip is None else stance.place - tip[:3, 3]

    def _send(self, velocity: Array, steady_s: float) -> None:
        self.velocity = velocity
        if velocity.any():
            self._moved_s, self._owes_zeros = steady_s, True
        if self._owes_zeros:
            linear, angular = velocity[:3], velocity[3:]
            self._outlet.move(np.concatenate([linear - np.cross(angular, self._lever()), angular]))
            self._sent_s, self._owes_zeros = steady_s, steady_s - self._moved_s < ZEROS_S


def _in_a_sentence(text: str) -> str:
    return text[:1].lower() + text[1:]
