"""Publishers and subscriptions that come and go with a robot or an operator."""

from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from assist_common.ros import wire
from assist_common.topics import Topic

T = TypeVar("T")


class Sampler(ReentrantCallbackGroup):
    """Each of its subscriptions gives one message after `arm`, and costs no wake-up till then."""

    def __init__(self) -> None:
        super().__init__()
        self._spent: set[int] = set()

    def arm(self) -> None:
        self._spent.clear()

    def can_execute(self, entity: Any) -> bool:
        return id(entity) not in self._spent

    def ending_execution(self, entity: Any) -> None:
        self._spent.add(id(entity))


class Connections:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publishers: list[Any] = []
        self._subscriptions: list[Any] = []

    def publisher(self, topic: Topic[T]) -> Callable[[T], None]:
        publish = wire.publisher(self._node, topic)
        *_, newest = self._node.publishers
        self._publishers.append(newest)
        return publish

    def subscribe(
        self, topic: Topic[T], receive: Callable[[T], object], sampler: Sampler | None = None
    ) -> None:
        self._subscriptions.append(wire.subscribe(self._node, topic, receive, sampler))

    def close(self) -> None:
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop())
        while self._publishers:
            self._node.destroy_publisher(self._publishers.pop())
