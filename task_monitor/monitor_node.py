"""The task monitor of one Mars rover."""

import math
import sys
from functools import partial
from typing import Any

from assist_common import steady, topics
from assist_common.client.help_client import HelpClient
from assist_common.pose import pose_of, tilt_of
from assist_common.records import ToolState
from assist_common.ros import wire
from assist_common.ros.node import OK, WARN, AssistNode, run_node
from task_monitor.monitor import Monitor

MOBILITY_PERIOD_S = 0.45
SILENCE_S = 5.0  # Of mission time without odometry, before it is reported.


class MonitorNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("task_monitor")
        rover = self.mission.rover(self.setting("rover", "rover_1", "The rover's id."))
        announce = wire.publisher(self, topics.VERDICT.of(rover.id))
        self._monitor = monitor = Monitor(rover.id, partial(HelpClient, self, rover.id), announce)
        self._mobility_s = -math.inf
        self._send_mobility = wire.publisher(self, topics.MOBILITY.of(rover.id))
        wire.subscribe(self, topics.PLAN.of(rover.id), monitor.on_plan)
        wire.subscribe(self, topics.CONTROL.of(rover.id), monitor.on_control)
        wire.subscribe(self, topics.TOOL_STATE.of(rover.id), self._on_tool)
        wire.subscribe(self, topics.ODOM.of(rover.id), self._on_odometry)
        wire.subscribe(self, topics.IMU.of(rover.id), self._on_imu)
        if rover.cmd_vel_stamped:
            topic = topics.CMD_VEL_STAMPED.of(rover.id)
            wire.subscribe(self, topic, lambda stamped: self._on_velocity(stamped.twist))
        else:
            wire.subscribe(self, topics.CMD_VEL.of(rover.id), self._on_velocity)
        wire.every(self, 1.0, self._check_odometry)

    def _on_velocity(self, twist: Any) -> None:
        self._monitor.senses.on_velocity(twist.linear.x, twist.angular.z, steady.now_s())

    def _on_tool(self, tool: ToolState) -> None:
        self._monitor.on_tool(tool)

    def _on_imu(self, imu: Any) -> None:
        self._monitor.senses.on_tilt(tilt_of(imu.orientation))

    def _on_odometry(self, odometry: Any) -> None:
        pose = pose_of(odometry)
        self._monitor.on_pose(pose, steady.now_s())
        if abs(pose.stamp_s - self._mobility_s) >= MOBILITY_PERIOD_S:
            self._mobility_s = pose.stamp_s
            self._send_mobility(self._monitor.senses.mobility())

    def _check_odometry(self) -> None:
        pose = self._monitor.senses.pose
        if pose is not None and self.now_s() - pose.stamp_s > SILENCE_S:
            self.diagnose("odometry", WARN, "silent; no failure can be detected")
        else:
            self.diagnose("odometry", OK, "arriving" if pose else "awaited")


def main() -> int:
    return run_node(MonitorNode)


if __name__ == "__main__":
    sys.exit(main())
