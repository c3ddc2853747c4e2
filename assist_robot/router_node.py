"""The control routers of one or many rovers as a ROS node."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from assist_common import topics
from assist_common.bus.part import Host, Part
from assist_common.errors import RefusedError
from assist_common.mission.model import Mission
from assist_common.mission.safety import refuse_unsafe
from assist_common.records import Stop
from assist_common.stops.book import StopBook
from assist_common.stops.file import read_or_stop_all, write_book
from assist_robot.router_port import RouterPort
from assist_robot.selector_link import SelectorLink

T = TypeVar("T")
DRIVING_TICK_S = 0.025
HOLD_S = 0.05
TICK_S = 0.1
REPEAT_S = 0.5
SURVEYS_A_TICK = 2  # Asking the graph is slow, so a large fleet takes turns.


class RouterNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        rover = self.host.setting(
            "rover", self.mission.rovers[0].id, "The rover's id in the mission."
        )
        rovers = self.host.setting("rovers", "", "Ids with commas, or * for all that are external.")
        self._wanted = rovers.split(",") if rovers else [self.mission.rover(rover).id]
        self._file = None
        if self.has_folder:
            self.out.mkdir(parents=True, exist_ok=True)
            self._file = self.out / f"stops_{'fleet' if rovers else rover}.json"
        book = read_or_stop_all(self._file) if self._file else StopBook()
        self._link = link = SelectorLink(book, self.bus.steady_s())
        self._saved: StopBook | None = None
        self._ports: dict[str, RouterPort] = {}
        self._unsurveyed: deque[RouterPort] = deque()
        self._told: object = None
        self._unsaved = ""
        self._disk = ThreadPoolExecutor(1)  # A slow disk must not hold up a rover's stop.
        self._report = self.bus.publisher(topics.PATHS)
        self._driving = self.bus.every(DRIVING_TICK_S, self._tick_driving)
        self.bus.subscribe(topics.BOARD, partial(self._hear, link.hear_board))
        self.bus.subscribe(topics.STOPS, partial(self._hear, link.hear_stops))
        for topic in (topics.STOP, topics.STOP_REPEATS):
            self.bus.subscribe(topic, partial(self._hear, self._hear_stop))
        self.reload(self.mission)
        if rovers or self.mission.rover(rover).external:
            self.bus.every(HOLD_S, self._hold)
        self.bus.every(TICK_S, self._tick)
        self.bus.every(REPEAT_S, self._repeat)

    def reload(self, mission: Mission) -> None:
        refuse_unsafe(mission)
        wanted = {
            rover.id: rover
            for rover in mission.rovers
            if rover.id in self._wanted
            or ("*" in self._wanted and rover.external and not rover.remote)
        }
        gone = [name for name, port in self._ports.items() if port.router.rover != wanted.get(name)]
        self._stop([self._ports[name] for name in gone])
        for name in gone:
            self._ports.pop(name).close()
        for name in wanted:
            if name not in self._ports:
                self._ports[name] = RouterPort(
                    self, mission, name, self._link, self._driving, self._report
                )
            self._ports[name].router.control.follow(mission)
        self._unsurveyed.clear()

    def close(self) -> None:
        self._stop(list(self._ports.values()))
        self._disk.shutdown()

    def _stop(self, ports: list[RouterPort]) -> None:
        for port in ports:
            port.router.stop()
        if ports:
            time.sleep(0.05)  # Lets the stops leave before the publishers are destroyed.

    def _hear_stop(self, stop: Stop) -> None:
        self._link.hear_stop(stop, self._ports, self.now_s())

    def _hear(self, hear: Callable[[T], None], record: T) -> None:
        self._link.tick(self.bus.steady_s())
        try:
            hear(record)
        except RefusedError as refusal:
            self.complain("stops", f"refused: {refusal}")
        self._obey()

    def _obey(self) -> None:
        """The robots first, then the disk and the news."""
        self._review(list(self._ports.values()))
        current = self._link.nonce, list(self._link.book.held.values())
        if current != self._told:
            self._told = current
            self._disk.submit(self._save, self._link.book.copy())
            for port in self._ports.values():
                port.publish_safety(self._unsaved)

    def _save(self, book: StopBook) -> None:
        try:
            if self._file and book != self._saved:
                write_book(self._file, book)
            self._saved, self._unsaved = book, ""
        except OSError as error:
            self._unsaved = f"the router cannot store stops in {self.out}: {error.strerror}"

    def _review(self, ports: list[RouterPort]) -> None:
        now_s, steady_s = self.now_s(), self.bus.steady_s()
        self._link.tick(steady_s)
        for port in ports:
            port.router.tick(now_s, steady_s)
            port.publish_change()

    def _tick_driving(self) -> None:
        driving = [port for port in self._ports.values() if port.router.active]
        self._review(driving)
        if not driving:
            self._driving.cancel()

    def _hold(self) -> None:
        for port in self._ports.values():
            port.hold_still()

    def _tick(self) -> None:
        self._obey()
        for port in self._ports.values():
            port.watch()
        for _ in range(min(SURVEYS_A_TICK, len(self._unsurveyed))):
            self._unsurveyed.popleft().survey()

    def _repeat(self) -> None:
        for port in self._ports.values():
            port.repeat()
            port.publish_safety(self._unsaved)
        if self._unsaved or self._link.book != self._saved:
            self._disk.submit(self._save, self._link.book.copy())
        if not self._unsurveyed:
            self._unsurveyed.extend(self._ports.values())
