"""Gives ros_gz the topics that the bridge to Jetty has."""

import math
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from assist_common import topics
from assist_common.bus.part import Host
from assist_common.pose import Pose
from assist_common.standard import Imu, quaternion_of, vector_of
from assist_sim.arm.layout import links_on_map
from assist_sim.bridges.relayed import RelayedBridge
from assist_sim.ros_gz import (
    GAZEBO_CLOCK,
    GAZEBO_PROPS,
    add_command,
    motor_topic,
    place_command,
    remove_command,
)
from assist_sim.world.arm_design import MOTORS
from assist_sim.world.motion import JUMP_MPS, SENSOR_HZ, Placement


class RosGzBridge(RelayedBridge):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._send_clock = self.bus.publisher(topics.CLOCK)
        self._ticks: dict[str, int] = {}
        self._imus: dict[str, Imu] = {}
        for rover in self.rovers:
            self.bus.subscribe(topics.IMU.of(rover), partial(self._imus.__setitem__, rover))
        self.bus.subscribe(GAZEBO_CLOCK, self.hear_simulator, 0.2)  # It comes even while paused.
        self._motors = {
            (rover, motor.name): self.bus.publisher(motor_topic(rover, motor.name))
            for rover in self.arms
            for motor in MOTORS
        }
        for rover in self.arms:
            self.bus.subscribe(GAZEBO_PROPS.of(rover), partial(self._on_props, rover))

    def place(self, rover: str, where: Placement) -> None:
        _start(place_command(rover, where))

    def hold(self, rover: str, targets: Mapping[str, float]) -> None:
        for name, target in targets.items():
            self._motors[rover, name](target)

    def add_model(self, name: str, sdf: str) -> None:
        _start(add_command(sdf))

    def remove_model(self, name: str) -> None:
        _start(remove_command(name))

    def _on_props(self, rover: str, message: Any) -> None:
        poses = {each.child_frame_id: each.transform for each in message.transforms}
        named = {
            n: (*vector_of(p.translation), *quaternion_of(p.rotation)) for n, p in poses.items()
        }
        self.arms[rover].stage.see(links_on_map(named))

    def on_truth(self, rover: str, truth: Pose) -> None:
        if rover == self.rovers[0]:
            self._send_clock(truth.stamp_s)
        tick = round(truth.stamp_s * 1e9) * SENSOR_HZ // 10**9
        if tick == self._ticks.get(rover) or rover not in self._imus:
            return
        self._ticks[rover] = tick
        if math.hypot(truth.speed_mps, truth.side_mps, truth.climb_mps) > JUMP_MPS:
            truth = replace(truth, speed_mps=0.0, side_mps=0.0, climb_mps=0.0)
        roll, pitch, turn = self._imus[rover].turning_rps
        self.publish_truth(rover, replace(truth, roll_rps=roll, pitch_rps=pitch, turn_rps=turn))


def _start(command: list[str]) -> None:
    """It is not waited for: the poses show the result."""
    subprocess.Popen(command, stdout=subprocess.DEVNULL)
