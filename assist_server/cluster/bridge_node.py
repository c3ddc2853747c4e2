"""The service's end of NATS: it speaks on the bus for the gateways on other machines."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.bus.part import Host, LoopPart
from assist_common.link.crossings import SENSES
from assist_common.link.timing import Lateness
from assist_common.link.wire import items_of
from assist_common.mission.model import Mission
from assist_common.records import Roster, RoverInfo
from assist_common.standard import ERROR, OK
from assist_common.topics import Delivery, Topic
from assist_server.audit.log import audit_of
from assist_server.cluster import passage
from assist_server.cluster.broker import KEY_FILE
from assist_server.cluster.far_folder import answer
from assist_server.cluster.passage import Call, Place
from assist_server.cluster.trunk import Trunk
from assist_server.gateway.registry import Registry
from assist_server.gateway.session import UNFIT

TURN_S = 0.005  # On ROS, how long a command may wait to be heard.
ROSTER_S = 5.0
START_S = 5.0  # For the NATS server, which starts with this.


class _Gateway:
    """Its publishers end with it, so that nobody who joins late hears its robots' last words."""

    def __init__(self, bus: Bus) -> None:
        self.turn, self.heard_s, self.lateness = uuid.uuid4().hex, bus.steady_s(), Lateness()
        self._bus = bus
        self._publishers: dict[str, tuple[Bus, Callable[[Any], None]]] = {}

    def publish(self, topic: Topic[Any], record: object) -> None:
        if topic.name not in self._publishers:
            branch = self._bus.branch()
            self._publishers[topic.name] = branch, branch.publisher(topic)
        self._publishers[topic.name][1](record)

    def end(self, name: str) -> None:
        if name in self._publishers:
            self._publishers.pop(name)[0].close()

    def close(self) -> None:
        for name in [*self._publishers]:
            self.end(name)


class BridgeNode(LoopPart):
    def __init__(self, host: Host) -> None:
        super().__init__(host, asyncio.new_event_loop())
        address = host.setting("bus", "", "HOST:PORT of the service's NATS server.")
        self._registry = Registry(self.out, audit_of(self))
        hearers = {passage.UP_SUBJECT: self._hear, f"{passage.ASK_SUBJECT}.*": self._answer}
        self._trunk = Trunk(address, self.out / KEY_FILE, "", passage.DOWN_SUBJECT, hearers)
        self._gateways: dict[str, _Gateway] = {}
        self._robots: dict[str, Bus] = {}
        self._on_demand: list[str] = []
        self._states: dict[str, object] = {}  # For a gateway that joins late.
        self._roster, self._roster_due_s = Roster(), 0.0
        self._started_s = self.bus.steady_s()
        for crossing in passage.DOWN.values():
            if crossing.topic is topics.ROSTER:
                self.bus.subscribe(topics.ROSTER, self._hear_roster)
            elif crossing.shared:
                self._follow(self.bus, crossing.topic)
        self._follow(self.bus, topics.STOP_REPEATS)
        self.reload(self.mission)
        self.bus.every(passage.CALL_S, self._call)

    def turn(self) -> float:
        return TURN_S if self._gateways and self.host.wire else passage.CALL_S

    def reload(self, mission: Mission) -> None:
        remote = [rover for rover in mission.rovers if rover.remote]
        ids = {rover.id for rover in remote}
        for robot in self._robots.keys() - ids:
            self._robots.pop(robot).close()
        for robot in ids - self._robots.keys():
            bus = self._robots[robot] = self.bus.branch()
            for topic in (c.topic.of(robot) for c in passage.DOWN.values() if not c.shared):
                self._follow(bus, topic)
        self._on_demand = [
            sense.topic.name.format(rover.id)
            for sense in SENSES
            for rover in remote
            if sense.on_demand and getattr(rover, sense.key)
        ]
        self._on_demand += [topics.TRACE.name.format(rover.id) for rover in remote]

    def close(self) -> None:
        self._trunk.send(passage.CALL, Call())
        self.loop.run_until_complete(self._trunk.close())

    def _send(self, name: str, record: object) -> None:
        if self._gateways:
            self._trunk.send(name, record)

    def _follow(self, bus: Bus, topic: Topic[Any]) -> None:
        bus.subscribe(topic, partial(self._send, topic.name))
        if topic.delivery is Delivery.STATE:
            bus.subscribe(topic, partial(self._states.__setitem__, topic.name))

    def _hear_roster(self, roster: Roster) -> None:
        """A gateway needs only to know who may connect."""
        robots = tuple(info.id for info in roster.robots if info.remote)
        if robots != self._roster.rovers:
            infos = tuple(RoverInfo(id=robot, remote=True) for robot in robots)
            self._roster, self._roster_due_s = Roster(rovers=robots, robots=infos), 0.0
            self._call()

    def _call(self) -> None:
        steady_s = self.bus.steady_s()
        for name, gateway in [*self._gateways.items()]:
            if steady_s - gateway.heard_s > passage.SILENCE_S:
                self._gateways.pop(name).close()
                self.complain("gateways", f"the gateway {name.rpartition(' ')[0]} is not heard")
        if steady_s >= self._roster_due_s:
            self._roster_due_s = steady_s + ROSTER_S
            self._send(topics.ROSTER.name, self._roster)
        places = tuple(Place(gateway=name, turn=each.turn) for name, each in self._gateways.items())
        wanted = tuple(name for name in self._on_demand if self.bus.listeners(name))
        self._send(passage.CALL, Call(now_s=self.now_s(), places=places, wanted=wanted))
        fault = self._trunk.fault if steady_s - self._started_s > START_S else ""
        self.diagnose("nats", ERROR if fault else OK, fault or f"{len(places)} gateways")

    async def _hear(self, message: Any) -> None:
        steady_s = self.bus.steady_s()
        try:
            head, *items = items_of(message.data)
            if (gateway := self._gateways.get(head.name)) is None:
                gateway = self._gateways[head.name] = _Gateway(self.bus)
                self.host.log(f"the gateway {head.name.rpartition(' ')[0]} has joined")
                self._roster_due_s = 0.0
                self._call()
                for name, record in self._states.items():
                    self._send(name, record)
            gateway.heard_s, late_s = steady_s, gateway.lateness.of(head.sent_s, steady_s)
            for item in items:
                if not item.data:  # Its publisher has ended.
                    gateway.end(item.name)
                elif way := passage.way_of(item.name, up=True):
                    for record in way.records(item, late_s + head.sent_s - item.sent_s):
                        with suppress(*UNFIT):
                            gateway.publish(way.topic, record)
        except ValueError as error:
            self.complain("messages", f"a gateway's message cannot be read: {error}")

    async def _answer(self, message: Any) -> None:
        await message.respond(await answer(self._registry, message.subject, message.data))
