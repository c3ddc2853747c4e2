"""A rover's cameras and joints in Gazebo Jetty, on their ROS topics."""

import array
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from gz.msgs import image_pb2, model_pb2
from sensor_msgs.msg import CameraInfo, Image, JointState

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.standard import joints_of
from assist_sim.arm.station import Station
from assist_sim.bridges.demand import compressed, is_read, on_demand
from assist_sim.site import CHASSIS
from assist_sim.world.cameras import CameraTopics
from assist_sim.world.motion import SENSOR_HZ


class CameraFeed:
    """It is taken from Gazebo only while somebody reads it, and Gazebo renders only then."""

    def __init__(
        self, bus: Bus, gz: Any, camera: CameraTopics, in_use: Callable[[], bool] = lambda: True
    ) -> None:
        self.camera = camera
        self.is_watched = False  # It sends frames of the size that a person gets.
        self._image = Image(encoding="rgb8")  # Reused, for speed.
        self._image.header.frame_id = camera.frame
        self._info: Any = None
        outputs = camera.image, camera.info, camera.jpeg
        self._send_image, self._send_info, self._send_jpeg = (
            bus.publisher(topic.raw) for topic in outputs
        )
        self._jpeg_is_read = partial(is_read, bus, [camera.jpeg])
        start = partial(_listen, gz, image_pb2.Image, camera.source, self._on_image)
        on_demand(bus, lambda: in_use() and is_read(bus, outputs), start)

    def _on_image(self, image: Any) -> None:
        self.is_watched = image.width == CHASSIS.camera_pixels[0]
        message = self._image
        copy_stamp(image, message.header.stamp)
        message.width, message.height, message.step = image.width, image.height, image.step
        message.data = array.array("B", image.data)
        self._info = self._info or _camera_info(message, self.camera.fov_rad)
        self._send_image(message)
        self._send_info(self._info)
        if self._jpeg_is_read():
            self._send_jpeg(compressed(message))


class JointsFeed:
    """It is taken from Gazebo only while somebody reads it, as an arm's station always does."""

    def __init__(self, bus: Bus, gz: Any, rover: str, rate_hz: int, arm: Station | None) -> None:
        self._rate_hz, self._arm, self._tick = rate_hz, arm, -1
        self._send = bus.publisher(topic := topics.JOINT_STATES.of(rover).raw)
        start = partial(_listen, gz, model_pb2.Model, f"/{rover}/joints", self._on_joints)
        on_demand(bus, lambda: arm is not None or is_read(bus, [topic]), start)

    def _on_joints(self, model: Any) -> None:
        if (tick := sensor_tick(model, self._rate_hz)) == self._tick:  # They come at every step.
            return
        self._tick = tick
        state = JointState(
            name=[joint.name for joint in model.joint],
            position=[joint.axis1.position for joint in model.joint],
            velocity=[joint.axis1.velocity for joint in model.joint],
        )
        copy_stamp(model, state.header.stamp)
        self._send(state)
        if self._arm:
            self._arm.on_joints(joints_of(state))


def sensor_tick(source: Any, rate_hz: int = SENSOR_HZ) -> int:
    stamp = source.header.stamp
    return int(stamp.sec * rate_hz + stamp.nsec * rate_hz // 10**9)


def copy_stamp(source: Any, target: Any) -> None:
    target.sec, target.nanosec = source.header.stamp.sec, source.header.stamp.nsec


def _listen(gz: Any, kind: Any, source: str, hear: Callable[[Any], None]) -> Callable[[], object]:
    gz.subscribe(kind, source, hear)
    return partial(gz.unsubscribe, source)


def _camera_info(image: Any, fov_rad: float) -> Any:
    """A pinhole with square pixels. In ROS, the first pixel's centre is at 0."""
    width, height = image.width, image.height
    f, x, y = width / 2 / math.tan(fov_rad / 2), (width - 1) / 2, (height - 1) / 2
    return CameraInfo(
        header=image.header,
        width=width,
        height=height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=[f, 0.0, x, 0.0, f, y, 0.0, 0.0, 1.0],
        r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p=[f, 0.0, x, 0.0, 0.0, f, y, 0.0, 0.0, 0.0, 1.0, 0.0],
    )
