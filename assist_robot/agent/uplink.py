"""The robot's end of the link: what goes up from its bus, and what comes down to it."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from assist_common import robot_topics, topics
from assist_common.bus.base import Bus
from assist_common.link import wire
from assist_common.link.codec import decode, encode
from assist_common.link.crossings import DOWN, SENSES, UP, Care, Crossing
from assist_common.link.timing import (
    Lateness,
    RoundTrip,
    clock_lead_s,
    held_up_limit_s,
    shifted,
    silence_limit_s,
)
from assist_common.link.wire import Beat, Echo, Item, Line, items_of
from assist_common.mission.team import Rover
from assist_common.records import (
    Board,
    Command,
    HelpRequest,
    Link,
    Links,
    Refusal,
    Safety,
    Stop,
    Stops,
)
from assist_common.standard import OK, Diagnostics
from assist_common.states import RefusalCode
from assist_robot.agent.outbox import MAX_KEPT, Kept, Pieces
from assist_robot.agent.senses import Senses
from assist_robot.agent.tracer import Tracer
from assist_robot.agent.video_line import VideoLine

TICK_S = 0.25  # It beats at each tick while the robot has a request.
IDLE_BEAT_S = 0.9
MAX_STOPS = 30
_STATES = (Care.PULSE, Care.STATE)
_NOT_PUBLISHED = {topics.CMD_VEL.name, topics.TRACE.name, *(sense.topic.name for sense in SENSES)}


class Uplink:
    """`bus` is the agent's own, and `graph` also reaches the robot's programs.

    All that it publishes is on the robot's clock, and all that it sends on the service's.
    """

    def __init__(self, bus: Bus, graph: Bus, rover: Rover, log: Callable[[str], object]) -> None:
        self.video = VideoLine(bus.steady_s)
        self.round_trip = RoundTrip()
        self.on_echo: Callable[[Echo], object] = lambda echo: None
        self._bus, self._rover, self._log = bus, rover, log
        self._line: Line | None = None
        self._begun = False  # The gateway has answered, so its clock is known.
        self._lateness, self._pieces = Lateness(), Pieces(self._write, bus.steady_s)
        self._heard_s = self._beat_s = -math.inf
        self._dialled_s = self._lead_s = 0.0
        self._board: Board | None = None
        self._wanted: tuple[str, ...] = ()
        self._refused = ""
        self._told: deque[bytes] = deque(maxlen=2 * wire.MAX_RETOLD)
        self._states: dict[Crossing, Any] = {}
        self._kept: dict[object, Kept] = {}
        self._senses = Senses(bus, graph, self._send)
        self._tracer = Tracer(bus, graph, partial(self._send, UP[topics.TRACE.name]))
        self._publish: dict[str, Callable[[Any], None]] = {
            name: (graph if each.programs else bus).publisher(each.topic.of(rover.id))
            for name, each in DOWN.items()
        }
        self._send_board = graph.publisher(topics.BOARD)
        self._send_stops = graph.publisher(topics.STOPS)
        self._send_stop, self._send_links = bus.publisher(topics.STOP), bus.publisher(topics.LINKS)
        for name in UP.keys() - _NOT_PUBLISHED:
            where = graph if UP[name].programs else bus
            where.subscribe(UP[name].topic.of(rover.id), partial(self._take, UP[name]))
        graph.subscribe(topics.STOP, self._check_stop)
        bus.every(TICK_S, self._tick)

    @property
    def busy(self) -> bool:
        return bool(self._board and self._board.tickets)

    def describe(self, rover: Rover) -> None:
        self._rover = rover
        if self._begun:
            self._write(wire.ENTRY, encode(rover))

    def connect(self, line: Line, dialled_s: float) -> None:
        """`dialled_s` is how long that took, which bounds the round trip."""
        self._line, self._dialled_s, self._heard_s = line, dialled_s, self._bus.steady_s()
        self._lateness, self._pieces = Lateness(), Pieces(self._write, self._bus.steady_s)
        self.round_trip = RoundTrip()
        self._beat()

    def disconnect(self) -> None:
        self._line, self._begun, self._wanted = None, False, ()
        self.video.disconnect()
        self._tell_link()
        self._follow()

    def rest(self) -> None:
        """The service has disowned the robot. Even one that may go on without a link is held."""
        if self._board:
            board, self._board = self._board, None
            held = replace(board, tickets=(), halted=(self._rover.id,), serial=board.serial + 1)
            self._send_board(held)

    def hear(self, message: bytes) -> int:
        steady_s, board, items = self._bus.steady_s(), self._board, items_of(message)
        timely = False
        for item in items:
            late_s = self._lateness.of(item.sent_s, steady_s)
            if timely := late_s < held_up_limit_s(self.round_trip.mean_s):
                self._heard_s = steady_s
            self._hear_item(item, late_s, timely=timely)
        if timely and self._board and self._board is not board:
            self._send_board(self._board)
            if bool(board and board.tickets) != self.busy:
                self._follow()
                self._send_states()
        return len(items)

    def _hear_item(self, item: Item, late_s: float, *, timely: bool) -> None:
        """What was held up can only make the robot safer."""
        if item.name == wire.ECHO:
            self._hear_echo(decode(Echo, item.data))
        elif item.name == wire.RECEIPT:
            self._pieces.hear_receipt(self.round_trip.mean_s)
        elif item.name == topics.STOP.name:
            self._send_stop(self._read(Stop, item))
        elif item.name == topics.STOPS.name:
            stops = self._read(Stops, item)
            self._send_stops(stops if timely else replace(stops, lifted=(), answered=()))
        elif item.name == topics.BOARD.name:
            before, self._board = self._board, self._read(Board, item)
            if before and before.selector_id != self._board.selector_id:
                self._send_kept()
        elif item.name.startswith(wire.RETOLD) and item.data not in self._told:
            told = replace(item, name=item.name.removeprefix(wire.RETOLD))
            self._hear_item(told, late_s, timely=False)
        elif (crossing := DOWN.get(item.name)) and (timely or crossing.care is not Care.LIVE):
            if crossing.topic.delivery is topics.Delivery.HISTORY:
                self._told.append(item.data)
            record = self._read(crossing.kind, item)
            if isinstance(record, Command):
                record = replace(record, input_age_s=max(record.input_age_s, 0.0) + late_s)
            self._publish[item.name](record)

    def _read(self, kind: type[Any], item: Item) -> Any:
        return shifted(decode(kind, item.data), -self._lead_s)

    def _hear_echo(self, echo: Echo) -> None:
        now_s, took_s = self._bus.now_s(), self._bus.steady_s() - echo.beat_s
        self.round_trip.add(max(took_s, 1e-6))
        self._lead_s = clock_lead_s(
            self._lead_s, theirs_s=echo.now_s, ours_s=now_s, round_trip_s=took_s
        )
        self._wanted = echo.wanted
        if not self._begun:
            self._begun = True
            self.describe(self._rover)
            self._send_states()
            self._send_kept()
            self._senses.forget()
            self._beat()
        elif self._board and echo.serial > self._board.serial:
            self._board = replace(self._board, stamp_s=now_s, serial=echo.serial)
        self._kept = {key: kept for key, kept in self._kept.items() if not kept.is_delivered(echo)}
        self._tell_link()
        self.on_echo(echo)

    def _tick(self) -> None:
        steady_s, round_trip_s = self._bus.steady_s(), self.round_trip.mean_s or self._dialled_s
        self._follow()
        self.video.tick(round_trip_s)
        if self._line and steady_s - self._heard_s > silence_limit_s(round_trip_s):
            self._line.close("the service has fallen silent")
        elif self._begun and (self.busy or steady_s - self._beat_s > IDLE_BEAT_S):
            self._senses.flush()
            self._beat()

    def _follow(self) -> None:
        busy = self.busy and self._begun
        self._senses.follow(self._rover, busy=busy, wanted=self._wanted)
        self._tracer.follow(self._rover, busy=busy, wanted=topics.TRACE.name in self._wanted)
        if busy and robot_topics.cameras(self._rover):
            self.video.want()

    def _beat(self) -> None:
        self._beat_s, link = self._bus.steady_s(), self._link()
        beat = Beat(
            round_trip_s=link.round_trip_s, jitter_s=link.jitter_s, bits_per_s=link.bits_per_s
        )
        self._write(wire.BEAT, encode(beat))

    def _link(self) -> Link:
        return Link(
            rover=self._rover.id,
            connected=self._begun,
            round_trip_s=math.ceil(self.round_trip.mean_s * 1e4) / 1e4,
            jitter_s=round(self.round_trip.jitter_s, 4),
            bits_per_s=self.video.bits_per_s,
        )

    def _tell_link(self) -> None:
        self._send_links(Links(stamp_s=self._bus.now_s(), links=(self._link(),)))

    def _take(self, crossing: Crossing, record: Any) -> None:
        if crossing.care in _STATES:
            record, before = _trimmed(record), self._states.get(crossing)
            self._states[crossing] = record
            often = self.busy and isinstance(record, Safety)
            if often or before is None or _gist(record) != _gist(before):
                self._send(crossing, record)
        elif getattr(record, "rover", self._rover.id) != self._rover.id:
            why = f"this agent speaks for {self._rover.id}, and not for {record.rover!r:.70}"
            self._refuse(record, RefusalCode.UNKNOWN_ROBOT, why)
        elif crossing.care is not Care.KEPT:
            self._send(crossing, record)
        elif isinstance(record, HelpRequest) and (lack := self._rover.lack_for(record.modes)):
            self._refuse(record, RefusalCode.INVALID, lack)
        elif (key := _gist(record)) in self._kept:
            return
        elif len(self._kept) >= MAX_KEPT:
            self._refuse(record, RefusalCode.TOO_MANY, f"{MAX_KEPT} records wait for the link")
        elif len(encode(record)) > (most := _most_bytes(crossing)):
            self._refuse(record, RefusalCode.INVALID, f"it is over {most} bytes")
        else:
            kept = self._kept[key] = Kept(crossing.topic.name, record)
            self._send(crossing, record, kept)

    def _check_stop(self, stop: Stop) -> None:
        """The router takes the others, and tells the service of them."""
        if stop.rover not in ("", self._rover.id):
            why = f"nothing was stopped, as this robot is {self._rover.id}, not {stop.rover!r:.70}"
            self._refuse(stop, RefusalCode.UNKNOWN_ROBOT, why)

    def _refuse(self, record: object, code: str, why: str) -> None:
        if why != self._refused:  # A program repeats what has had no effect.
            self._refused = why
            self._log(f"a {type(record).__name__} was refused: {why}")
        if isinstance(record, HelpRequest):
            refusal = Refusal(request_id=record.id, rover=record.rover, code=code, reason=why)
            self._publish[topics.REFUSALS.name](replace(refusal, stamp_s=self._bus.now_s()))

    def _send_states(self) -> None:
        for crossing, record in self._states.items():
            self._send(crossing, record)

    def _send_kept(self) -> None:
        for kept in self._kept.values():
            kept.sent_s = kept.serial = math.inf
            self._send(UP[kept.name], kept.record, kept)

    def _send(self, crossing: Crossing, record: Any, kept: Kept | None = None) -> None:
        def note_sent() -> None:
            if kept:
                kept.sent_s = self._bus.steady_s()

        if not self._begun:
            return
        name, data = crossing.topic.name, encode(shifted(record, self._lead_s))
        if crossing.care is Care.VIDEO:
            self.video.send(name, data)
        elif len(data) > _most_bytes(crossing):
            self._log(f"a {crossing.kind.__name__} of {len(data)} bytes is too large to send")
        elif crossing.large and len(data) > wire.MAX_ITEM_BYTES // 8:
            self._pieces.put(kept or name, Item(0.0, name, data).packed(), note_sent)
        else:
            self._write(name, data)
            note_sent()

    def _write(self, name: str, data: bytes) -> None:
        if self._line:
            self._line.send(Item(self._bus.steady_s(), name, data).packed())


def _most_bytes(crossing: Crossing) -> int:
    return (wire.MAX_RECORD_BYTES if crossing.large else wire.MAX_ITEM_BYTES) - 2**10


def _trimmed(record: Any) -> Any:
    if isinstance(record, Diagnostics):
        return replace(record, statuses=tuple(s for s in record.statuses if s.level != OK))
    if isinstance(record, Safety) and len(record.stops) > MAX_STOPS:
        return replace(record, stops=record.stops[:MAX_STOPS])
    return record


def _gist(record: Any) -> bytes:
    """All of it but what changes only because time passes."""
    if isinstance(record, Safety):
        silent_s = 0 if 0 <= record.silent_s < 2 else int(record.silent_s)
        record = replace(record, clock_s=0.0, silent_s=silent_s)
    return encode(replace(record, stamp_s=0.0))
