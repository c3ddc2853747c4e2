"""Subscribe a topic source once its publisher, and so its type, is known."""

from typing import Any

from assist_common.bus.base import Bus
from assist_common.topics import Delivery, Topic
from physio_bridge.sources.topic import TopicFeed

DEPTH = 200


class TopicLink:
    def __init__(self, bus: Bus, feed: TopicFeed) -> None:
        self._bus, self._feed = bus.branch(), feed
        self._topic: Topic[Any] | None = None

    def follow(self) -> None:
        """Match the publishers. Best effort hears every driver, but not a latched value."""
        feed, name = self._feed, self._bus.resolve(self._feed.topic)
        if not (ends := self._bus.publishers(name)):
            feed.problem = f"nothing publishes {name}; start its driver"
            return
        latched = all(end.latched and end.reliable for end in ends)
        how = Delivery.STATE if latched else Delivery.LOSSY
        topic: Topic[Any] = Topic(name, min(end.type_name for end in ends), how, depth=DEPTH)
        if topic == self._topic:
            return
        self.close()
        try:
            self._bus.subscribe(topic, lambda message: feed.receive(message, self._bus.steady_s()))
            self._topic, feed.problem = topic, ""
        except Exception as error:  # rosidl and the middleware each have their own errors.
            feed.problem = f"cannot read {topic.type_name} ({error}); source its workspace"

    def close(self) -> None:
        self._bus.close()
        self._topic = None
