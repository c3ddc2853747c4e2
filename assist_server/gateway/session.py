"""One robot's control connection, at the gateway."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.errors import InputError
from assist_common.link import wire
from assist_common.link.codec import FormatError, decode, encode
from assist_common.link.crossings import DOWN, SENSES, UP, Care, Crossing
from assist_common.link.timing import Lateness, held_up_limit_s, silence_limit_s
from assist_common.link.wire import Beat, Echo, Item, Line, Piece, items_of
from assist_common.mission.team import Rover
from assist_common.records import Command, Link, PathReport, Safety, Stop
from assist_common.standard import OK
from assist_server.gateway import vetting
from assist_server.gateway.fleet_view import FleetView

REPEAT_S = 0.7
MAX_ROUND_TRIP_S = 30.0
# What a ROS message raises when it is given a number that its field cannot hold.
UNFIT = (AssertionError, OverflowError, ValueError, OSError)


class Exchange(Protocol):
    """What sessions share."""

    bus: Bus
    view: FleetView

    def shared(self, crossing: Crossing) -> Callable[[Any], None]: ...

    def describe(self, entry: Rover) -> None: ...

    def is_rotating(self, robot: str) -> bool: ...


class Session:
    def __init__(self, exchange: Exchange, link: Link, line: Line) -> None:
        self.link, self.line = link, line
        self.safety = Safety()  # As the router sent it.
        self.heard_s = exchange.bus.steady_s()  # When something last came in time.
        self.begun = False
        self._exchange, self._view, self._robot = exchange, exchange.view, link.rover
        self._bus = exchange.bus.branch()
        self._lateness = Lateness()
        self._lease, self._commands = 0, Lateness()
        self._publishers: dict[Crossing, Callable[[Any], None]] = {
            # A new publisher's first message can be lost, and this one's first matters most.
            UP[topics.TRACE.name]: self._bus.publisher(topics.TRACE.of(self._robot))
        }
        self._pulses: dict[Crossing, Any] = {}
        self._pulsed_s: dict[Crossing, float] = {}
        self._pieces = bytearray()
        self._on_demand: list[topics.Topic[Any]] = []

    def close(self) -> None:
        self._bus.close()

    def is_silent(self, steady_s: float) -> bool:
        round_trip_s = self.link.round_trip_s or MAX_ROUND_TRIP_S / 4
        return steady_s - self.heard_s > silence_limit_s(round_trip_s)

    def send(self, name: str, record: object) -> None:
        self.send_packed(Item(self._bus.steady_s(), name, encode(record)).packed())

    def _pass_down(self, name: str, record: object) -> None:
        """A command may have been held up on its way here, too."""
        if isinstance(record, Command) and record.stamp_s:
            if record.lease_id != self._lease:
                self._lease, self._commands = record.lease_id, Lateness()
            steady_s = self._bus.steady_s()
            late_s = self._commands.of(steady_s - self._bus.now_s() + record.stamp_s, steady_s)
            record = replace(record, input_age_s=max(record.input_age_s, 0.0) + late_s)
        self.send(name, record)

    def send_packed(self, item: bytes) -> None:
        if self.begun:
            self.line.send(item)

    def send_board(self) -> None:
        self.send(topics.BOARD.name, self._view.board_of(self._robot))

    def send_stops(self, *, changed: bool, answered: bool) -> None:
        """Call it for each list, which may answer the router or lift what it holds."""
        book, robot = self._view.book, self._robot
        lifted = [stop for stop in self.safety.stops if vetting.is_lifted(stop, robot, book)]
        if changed or answered or lifted:
            nonce = self.safety.nonce if answered else ""
            self.send(topics.STOPS.name, self._view.stops_of(robot, lifted, nonce))
        if lifted and self._bus.steady_s() - self.heard_s < silence_limit_s(0.0):
            self._pulse(UP[topics.SAFETY.name])

    def hear(self, message: bytes) -> int:
        """Returns the number of items. After a `FormatError` the connection must end."""
        steady_s, beaten = self._bus.steady_s(), False
        for item in (items := items_of(message)):
            if len(item.data) > wire.MAX_ITEM_BYTES and item.name != wire.PIECE:
                raise FormatError(f"an item is over {wire.MAX_ITEM_BYTES} bytes")
            late_s = self._lateness.of(item.sent_s, steady_s)
            if timely := late_s < held_up_limit_s(self.link.round_trip_s):
                self.heard_s = steady_s
            if item.name == wire.BEAT:
                self._hear_beat(item)
                beaten = timely
            elif item.name == wire.ENTRY:
                self._hear_entry(decode(Rover, item.data))
            elif item.name == wire.PIECE:
                self._hear_piece(item)
            elif (crossing := UP.get(item.name)) and crossing.care is not Care.VIDEO:
                self._hear_record(crossing, item.data, timely=timely)
        for crossing in self._pulses if beaten else ():
            if steady_s - self._pulsed_s[crossing] >= REPEAT_S:
                self._pulse(crossing)
        return len(items)

    def _hear_beat(self, item: Item) -> None:
        beat, bus, robot = decode(Beat, item.data), self._bus, self._robot
        self.link = replace(
            self.link,
            round_trip_s=vetting.measure(beat.round_trip_s, MAX_ROUND_TRIP_S),
            jitter_s=vetting.measure(beat.jitter_s, MAX_ROUND_TRIP_S),
            bits_per_s=vetting.measure(beat.bits_per_s, 1e10),
        )
        offered = (
            [*self._on_demand, topics.TRACE] if self._view.is_asking(robot) else self._on_demand
        )
        echo = Echo(
            beat_s=item.sent_s,
            now_s=bus.now_s(),
            serial=self._view.board.serial,
            wanted=tuple(t.name for t in offered if bus.listeners(t.of(robot).name)),
            rotate=self._exchange.is_rotating(robot),
        )
        begun, self.begun = self.begun, True
        self.send(wire.ECHO, echo)
        if not begun:
            for stop in self._view.book.holding(robot):
                self.send_stop(stop)
            self.send_stops(changed=True, answered=False)
            self.send_board()
            for name, crossing in DOWN.items():  # No sooner, or what is latched would be lost.
                if not crossing.shared:
                    bus.subscribe(crossing.topic.of(robot), partial(self._pass_down, name))
            for name, record in self._view.history.get(robot, ()):
                self.send(wire.RETOLD + name, record)

    def send_stop(self, stop: Stop) -> None:
        self.send(topics.STOP.name, vetting.as_on_robot(stop, self._robot))

    def _hear_entry(self, rover: Rover) -> None:
        try:
            entry = vetting.entry_at_service(rover, self._robot)
        except InputError as error:
            raise FormatError(str(error)) from None
        self._on_demand = [s.topic for s in SENSES if s.on_demand and getattr(entry, s.key)]
        self._exchange.describe(entry)

    def _hear_piece(self, item: Item) -> None:
        piece = decode(Piece, item.data)
        self._pieces += piece.data
        if len(self._pieces) > wire.MAX_RECORD_BYTES:
            raise FormatError(f"a record is over {wire.MAX_RECORD_BYTES} bytes")
        self.send_packed(Item(self._bus.steady_s(), wire.RECEIPT).packed())
        if piece.last:
            items, self._pieces = items_of(bytes(self._pieces)), bytearray()
            for whole in items[:1]:
                if (crossing := UP.get(whole.name)) and crossing.large:
                    self._hear_record(crossing, whole.data, timely=False)

    def _hear_record(self, crossing: Crossing, data: bytes, *, timely: bool) -> None:
        record = vetting.vetted(decode(crossing.kind, data), self._robot, self._bus.now_s())
        if isinstance(record, Safety):
            self.safety = record
        elif isinstance(record, PathReport) and self._view.is_anothers(record):
            return
        if crossing.care is Care.PULSE:
            self._pulses[crossing], self._pulsed_s[crossing] = record, -math.inf
            if timely:
                self._pulse(crossing)
        elif timely or crossing.care is not Care.LIVE:
            self._publish(crossing, record)

    def _pulse(self, crossing: Crossing) -> None:
        record = replace(self._pulses[crossing], stamp_s=self._bus.now_s())
        self._pulsed_s[crossing] = self._bus.steady_s()
        if isinstance(record, Safety) and record.stops:
            stops = vetting.vetted_stops(record.stops, self._robot, self._view.book)
            record = replace(record, stops=stops)
        elif crossing.topic is topics.DIAGNOSTICS and record.statuses[0].level == OK:
            self._pulsed_s[crossing] = math.inf
        self._publish(crossing, record)

    def _publish(self, crossing: Crossing, record: object) -> None:
        if crossing not in self._publishers:
            self._publishers[crossing] = (
                self._exchange.shared(crossing)
                if crossing.shared
                else self._bus.publisher(crossing.topic.of(self._robot))
            )
        try:
            self._publishers[crossing](record)
        except UNFIT:
            self.line.close(f"a {crossing.kind.__name__} holds a value that does not fit")
