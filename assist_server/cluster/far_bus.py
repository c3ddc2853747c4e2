"""A service's bus as a gateway on another machine has it, with the service's clock."""

import asyncio
import math
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from assist_common.bus.base import End
from assist_common.bus.local import Port
from assist_common.bus.loop import LoopBus, LoopNetwork, Mailbox
from assist_common.link.codec import decode
from assist_common.link.timing import HELD_UP_S, Lateness
from assist_common.link.wire import items_of
from assist_server.cluster import passage
from assist_server.cluster.passage import Call
from assist_server.cluster.trunk import Trunk

_SERVICE = "/service"  # The node that publishes here what the service sends.
_CLOCK_SLACK_S = 0.01


class FarNetwork(LoopNetwork):
    """`on_lost` is called when the service may have missed something, or has forgotten it."""

    def __init__(self, address: str, key: Path, name: str) -> None:
        super().__init__()
        self.on_lost: Callable[[], object] = lambda: None
        self._name = f"{name[:200]} {uuid.uuid4().hex[:12]}"
        hearers = {passage.DOWN_SUBJECT: self._hear}
        self.trunk = Trunk(address, key, self._name, passage.UP_SUBJECT, hearers)
        (mailbox := Mailbox(_SERVICE)).move_to(asyncio.get_event_loop())
        self._bus = LoopBus(self, mailbox)
        self._publishers: dict[str, Callable[[Any], None]] = {}
        self._lateness, self._heard_s = Lateness(), -math.inf
        self._lead_s = time.time() - time.monotonic()
        self._turn, self._wanted = "", frozenset[str]()

    @property
    def fault(self) -> str:
        """Empty while the service and this gateway hear each other."""
        silence = "the service does not answer; it may be starting, or be of another release"
        return self.trunk.fault or ("" if self._turn else silence)

    def tick(self) -> None:
        """Call this every `CALL_S`."""
        self.trunk.beat()
        if self.trunk.fault or time.monotonic() - self._heard_s > passage.SILENCE_S:
            self._take_turn("")
            self._lateness = Lateness()

    def now_s(self) -> float:
        return time.monotonic() + self._lead_s

    def send(self, writer: Port, record: object) -> None:
        self._send_up(writer, record)
        super().send(writer, record)

    def remove(self, port: Port) -> None:
        if port.hear is None:
            self._send_up(port, None)
        super().remove(port)

    def listeners(self, name: str) -> list[End]:
        there = [End(_SERVICE, "", True, True)] if name[1:] in self._wanted else []
        return super().listeners(name) + there

    def _send_up(self, writer: Port, record: object) -> None:
        name = writer.topic.name[1:]
        if writer.node != _SERVICE and self._turn and passage.way_of(name, up=True):
            self.trunk.send(name, record)

    def _take_turn(self, turn: str) -> None:
        before, self._turn = self._turn, turn
        if before not in ("", turn):
            self._bus.close()
            self._publishers.clear()
            self.on_lost()

    async def _hear(self, message: Any) -> None:
        steady_s, (head, *items) = time.monotonic(), items_of(message.data)
        batch_late_s = self._lateness.of(head.sent_s, steady_s)
        for item in items:
            late_s = batch_late_s + head.sent_s - item.sent_s
            if item.name == passage.CALL and late_s < HELD_UP_S:
                self._hear_call(decode(Call, item.data), steady_s - late_s)
            elif way := passage.way_of(item.name, up=False):
                if item.name not in self._publishers:
                    self._publishers[item.name] = self._bus.publisher(way.topic)
                for record in way.records(item, late_s):
                    self._publishers[item.name](record)

    def _hear_call(self, call: Call, sent_s: float) -> None:
        self._heard_s, self._wanted = sent_s, frozenset(call.wanted)
        if call.now_s and abs(call.now_s - sent_s - self._lead_s) > _CLOCK_SLACK_S:
            self._lead_s = call.now_s - sent_s
        self._take_turn(next((p.turn for p in call.places if p.gateway == self._name), ""))
