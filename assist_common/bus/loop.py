"""A bus within one process, in real time. Each part has a thread, and an asyncio loop on it.

Records pass between the threads as they are, since they are frozen.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from assist_common.bus.base import End
from assist_common.bus.local import KEPT, LocalBus, Port
from assist_common.topics import Delivery, Topic

T = TypeVar("T")
SLICE_S = 0.004  # The longest that a flood of messages may keep a socket or a timer waiting.
MAX_WAITING = 10_000  # A part that is so far behind loses streams and video, as it would on ROS.


class Mailbox:
    """One part's side of the bus. Its callbacks run one at a time, on `loop`.

    Waking a thread costs more than hearing a message, so it is woken at most once in `pace_s`.
    """

    def __init__(self, node: str, pace_s: float = 0.0) -> None:
        self.node, self.loop = node, asyncio.new_event_loop()
        self.ended: Callable[[], bool] = lambda: False
        self.failure: Exception | None = None
        self.closers: dict[Callable[[], object], None] = {}  # Of all the part's branches.
        self._pace_s = pace_s
        self._queue: deque[tuple[Port, object]] = deque()
        self._awake = False

    def move_to(self, loop: asyncio.AbstractEventLoop) -> None:
        """Use this loop, and not one of its own. Call it before the bus is used."""
        self.loop.close()
        self.loop = loop

    def put(self, port: Port, record: object) -> None:
        """From any thread."""
        if len(self._queue) >= MAX_WAITING and (
            port.topic.depth or port.topic.delivery is Delivery.STREAM
        ):
            return
        self._queue.append((port, record))
        if not self._awake:
            self._awake = True
            with suppress(RuntimeError):  # The part has just ended.
                self.loop.call_soon_threadsafe(self._deliver)

    def call(self, callback: Callable[..., object], *arguments: object) -> None:
        """An exception ends the part, as it would end a process."""
        if not (self.failure or self.ended()):
            try:
                callback(*arguments)
            except Exception as error:
                self.failure = error

    def catch_up(self) -> None:
        """Hear what is waiting now, with no loop."""
        for _ in range(len(self._queue)):
            self._hear_next()

    def close(self) -> None:
        for closer in [*self.closers]:
            closer()
        self.loop.close()

    def _hear_next(self) -> None:
        port, record = self._queue.popleft()
        if port.hear:
            self.call(port.hear, record)

    def _deliver(self) -> None:
        queue, until_s, heard = self._queue, time.monotonic() + SLICE_S, bool(self._queue)
        while queue:
            self._hear_next()
            if time.monotonic() > until_s:
                self.loop.call_soon(self._deliver)
                return
        if heard and self._pace_s:
            self.loop.call_later(self._pace_s, self._deliver)
            return
        self._awake = False
        if queue:  # It came just before that.
            self.loop.call_soon(self._deliver)


@dataclass(eq=False, slots=True)
class _Line:
    """Both ends of one topic."""

    writers: list[Port] = field(default_factory=list)
    readers: dict[Port, Mailbox] = field(default_factory=dict)


class LoopNetwork:
    """Joins the parts of one process. Any thread may call it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._lines: dict[str, _Line] = {}

    def now_s(self) -> float:
        return time.time()

    def add_writer(self, port: Port) -> None:
        with self._lock:
            self._lines.setdefault(port.topic.name, _Line()).writers.append(port)

    def add_reader(self, port: Port, mailbox: Mailbox) -> None:
        with self._lock:
            line = self._lines.setdefault(port.topic.name, _Line())
            line.readers[port] = mailbox
            if port.topic.delivery in KEPT:
                for record in (record for writer in line.writers for record in writer.kept):
                    mailbox.put(port, record)

    def remove(self, port: Port) -> None:
        with self._lock:
            line, port.hear = self._lines[port.topic.name], None
            if line.readers.pop(port, None) is None:
                line.writers.remove(port)
            if not (line.writers or line.readers):
                del self._lines[port.topic.name]

    def send(self, writer: Port, record: object) -> None:
        with self._lock:
            writer.keep(record)
            if line := self._lines.get(writer.topic.name):
                now_s = time.monotonic()
                for port, mailbox in line.readers.items():
                    if now_s >= port.due_s:
                        port.due_s = now_s + port.every_s
                        mailbox.put(port, record)

    def publishers(self, name: str) -> list[End]:
        with self._lock:
            return [port.end for port in self._lines.get(name, _Line()).writers]

    def listeners(self, name: str) -> list[End]:
        with self._lock:
            return [port.end for port in self._lines.get(name, _Line()).readers]

    def all_writers(self) -> list[Port]:
        with self._lock:
            return [port for line in self._lines.values() for port in line.writers]


class _Timer:
    """It keeps its period, and skips the turns that it has missed."""

    def __init__(self, mailbox: Mailbox, period_s: float, call: Callable[[], object]) -> None:
        self._mailbox, self._period_s, self._call = mailbox, period_s, call
        self._next: asyncio.TimerHandle | None = None

    def reset(self) -> None:
        self.cancel()
        self._next = self._mailbox.loop.call_later(self._period_s, self._fire)

    def cancel(self) -> None:
        if self._next:
            self._next.cancel()
        self._next = None

    def is_canceled(self) -> bool:
        return self._next is None

    def _fire(self) -> None:
        if self._next:
            loop = self._mailbox.loop
            late_s = max(loop.time() - self._next.when(), 0.0) % self._period_s
            self._next = loop.call_later(self._period_s - late_s, self._fire)
            self._mailbox.call(self._call)


class LoopBus(LocalBus):
    """Use it from its mailbox's thread."""

    def __init__(self, network: LoopNetwork, mailbox: Mailbox) -> None:
        super().__init__(network, mailbox.node)
        self._network, self._mailbox = network, mailbox
        self._closers: list[Callable[[], object]] = []

    def now_s(self) -> float:
        return self._network.now_s()

    def steady_s(self) -> float:
        return time.monotonic()

    def publisher(self, topic: Topic[T]) -> Callable[[T], None]:
        self._network.add_writer(port := self._port(topic))
        self._on_close(partial(self._network.remove, port))
        return partial(self._network.send, port)

    def subscribe(self, topic: Topic[T], hear: Callable[[T], object], every_s: float = 0) -> None:
        self._network.add_reader(port := self._port(topic, hear, every_s), self._mailbox)
        self._on_close(partial(self._network.remove, port))

    def every(self, period_s: float, call: Callable[[], object]) -> _Timer:
        timer = _Timer(self._mailbox, period_s, call)
        timer.reset()
        self._on_close(timer.cancel)
        return timer

    def branch(self) -> "LoopBus":
        return LoopBus(self._network, self._mailbox)

    def close(self) -> None:
        while self._closers:
            del self._mailbox.closers[closer := self._closers.pop()]
            closer()

    def _on_close(self, closer: Callable[[], object]) -> None:
        self._closers.append(closer)
        self._mailbox.closers[closer] = None
