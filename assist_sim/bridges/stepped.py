"""Gazebo Jetty inside this process, where it moves only when told to."""

import os
import signal
from typing import Any

from gz.math import Pose3d, Vector3d
from gz.sim import Joint, Link, Model, TestFixture, World, world_entity
from gz.transport import Node as GzNode
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu

from assist_common import topics
from assist_common.ros import wire
from assist_sim.bridges.bridge import Bridge
from assist_sim.bridges.jetty_feeds import JettyFeeds
from assist_sim.simulator import GRAVITY_MPS2, STEP_S, world_file
from assist_sim.site import CHASSIS
from assist_sim.world.motion import WHEEL_JOINTS, Placement, model_name


class SteppedBridge(Bridge):
    """It sets wheels and reads poses itself, since Gazebo's messages come at their own pace."""

    def __init__(self) -> None:
        super().__init__("gz_bridge")
        self._send_clock = self.create_publisher(Clock, "/clock", 1).publish
        self._send_imu = {r: wire.publisher(self, topics.IMU.of(r)) for r in self.rovers}
        self._bodies = {rover: _Body(rover) for rover in self.rovers}
        self._steps = self._last_step = 0
        os.environ.pop("DISPLAY", None)  # So that it renders with EGL.
        handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM)}
        self._fixture = TestFixture(str(world_file(self.out)))  # The only way in from Python.
        for number, handler in handlers.items():  # Gazebo has taken them.
            signal.signal(number, handler)
        self._fixture.on_update(self._after_physics)
        self._fixture.finalize()
        self._gz = GzNode()
        for rover in self.rovers:
            JettyFeeds(self, self._gz, rover)

    def advance(self, until_ns: int) -> None:
        """Run the physics up to this mission time, and publish what the rovers then sense."""
        self._last_step = round(until_ns * 1e-9 / STEP_S)
        while self._steps < self._last_step:
            if not self._fixture.server().run(True, self._last_step - self._steps, False):
                raise RuntimeError("Gazebo did not step")
        stamp = wire.to_stamp(until_ns * 1e-9)
        self._send_clock(Clock(clock=stamp))
        for rover, body in self._bodies.items():
            body.imu.header.stamp = body.truth.header.stamp = stamp
            self._send_imu[rover](body.imu)
            self.publish_truth(rover, body.truth)

    def drive(self, rover: str, speed_mps: float, turn_radps: float) -> None:
        aside_mps, radius_m = turn_radps * CHASSIS.track_m / 2, CHASSIS.wheel_radius_m
        self._bodies[rover].rates_radps = {
            "left": [(speed_mps - aside_mps) / radius_m],
            "right": [(speed_mps + aside_mps) / radius_m],
        }

    def place(self, rover: str, where: Placement) -> None:
        self._bodies[rover].destination = where

    def close(self) -> None:
        for topic in self._gz.subscribed_topics():
            self._gz.unsubscribe(topic)

    def _after_physics(self, info: Any, entities: Any) -> None:
        if info.paused:
            self.hear_simulator()
            return
        self._steps += 1
        for body in self._bodies.values():
            body.command(entities)
            if self._steps == self._last_step:
                body.sense(entities)


class _Body:
    """One rover among Gazebo's entities."""

    def __init__(self, rover: str) -> None:
        self.rates_radps = {"left": [0.0], "right": [0.0]}
        self.destination: Placement | None = None
        self.truth, self.imu = Odometry(), Imu()
        self.imu.header.frame_id = f"{rover}/base_link"
        self._name = model_name(rover)
        self._wheels: list[tuple[Any, str]] = []

    def command(self, entities: Any) -> None:
        if not self._wheels:
            self._find(entities)
        for joint, side in self._wheels:
            joint.set_velocity(entities, self.rates_radps[side])
        if self.destination:
            self._model.set_world_pose_cmd(entities, Pose3d(*self.destination))
            self.destination = None

    def sense(self, entities: Any) -> None:
        link, truth, imu = self._link, self.truth, self.imu
        pose = link.world_pose(entities)
        rotation = pose.rot()
        to_body = rotation.rotate_vector_reverse
        _copy(pose.pos(), truth.pose.pose.position)
        _copy(rotation, truth.pose.pose.orientation)
        truth.pose.pose.orientation.w = rotation.w()
        _copy(to_body(link.world_linear_velocity(entities)), truth.twist.twist.linear)
        _copy(to_body(link.world_angular_velocity(entities)), truth.twist.twist.angular)
        felt = link.world_linear_acceleration(entities) + Vector3d(0, 0, GRAVITY_MPS2)
        _copy(to_body(felt), imu.linear_acceleration)
        imu.orientation = truth.pose.pose.orientation
        imu.angular_velocity = truth.twist.twist.angular

    def _find(self, entities: Any) -> None:
        self._model = Model(World(world_entity(entities)).model_by_name(entities, self._name))
        self._link = Link(self._model.link_by_name(entities, "base_link"))
        self._link.enable_velocity_checks(entities, True)
        self._link.enable_acceleration_checks(entities, True)
        for name, side in WHEEL_JOINTS.items():
            self._wheels.append((Joint(self._model.joint_by_name(entities, name)), side))


def _copy(source: Any, target: Any) -> None:
    target.x, target.y, target.z = source.x(), source.y(), source.z()
