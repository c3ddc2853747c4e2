"""One robot's arm on its topics."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from assist_common import robot_topics, topics
from assist_common.arm import topics as arm_topics
from assist_common.bus.base import Bus
from assist_common.bus.reader import Reader, camera_source
from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.standard import Joints, Twist
from assist_common.states import Mode
from assist_robot.arm.controllers import Controllers
from assist_robot.arm.guard import ArmGuard
from assist_robot.arm.report import Reporter
from assist_robot.camera_info import INFO_S, info_topic
from assist_robot.camera_watch import PICTURE_S
from assist_robot.router import Router

JOINTS_S, IDLE_JOINTS_S = 0.015, 0.1  # Many drivers send 500 a second.
IDLE_STATE_S = 1.0
SETTLE_S = 2.0  # For so long after a move or a grip, the state is still told at each tick.
SURVEY_S = 0.5


class ArmPort:
    """`passed` is called after each of autonomy's twists, with what is wrong with it."""

    def __init__(
        self,
        bus: Bus,
        router: Router,
        guard: ArmGuard,
        controllers: Controllers,
        passed: Callable[[str], None],
    ) -> None:
        rover = router.rover
        self._router, self._guard, self._controllers = router, guard, controllers
        self._arm = guard.arm
        self._passed = passed
        self.looped = False  # Its own twists come back as autonomy's, so none of those may pass.
        self._bus, self._joints, self._lens = bus.branch(), bus.branch(), bus.branch()
        self._camera: Reader | None = None
        self._reporter = Reporter(rover.id, self._arm, guard)
        self._send_state = self._bus.publisher(topics.ARM_STATE.of(rover.id))
        self._gist = "", "", "", False
        self._told_s = self._joints_s = self._stirred_s = -math.inf
        self._bus.subscribe(arm_topics.description(self._arm), guard.body.hear_urdf)
        if name := self._arm.autonomy_topic:
            self._bus.subscribe(replace(arm_topics.TWIST, name=name), self._hear_twist)
        self._bus.every(SURVEY_S, controllers.survey)
        self.tick()

    def close(self) -> None:
        self._leave_camera()
        for closing in (self._bus, self._joints, self._controllers.servo):
            closing.close()

    def tick(self) -> None:
        """Ten times a second. The joints and the camera are heard only as much as is needed."""
        router, arm = self._router, self._arm
        busy = router.control.wants_arm or not router.rover.external
        if (every_s := JOINTS_S if busy or arm.autonomy_topic else IDLE_JOINTS_S) != self._joints_s:
            self._joints_s = every_s
            self._joints.close()
            self._joints.subscribe(arm_topics.joints(arm), self._hear_joints, every_s)
        if not router.needs_wrist_picture:
            self._leave_camera()
        elif self._camera is None:
            source = camera_source(robot_topics.cameras(router.rover)[-1])
            self._camera = Reader(self._bus, source, self._hear_picture, PICTURE_S)
            hear_info = partial(setattr, self._guard.wrist, "heard")
            self._lens.subscribe(info_topic(source.name), hear_info, INFO_S)
        steady_s = self._bus.steady_s()
        in_use = router.control.wants_arm or self._guard.driven
        if (
            in_use
            or steady_s - self._stirred_s < SETTLE_S
            or steady_s - self._told_s >= IDLE_STATE_S
        ):
            self._tell()

    def publish_change(self) -> None:
        guard, control = self._guard, self._router.control
        self._controllers.servo.want(started=control.mode == Mode.OPERATOR and not control.arm_bar)
        if self._gist != (guard.token, guard.step_state, guard.note, guard.driven):
            self._stirred_s = self._bus.steady_s()
            self._tell()

    def _tell(self) -> None:
        guard, self._told_s = self._guard, self._bus.steady_s()
        self._gist = guard.token, guard.step_state, guard.note, guard.driven
        state = self._reporter.state(self._controllers.warnings, self._told_s)
        self._send_state(replace(state, stamp_s=self._bus.now_s()))

    def _hear_joints(self, joints: Joints) -> None:
        self._guard.body.hear_joints(joints, self._bus.steady_s())
        self._router.life.note_life(self._bus.steady_s())

    def _hear_picture(self, picture: Frame | Packed) -> None:
        steady_s = self._bus.steady_s()
        robot_time_s = self._router.arm_time_s(self._bus.now_s(), steady_s)
        self._guard.wrist.watch.hear(picture, robot_time_s, steady_s)

    def _hear_twist(self, twist: Twist) -> None:
        bus, wanted = self._bus, self._controllers.in_speeds(twist)
        if not self.looped:
            hear = self._router.hear_arm_twist
            self._passed(hear(wanted, now_s=bus.now_s(), steady_s=bus.steady_s()))

    def _leave_camera(self) -> None:
        if self._camera:
            self._camera.close()
            self._lens.close()
            self._camera = None
