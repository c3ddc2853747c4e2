"""What a robot's arm lacks, as its router would find it. Nothing is moved, or started."""

import math
from collections.abc import Iterator
from functools import partial

from assist_common.arm import topics
from assist_common.bus.base import Bus
from assist_common.bus.services import Services
from assist_common.findings import Finding
from assist_common.mission.arm import Arm, Gripper
from assist_common.standard import Joints
from assist_robot.arm.body import STALE_S, Body, Stance
from assist_robot.arm.gripper import SINGLE, GripperLink
from assist_robot.arm.limits import beyond_m
from assist_robot.arm.servo import Servo
from assist_robot.arm.wrist import Wrist
from assist_robot.bus_graph import BusGraph
from assist_robot.camera_info import info_topic
from assist_robot.wiring import arm_wiring_of

LOOK_S = 0.25
SETTLE_S = 1.0  # Gaps in the first joint states come of discovery.


class ArmCheck:
    """Let its bus run for a few seconds, and then ask for the `findings`."""

    def __init__(self, bus: Bus, services: Services | None, arm: Arm) -> None:
        self._bus, self._arm, self._body = bus, arm, Body(arm)
        self._wrist = Wrist(arm, self._body)
        self._servo = Servo(bus, services, topics.twist(arm))
        self._gripper = GripperLink(bus, services, arm.gripper) if arm.gripper else None
        self._first_s, self._gap_s = math.inf, 0.0
        bus.subscribe(topics.description(arm), self._body.hear_urdf)
        bus.subscribe(topics.joints(arm), self._hear_joints)
        bus.subscribe(info_topic(arm.camera.topic), partial(setattr, self._wrist, "heard"))
        bus.every(LOOK_S, self._look)

    def findings(self) -> Iterator[Finding]:
        arm, bus = self._arm, self._bus
        yield self._listener()
        for fault in arm_wiring_of(arm, BusGraph(bus), bus.resolve).faults():
            yield Finding("arm wiring", "wrong", f"{fault}; see docs/arm.md#your-own-programs")
        if (fault := self._body.fault(bus.steady_s())) or not (stance := self._body.stance):
            yield Finding("arm", "missing", fault)
        else:
            yield from self._placed(stance)
        if arm.gripper and self._gripper:
            yield self._fingers(arm.gripper, self._gripper)

    def _look(self) -> None:
        self._servo.survey()
        if self._gripper:
            self._gripper.fault()

    def _hear_joints(self, joints: Joints) -> None:
        steady_s = self._bus.steady_s()
        if steady_s - self._first_s > SETTLE_S:
            self._gap_s = max(self._gap_s, self._body.age_s(steady_s))
        self._body.hear_joints(joints, steady_s)
        if not self._body.fault(steady_s):
            self._first_s = min(self._first_s, steady_s)

    def _listener(self) -> Finding:
        servo, topic = self._servo, self._arm.twist_topic
        if fault := servo.fault or servo.start_fault():
            return Finding("servo", "wrong", fault)
        if not servo.node:
            plain = f"what hears {topic} is not MoveIt Servo, so it is sent m/s and rad/s"
            return Finding("servo", "note", f"{plain}; it must stop by itself when twists cease")
        units = f"{servo.units.speed_mps:g} m/s and {servo.units.turn_rps:g} rad/s"
        return Finding("servo", "ok", f"{servo.node} hears {topic}, and takes 1 for {units}")

    def _placed(self, stance: Stance) -> Iterator[Finding]:
        arm, place = self._arm, ", ".join(f"{each:.3f}" for each in stance.place)
        where = (
            f"{len(stance.positions)} joints put {arm.tool_frame} at {place} on {arm.base_frame}"
        )
        if beyond_m(stance.place, arm) > 0:
            yield Finding("arm", "note", f"{where}, outside box_m, so it can only be jogged in")
        else:
            yield Finding("arm", "ok", where)
        if self._gap_s > STALE_S:
            gap = f"its joints were silent for {self._gap_s:.2f} s, and {STALE_S} s holds the arm"
            yield Finding("arm", "wrong", f"{gap}; publish them more often")
        if self._servo.node and not arm.tip_frame:
            why = f"Servo is taken to turn about {arm.tool_frame}"
            yield Finding("tip_frame", "note", f"{why}; if its group ends at another link, name it")
        lost = "so operators cannot click a target"
        if self._wrist.pose is None:
            yield Finding("wrist camera", "note", f"{self._wrist.unplaced}; until then, {lost[3:]}")
        elif not (arm.camera.fov_rad or self._wrist.info.lens):
            yield Finding(
                "wrist camera", "note", f"no camera_info gives a lens, {lost}; set fov_rad"
            )

    def _fingers(self, gripper: Gripper, link: GripperLink) -> Finding:
        if fault := link.fault():
            return Finding("gripper", "missing", fault)
        if gripper.joint and self._body.position(gripper.joint) is None:
            return Finding("gripper", "wrong", f"the joint states have no {gripper.joint}")
        if link.kind == SINGLE and not gripper.max_effort:
            why = "with a max_effort of 0, a controller on an effort interface does not move"
            return Finding("gripper", "note", why)
        return Finding("gripper", "ok", f"{gripper.action or gripper.topic} takes its orders")
