"""What the bridges to both simulators do on the ROS side."""

import math
from abc import ABC, abstractmethod
from functools import partial
from typing import Any

from std_msgs.msg import String

from assist_common import steady, topics
from assist_common.pulse import Sign
from assist_common.ros import wire
from assist_common.ros.node import ERROR, OK, AssistNode
from assist_sim.site import Pose, site_for
from assist_sim.site.picture import site_map
from assist_sim.world.description import Description
from assist_sim.world.motion import Placement, Wheels, placement

_START_S = 60.0  # Gazebo stalls after its first poses, while it loads the renderer.
_SILENCE_S = 5.0


class Bridge(AssistNode, ABC):
    """Publishes the map and descriptions, passes on commands, and stops silent wheels."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rovers = [rover.id for rover in self.mission.simulated_rovers]
        self._site = site_for(self.mission)
        self._wheels = {rover: Wheels() for rover in self.rovers}
        self._send_truth = {r: wire.publisher(self, topics.TRUTH.of(r)) for r in self.rovers}
        self._expected_s = steady.now_s() + _START_S
        for rover in self.rovers:
            wire.subscribe(self, topics.WHEELS.of(rover), partial(self._on_wheels, rover))
            wire.subscribe(self, topics.PLACE.of(rover), partial(self._on_place, rover))
            wire.publisher(self, topics.DESCRIPTION.of(rover))(String(data=Description(rover).urdf))
        wire.publisher(self, topics.SITE_MAP)(site_map(self._site))
        wire.every(self, 0.1, self._watch)

    @abstractmethod
    def drive(self, rover: str, speed_mps: float, turn_radps: float) -> None: ...

    @abstractmethod
    def place(self, rover: str, where: Placement) -> None: ...

    def publish_truth(self, rover: str, odometry: Any) -> None:
        odometry.header.frame_id, odometry.child_frame_id = "map", f"{rover}/base_link"
        self._send_truth[rover](odometry)
        self._expected_s = max(self._expected_s, steady.now_s() + _SILENCE_S)

    def hear_simulator(self, *_: object) -> None:
        """Gazebo is alive, though it may be paused. The runner ends a run in which it is not."""
        self.pulse.send(Sign.SIMULATOR_ALIVE)

    def close(self) -> None:
        for rover in self.rovers:
            self.drive(rover, 0.0, 0.0)

    def _on_wheels(self, rover: str, twist: Any) -> None:
        command = self._wheels[rover].command(twist.linear.x, twist.angular.z, steady.now_s())
        self.drive(rover, *command)

    def _on_place(self, rover: str, message: Any) -> None:
        q = message.orientation
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
        pose = Pose(message.position.x, message.position.y, yaw)
        if all(map(math.isfinite, pose)):
            self.place(rover, placement(self._site, pose))

    def _watch(self) -> None:
        now_s = steady.now_s()
        for rover, wheels in self._wheels.items():
            if wheels.silent(now_s):
                self.drive(rover, 0.0, 0.0)
        if now_s > self._expected_s:
            self.diagnose("", ERROR, "Gazebo sends no poses: it is paused, or not running")
        else:
            self.diagnose("", OK, "running")
