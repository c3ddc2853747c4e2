"""Finds out what a console needs to draw a robot's footprint on its first camera."""

from collections.abc import Callable
from dataclasses import replace

from scipy.spatial.transform import Rotation

from assist_common import robot_topics
from assist_common.bus.base import Bus
from assist_common.bus.mounts import MountReader
from assist_common.mission.team import Rover
from assist_common.mounts import Mount
from assist_common.pose import pose_from
from assist_common.records import RobotShape
from assist_robot.camera_info import INFO_S, OPTICAL, CameraInfo, info_topic, pinhole_lens
from assist_tasks.chassis import chassis_of


class ShapeReader:
    """What the mission gives counts before the robot's camera_info and transforms."""

    def __init__(self, bus: Bus, rover: Rover, send: Callable[[RobotShape], None]) -> None:
        self._bus, self._rover, self._send = bus.branch(), rover, send
        self._mounts: MountReader | None = None
        first = next(iter(rover.cameras or ()), None)
        self._fov_rad, self._pose = (first.fov_rad, first.pose) if first else (None, None)
        self._shape = RobotShape(rover=rover.id, length_m=rover.length_m, width_m=rover.width_m)
        self._shape = replace(self._shape, camera_pose=self._pose or ())
        if not rover.external:
            chassis = chassis_of(rover)
            pose = chassis.camera_x_m, 0.0, chassis.camera_z_m, 0.0, chassis.camera_pitch_rad, 0.0
            pinhole = _pinhole(self._shape, chassis.camera_pixels, chassis.camera_fov_rad)
            self._shape = replace(pinhole, camera_pose=pose)
        send(self._shape)

    def open(self) -> None:
        """While a person is asked to help."""
        if self._rover.external and not (self._fov_rad and self._pose):
            camera = robot_topics.cameras(self._rover)[0].name
            self._mounts = None if self._pose else MountReader(self._bus, camera)
            self._bus.subscribe(info_topic(camera), self._hear_info, INFO_S)

    def close(self) -> None:
        self._bus.close()
        if self._mounts:
            self._mounts.close()
            self._mounts = None

    def hear_size(self, pixels: tuple[int, int]) -> None:
        if self._fov_rad:
            self._take(_pinhole(self._shape, pixels, self._fov_rad))

    def _hear_info(self, info: CameraInfo) -> None:
        shape = self._shape
        if not self._fov_rad:
            shape = replace(shape, pixels=info.pixels, lens=info.lens, distortion=info.distortion)
        if self._mounts and (mount := self._mounts.mount(info.frame)):
            shape = replace(shape, camera_pose=_body_pose(mount))
        self._take(shape)

    def _take(self, shape: RobotShape) -> None:
        if shape != self._shape:
            self._shape = shape
            self._send(shape)


def _pinhole(shape: RobotShape, pixels: tuple[int, int], fov_rad: float) -> RobotShape:
    return replace(shape, pixels=pixels, lens=pinhole_lens(pixels, fov_rad))


def _body_pose(optical: Mount) -> tuple[float, ...]:
    x, y, z, w = (Rotation.from_quat(optical.orientation) * OPTICAL.inv()).as_quat().tolist()
    pose = pose_from(
        0.0, (optical.origin.real, optical.origin.imag, optical.height_m), (x, y, z, w)
    )
    return pose.x_m, pose.y_m, pose.z_m, pose.roll_rad, pose.pitch_rad, pose.yaw_rad
