"""The task monitor of one Mars rover."""

import math
from functools import partial

from assist_common import robot_topics, topics
from assist_common.bus.part import Host, Part
from assist_common.pose import Pose
from assist_common.standard import OK, WARN, Velocity
from assist_selector.client.bus_client import BusClient
from task_monitor.monitor import Monitor

MOBILITY_PERIOD_S = 0.45
SILENCE_S = 5.0  # Of mission time without odometry, before it is reported.


class MonitorNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        rover = self.mission.rover(self.host.setting("rover", "rover_1", "The rover's id."))
        announce = self.bus.publisher(topics.VERDICT.of(rover.id))
        connect = partial(BusClient, self.bus, rover.id, log=host.log)
        self._monitor = monitor = Monitor(rover.id, connect, announce)
        self._mobility_s = -math.inf
        self._send_mobility = self.bus.publisher(topics.MOBILITY.of(rover.id))
        self.bus.subscribe(topics.PLAN.of(rover.id), monitor.on_plan)
        self.bus.subscribe(topics.CONTROL.of(rover.id), monitor.on_control)
        self.bus.subscribe(topics.TOOL_STATE.of(rover.id), monitor.on_tool)
        self.bus.subscribe(topics.ODOM.of(rover.id), self._on_odometry)
        self.bus.subscribe(
            topics.IMU.of(rover.id), lambda imu: monitor.senses.on_tilt(imu.tilt_rad)
        )
        self.bus.subscribe(robot_topics.cmd_vel(rover), self._on_velocity)
        self.bus.every(1.0, self._check_odometry)

    def _on_velocity(self, velocity: Velocity) -> None:
        self._monitor.senses.on_velocity(velocity.speed_mps, velocity.turn_rps, self.bus.steady_s())

    def _on_odometry(self, pose: Pose) -> None:
        self._monitor.on_pose(pose, self.bus.steady_s())
        if abs(pose.stamp_s - self._mobility_s) >= MOBILITY_PERIOD_S:
            self._mobility_s = pose.stamp_s
            self._send_mobility(self._monitor.senses.mobility())

    def _check_odometry(self) -> None:
        pose = self._monitor.senses.pose
        if pose is not None and self.now_s() - pose.stamp_s > SILENCE_S:
            self.diagnose("odometry", WARN, "silent; no failure can be detected")
        else:
            self.diagnose("odometry", OK, "arriving" if pose else "awaited")
