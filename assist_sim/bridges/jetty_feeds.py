"""A rover's camera and joints in Gazebo Jetty, on their ROS topics."""

import array
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from gz.msgs import image_pb2, model_pb2
from sensor_msgs.msg import CameraInfo, Image, JointState

from assist_common import topics
from assist_common.bus.base import Bus
from assist_sim.bridges.demand import compressed, is_read, on_demand
from assist_sim.site import CHASSIS
from assist_sim.world.motion import SENSOR_HZ


class JettyFeeds:
    """Each is taken from Gazebo only while somebody reads it, and Gazebo renders only then."""

    def __init__(self, bus: Bus, gz: Any, rover: str) -> None:
        self.has_frames = False
        self._bus, self._gz = bus, gz
        self._image, self._info = Image(encoding="rgb8"), _camera_info()  # Reused, for speed.
        self._image.header.frame_id = f"{rover}/camera_optical_frame"
        self._info.header = self._image.header
        camera = [topic.of(rover) for topic in (topics.CAMERA, topics.CAMERA_INFO, topics.JPEG)]
        self._send_image, self._send_info, self._send_jpeg = (
            bus.publisher(topic.raw) for topic in camera
        )
        self._jpeg_is_read = partial(is_read, bus, camera[-1:])
        self._send_joints = bus.publisher(joints := topics.JOINT_STATES.of(rover))
        self._joints_tick = -1
        self._relay(image_pb2.Image, f"/{rover}/camera", self._on_image, camera)
        self._relay(model_pb2.Model, f"/{rover}/joints", self._on_joints, [joints])

    def _relay(
        self, kind: Any, source: str, hear: Callable[[Any], None], to: Sequence[topics.Topic[Any]]
    ) -> None:
        def start() -> Callable[[], object]:
            self._gz.subscribe(kind, source, hear)
            return partial(self._gz.unsubscribe, source)

        on_demand(self._bus, partial(is_read, self._bus, to), start)

    def _on_image(self, image: Any) -> None:
        self.has_frames = True
        message = self._image
        copy_stamp(image, message.header.stamp)
        message.width, message.height, message.step = image.width, image.height, image.step
        message.data = array.array("B", image.data)
        self._send_image(message)
        self._send_info(self._info)
        if self._jpeg_is_read():
            self._send_jpeg(compressed(message))

    def _on_joints(self, model: Any) -> None:
        if sensor_tick(model) != self._joints_tick:  # Gazebo sends them at every step.
            self._joints_tick = sensor_tick(model)
            state = JointState(
                name=[joint.name for joint in model.joint],
                position=[joint.axis1.position for joint in model.joint],
                velocity=[joint.axis1.velocity for joint in model.joint],
            )
            copy_stamp(model, state.header.stamp)
            self._send_joints(state)


def sensor_tick(source: Any) -> int:
    stamp = source.header.stamp
    return int(stamp.sec * SENSOR_HZ + stamp.nsec * SENSOR_HZ // 10**9)


def copy_stamp(source: Any, target: Any) -> None:
    target.sec, target.nanosec = source.header.stamp.sec, source.header.stamp.nsec


def _camera_info() -> Any:
    """A pinhole with square pixels. In ROS, the first pixel's centre is at 0."""
    width, height = CHASSIS.camera_pixels
    f, x, y = width / 2 / math.tan(CHASSIS.camera_fov_rad / 2), (width - 1) / 2, (height - 1) / 2
    return CameraInfo(
        width=width,
        height=height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=[f, 0.0, x, 0.0, f, y, 0.0, 0.0, 1.0],
        r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p=[f, 0.0, x, 0.0, 0.0, f, y, 0.0, 0.0, 0.0, 1.0, 0.0],
    )
