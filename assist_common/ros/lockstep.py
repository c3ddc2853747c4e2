"""Runs nodes in one process, in an order that does not depend on the machine's speed.

Their timers follow a simulated clock, and what they publish reaches each other by a queue. It goes
out on ROS too, and what any other program publishes there is heard as usual. Readers in one process
share a message, so a node may change one only if it alone reads it.
"""

import threading
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy
from rclpy.serialization import deserialize_message

from assist_common.ros.cdr import serialize

N = TypeVar("N", bound=Node)
Letter = tuple[str, bytes]  # A topic's full name, and a serialized message.
_REMEMBERED = 5000  # Of each topic's messages, to know them when ROS brings them back.


@dataclass(eq=False)
class _Timer:
    """What nodes use of rclpy's timer."""

    host: "Host"
    period_ns: int
    call: Callable[[], object]
    due_ns: float = 0

    def reset(self) -> None:
        self.due_ns = self.host.now_ns + self.period_ns

    def cancel(self) -> None:
        self.due_ns = float("inf")

    def is_canceled(self) -> bool:
        return self.due_ns == float("inf")


class Host:
    """Two hosts stay in step by swapping `letters`, then `flush`, `post`, `listen`, `run_until`."""

    def __init__(self, now_ns: int) -> None:
        self.now_ns = now_ns
        self.outbox: list[tuple[Publisher, Letter]] = []
        self._timers: list[_Timer] = []
        self._readers: dict[str, list[Any]] = defaultdict(list)
        self._queue: deque[tuple[list[Any], Any]] = deque()  # Each message, or its bytes.
        self._last: dict[str, bytes] = {}
        self._own: dict[str, OrderedDict[int, None]] = defaultdict(OrderedDict)

    @property
    def letters(self) -> list[Letter]:
        return [letter for _, letter in self.outbox]

    def add(self, kind: type[N], name: str, parameters: dict[str, str]) -> N:
        """Make a node of this kind that is run from here. An empty `name` keeps its own."""
        overrides = [Parameter(key, value=value) for key, value in parameters.items()]
        members = {"_host": self, "_hosted_name": name, "_overrides": overrides}
        node: N = type(kind.__name__, (kind, _Hosted), members)()
        return node

    def post(self, letters: Iterable[Letter]) -> None:
        """Queue the other host's letters."""
        for topic, data in letters:
            self._post(topic, data, data)

    def flush(self) -> None:
        """Publish the outbox on ROS. The other host must have it first, to know it for ours."""
        for publisher, (_, data) in self.outbox:
            if publisher.topic:  # Else it has been destroyed since.
                Publisher.publish(publisher, data)
        self.outbox.clear()

    def listen(self) -> None:
        """Queue what other programs have published."""
        for topic, readers in self._readers.items():
            for reader in readers:
                with reader.handle:
                    while taken := reader.handle.take_message(reader.msg_type, True):
                        if hash(taken[0]) not in self._own[topic]:
                            self._queue.append(([reader], taken[0]))

    def run_until(self, end_ns: int) -> None:
        """Deliver messages as they come, and fire the timers that are due before `end_ns`."""
        self._deliver()
        while (timer := min(self._timers, key=lambda each: each.due_ns)).due_ns < end_ns:
            self.now_ns = int(timer.due_ns)
            timer.reset()
            timer.call()
            self._deliver()
        self.now_ns = end_ns

    def _post(self, topic: str, data: bytes, message: Any) -> None:
        self._last[topic], own = data, self._own[topic]
        own[key := hash(data)] = None
        own.move_to_end(key)
        if len(own) > _REMEMBERED:
            own.popitem(last=False)
        if readers := self._readers.get(topic):
            self._queue.append(([*readers], message))

    def _deliver(self) -> None:
        while self._queue:
            readers, message = self._queue.popleft()
            if isinstance(message, bytes):
                message = deserialize_message(message, readers[0].msg_type)
            for reader in readers:
                group = reader.callback_group
                wanted = reader.topic and group.can_execute(reader)  # It has none once destroyed.
                if wanted and group.beginning_execution(reader):
                    reader.callback(message)
                    group.ending_execution(reader)

    def _send(self, publisher: Publisher, topic: str, message: Any) -> None:
        if threading.current_thread() is not threading.main_thread():  # Such as a camera's frame.
            Publisher.publish(publisher, message)
            return
        data = serialize(message)
        self.outbox.append((publisher, (topic, data)))
        self._post(topic, data, message)


class _Hosted(Node):
    """Stands between a node's class and rclpy's, and hands its work to the host."""

    _host: Host
    _hosted_name: str
    _overrides: list[Parameter]

    def __init__(self, name: str) -> None:
        super().__init__(
            self._hosted_name or name,
            parameter_overrides=self._overrides,
            start_parameter_services=False,
        )

    def create_publisher(self, *args: Any, **options: Any) -> Publisher:
        publisher = super().create_publisher(*args, **options)
        publisher.publish = partial(self._host._send, publisher, publisher.topic_name)
        return publisher

    def destroy_publisher(self, publisher: Publisher) -> bool:
        publisher.topic = ""
        return bool(super().destroy_publisher(publisher))

    def create_subscription(self, *args: Any, **options: Any) -> Any:
        host, reader = self._host, super().create_subscription(*args, **options)
        host._readers[reader.topic_name].append(reader)
        latched = reader.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        if latched and reader.topic_name in host._last:
            host._queue.append(([reader], host._last[reader.topic_name]))
        return reader

    def destroy_subscription(self, reader: Any) -> bool:
        self._host._readers[reader.topic_name].remove(reader)
        reader.topic = ""
        return bool(super().destroy_subscription(reader))

    def create_timer(self, period_s: float, call: Callable[[], object], **_: Any) -> _Timer:
        timer = _Timer(self._host, round(period_s * 1e9), call)
        timer.reset()
        self._host._timers.append(timer)
        return timer
