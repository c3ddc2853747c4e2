"""A bus within one process, on a clock that moves only when told to.

What happens on it does not depend on the machine's speed, so lockstep and tests use it.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

from assist_common.bus.base import End
from assist_common.bus.local import KEPT, LocalBus, Port
from assist_common.topics import Topic

T = TypeVar("T")
_due = attrgetter("due_ns")


@dataclass(eq=False)
class _Timer:
    network: "Network"
    period_ns: int
    call: Callable[[], object]
    due_ns: float = math.inf

    def reset(self) -> None:
        self.due_ns = self.network.now_ns + self.period_ns

    def cancel(self) -> None:
        self.due_ns = math.inf

    def is_canceled(self) -> bool:
        return self.due_ns == math.inf


class Network:
    """Joins memory buses. A message is heard after the call that published it has returned."""

    def __init__(self, now_ns: int = 0) -> None:
        self.now_ns = now_ns
        self.timers: list[_Timer] = []
        self.writers: dict[str, list[Port]] = defaultdict(list)
        self.readers: dict[str, list[Port]] = defaultdict(list)
        self.queue: deque[tuple[list[Port], Any]] = deque()

    def run_until(self, end_ns: int) -> None:
        """Deliver messages as they come, and fire the timers that are due before `end_ns`."""
        self._deliver()
        while self.timers and (timer := min(self.timers, key=_due)).due_ns < end_ns:
            self.now_ns = int(timer.due_ns)
            timer.reset()
            timer.call()
            self._deliver()
        self.now_ns = end_ns

    def add_writer(self, port: Port) -> None:
        self.writers[port.topic.name].append(port)

    def add_reader(self, port: Port) -> None:
        self.readers[port.topic.name].append(port)
        if port.topic.delivery in KEPT:
            writers = self.writers[port.topic.name]
            self.queue.extend(([port], record) for writer in writers for record in writer.kept)

    def send(self, writer: Port, record: object) -> None:
        writer.keep(record)
        self.queue.append(([*self.readers[writer.topic.name]], record))

    def publishers(self, name: str) -> list[End]:
        return [port.end for port in self.writers[name]]

    def listeners(self, name: str) -> list[End]:
        return [port.end for port in self.readers[name]]

    def all_writers(self) -> list[Port]:
        return [port for ports in self.writers.values() for port in ports]

    def _deliver(self) -> None:
        now_s = self.now_ns * 1e-9
        while self.queue:
            ports, record = self.queue.popleft()
            for port in ports:
                if port.hear and now_s >= port.due_s:
                    port.due_s = now_s + port.every_s
                    port.hear(record)


class MemoryBus(LocalBus):
    def __init__(self, network: Network, node: str) -> None:
        super().__init__(network, node)
        self._network = network
        self._closers: list[Callable[[], object]] = []

    def now_s(self) -> float:
        return self._network.now_ns * 1e-9

    steady_s = now_s

    def publisher(self, topic: Topic[T]) -> Callable[[T], None]:
        self._network.add_writer(port := self._port(topic))
        self._closers.append(partial(self._network.writers[port.topic.name].remove, port))
        return partial(self._network.send, port)

    def subscribe(self, topic: Topic[T], hear: Callable[[T], object], every_s: float = 0) -> None:
        self._network.add_reader(port := self._port(topic, hear, every_s))
        self._closers.append(partial(self._unsubscribe, port))

    def every(self, period_s: float, call: Callable[[], object]) -> _Timer:
        timer = _Timer(self._network, round(period_s * 1e9), call)
        timer.reset()
        self._network.timers.append(timer)
        self._closers.append(partial(self._network.timers.remove, timer))
        return timer

    def branch(self) -> "MemoryBus":
        return MemoryBus(self._network, self._node)

    def close(self) -> None:
        while self._closers:
            self._closers.pop()()

    def _unsubscribe(self, port: Port) -> None:
        port.hear = None
        self._network.readers[port.topic.name].remove(port)
