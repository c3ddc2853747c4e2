"""The control routers of one or many rovers as a ROS node."""

import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from assist_common import steady, topics
from assist_common.errors import RefusedError
from assist_common.mission.model import Mission
from assist_common.records import Board, Order
from assist_common.ros import wire
from assist_common.ros.connections import Sampler
from assist_common.ros.node import AssistNode, run_node
from assist_rover.router_port import RouterPort
from assist_rover.router_stops import Contents, RouterStops

T = TypeVar("T")
DRIVING_TICK_S = 0.025
TICK_S = 0.1
REPEAT_S = 0.5
SURVEYS_A_TICK = 2  # Asking the graph is slow, so a large fleet takes turns.


class RouterNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("control_router")
        rover = self.setting("rover", self.mission.rovers[0].id, "The rover's id in the mission.")
        rovers = self.setting("rovers", "", "Ids with commas, or * for all that are external.")
        self._wanted = rovers.split(",") if rovers else [self.mission.rover(rover).id]
        file = f"stops_{'fleet' if rovers else rover}.json"
        has_folder = bool(self.get_parameter("out").value)
        if has_folder:
            self.out.mkdir(parents=True, exist_ok=True)
        self._stops = stops = RouterStops(self.out / file if has_folder else None, steady.now_s())
        if stops.damage:
            self.complain("stops", stops.damage)
        self._ports: dict[str, RouterPort] = {}
        self._unsurveyed: deque[RouterPort] = deque()
        self._told: object = None
        self._unsaved = ""
        self._disk = ThreadPoolExecutor(1)  # A slow disk must not hold up a rover's stop.
        self._sampler = Sampler()
        self._driving = wire.every(self, DRIVING_TICK_S, self._tick_driving)
        wire.subscribe(self, topics.BOARD, self._board)
        for topic in (topics.STOP, topics.STOP_REPEATS):
            wire.subscribe(self, topic, partial(self._hear, stops.hear_stop))
        wire.subscribe(self, topics.RELEASE, partial(self._hear, stops.hear_release))
        wire.subscribe(self, topics.STOPS, partial(self._hear, stops.hear_stops))
        wire.subscribe(self, topics.ORDERS, partial(self._hear, self._order))
        self.reload(self.mission)
        wire.every(self, TICK_S, self._tick)
        wire.every(self, REPEAT_S, self._repeat)

    def reload(self, mission: Mission) -> None:
        wanted = {
            rover.id: rover
            for rover in mission.rovers
            if rover.id in self._wanted or (rover.external and "*" in self._wanted)
        }
        gone = [name for name, port in self._ports.items() if port.router.rover != wanted.get(name)]
        self._stop([self._ports[name] for name in gone])
        for name in gone:
            self._ports.pop(name).close()
        for name in wanted:
            if name not in self._ports:
                self._ports[name] = RouterPort(
                    self, mission, name, self._stops, self._sampler, self._driving
                )
            self._ports[name].router.follow(mission)
        self._unsurveyed.clear()

    def close(self) -> None:
        self._stop(list(self._ports.values()))
        self._disk.shutdown()

    def _stop(self, ports: list[RouterPort]) -> None:
        for port in ports:
            port.router.stop()
        if ports:
            time.sleep(0.05)  # Lets the stops leave before the publishers are destroyed.

    def _order(self, order: Order) -> None:
        self._stops.hear_order(order, self._ports, self.now_s())

    def _board(self, board: Board) -> None:
        steady_s = steady.now_s()
        for port in self._ports.values():
            port.router.hear_board(board, steady_s)
            port.publish_change()

    def _hear(self, hear: Callable[[T], None], record: T) -> None:
        self._stops.tick(self.now_s(), steady.now_s())
        try:
            hear(record)
        except RefusedError as refusal:
            self.complain("stops", f"refused: {refusal}")
        self._obey()

    def _obey(self) -> None:
        """If the stops have changed: the rovers first, then the disk and the news."""
        stops = self._stops
        current = stops.start_id, stops.known, list(stops.book.held.values())
        if current != self._told:
            self._told = current
            self._review(list(self._ports.values()))
            self._save_and_tell()

    def _save_and_tell(self) -> None:
        self._disk.submit(self._save, self._stops.contents())
        for port in self._ports.values():
            port.publish_safety(self._unsaved)
        self._stops.book.owed.clear()

    def _save(self, contents: Contents) -> None:
        try:
            self._stops.save(contents)
            self._unsaved = ""
        except OSError as error:
            self._unsaved = f"the router cannot store stops in {self.out}: {error.strerror}"

    def _review(self, ports: list[RouterPort]) -> None:
        now_s, steady_s = self.now_s(), steady.now_s()
        self._stops.tick(now_s, steady_s)
        for port in ports:
            port.router.tick(now_s, steady_s)
            port.publish_change()

    def _tick_driving(self) -> None:
        driving = [port for port in self._ports.values() if port.router.active]
        self._review(driving)
        if not driving:
            self._driving.cancel()

    def _tick(self) -> None:
        self._review(list(self._ports.values()))
        self._obey()
        for _ in range(min(SURVEYS_A_TICK, len(self._unsurveyed))):
            self._unsurveyed.popleft().survey()

    def _repeat(self) -> None:
        self._sampler.arm()
        for port in self._ports.values():
            port.repeat()
        self._save_and_tell()
        if not self._unsurveyed:
            self._unsurveyed.extend(self._ports.values())


def main() -> int:
    return run_node(RouterNode)


if __name__ == "__main__":
    sys.exit(main())
