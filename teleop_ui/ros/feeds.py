"""Subscribes a console or an overview to the topics that it shows. The panels read no file."""

import time
from functools import partial
from random import Random
from typing import Any

from rclpy.node import Node

from assist_common import topics
from assist_common.convert import stamp_s
from assist_common.pose import pose_of
from assist_common.records import Roster
from assist_common.ros import wire
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.seat import News
from teleop_ui.operator.video import Frame
from teleop_ui.ros.link import OperatorLink
from teleop_ui.supervisor.overview import Overview

MAX_MAPPED_ROVERS = 8


def open_console(node: Node, operator: str) -> OperatorConsole:
    """Seat a person. Nothing here subscribes to anyone's indicators."""
    console = OperatorConsole(
        OperatorLink(node).seat(operator),
        send_samples=wire.publisher(node, topics.SAMPLES.of(operator)),
        mission_s=partial(wire.mission_time_s, node),
        steady_s=time.monotonic,
        rng=Random(),
    )
    wire.subscribe(node, topics.SITE_MAP, partial(setattr, console, "site"))
    wire.subscribe(node, topics.JOY.of(operator), lambda joy: console.on_pad(joy.axes, joy.buttons))
    console.seat.listeners.append(_CameraFeed(node, console).follow)
    return console


class _CameraFeed:
    """Only the camera in view is subscribed to."""

    def __init__(self, node: Node, console: OperatorConsole) -> None:
        self._node = node
        self._console = console
        self._rover = ""
        self._subscription: Any = None

    def follow(self, _news: News, _rover: str) -> None:
        if self._console.seat.rover != self._rover:
            self._rover = self._console.seat.rover
            if self._subscription is not None:
                self._node.destroy_subscription(self._subscription)
            self._subscription = wire.subscribe(
                self._node, topics.CAMERA.of(self._rover), self._see
            )

    def _see(self, image: Any) -> None:
        layout = image.width, image.height, image.step, image.encoding
        self._console.on_frame(Frame(stamp_s(image.header.stamp), *layout, bytes(image.data)))


class OverviewFeed:
    """Joins each rover's and operator's topics when the roster first names them."""

    def __init__(self, node: Node) -> None:
        self.overview = Overview(wire.publisher(node, topics.ORDERS), time.monotonic)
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
        ):
            self._listen(topic, "")

    def _listen(self, topic: topics.Topic[Any], owner: str) -> None:
        wire.subscribe(self._node, topic.of(owner), partial(self.overview.hear, owner=owner))

    def _on_roster(self, roster: Roster) -> None:
        self.overview.hear(roster)
        for member in roster.operators:
            if member.id not in self._operators:
                self._operators.add(member.id)
                self._listen(topics.INDICATORS, member.id)
        for rover in roster.rovers:
            if rover not in self._rovers:
                self._rovers.add(rover)
                self._listen(topics.PLAN, rover)
                self._listen(topics.CONTROL, rover)
                if len(self._rovers) <= MAX_MAPPED_ROVERS:
                    wire.subscribe(self._node, topics.ODOM.of(rover), partial(self._on_odom, rover))

    def _on_odom(self, rover: str, odometry: Any) -> None:
        self.overview.hear(pose_of(odometry), rover)

    def _on_diagnostics(self, message: Any) -> None:
        for status in message.status:
            self.overview.diagnose(status.name, ord(status.level), status.message)
