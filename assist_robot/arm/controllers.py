"""Where an arm's velocities and grips go: to its own controllers, in their units."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from assist_common.arm import topics
from assist_common.arm.kinematics import Array
from assist_common.bus.base import Bus
from assist_common.bus.services import Services
from assist_common.errors import RefusedError
from assist_common.mission.arm import Arm
from assist_common.standard import Twist
from assist_common.states import Grip
from assist_robot.arm.gripper import GripperLink
from assist_robot.arm.servo import Servo

PAUSE_S = 0.1  # After so long with no twist, another program may have moved the arm.
TAKEN_S = 0.2  # By then Servo has surely worked out a position from a move's twists.
NEARLY_ZERO = 1e-9


class Controllers:
    """`robot_time_s` gives a twist's stamp. A simulated arm is never looked for on the graph."""

    def __init__(
        self,
        bus: Bus,
        services: Services | None,
        arm: Arm,
        robot_time_s: Callable[[], float],
        *,
        simulated: bool,
    ) -> None:
        self.servo = Servo(bus, services, topics.twist(arm))
        self.gripper = GripperLink(bus, services, arm.gripper) if arm.gripper else None
        self._frame, self._robot_time_s = arm.base_frame, robot_time_s
        self._publish = bus.publisher(topics.twist(arm))
        self._simulated, self._gripper_fault = simulated, ""
        self._steady_s = bus.steady_s
        self._began_s = self._sent_s = -math.inf
        self.survey()

    @property
    def fault(self) -> str:
        return self.servo.fault

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.gripper and self.gripper.rejected:
            return (*self.servo.warnings, "The gripper rejected the order")
        unreached = ("The gripper cannot be reached",) if self._gripper_fault else ()
        return (*self.servo.warnings, *unreached)

    def survey(self) -> None:
        if not self._simulated:
            self.servo.survey()
            self._gripper_fault = self.gripper.fault() if self.gripper else ""

    def in_speeds(self, twist: Twist) -> Twist:
        """Of one that a program has made for Servo."""
        return self._twist(np.array([*twist.linear, *twist.angular]) * self._scales, twist)

    def move(self, velocity: Array) -> None:
        """Servo reads only the newest twist in each period, so it may miss a brief move.

        A zero could then throw the arm back to where Servo last left it. Any other twist is
        followed from where the arm is.
        """
        command, steady_s = velocity / self._scales, self._steady_s()
        if steady_s - self._sent_s > PAUSE_S:
            self._began_s = steady_s
        self._sent_s = steady_s
        if self.servo.repeats_for_zero and not command.any() and steady_s - self._began_s < TAKEN_S:
            command[0] = NEARLY_ZERO
        command /= max(1.0, float(np.abs(command).max()) / self.servo.units.most)
        self._publish(self._twist(command, Twist(stamp_s=self._robot_time_s(), frame=self._frame)))

    def grip(self, grip: Grip) -> None:
        if self.gripper is None:
            raise RefusedError("this arm has no gripper")
        if not self._simulated and (fault := self.gripper.fault()):
            raise RefusedError(fault)
        self.gripper.send(grip)

    @property
    def _scales(self) -> Array:
        return np.repeat([self.servo.units.speed_mps, self.servo.units.turn_rps], 3)

    @staticmethod
    def _twist(six: Array, like: Twist) -> Twist:
        x, y, z, roll, pitch, yaw = six.tolist()
        return replace(like, linear=(x, y, z), angular=(roll, pitch, yaw))
