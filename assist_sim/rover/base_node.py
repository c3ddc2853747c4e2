"""The rover's simulated hardware: the drive, the position fix and the arm."""

import math
import sys
from typing import Any

from geometry_msgs.msg import Twist

from assist_common import steady, topics
from assist_common.pose import pose_of
from assist_common.records import ToolCommand
from assist_common.ros import wire
from assist_common.ros.node import AssistNode, run_node
from assist_common.seeds import generator
from assist_common.subtasks import current_subtask
from assist_sim.rover.arm import Arm
from assist_sim.rover.drive import HEADING_ERROR_RAD, POSE_ERROR_M, WATCHDOG_S, Drive, PoseError
from assist_sim.site import site_for

TICK_S = 0.05
REPEAT_S = 0.1
IDLE_REPEAT_S = 0.5


class BaseNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("base")
        rover = self.mission.rover(self.setting("rover", "rover_1", "The rover's id."))
        self._rover = rover.id
        self._site = site_for(self.mission)
        self._error = PoseError(generator(self.mission.seed, rover.id, "pose"))
        self._drive = Drive()
        self._arm = Arm()
        self._truth_s = math.inf
        self._tool_heard_s = math.inf
        self._sent = (0.0, 0.0)
        self._sent_s = -math.inf
        self._send_wheels = wire.publisher(self, topics.WHEELS.of(rover.id))
        self._send_odometry = wire.publisher(self, topics.ODOM.of(rover.id))
        self._send_tool = wire.publisher(self, topics.TOOL_STATE.of(rover.id))
        if rover.cmd_vel_stamped:
            topic = topics.CMD_VEL_STAMPED.of(rover.id)
            wire.subscribe(self, topic, lambda stamped: self._on_velocity(stamped.twist))
        else:
            wire.subscribe(self, topics.CMD_VEL.of(rover.id), self._on_velocity)
        wire.subscribe(self, topics.TRUTH.of(rover.id), self._on_truth)
        wire.subscribe(self, topics.TOOL_COMMAND.of(rover.id), self._on_tool_command)
        wire.subscribe(self, topics.CONTROL.of(rover.id), self._arm.on_control)
        wire.subscribe(
            self, topics.PLAN.of(rover.id), lambda plan: self._arm.on_subtask(current_subtask(plan))
        )
        wire.every(self, TICK_S, self._tick)
        self._tick()

    def close(self) -> None:
        self._send_wheels(Twist())

    def _on_velocity(self, twist: Any) -> None:
        self._drive.command(twist.linear.x, twist.angular.z, steady.now_s())
        self._turn_wheels()

    def _on_tool_command(self, command: ToolCommand) -> None:
        self._tool_heard_s = steady.now_s()
        self._arm.on_command(command, self.now_s())

    def _on_truth(self, odometry: Any) -> None:
        pose = pose_of(odometry)
        if not math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):
            return
        self._drive.roll(self._site.softness_at(pose.x_m, pose.y_m), pose.stamp_s - self._truth_s)
        self._truth_s = pose.stamp_s
        _displace(odometry, *self._error.at(pose.x_m, pose.y_m, pose.stamp_s))
        odometry.header.frame_id = f"{self._rover}/odom"
        odometry.child_frame_id = f"{self._rover}/base_link"
        self._send_odometry(odometry)
        if state := self._arm.report(self.now_s()):
            self._send_tool(state)

    def _tick(self) -> None:
        if steady.now_s() - self._tool_heard_s > WATCHDOG_S:
            self._tool_heard_s = math.inf
            self._arm.on_command(ToolCommand(), self.now_s())
        self._turn_wheels()

    def _turn_wheels(self) -> None:
        steady_s = steady.now_s()
        wheels = self._drive.wheels(steady_s)
        repeat_s = REPEAT_S if any(wheels) else IDLE_REPEAT_S
        if wheels != self._sent or steady_s - self._sent_s >= repeat_s:
            self._sent, self._sent_s = wheels, steady_s
            twist = Twist()
            twist.linear.x, twist.angular.z = wheels
            self._send_wheels(twist)


def _displace(odometry: Any, east_m: float, north_m: float, yaw_rad: float) -> None:
    place, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    place.x += east_m
    place.y += north_m
    c, s = math.cos(yaw_rad / 2), math.sin(yaw_rad / 2)
    q.x, q.y, q.z, q.w = c * q.x - s * q.y, c * q.y + s * q.x, c * q.z + s * q.w, c * q.w - s * q.z
    covariance = odometry.pose.covariance
    covariance[0] = covariance[7] = POSE_ERROR_M**2 / 2
    covariance[35] = HEADING_ERROR_RAD**2 / 2


def main() -> int:
    return run_node(BaseNode)


if __name__ == "__main__":
    sys.exit(main())
