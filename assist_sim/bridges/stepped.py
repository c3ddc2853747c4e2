"""Gazebo Jetty inside this process, where it moves only when told to."""

import os
import signal
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gz.math import Pose3d, Vector3d
from gz.sim import Joint, Link, Model, TestFixture, World, world_entity
from gz.transport import Node as GzNode

from assist_common import topics
from assist_common.arm import topics as arm_topics
from assist_common.bus.base import Bus
from assist_common.bus.part import Host
from assist_common.pose import Pose, Vector, pose_from
from assist_common.standard import Imu, Joints
from assist_sim.bridges import jetty_models
from assist_sim.bridges.bridge import Bridge
from assist_sim.bridges.jetty_feeds import CameraFeed, JointsFeed
from assist_sim.simulator import STEP_S, world_file
from assist_sim.world.arm_design import MOTORS
from assist_sim.world.build import Build
from assist_sim.world.cameras import mast_camera, wrist_camera
from assist_sim.world.motion import SENSOR_HZ, Placement, model_name, props_name

_TICK_STEPS = round(1 / SENSOR_HZ / STEP_S)


class SteppedBridge(Bridge):
    """It sets wheels and reads poses itself, since Gazebo's messages come at their own pace."""

    def __init__(self, host: Host, ros: Bus) -> None:
        """The cameras are not stepped, so they go straight to `ros`."""
        super().__init__(host)
        self._send_clock = self.bus.publisher(topics.CLOCK)
        self._send_imu = {r: self.bus.publisher(topics.IMU.of(r)) for r in self.rovers}
        self._bodies = {
            rover: _Body(rover, build, self.mission.site.gravity_mps2)
            for rover, build in self.builds.items()
        }
        self._motors = {rover: _Motors(rover, self.builds[rover]) for rover in self.arms}
        self._send_joints = {
            rover.id: self.bus.publisher(arm_topics.joints(rover.arm))
            for rover in self.mission.simulated_rovers
            if rover.arm
        }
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
            CameraFeed(ros, self._gz, mast_camera(rover))
            if arm := self.arms.get(rover):
                CameraFeed(ros, self._gz, wrist_camera(rover), arm.is_at_work)
            else:
                JointsFeed(ros, self._gz, rover, self.builds[rover].joints_hz, None)

    def advance(self, until_ns: int) -> None:
        """Run the physics up to this mission time, and publish what the rovers then sense."""
        for rover, motors in self._motors.items():
            if motors.joints.positions:
                self.arms[rover].drive(motors.joints)
        self._last_step = round(until_ns * 1e-9 / STEP_S)
        while self._steps < self._last_step:
            if not self._fixture.server().run(True, self._last_step - self._steps, False):
                raise RuntimeError("Gazebo did not step")
        self._send_clock(stamp_s := until_ns * 1e-9)
        for rover, motors in self._motors.items():  # First, since autonomy acts on the next pose.
            motors.joints = replace(motors.joints, stamp_s=stamp_s)
            self._send_joints[rover](motors.joints)
            self.arms[rover].pose = self._bodies[rover].truth
            self.arms[rover].report(motors.joints)
        for rover, body in self._bodies.items():
            self._send_imu[rover](replace(body.imu, stamp_s=stamp_s))
            self.publish_truth(rover, replace(body.truth, stamp_s=stamp_s))

    def drive(self, rover: str, speed_mps: float, turn_radps: float) -> None:
        chassis = self.builds[rover].chassis
        aside_mps, radius_m = turn_radps * chassis.track_m / 2, chassis.wheel_radius_m
        self._bodies[rover].rates_radps = {
            "left": [(speed_mps - aside_mps) / radius_m],
            "right": [(speed_mps + aside_mps) / radius_m],
        }

    def place(self, rover: str, where: Placement) -> None:
        self._bodies[rover].destination = where

    def hold(self, rover: str, targets: Mapping[str, float]) -> None:
        self._motors[rover].targets.update(targets)

    def add_model(self, name: str, sdf: str) -> None:
        jetty_models.add_model(self._gz, sdf)

    def remove_model(self, name: str) -> None:
        jetty_models.remove_model(self._gz, name)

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
        for rover, motors in self._motors.items():
            motors.pull(entities, (self._steps - 1) % _TICK_STEPS)
            if self._steps == self._last_step:
                motors.sense(entities)
                if (stage := self.arms[rover].stage).looking:
                    stage.see(_links_of(entities, props_name(rover)))


class _Body:
    """One rover among Gazebo's entities."""

    def __init__(self, rover: str, build: Build, gravity_mps2: float) -> None:
        self._sides = {"left": build.left_wheels, "right": build.right_wheels}
        self._gravity_mps2 = gravity_mps2
        self.rates_radps = {"left": [0.0], "right": [0.0]}
        self.destination: Placement | None = None
        self.truth, self.imu = Pose(), Imu(frame=f"{rover}/base_link")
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
        link, pose = self._link, self._link.world_pose(entities)
        rotation = pose.rot()
        orientation = (*_vector(rotation), rotation.w())
        felt = link.world_linear_acceleration(entities) + Vector3d(0, 0, self._gravity_mps2)
        speeds = link.world_linear_velocity(entities), link.world_angular_velocity(entities)
        linear, angular, force = (
            _vector(rotation.rotate_vector_reverse(v)) for v in (*speeds, felt)
        )
        self.truth = pose_from(0.0, _vector(pose.pos()), orientation, linear, angular)
        self.imu = replace(self.imu, orientation=orientation, turning_rps=angular, force_mps2=force)

    def _find(self, entities: Any) -> None:
        self._model = _model(entities, self._name)
        self._link = Link(self._model.link_by_name(entities, "base_link"))
        self._link.enable_velocity_checks(entities, True)
        self._link.enable_acceleration_checks(entities, True)
        for side, names in self._sides.items():
            self._wheels += [(Joint(self._model.joint_by_name(entities, n)), side) for n in names]


class _Motors:
    """An arm's, which pull as JointPositionController does when Gazebo runs free."""

    def __init__(self, rover: str, build: Build) -> None:
        self.targets = {motor.name: motor.start for motor in MOTORS}
        self.joints = Joints(names=build.moving_joints)
        self._eased = dict(self.targets)
        self._name = model_name(rover)
        self._joints: dict[str, Any] = {}

    def pull(self, entities: Any, step: int) -> None:
        """The targets change once a tick, so each `step` of it goes a part of the way."""
        if not self._joints:
            model = _model(entities, self._name)
            self._joints = {n: Joint(model.joint_by_name(entities, n)) for n in self.joints.names}
            for joint in self._joints.values():
                joint.enable_position_check(entities, True)
                joint.enable_velocity_check(entities, True)
        for motor in MOTORS:
            name, joint = motor.name, self._joints[motor.name]
            self._eased[name] += (self.targets[name] - self._eased[name]) / (_TICK_STEPS - step)
            force = motor.stiffness * (self._eased[name] - _first(joint.position(entities)))
            joint.set_force(entities, [force])

    def sense(self, entities: Any) -> None:
        positions = tuple(_first(joint.position(entities)) for joint in self._joints.values())
        velocities = tuple(_first(joint.velocity(entities)) for joint in self._joints.values())
        self.joints = replace(self.joints, positions=positions, velocities=velocities)


def _first(axes: list[float] | None) -> float:
    """A joint has none until a step after it is first asked."""
    return axes[0] if axes else 0.0


def _model(entities: Any, name: str) -> Any:
    return Model(World(world_entity(entities)).model_by_name(entities, name))


def _links_of(entities: Any, model: str) -> dict[str, tuple[float, ...]]:
    """Their poses on the map; none if there is no such model."""
    found = _model(entities, model)
    links = map(Link, found.links(entities) if found.valid(entities) else ())
    poses = {link.name(entities): link.world_pose(entities) for link in links}
    return {n: (*_vector(p.pos()), *_vector(p.rot()), p.rot().w()) for n, p in poses.items()}


def _vector(source: Any) -> Vector:
    return source.x(), source.y(), source.z()
