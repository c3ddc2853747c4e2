"""Wires seats to the bus."""

from collections.abc import Callable
from typing import Any

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.bus.reader import Reader
from assist_common.readers import odometry
from assist_common.records import (
    ArmState,
    Board,
    Command,
    Event,
    Plan,
    Presence,
    Release,
    Reply,
    RobotShape,
    Roster,
    RoverInfo,
    RunInfo,
    Stop,
    Stops,
    ToolState,
)
from teleop_ui.operator.seat import News, Outgoing, Seat
from teleop_ui.robots import Robots

TICK_S = 0.025
MAX_RECENT = 3  # Rovers that a seat stays joined to, so that a small mission never waits for news.
FRESH_S = 1.0


class _Latest:
    """What a late joiner is told. A sign of life is passed on only while it is one."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._heard: dict[type, tuple[News, float]] = {}

    def keep(self, news: News) -> None:
        self._heard[type(news)] = news, self._bus.steady_s()

    def tell(self, seat: Seat, rover: str = "") -> None:
        kept = sorted(self._heard.values(), key=lambda heard: not isinstance(heard[0], Roster))
        for news, heard_s in kept:  # The roster first, as it states the link's delay.
            lasting = isinstance(news, Roster | RobotShape | Plan | ToolState | ArmState)
            if lasting or self._bus.steady_s() - heard_s < FRESH_S:
                seat.hear(news, rover)


class _Rover:
    """One rover's topics, and the seats that hear them."""

    def __init__(self, bus: Bus, info: RoverInfo) -> None:
        self.info = info
        self._seats: list[Seat] = []
        self._latest = _Latest(bus)
        self._connections = connections = bus.branch()
        self._odometry = Reader(bus, odometry(info), self._tell)
        self.send = connections.publisher(topics.OPERATOR_COMMAND.of(info.id))
        connections.subscribe(topics.TOOL_STATE.of(info.id), self._tell)
        connections.subscribe(topics.ARM_STATE.of(info.id), self._tell)
        connections.subscribe(topics.CONTROL.of(info.id), self._tell)
        connections.subscribe(topics.MOBILITY.of(info.id), self._tell)
        connections.subscribe(topics.PLAN.of(info.id), self._tell)
        connections.subscribe(topics.SHAPE.of(info.id), self._tell)
        connections.subscribe(topics.SAFETY.of(info.id), self._tell)

    def serve(self, seats: list[Seat]) -> None:
        before, self._seats = self._seats, seats
        for seat in seats:
            if seat not in before:
                self._latest.tell(seat, self.info.id)

    def close(self) -> None:
        self._connections.close()
        self._odometry.close()

    def _tell(self, news: News) -> None:
        self._latest.keep(news)
        for seat in self._seats:
            seat.hear(news, self.info.id)


class OperatorLink:
    """Serves any number of seats, which may come and go. Each topic is read once for all."""

    def __init__(self, bus: Bus) -> None:
        self.robots = Robots()
        self._bus = bus
        self._seats: dict[Seat, Bus] = {}
        self._recent: dict[Seat, list[str]] = {}
        self._rovers: dict[str, _Rover] = {}
        self._joined_for: object = None
        self._send: dict[type, Callable[[Any], None]] = {
            Presence: bus.publisher(topics.PRESENCE),
            Reply: bus.publisher(topics.REPLIES),
            Event: bus.publisher(topics.STUDY_EVENTS),
            Stop: bus.publisher(topics.STOP),
            Release: bus.publisher(topics.RELEASE),
        }
        self._run: RunInfo | None = None
        self._latest = _Latest(bus)
        bus.subscribe(topics.RUN_INFO, self._on_run)
        shared: tuple[topics.Topic[Any], ...] = (
            topics.ROSTER,
            topics.BOARD,
            topics.OUTCOMES,
            topics.RESPONSES,
            topics.STOPS,
            topics.PATHS,
        )
        for topic in shared:
            bus.subscribe(topic, self._tell)
        bus.every(TICK_S, self._tick)

    def seat(self, operator: str) -> Seat:
        """It is told what is already known at the next tick, once its listeners are in place."""
        seat = Seat(operator, self._bus.now_s, self._publish)
        self._seats[seat] = self._bus.branch()
        self._listen_for(seat)
        return seat

    def leave(self, seat: Seat) -> None:
        self._seats.pop(seat).close()
        self._recent.pop(seat, None)

    def _listen_for(self, seat: Seat) -> None:
        self._seats[seat].subscribe(topics.BRIEFING.of(seat.operator), seat.hear)
        self._seats[seat].subscribe(topics.QUESTION.of(seat.operator), seat.hear)
        self._seats[seat].subscribe(topics.EARLIER.of(seat.operator), seat.hear)

    def _on_run(self, run: RunInfo) -> None:
        """Another run may have no briefings. If it has, a new reader gets the latched one again."""
        if self._run not in (None, run):
            for seat, connections in self._seats.items():
                connections.close()
                seat.briefing = None
                self._listen_for(seat)
        self._run = run

    def _tell(self, news: News) -> None:
        if isinstance(news, Roster):
            self.robots = Robots(news.robots)
        if isinstance(news, Roster | Board | Stops):
            self._latest.keep(news)
        for seat in self._recent:
            seat.hear(news)

    def _tick(self) -> None:
        for seat in self._seats:
            seat.tick(self._bus.steady_s())
            if seat not in self._recent:
                self._recent[seat] = []
                self._latest.tell(seat)
            if seat.rover and self._recent[seat][:1] != [seat.rover]:
                self._recent[seat] = [*dict.fromkeys([seat.rover, *self._recent[seat]])][
                    :MAX_RECENT
                ]
        if self._joined_for != (wanted := (self.robots, {**self._recent})):
            self._joined_for = wanted
            self._join()

    def _join(self) -> None:
        names = {name for recent in self._recent.values() for name in recent}
        for name, rover in [*self._rovers.items()]:
            if name not in names or rover.info.odom_topic != self.robots[name].odom_topic:
                self._rovers.pop(name).close()
        for name in names:
            if name not in self._rovers:
                self._rovers[name] = _Rover(self._bus, self.robots[name])
            self._rovers[name].serve([seat for seat, seen in self._recent.items() if name in seen])

    def _publish(self, record: Outgoing, rover: str) -> None:
        if not isinstance(record, Command):
            self._send[type(record)](record)
        elif rover in self._rovers:
            self._rovers[rover].send(record)
