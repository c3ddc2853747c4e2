"""A six-jointed arm that follows twists with a lag, and an operator who works it."""

import itertools
import math
from collections import deque
from dataclasses import replace

import numpy as np

from assist_common import topics
from assist_common.arm import topics as arm_topics
from assist_common.arm.kinematics import Chain
from assist_common.records import Command, HelpRequest, Presence, Reply, Stop
from assist_common.standard import Joints, Twist
from support.router_rig import GREY
from support.selector_bench import make_mission

_JOINTS = (  # Name, parent, child, origin, axis.
    ("mount", "base_link", "arm_base", 'xyz="0.1 0 0.2"', ""),
    ("pan", "arm_base", "l1", 'xyz="0 0 0.3"', "0 0 1"),
    ("lift", "l1", "l2", "", "0 1 0"),
    ("elbow", "l2", "l3", 'xyz="0.4 0 0"', "0 1 0"),
    ("twist", "l3", "l4", 'xyz="0.4 0 0"', "1 0 0"),
    ("bend", "l4", "l5", "", "0 1 0"),
    ("spin", "l5", "flange", 'xyz="0.05 0 0"', "1 0 0"),
    ("to_tool", "flange", "tool", f'xyz="0.15 0 0" rpy="0 {math.pi / 2} 0"', ""),
    ("to_eye", "tool", "eye", f'xyz="0.05 0 -0.1" rpy="0 0 {math.pi / 2}"', ""),
)
URDF = '<robot name="r"><link name="base_link"/>{}</robot>'.format(
    "".join(
        f'<link name="{child}"/><joint name="{name}" type="{"revolute" if axis else "fixed"}">'
        f'<parent link="{parent}"/><child link="{child}"/><origin {origin}/>'
        f'<axis xyz="{axis or "1 0 0"}"/><limit lower="-3" upper="3" effort="1" velocity="1"/>'
        "</joint>"
        for name, parent, child, origin, axis in _JOINTS
    )
)
READY = (0.0, -1.0, 1.5, 0.0, math.pi / 2 - 0.5, 0.0)  # The tool points down, at 0.57, 0, 0.24.
ARM = {
    "base_frame": "arm_base",
    "tool_frame": "tool",
    "tip_frame": "flange",
    "box_m": [0.45, -0.15, 0.1, 0.65, 0.15, 0.35],
    "camera": {"topic": "wrist/image_raw", "fov_rad": 1.0},
    "camera_frame": "eye",
    "gripper": {"topic": "fingers/commands", "joint": "finger", "open": 0.04},
}
GOAL = {"name": "g", "tasks": [{"name": "t", "subtasks": [{"type": "sample_pickup"}]}]}
TICK_S = 0.02
TIMEOUT_S = 0.1


def _image(frame):
    layout = {key: getattr(frame, key) for key in ("width", "height", "step", "encoding")}
    return {**layout, "data": frame.data}


class LaggingArm:
    """As Servo does, it turns about the flange, scales a twist, and drops one with an old stamp.

    Its clock is `lead_s` ahead of the bus's. Its fingers stop on an object of `object_m`.
    """

    def __init__(self, bus, arm, *, lead_s=0.0, delay_s=0.1, lag_s=0.1):
        self.bus, self.lead_s, self.delay_s, self.lag_s = bus, lead_s, delay_s, lag_s
        self.angles, self.finger, self.object_m = np.array(READY), 0.04, 0.02
        self.scales, self.blocked, self.reports, self.picture = (1.0, 1.0), False, True, GREY
        self.twists, self.grips, self.places = [], [], []
        self._flange, self._tool = (Chain(URDF, "arm_base", link) for link in ("flange", "tool"))
        self._velocity, self._wanted, self._ticks = np.zeros(6), deque(), itertools.count()
        bus.subscribe(arm_topics.twist(arm), self.twists.append)
        if arm.gripper.topic:
            bus.subscribe(arm_topics.gripper(arm.gripper.topic), self.grips.extend)
        self.describe = bus.publisher(arm_topics.description(arm))
        self.send_joints = bus.publisher(arm_topics.joints(arm))
        self._show = bus.publisher(replace(topics.CAMERA, name=arm.camera.topic, fields=_image))
        bus.every(TICK_S, self._tick)

    @property
    def pose(self):
        return self._tool.pose(self.angles)

    @property
    def place(self):
        return self.pose[:3, 3]

    def _tick(self):
        now_s, twist = self.bus.now_s() + self.lead_s, self.twists[-1] if self.twists else Twist()
        fresh = now_s - twist.stamp_s < TIMEOUT_S and not self.blocked
        wanted = np.array([*twist.linear, *twist.angular]) * np.repeat(self.scales, 3)
        self._wanted.append(wanted * fresh)
        if len(self._wanted) * TICK_S > self.delay_s:
            self._velocity += (self._wanted.popleft() - self._velocity) * TICK_S / self.lag_s
        if np.abs(self._velocity).max() > 1e-7:
            self.angles += (
                np.linalg.solve(self._flange.jacobian(self.angles), self._velocity) * TICK_S
            )
            self.places.append(self.place)
        if self.grips:
            self.finger += np.clip(max(self.grips[-1], self.object_m) - self.finger, -0.002, 0.002)
        if self.reports:
            names, at = (*self._tool.names, "finger"), (*self.angles.tolist(), float(self.finger))
            self.send_joints(Joints(stamp_s=now_s, names=names, positions=at))
        if self.picture and next(self._ticks) % 5 == 0:
            self._show(self.picture)


class Hand:
    """The operator `name`, whose console sends `fields` 20 times a second while it is `sending`."""

    def __init__(self, rig, rover, name="a"):
        self.rig, self.rover, self.name = rig, rover, name
        self.fields, self.sending, self.lease_id = {}, True, 0
        self.states, self.boards = rig.listen(topics.ARM_STATE.of(rover)), rig.listen(topics.BOARD)
        self.safeties = rig.listen(topics.SAFETY.of(rover))
        self.send = rig.publisher(topics.OPERATOR_COMMAND.of(rover))
        self.reply, present = rig.publisher(topics.REPLIES), rig.publisher(topics.PRESENCE)
        self._stop, self._numbers = rig.publisher(topics.STOP), itertools.count(1)
        rig.bus.every(0.5, lambda: present(Presence(operator=name, available=True)))
        rig.bus.every(0.05, lambda: self.sending and self.lease_id and self.send(self.command()))

    @property
    def state(self):
        return self.states[-1]

    def command(self, **fields):
        own = {"sender": self.name, "lease_id": self.lease_id, "sequence": next(self._numbers)}
        return Command(**{**own, **self.fields, **fields})

    def ticket(self, state):
        def found():
            return self.boards and next((t for t in self.boards[-1].tickets if t.state == state), 0)

        return self.rig.wait_until(found, f"a ticket that is {state}")

    def accept(self):
        self.reply(
            Reply(operator=self.name, lease_id=self.ticket("offered").lease_id, answer="accept")
        )
        self.lease_id = self.ticket("leased").lease_id

    def order(self, **fields):
        """Repeats it until the router has taken it, and returns the state that says so."""
        token, before = self.state.token, self.fields
        self.fields = {**before, **fields, "token": token}
        self.rig.wait_until(lambda: self.state.token != token, "the order to be taken")
        self.fields = before
        return self.state

    def jog(self, seconds, *shares, **fields):
        self.fields = {"jog": (*map(float, shares), *[0.0] * (6 - len(shares))), **fields}
        self.rig.wait(seconds)
        self.fields = {}

    def stop(self):
        self._stop(Stop(owner=self.name, rover=self.rover))


class ArmStack(Hand):
    """A selector, and the router of a robot with an arm."""

    def __init__(self, rig, arm=(), services=None, rover=(), **motion):
        entry = {"id": "r1", "external": True, "cameras": [], "arm": {**ARM, **dict(arm)}}
        more = {} if dict(rover).get("external", True) else {"goals": [GOAL]}
        self.mission = make_mission(["a"], [{**entry, **dict(rover)}], **more)
        self.services = services
        self.selector = rig.start_node("selector", self.mission)
        self.arm = LaggingArm(rig.node_bus("servo_node"), self.mission.rovers[0].arm, **motion)
        self.arm.describe(URDF)
        self.speeds = rig.listen(topics.CMD_VEL.of("r1"))
        super().__init__(rig, "r1")
        self.start_router()
        rig.wait_until(lambda: self.safeties and self.safeties[-1].knows_stops, "the router")

    def start_router(self):
        self.router = self.rig.start_node("control_router", self.mission, self.services, rover="r1")

    def lease(self, *modes, task_type="pick"):
        request = HelpRequest(id="q", rover="r1", task_type=task_type, modes=modes or ("arm",))
        self.rig.publisher(topics.REQUESTS)(request)
        self.accept()
        self.rig.wait(0.5)
        return self
