"""A network in memory that ROS can see, and that hears what other programs publish there."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from rclpy.serialization import deserialize_message

from assist_common import topics
from assist_common.bus.base import End
from assist_common.bus.local import KEPT, Port
from assist_common.bus.memory import Network
from assist_common.bus.shortcut import ShortcutSender, Stamped
from assist_common.ros.bus import RosBus, Unserved
from assist_common.ros.cdr import serialize
from assist_common.ros.messages import message_type
from assist_common.topics import Delivery, Topic

_REMEMBERED = 5000  # Of each topic's messages, to know them when ROS brings them back.
_SURVEY_S = 0.25  # On the machine's clock: how long what ROS has told of its graph is kept.
_STREAMS = Delivery.STREAM, Delivery.LOSSY
_FREQUENT_EVENTS = {t.type_name for t in (topics.SAMPLES, topics.PRESENCE, topics.DIAGNOSTICS)}


class Letter(NamedTuple):
    topic: str  # Its full name.
    data: bytes


class MirroredNetwork(Network):
    """Two stay in step by swapping `outbox`, then `flush`, `post`, `listen` and `run_until`.

    `own_nodes` are the full names of the ROS nodes that stand for them.

    ROS costs more than the nodes do, so a frequent topic goes there only while another program
    listens. Otherwise the `recorded` ones take the `shortcut`.
    """

    def __init__(
        self,
        ros: RosBus,
        own_nodes: Iterable[str],
        recorded: Iterable[Topic[Any]],
        shortcut: ShortcutSender,
    ) -> None:
        super().__init__()
        self.outbox: list[Letter] = []
        self._ros, self._own_nodes, self._unserved = ros, set(own_nodes), Unserved()
        self._publishers: dict[str, Any] = {}
        self._recorded = {ros.resolve(topic.name) for topic in recorded}
        self._recorder = ros.resolve("recorder")
        self._shortcut, self._frequent = shortcut, set[str]()
        self._taps: dict[Topic[Any], Any] = {}
        self._posted: dict[str, bytes] = {}
        self._own: dict[str, OrderedDict[int, None]] = defaultdict(OrderedDict)
        self._found: dict[object, list[End]] = {}
        self._surveyed_s = 0.0

    def add_writer(self, port: Port) -> None:
        super().add_writer(port)
        if port.topic.name not in self._publishers:
            self._publishers[port.topic.name] = self._ros.message_publisher(port.topic)
        if port.topic.delivery in _STREAMS or port.topic.type_name in _FREQUENT_EVENTS:
            self._frequent.add(port.topic.name)

    def add_reader(self, port: Port) -> None:
        super().add_reader(port)
        if (topic := port.topic) not in self._taps:
            self._taps[topic] = self._ros.subscription(topic, lambda _: None, self._unserved)
        if topic.delivery in KEPT and topic.name in self._posted:
            self._decode([port], self._posted[topic.name])

    def send(self, writer: Port, record: object) -> None:
        super().send(writer, record)
        topic = writer.topic
        self.outbox.append(letter := Letter(topic.name, serialize(topic, record)))
        self._remember(letter)

    def publishers(self, name: str) -> list[End]:
        return super().publishers(name) + self._foreign(self._ros.publishers, name)

    def listeners(self, name: str) -> list[End]:
        return super().listeners(name) + self._foreign(self._ros.listeners, name)

    def flush(self) -> None:
        """Publish the outbox on ROS. The other network must have it first, to know it for ours."""
        short: list[Stamped] = []
        for name, data in self.outbox:
            if name not in self._frequent or self._has_audience(name):
                self._publishers[name].publish(data)
            elif name in self._recorded:
                short.append((name, time.time_ns(), data))
        if short and not self._shortcut.send(short):
            for name, _, data in short:
                self._publishers[name].publish(data)
        self.outbox.clear()

    def post(self, letters: Iterable[Letter]) -> None:
        """Queue the other network's letters."""
        for letter in letters:
            self._remember(letter)
            self._posted[letter.topic] = letter.data
            self._decode([*self.readers[letter.topic]], letter.data)

    def listen(self) -> None:
        """Queue what other programs have published."""
        for topic, tap in self._taps.items():
            with tap.handle:
                while taken := tap.handle.take_message(tap.msg_type, True):
                    if hash(taken[0]) not in self._own[topic.name]:
                        ports = [port for port in self.readers[topic.name] if port.topic == topic]
                        self._decode(ports, taken[0])

    def _decode(self, ports: list[Port], data: bytes) -> None:
        if ports:
            topic = ports[0].topic
            message = deserialize_message(data, message_type(topic.type_name))
            self.queue.append((ports, topic.read(message)))

    def _remember(self, letter: Letter) -> None:
        own = self._own[letter.topic]
        own[key := hash(letter.data)] = None
        own.move_to_end(key)
        if len(own) > _REMEMBERED:
            own.popitem(last=False)

    def _has_audience(self, name: str) -> bool:
        """A listener that has only just come shows in the publisher's count."""
        nodes = [end.node for end in self._ends(self._ros.listeners, name)]
        ours = sum(node in self._own_nodes for node in nodes)
        ours += name in self._recorded and self._recorder in nodes
        return bool(max(len(nodes), self._publishers[name].get_subscription_count()) > ours)

    def _foreign(self, find: Callable[[str], list[End]], name: str) -> list[End]:
        return [end for end in self._ends(find, name) if end.node not in self._own_nodes]

    def _ends(self, find: Callable[[str], list[End]], name: str) -> list[End]:
        if (now_s := time.monotonic()) - self._surveyed_s > _SURVEY_S:
            self._surveyed_s, self._found = now_s, {}
        if (find, name) not in self._found:
            self._found[find, name] = find(name)
        return self._found[find, name]
