"""Gives ros_gz the topics that the bridge to Jetty has."""

import math
import subprocess
import sys
from functools import partial
from typing import Any

from rosgraph_msgs.msg import Clock

from assist_common import topics
from assist_common.ros import wire
from assist_common.ros.connections import Sampler
from assist_common.ros.node import run_node
from assist_sim.bridges.relayed import RelayedBridge
from assist_sim.ros_gz import GAZEBO_CLOCK, place_command
from assist_sim.world.motion import JUMP_MPS, SENSOR_HZ, Placement


class RosGzBridge(RelayedBridge):
    def __init__(self) -> None:
        super().__init__("sim_bridge")
        self._send_clock = self.create_publisher(Clock, "/clock", 1).publish
        self._ticks: dict[str, int] = {}
        self._imus: dict[str, Any] = {}
        for rover in self.rovers:
            wire.subscribe(self, topics.IMU.of(rover), partial(self._imus.__setitem__, rover))
        sampler = Sampler()  # Gazebo's own clock comes at every step, paused or not.
        wire.subscribe(self, GAZEBO_CLOCK, self.hear_simulator, sampler)
        wire.every(self, 0.2, sampler.arm)

    def place(self, rover: str, where: Placement) -> None:
        """It is not waited for: sim/truth shows the result."""
        subprocess.Popen(place_command(rover, where), stdout=subprocess.DEVNULL)

    def on_truth(self, rover: str, truth: Any) -> None:
        stamp, twist = truth.header.stamp, truth.twist.twist
        if rover == self.rovers[0]:
            self._send_clock(Clock(clock=stamp))
        tick = stamp.sec * SENSOR_HZ + stamp.nanosec * SENSOR_HZ // 10**9
        if tick == self._ticks.get(rover) or rover not in self._imus:
            return
        self._ticks[rover] = tick
        if math.hypot(twist.linear.x, twist.linear.y, twist.linear.z) > JUMP_MPS:
            twist.linear.x = twist.linear.y = twist.linear.z = 0.0
        twist.angular = self._imus[rover].angular_velocity
        self.publish_truth(rover, truth)


def main() -> int:
    return run_node(RosGzBridge)


if __name__ == "__main__":
    sys.exit(main())
