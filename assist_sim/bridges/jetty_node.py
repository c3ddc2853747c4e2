"""The bridge between Gazebo Jetty and ROS."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from gz.msgs import (
    boolean_pb2,
    double_pb2,
    empty_pb2,
    imu_pb2,
    odometry_pb2,
    pose_pb2,
    twist_pb2,
    world_stats_pb2,
)
from gz.transport import Node as GzNode
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu

from assist_common import topics
from assist_common.records import ControlState
from assist_common.ros import wire
from assist_common.ros.node import run_node
from assist_sim.bridges.bridge import Bridge
from assist_sim.bridges.jetty_feeds import JettyFeeds, copy_stamp, sensor_tick
from assist_sim.simulator import CAMERA_HZ_PANELS
from assist_sim.world.motion import JUMP_MPS, Placement, model_name

_SPARE_CAMERA_HZ = 2.0


class GzBridge(Bridge):
    def __init__(self) -> None:
        super().__init__("gz_bridge")
        self._gz = GzNode()
        self._clock_message = Clock()
        self._send_clock = self.create_publisher(Clock, "/clock", 1).publish
        self._drives = {r: self._gz.advertise(f"/{r}/wheels", twist_pb2.Twist) for r in self.rovers}
        self._people = {o.id for o in self.mission.operators if not o.simulated}
        self._cameras_hz: dict[str, float] = {}
        statistics = world_stats_pb2.WorldStatistics  # Sent by the stepping loop, paused or not.
        self._gz.subscribe(statistics, "/world/mars/stats", self.hear_simulator)
        for rover in self.rovers:
            sensors, camera = _Sensors(self, rover), JettyFeeds(self, self._gz, rover)
            if self._people and len(self.rovers) > 1:
                wire.subscribe(self, topics.CONTROL.of(rover), partial(self._ration, camera))
            on_truth: Callable[[Any], None] = sensors.on_truth
            if rover == self.rovers[0]:  # Gazebo's own clock topic would wake Python at every step.
                on_truth = partial(self._tick, on_truth)
            self._gz.subscribe(odometry_pb2.Odometry, f"/{rover}/truth", on_truth)
            self._gz.subscribe(imu_pb2.IMU, f"/{rover}/imu", sensors.on_imu)

    def drive(self, rover: str, speed_mps: float, turn_radps: float) -> None:
        twist = twist_pb2.Twist()
        twist.linear.x, twist.angular.z = speed_mps, turn_radps
        self._drives[rover].publish(twist)

    def place(self, rover: str, where: Placement) -> None:
        pose = pose_pb2.Pose(name=model_name(rover))
        p, q = pose.position, pose.orientation
        p.x, p.y, p.z = where[:3]
        q.x, q.y, q.z, q.w = where.quaternion
        # Waiting for the answer would stall every other topic. sim/truth shows the result.
        self._gz.request("/world/mars/set_pose", pose, pose_pb2.Pose, boolean_pb2.Boolean, 1)

    def close(self) -> None:
        super().close()
        for topic in self._gz.subscribed_topics():
            self._gz.unsubscribe(topic)

    def _ration(self, camera: JettyFeeds, control: ControlState) -> None:
        """Rendering is most of Gazebo's work, so in a fleet only a person gets every frame."""
        rate_hz = CAMERA_HZ_PANELS if control.operator in self._people else _SPARE_CAMERA_HZ
        if camera.has_frames and self._cameras_hz.get(control.rover) != rate_hz:
            self._cameras_hz[control.rover] = rate_hz
            service, rate = f"/{control.rover}/camera/set_rate", double_pb2.Double(data=rate_hz)
            self._gz.request(service, rate, double_pb2.Double, empty_pb2.Empty, 1)

    def _tick(self, on_truth: Callable[[Any], None], truth: Any) -> None:
        copy_stamp(truth, self._clock_message.clock)
        self._send_clock(self._clock_message)
        on_truth(truth)


class _Sensors:
    """One rover's messages, converted on Gazebo's receiving thread. They are reused, for speed."""

    def __init__(self, bridge: Bridge, rover: str) -> None:
        self._truth, self._imu = Odometry(), Imu()
        self._imu.header.frame_id = f"{rover}/base_link"
        self._send_truth = partial(bridge.publish_truth, rover)
        self._send_imu = wire.publisher(bridge, topics.IMU.of(rover))
        self._tick = -1

    def on_truth(self, truth: Any) -> None:
        tick, message = sensor_tick(truth), self._truth
        if tick == self._tick:
            return
        self._tick = tick
        copy_stamp(truth, message.header.stamp)
        _copy(truth.pose.position, message.pose.pose.position)
        _copy_rotation(truth.pose.orientation, message.pose.pose.orientation)
        velocity = truth.twist.linear
        if math.hypot(velocity.x, velocity.y, velocity.z) > JUMP_MPS:
            velocity.Clear()
        _copy(velocity, message.twist.twist.linear)
        _copy(self._imu.angular_velocity, message.twist.twist.angular)
        self._send_truth(message)

    def on_imu(self, imu: Any) -> None:
        message = self._imu
        copy_stamp(imu, message.header.stamp)
        _copy_rotation(imu.orientation, message.orientation)
        _copy(imu.angular_velocity, message.angular_velocity)
        _copy(imu.linear_acceleration, message.linear_acceleration)
        self._send_imu(message)


def _copy(source: Any, target: Any) -> None:
    target.x, target.y, target.z = source.x, source.y, source.z


def _copy_rotation(source: Any, target: Any) -> None:
    target.x, target.y, target.z, target.w = source.x, source.y, source.z, source.w


def main() -> int:
    return run_node(GzBridge)


if __name__ == "__main__":
    sys.exit(main())
