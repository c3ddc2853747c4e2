"""A rover's camera in Gazebo Jetty, on its ROS topics."""

import array
from typing import Any

from gz.msgs import image_pb2
from rclpy.node import Node
from sensor_msgs.msg import Image

from assist_common import topics
from assist_common.ros import wire

_LOOK_S = 0.5


class JettyCamera:
    """Gazebo renders only for a subscriber, so there is one only while somebody is reading."""

    def __init__(self, node: Node, gz: Any, rover: str) -> None:
        self.has_frames = False
        self._node, self._gz, self._source = node, gz, f"/{rover}/camera"
        self._image = Image(encoding="rgb8")  # Reused, for speed.
        self._image.header.frame_id = f"{rover}/camera_optical_frame"
        self._send = wire.publisher(node, topics.CAMERA.of(rover))
        self._topic = node.resolve_topic_name(topics.CAMERA.of(rover).name)
        self._open = False
        wire.every(node, _LOOK_S, self._follow_readers)

    def close(self) -> None:
        self._gz.unsubscribe(self._source)
        self._open = False

    def _follow_readers(self) -> None:
        wanted = self._node.count_subscribers(self._topic) > 0
        if wanted and not self._open:
            self._open = self._gz.subscribe(image_pb2.Image, self._source, self._on_image)
        elif self._open and not wanted:
            self.close()

    def _on_image(self, image: Any) -> None:
        self.has_frames = True
        message, stamp = self._image, image.header.stamp
        message.header.stamp.sec, message.header.stamp.nanosec = stamp.sec, stamp.nsec
        message.width, message.height, message.step = image.width, image.height, image.step
        message.data = array.array("B", image.data)
        self._send(message)
