"""Reads one camera at a time, reliably if its driver allows."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from assist_common import topics
from assist_common.convert import stamp_s
from assist_common.frame import Frame
from assist_common.ros import wire

CHECK_S = 0.5


class CameraReader:
    """A best-effort reader loses most large frames, and a reliable one hears no best-effort driver.

    So the reader matches the publishers that it finds, and changes when they do.
    """

    def __init__(self, node: Node, see: Callable[[Frame], None]) -> None:
        self._node = node
        self._see = see
        self._rover = ""
        self._reading: tuple[str, bool] | None = None
        self._subscription: Any = None
        wire.every(node, CHECK_S, self._match)

    def follow(self, rover: str) -> None:
        if rover != self._rover:
            self._rover = rover
            self._match()

    def _match(self) -> None:
        if not self._rover:
            return
        node, topic = self._node, topics.CAMERA.of(self._rover)
        found = node.get_publishers_info_by_topic(node.resolve_topic_name(topic.name))
        reliable = {each.qos_profile.reliability for each in found} == {ReliabilityPolicy.RELIABLE}
        if self._reading == (self._rover, reliable):
            return
        self._reading = self._rover, reliable
        if self._subscription is not None:
            node.destroy_subscription(self._subscription)
        if reliable:
            kind, qos = wire.message_type(topic.type_name), wire.QOS[topic.delivery]
            self._subscription = node.create_subscription(kind, topic.name, self._on_image, qos)
        else:
            self._subscription = wire.subscribe(node, topic, self._on_image)

    def _on_image(self, image: Any) -> None:
        layout = image.width, image.height, image.step, image.encoding
        pixels = bytes(image.data), bool(image.is_bigendian)
        self._see(Frame(stamp_s(image.header.stamp), *layout, *pixels))
