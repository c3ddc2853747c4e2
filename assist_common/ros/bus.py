"""The bus on a ROS node."""

import time
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial
from typing import Any, TypeVar

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node, NodeNameNonExistentError
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from assist_common.bus.base import End, Timer
from assist_common.ros.cdr import serialize
from assist_common.ros.messages import message_type
from assist_common.topics import Delivery, Topic

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble.
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

T = TypeVar("T")
_DEPTHS = {Delivery.STATE: 1, Delivery.STREAM: 2, Delivery.WHOLE: 2, Delivery.LOSSY: 5}


def qos_of(topic: Topic[Any], *, reading: bool) -> QoSProfile:
    """A stream is read best effort, which hears every kind of driver."""
    how = topic.delivery
    lossy = how is Delivery.LOSSY or (how is Delivery.STREAM and reading)
    latched = how in (Delivery.STATE, Delivery.HISTORY)
    return QoSProfile(
        depth=topic.depth or _DEPTHS.get(how, 1000),
        reliability=ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def subscription(
    node: Node, topic: Topic[Any], qos: QoSProfile, hear: Callable[[Any], object], group: Any
) -> Any:
    return node.create_subscription(
        message_type(topic.type_name),
        topic.name,
        hear,
        qos,
        callback_group=group,
        event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
    )


class Unserved(ReentrantCallbackGroup):
    """Keeps subscriptions from the executor, which costs many times more a message than a poll."""

    def can_execute(self, entity: object) -> bool:
        return False


class Sampler(ReentrantCallbackGroup):
    """Each of its subscriptions gives one message, and then no wake-up until the period ends."""

    def __init__(self, bus: "RosBus", period_s: float) -> None:
        super().__init__()
        self.spent: set[int] = set()
        self._timer = bus.every(period_s, self._renew)

    def can_execute(self, entity: Any) -> bool:
        return id(entity) not in self.spent

    def ending_execution(self, entity: Any) -> None:
        self.spent.add(id(entity))
        if self._timer.is_canceled():
            self._timer.reset()

    def _renew(self) -> None:
        if not self.spent:
            self._timer.cancel()
        self.spent.clear()


class RosBus:
    """It leaves out rclpy's handlers for a mismatch of QoS.

    Polling them takes a third of a node's time, and the other end warns of a mismatch anyway.
    """

    def __init__(self, node: Node, samplers: dict[float, Sampler] | None = None) -> None:
        self.node = node
        self._samplers = {} if samplers is None else samplers
        self._closers: list[Callable[[], object]] = []

    def now_s(self) -> float:
        return float(self.node.get_clock().now().nanoseconds * 1e-9)

    def steady_s(self) -> float:
        return time.monotonic()

    def publisher(self, topic: Topic[T]) -> Callable[[T], None]:
        publish = self.message_publisher(topic).publish
        return lambda record: publish(
            serialize(topic, record) if topic.fields or is_dataclass(record) else record
        )

    def message_publisher(self, topic: Topic[Any]) -> Any:
        """rclpy's own, which takes ROS messages, or their bytes."""
        publisher = self.node.create_publisher(
            message_type(topic.type_name),
            topic.name,
            qos_of(topic, reading=False),
            event_callbacks=PublisherEventCallbacks(use_default_callbacks=False),
        )
        self._closers.append(partial(self.node.destroy_publisher, publisher))
        return publisher

    def subscribe(self, topic: Topic[T], hear: Callable[[T], object], every_s: float = 0) -> None:
        if every_s and every_s not in self._samplers:
            self._samplers[every_s] = Sampler(self.branch(), every_s)
        self.subscription(
            topic, lambda message: hear(topic.read(message)), self._samplers.get(every_s)
        )

    def subscription(self, topic: Topic[Any], hear: Callable[[Any], object], group: Any) -> Any:
        """rclpy's own, whose `hear` gets ROS messages."""
        made = subscription(self.node, topic, qos_of(topic, reading=True), hear, group)
        self._closers.append(partial(self.node.destroy_subscription, made))
        return made

    def every(self, period_s: float, call: Callable[[], object]) -> Timer:
        clock = Clock(clock_type=ClockType.STEADY_TIME)
        timer: Timer = self.node.create_timer(period_s, call, clock=clock)
        self._closers.append(partial(self.node.destroy_timer, timer))
        return timer

    def branch(self) -> "RosBus":
        return RosBus(self.node, self._samplers)

    def close(self) -> None:
        while self._closers:
            self._closers.pop()()

    def resolve(self, name: str) -> str:
        return str(self.node.resolve_topic_name(name))

    def publishers(self, name: str) -> list[End]:
        return [*map(_end, self.node.get_publishers_info_by_topic(self.resolve(name)))]

    def listeners(self, name: str) -> list[End]:
        return [*map(_end, self.node.get_subscriptions_info_by_topic(self.resolve(name)))]

    def published_by(self, node: str) -> dict[str, list[str]]:
        namespace, _, name = node.rpartition("/")
        try:
            return dict(self.node.get_publisher_names_and_types_by_node(name, namespace or "/"))
        except NodeNameNonExistentError:  # It has just left, or its name has not arrived yet.
            return {}


def _end(found: Any) -> End:
    return End(
        node="/".join(["", *filter(None, found.node_namespace.split("/")), found.node_name]),
        type_name=found.topic_type,
        reliable=found.qos_profile.reliability == ReliabilityPolicy.RELIABLE,
        latched=found.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
    )
