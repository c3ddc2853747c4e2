"""A subscription to one of a robot's own topics, as the robot offers it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from assist_common import topics
from assist_common.convert import stamp_s
from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.ros import wire


@dataclass(frozen=True)
class Source:
    """One of a robot's topics. Of several types, the one that is published is read."""

    name: str
    type_names: tuple[str, ...]
    convert: Callable[[Any], Any]
    whole: bool = False  # Large or rare, so it is read reliably if it can be.
    latched: bool = False  # Its last message is wanted, however old.


def camera_source(name: str, *, compressed: bool) -> Source:
    kind, convert = (topics.COMPRESSED_CAMERA, _packed) if compressed else (topics.CAMERA, _frame)
    return Source(name, (kind.type_name,), convert, whole=True)


def _frame(image: Any) -> Frame:
    layout = image.width, image.height, image.step, image.encoding
    return Frame(stamp_s(image.header.stamp), *layout, bytes(image.data), bool(image.is_bigendian))


def _packed(image: Any) -> Packed:
    return Packed(stamp_s(image.header.stamp), bytes(image.data))


class Reader:
    """A best-effort reader loses most large messages, and a reliable one hears no best-effort
    driver. A latched map reaches only a durable reader, which hears no other kind of publisher.

    So the reader matches the publishers that it finds, and changes when they do.
    """

    def __init__(
        self, node: Node, source: Source, receive: Callable[[Any], object], group: Any = None
    ) -> None:
        self._node, self._source, self._receive, self._group = node, source, receive, group
        self._reading: tuple[str, bool, bool] | None = None
        self._subscription: Any = None
        self.match()

    def match(self) -> None:
        node, source = self._node, self._source
        if not source.name or (self._reading and not source.whole):
            return
        found = node.get_publishers_info_by_topic(node.resolve_topic_name(source.name))
        found = [each for each in found if each.topic_type in source.type_names]
        if not found and (self._reading or len(source.type_names) > 1):
            return
        offers = [each.qos_profile for each in found if source.whole]
        reliable = {qos.reliability for qos in offers} == {ReliabilityPolicy.RELIABLE}
        durable = {qos.durability for qos in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
        kind = min((each.topic_type for each in found), default=source.type_names[0])
        if self._reading != (wanted := (kind, reliable, reliable and durable and source.latched)):
            self.close()
            with suppress(RuntimeError):  # The process holds the topic under another type, for now.
                self._subscribe(*wanted)
                self._reading = wanted

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._reading = None

    def _subscribe(self, kind: str, reliable: bool, durable: bool) -> None:
        qos = QoSProfile(
            depth=1 if self._source.latched else 2,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if durable else DurabilityPolicy.VOLATILE,
        )
        self._subscription = self._node.create_subscription(
            wire.message_type(kind),
            self._source.name,
            lambda message: self._receive(self._source.convert(message)),
            qos,
            callback_group=self._group,
        )
