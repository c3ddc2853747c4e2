"""Subscribe a topic source once its publisher, and so its type, is known."""

import time
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from assist_common.ros.wire import message_type
from physio_bridge.sources.topic import TopicFeed

DEPTH = 200


class TopicLink:
    def __init__(self, node: Node, feed: TopicFeed) -> None:
        self._node, self._feed = node, feed
        self._name = node.resolve_topic_name(feed.topic)
        self._subscription: Any = None
        self._offered: tuple[str, bool] | None = None

    def follow(self) -> None:
        """Match the publishers. Best effort hears every driver, but not a latched value."""
        publishers = self._node.get_publishers_info_by_topic(self._name)
        if not publishers:
            self._feed.problem = f"nothing publishes {self._name}; start its driver"
            return
        latched = all(
            each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
            and each.qos_profile.reliability == ReliabilityPolicy.RELIABLE
            for each in publishers
        )
        offered = (min(each.topic_type for each in publishers), latched)
        if offered == self._offered:
            return
        self.close()
        try:
            self._subscription = self._subscribe(*offered)
            self._offered, self._feed.problem = offered, ""
        except Exception as error:  # rosidl and the middleware each have their own errors.
            self._feed.problem = f"cannot read {offered[0]} ({error}); source its workspace"

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription, self._offered = None, None

    def _subscribe(self, type_name: str, latched: bool) -> Any:
        qos = QoSProfile(depth=DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
        if latched:
            qos = QoSProfile(depth=DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        return self._node.create_subscription(
            message_type(type_name),
            self._feed.topic,
            lambda message: self._feed.receive(message, time.monotonic()),
            qos,
        )
