"""What the two buses within one process share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from assist_common.bus.base import End
from assist_common.topics import Delivery, Topic

KEPT = {Delivery.STATE: 1, Delivery.HISTORY: 1000}  # For those who subscribe later.


@dataclass(eq=False, slots=True)
class Port:
    """A publisher or a subscription. Its topic has its full name."""

    node: str
    topic: Topic[Any]
    hear: Callable[[Any], object] | None = None  # None once closed, and for a publisher.
    every_s: float = 0.0
    due_s: float = 0.0
    kept: list[Any] = field(default_factory=list)

    def keep(self, record: object) -> None:
        if most := KEPT.get(self.topic.delivery):
            self.kept.append(record)
            del self.kept[:-most]

    @property
    def end(self) -> End:
        how = self.topic.delivery
        return End(self.node, self.topic.type_name, how is not Delivery.LOSSY, how in KEPT)


class Graph(Protocol):
    """A network's ends, by their topics' full names."""

    def publishers(self, name: str) -> list[End]: ...

    def listeners(self, name: str) -> list[End]: ...

    def all_writers(self) -> list[Port]: ...


class LocalBus:
    """It has no namespace."""

    def __init__(self, graph: Graph, node: str) -> None:
        self._graph, self._node = graph, self.resolve(node)

    def resolve(self, name: str) -> str:
        return f"/{name.removeprefix('/')}"

    def publishers(self, name: str) -> list[End]:
        return self._graph.publishers(self.resolve(name))

    def listeners(self, name: str) -> list[End]:
        return self._graph.listeners(self.resolve(name))

    def published_by(self, node: str) -> dict[str, list[str]]:
        ports = (port for port in self._graph.all_writers() if port.node == node)
        return {port.topic.name: [port.topic.type_name] for port in ports}

    def _port(
        self, topic: Topic[Any], hear: Callable[[Any], object] | None = None, every_s: float = 0
    ) -> Port:
        return Port(self._node, replace(topic, name=self.resolve(topic.name)), hear, every_s)
