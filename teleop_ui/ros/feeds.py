"""Subscribes a console or an overview to the topics that it shows. The panels read no file."""

import time
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

from rclpy.node import Node

from assist_common import topics
from assist_common.pose import pose_of
from assist_common.records import Order, Release, Roster, Stop
from assist_common.ros import wire
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.ros.camera import CameraReader
from teleop_ui.ros.link import OperatorLink
from teleop_ui.supervisor.overview import Overview

MAX_MAPPED_ROVERS = 8
TICK_S = 0.1


def open_console(node: Node, operator: str) -> OperatorConsole:
    """Seat an operator. Nothing here subscribes to anyone's indicators."""
    console = OperatorConsole(
        OperatorLink(node).seat(operator),
        send_samples=wire.publisher(node, topics.SAMPLES.of(operator)),
        send_claim=wire.publisher(node, topics.CLAIMS.of(operator)),
        mission_s=partial(wire.mission_time_s, node),
        steady_s=time.monotonic,
        rng=Random(),
    )
    wire.subscribe(node, topics.SITE_MAP, partial(setattr, console, "site"))
    wire.subscribe(node, topics.JOY.of(operator), lambda joy: console.on_pad(joy.axes, joy.buttons))
    wire.subscribe(node, topics.CLAIMS.of(operator), console.on_claim)
    camera = CameraReader(node, console.on_frame)
    console.seat.listeners.append(lambda _news, _rover: camera.follow(console.seat.rover))
    return console


class OverviewFeed:
    """Joins each rover's and operator's topics when the roster first names them."""

    def __init__(self, node: Node) -> None:
        send: dict[type, Callable[[Any], None]] = {
            Order: wire.publisher(node, topics.ORDERS),
            Stop: wire.publisher(node, topics.STOP),
            Release: wire.publisher(node, topics.RELEASE),
        }
        self.overview = Overview(lambda record: send[type(record)](record), time.monotonic)
        wire.every(node, TICK_S, self.overview.tick)
        self._node = node
        self._rovers: set[str] = set()
        self._operators: set[str] = set()
        wire.subscribe(node, topics.ROSTER, self._on_roster)
        wire.subscribe(node, topics.DIAGNOSTICS, self._on_diagnostics)
        for topic in (
            topics.RUN_INFO,
            topics.BOARD,
            topics.SITE_MAP,
            topics.DECISIONS,
            topics.OUTCOMES,
            topics.STOPS,
            topics.REFUSALS,
        ):
            self._listen(topic, "")

    def _listen(self, topic: topics.Topic[Any], owner: str) -> None:
        wire.subscribe(self._node, topic.of(owner), partial(self.overview.hear, owner=owner))

    def _on_roster(self, roster: Roster) -> None:
        self.overview.hear(roster)
        for operator in roster.operators:
            if operator.id not in self._operators:
                self._operators.add(operator.id)
                self._listen(topics.INDICATORS, operator.id)
        for number, rover in enumerate(roster.rovers):
            if rover not in self._rovers:
                self._rovers.add(rover)
                self._listen(topics.PLAN, rover)
                self._listen(topics.CONTROL, rover)
                self._listen(topics.SAFETY, rover)
                if number < MAX_MAPPED_ROVERS:
                    wire.subscribe(self._node, topics.ODOM.of(rover), partial(self._on_odom, rover))

    def _on_odom(self, rover: str, odometry: Any) -> None:
        self.overview.hear(pose_of(odometry), rover)

    def _on_diagnostics(self, message: Any) -> None:
        for status in message.status:
            self.overview.diagnose(status.name, ord(status.level), status.message)
