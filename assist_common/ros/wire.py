"""The wire on a ROS node: the middleware's own bytes, which are never made into messages."""

import time
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from assist_common.bus.wire import Heard
from assist_common.ros import cdr
from assist_common.ros.bus import RosBus, Unserved, qos_of, subscription
from assist_common.ros.definitions import message_definition
from assist_common.ros.executor import WaitSet
from assist_common.ros.messages import message_type
from assist_common.standard import Fields
from assist_common.topics import Delivery, Topic

MATCH_S = 2.0
DEPTH = 1000


class RosWire:
    def __init__(self, node: Node) -> None:
        self._node, self._matching, self._unserved = node, RosBus(node), Unserved()
        self._taps: dict[Topic[Any], Any] = {}
        self._topics: Collection[Topic[Any]] = ()
        self._waiting: WaitSet | None = None
        self._since_ns = self._polled_ns = time.time_ns()

    def follow(self, topics: Collection[Topic[Any]], cameras: Collection[Topic[Any]]) -> None:
        # Following /clock would wake the executor on every tick. It is one of the topics instead.
        self._node.set_parameters([Parameter("use_sim_time", value=False)])
        self._topics, self._waiting = topics, None
        wanted = dict.fromkeys(topics, DEPTH) | dict.fromkeys(cameras, 1)
        for topic in self._taps.keys() - wanted.keys():
            self._node.destroy_subscription(self._taps.pop(topic))
        for topic, depth in wanted.items():
            if topic not in self._taps:
                self._tap(topic, depth, topic.delivery not in (Delivery.STREAM, Delivery.LOSSY))
        self._matching.close()
        self._matching.every(MATCH_S, lambda: self._match(cameras))

    def take(self) -> Iterator[Heard]:
        self._since_ns, self._polled_ns = self._polled_ns, time.time_ns()
        if not self._waiting:
            self._topic_of = {self._taps[topic]: topic for topic in self._topics}
            self._waiting = WaitSet(self._node, self._topic_of)
        self._waiting.wait(0.0)
        for tap in self._waiting.ready("subscription"):
            yield from self._take(self._topic_of[tap], DEPTH)

    def latest(self, camera: Topic[Any]) -> Heard | None:
        return next(self._take(camera, 1), None)

    def unpack(self, type_name: str, data: bytes) -> Any | None:
        try:
            return deserialize_message(data, message_type(type_name))
        except RuntimeError:
            return None

    def pack(self, type_name: str, fields: Fields) -> bytes:
        return cdr.pack(type_name, fields)

    def definition(self, type_name: str) -> str:
        return _definition(type_name)

    def _tap(self, topic: Topic[Any], depth: int, reliable: bool) -> None:
        qos = QoSProfile(
            depth=depth,
            durability=qos_of(topic, reading=True).durability,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        )
        self._taps[topic] = subscription(self._node, topic, qos, lambda _: None, self._unserved)

    def _match(self, cameras: Collection[Topic[Any]]) -> None:
        """A best-effort reader loses most large frames, and a reliable one needs such a writer."""
        for topic in cameras:
            tap = self._taps[topic]
            writers = self._node.get_publishers_info_by_topic(tap.topic_name)
            reliable = all(w.qos_profile.reliability == ReliabilityPolicy.RELIABLE for w in writers)
            if writers and reliable != (tap.qos_profile.reliability == ReliabilityPolicy.RELIABLE):
                self._node.destroy_subscription(tap)
                self._tap(topic, 1, reliable)

    def _take(self, topic: Topic[Any], most: int) -> Iterator[Heard]:
        tap = self._taps[topic]
        for _ in range(most):
            with tap.handle:
                taken = tap.handle.take_message(tap.msg_type, True)
            if taken is None:
                return
            data, info = taken
            # Cyclone gives no time of arrival, and a sender's clock may be far from ours.
            heard_ns = info["received_timestamp"] or info["source_timestamp"]
            yield Heard(topic, min(max(heard_ns, self._since_ns), self._polled_ns), data)


@cache
def _definition(type_name: str) -> str:
    return message_definition(
        type_name, lambda name: message_type(name).get_fields_and_field_types()
    )
