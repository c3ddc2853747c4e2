"""The bridge between Gazebo Jetty and ROS."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from gz.msgs import (
    boolean_pb2,
    double_pb2,
    empty_pb2,
    imu_pb2,
    odometry_pb2,
    pose_pb2,
    pose_v_pb2,
    twist_pb2,
    world_stats_pb2,
)
from gz.transport import Node as GzNode

from assist_common import topics
from assist_common.bus.part import Host
from assist_common.pose import Vector, pose_from
from assist_common.records import ControlState
from assist_common.standard import Imu, quaternion_of, vector_of
from assist_sim.arm.layout import links_on_map
from assist_sim.bridges import jetty_models
from assist_sim.bridges.bridge import Bridge
from assist_sim.bridges.jetty_feeds import CameraFeed, JointsFeed, sensor_tick
from assist_sim.simulator import CAMERA_HZ_PANELS
from assist_sim.world.arm_design import MOTORS
from assist_sim.world.cameras import mast_camera, wrist_camera
from assist_sim.world.frame_rate import FrameRate
from assist_sim.world.motion import JUMP_MPS, Placement, model_name, props_name

_SPARE_CAMERA_HZ = 2.0
_RATION_S = 2.0


class GzBridge(Bridge):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._gz = GzNode()
        self._send_clock = self.bus.publisher(topics.CLOCK)
        self._drives = {r: self._gz.advertise(f"/{r}/wheels", twist_pb2.Twist) for r in self.rovers}
        self._people = {o.id for o in self.mission.operators if not o.simulated}
        self._cameras_hz: dict[str, float] = {}
        self._spared: dict[str, bool] = {}
        self._frame_rate, self._clock_s = FrameRate(CAMERA_HZ_PANELS), 0.0
        statistics = world_stats_pb2.WorldStatistics  # Sent by the stepping loop, paused or not.
        self._gz.subscribe(statistics, "/world/mars/stats", self.hear_simulator)
        self._motors = {
            (rover, motor.name): self._gz.advertise(f"/{rover}/{motor.name}", double_pb2.Double)
            for rover in self.arms
            for motor in MOTORS
        }
        self._cameras = [CameraFeed(self.bus, self._gz, mast_camera(r)) for r in self.rovers]
        self.bus.every(_RATION_S, self._follow_pace)
        for rover, arm in self.arms.items():
            self._cameras.append(
                CameraFeed(self.bus, self._gz, wrist_camera(rover), arm.is_at_work)
            )
            source = f"/{props_name(rover)}/pose"
            self._gz.subscribe(pose_v_pb2.Pose_V, source, partial(self._on_props, rover))
        for rover, build in self.builds.items():
            sensors = _Sensors(self, rover)
            JointsFeed(self.bus, self._gz, rover, build.joints_hz, self.arms.get(rover))
            if self._people and len(self.rovers) > 1:
                self.bus.subscribe(topics.CONTROL.of(rover), self._on_control)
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

    def hold(self, rover: str, targets: Mapping[str, float]) -> None:
        for name, target in targets.items():
            self._motors[rover, name].publish(double_pb2.Double(data=target))

    def add_model(self, name: str, sdf: str) -> None:
        jetty_models.add_model(self._gz, sdf)

    def remove_model(self, name: str) -> None:
        jetty_models.remove_model(self._gz, name)

    def close(self) -> None:
        super().close()
        for topic in self._gz.subscribed_topics():
            self._gz.unsubscribe(topic)

    def _on_props(self, rover: str, poses: Any) -> None:
        named = {
            p.name: (*vector_of(p.position), *quaternion_of(p.orientation)) for p in poses.pose
        }
        self.arms[rover].stage.see(links_on_map(named))

    def _on_control(self, control: ControlState) -> None:
        """Rendering is most of Gazebo's work, so in a fleet only a person gets every frame."""
        self._spared[control.rover] = control.operator not in self._people
        self._ration()

    def _follow_pace(self) -> None:
        if any(feed.is_watched for feed in self._cameras):
            self._frame_rate.observe(self._clock_s, self.bus.steady_s())
            self._ration()

    def _ration(self) -> None:
        for feed in self._cameras:
            source, spared = feed.camera.source, self._spared.get(feed.camera.rover)
            rate_hz = _SPARE_CAMERA_HZ if spared else self._frame_rate.hz
            if feed.is_watched and self._cameras_hz.get(source) != rate_hz:
                self._cameras_hz[source] = rate_hz
                rate = double_pb2.Double(data=rate_hz)
                self._gz.request(f"{source}/set_rate", rate, double_pb2.Double, empty_pb2.Empty, 1)

    def _tick(self, on_truth: Callable[[Any], None], truth: Any) -> None:
        self._clock_s = _stamp_s(truth)
        self._send_clock(self._clock_s)
        on_truth(truth)


class _Sensors:
    """One rover's messages, converted on Gazebo's receiving thread."""

    def __init__(self, bridge: Bridge, rover: str) -> None:
        self._frame = f"{rover}/base_link"
        self._send_truth = partial(bridge.publish_truth, rover)
        self._send_imu = bridge.bus.publisher(topics.IMU.of(rover))
        self._turning_rps: Vector = (0.0, 0.0, 0.0)
        self._tick = -1

    def on_truth(self, truth: Any) -> None:
        if (tick := sensor_tick(truth)) == self._tick:
            return
        self._tick = tick
        if math.hypot(*vector_of(truth.twist.linear)) > JUMP_MPS:
            truth.twist.linear.Clear()
        place = vector_of(truth.pose.position), quaternion_of(truth.pose.orientation)
        motion = vector_of(truth.twist.linear), self._turning_rps
        self._send_truth(pose_from(_stamp_s(truth), *place, *motion))

    def on_imu(self, imu: Any) -> None:
        self._turning_rps = vector_of(imu.angular_velocity)
        self._send_imu(
            Imu(
                stamp_s=_stamp_s(imu),
                frame=self._frame,
                orientation=quaternion_of(imu.orientation),
                turning_rps=self._turning_rps,
                force_mps2=vector_of(imu.linear_acceleration),
            )
        )


def _stamp_s(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nsec * 1e-9)
