"""Publishers and subscriptions that speak in records."""

import array
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from builtin_interfaces.msg import Time
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from assist_common.convert import from_message, message_field
from assist_common.topics import Delivery, Topic

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble.
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

T = TypeVar("T")

QOS = {
    Delivery.STATE: QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
    Delivery.HISTORY: QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL),
    Delivery.EVENTS: QoSProfile(depth=1000),
    Delivery.STREAM: QoSProfile(depth=2),
    Delivery.LOSSY: QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT),
}


@cache
def message_type(type_name: str) -> Any:
    """The class of a type such as `nav_msgs/msg/Odometry`."""
    package, _, name = type_name.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def to_stamp(time_s: float) -> Any:
    sec, nanosec = divmod(round(max(time_s, 0.0) * 1e9), 1_000_000_000)
    return Time(sec=sec, nanosec=nanosec)


def to_message(record: Any) -> Any:
    return _writer(record.__class__)(record)


@cache
def _writer(kind: Any) -> Callable[[Any], Any]:
    if kind is bytes:
        return lambda data: array.array("B", data)
    if get_origin(kind) is tuple:
        if get_args(kind)[0] is float:
            return lambda values: array.array("d", values)
        item = _writer(get_args(kind)[0])
        return lambda values: [item(value) for value in values]
    if kind in (str, int, float, bool):
        plain: Callable[[Any], Any] = kind
        return plain
    message = message_type(f"assist_msgs/msg/{kind.__name__}")
    fields = [
        (message_field(name), name, to_stamp if name == "stamp_s" else _writer(hint))
        for name, hint in get_type_hints(kind).items()
    ]
    return lambda record: message(**{to: write(getattr(record, of)) for to, of, write in fields})


def publisher(node: Node, topic: Topic[T]) -> Callable[[T], None]:
    """A function that publishes on the topic.

    Here and in `subscribe`, rclpy's handlers for a mismatch of QoS are left out: polling them takes
    a third of a node's time, and the other end warns of a mismatch anyway.
    """
    publish: Callable[[Any], None] = node.create_publisher(
        message_type(topic.type_name),
        topic.name,
        QOS[topic.delivery],
        event_callbacks=PublisherEventCallbacks(use_default_callbacks=False),
    ).publish
    return publish if topic.record is None else lambda record: publish(to_message(record))


def subscribe(
    node: Node, topic: Topic[T], receive: Callable[[T], object], group: Any = None
) -> Any:
    """Call `receive` with each record or standard message. Returns the subscription."""
    record = topic.record
    qos = QOS[topic.delivery]
    if topic.delivery is Delivery.STREAM:  # A best-effort reader hears every kind of driver.
        qos = QoSProfile(depth=qos.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
    return node.create_subscription(
        message_type(topic.type_name),
        topic.name,
        receive if record is None else lambda message: receive(from_message(record, message)),
        qos,
        callback_group=group,
        event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
    )


def every(node: Node, period_s: float, call: Callable[[], object]) -> Any:
    """A timer on the steady clock, which neither pauses nor goes back with the simulator."""
    return node.create_timer(period_s, call, clock=Clock(clock_type=ClockType.STEADY_TIME))


def mission_time_s(node: Node) -> float:
    """The mission clock; 0 until the simulator's first clock message."""
    return float(node.get_clock().now().nanoseconds * 1e-9)
