"""Wires seats to a ROS node."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from rclpy.node import Node

from assist_common import topics
from assist_common.pose import pose_of
from assist_common.records import Command, Presence, Release, Reply, RunInfo, Stop
from assist_common.ros import wire
from assist_common.topics import Topic
from teleop_ui.operator.seat import News, Outgoing, Seat

T = TypeVar("T")
TICK_S = 0.025


class OperatorLink:
    """Serves any number of seats. A rover's topics are joined when it first comes into view."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._seats: list[Seat] = []
        self._commands: dict[str, Callable[[Command], None]] = {}
        self._send: dict[type, Callable[[Any], None]] = {
            Presence: wire.publisher(node, topics.PRESENCE),
            Reply: wire.publisher(node, topics.REPLIES),
            Stop: wire.publisher(node, topics.STOP),
            Release: wire.publisher(node, topics.RELEASE),
        }
        self._run: RunInfo | None = None
        self._briefings: dict[Seat, Any] = {}
        self._listen(topics.RUN_INFO, self._on_run)
        self._listen(topics.ROSTER, self._tell)
        self._listen(topics.BOARD, self._tell)
        self._listen(topics.OUTCOMES, self._tell)
        self._listen(topics.STOPS, self._tell)
        wire.every(node, TICK_S, self._tick)

    def seat(self, operator: str) -> Seat:
        """Seat an operator. Do so before the node spins, so that no latched state is missed."""
        seat = Seat(operator, partial(wire.mission_time_s, self._node), self._publish)
        self._seats.append(seat)
        self._listen_for_briefings(seat)
        return seat

    def _listen_for_briefings(self, seat: Seat) -> None:
        topic = topics.BRIEFING.of(seat.operator)
        self._briefings[seat] = wire.subscribe(self._node, topic, seat.hear)

    def _on_run(self, run: RunInfo) -> None:
        """Another run may have no briefings. If it has, a new reader gets the latched one again."""
        if self._run not in (None, run):
            for seat in self._seats:
                self._node.destroy_subscription(self._briefings[seat])
                seat.briefing = None
                self._listen_for_briefings(seat)
        self._run = run

    def _listen(self, topic: Topic[T], receive: Callable[[T], None]) -> None:
        wire.subscribe(self._node, topic, receive)

    def _tell(self, news: News, rover: str = "") -> None:
        for seat in self._seats:
            seat.hear(news, rover)

    def _tick(self) -> None:
        for seat in self._seats:
            self._join(seat.rover)
            seat.tick(time.monotonic())

    def _join(self, rover: str) -> None:
        if not rover or rover in self._commands:
            return
        self._commands[rover] = wire.publisher(self._node, topics.OPERATOR_COMMAND.of(rover))
        tell = partial(self._tell, rover=rover)
        self._listen(topics.ODOM.of(rover), lambda odometry: tell(pose_of(odometry)))
        self._listen(topics.TOOL_STATE.of(rover), tell)
        self._listen(topics.CONTROL.of(rover), tell)
        self._listen(topics.MOBILITY.of(rover), tell)
        self._listen(topics.PLAN.of(rover), tell)
        self._listen(topics.SAFETY.of(rover), tell)

    def _publish(self, record: Outgoing, rover: str) -> None:
        if isinstance(record, Command):
            self._join(rover)
            self._commands[rover](record)
        else:
            self._send[type(record)](record)
