"""Subscriptions that come and go: to the stack's topics, and to a robot's own as it offers them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from assist_common import topics
from assist_common.convert import stamp_s
from assist_common.frame import Frame
from assist_common.pose import pose_of
from assist_common.records import RoverInfo
from assist_common.ros import wire
from teleop_ui import sensors
from teleop_ui.picture import Packed

CHECK_S = 0.5
POSES = ("geometry_msgs/msg/PoseWithCovarianceStamped", "geometry_msgs/msg/PoseStamped")


@dataclass(frozen=True)
class Source:
    """One of a robot's topics. Of several types, the one that is published is read."""

    name: str
    type_names: tuple[str, ...]
    convert: Callable[[Any], Any]
    whole: bool = False  # Large or rare, so it is read reliably if it can be.
    latched: bool = False  # Its last message is wanted, however old.


def camera(info: RoverInfo, number: int) -> Source:
    compressed = info.camera_types[number : number + 1] == (topics.COMPRESSED_CAMERA.type_name,)
    kind, convert = (topics.COMPRESSED_CAMERA, _packed) if compressed else (topics.CAMERA, _frame)
    return Source(info.camera_topics[number], (kind.type_name,), convert, whole=True)


def odometry(info: RoverInfo) -> Source:
    return Source(info.odom_topic, (topics.ODOM.type_name,), pose_of)


def fixes(info: RoverInfo) -> Source:
    return Source(info.pose_topic, POSES, sensors.fix_of, whole=True, latched=True)


def grid(info: RoverInfo) -> Source:
    kind = ("nav_msgs/msg/OccupancyGrid",)
    return Source(info.map_topic, kind, sensors.map_of, whole=True, latched=True)


def instruments(info: RoverInfo) -> Iterator[Source]:
    """What an operator is shown besides the cameras and the odometry."""
    yield fixes(info)
    yield grid(info)
    yield Source(info.scan_topic, ("sensor_msgs/msg/LaserScan",), sensors.scan_of)
    kind = ("sensor_msgs/msg/BatteryState",)
    yield Source(info.battery_topic, kind, sensors.battery_of)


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


class Readers:
    """Keeps up the subscriptions that are wanted now. `receive` gets the news and its owner."""

    def __init__(
        self, node: Node, receive: Callable[[Any, Any], object], group: Any = None
    ) -> None:
        self._node, self._receive, self._group = node, receive, group
        self._readers: dict[tuple[Source, Hashable], Reader] = {}
        self._subscriptions: dict[tuple[topics.Topic[Any], Hashable], Any] = {}
        wire.every(node, CHECK_S, self._match)

    def follow(self, wanted: Iterable[tuple[Source | topics.Topic[Any], Hashable]]) -> None:
        keys = dict.fromkeys(wanted)
        for gone in self._readers.keys() - keys.keys():
            self._readers.pop(gone).close()
        for left in self._subscriptions.keys() - keys.keys():
            self._node.destroy_subscription(self._subscriptions.pop(left))
        for what, owner in keys:
            receive = partial(self._pass, owner)
            if isinstance(what, Source):
                if (what, owner) not in self._readers:
                    self._readers[what, owner] = Reader(self._node, what, receive, self._group)
            elif (what, owner) not in self._subscriptions:
                self._subscriptions[what, owner] = wire.subscribe(self._node, what, receive)

    def _pass(self, owner: Hashable, news: Any) -> None:
        self._receive(news, owner)

    def _match(self) -> None:
        for reader in self._readers.values():
            reader.match()
