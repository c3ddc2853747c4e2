"""Reads the robot's own sensors, and sends as much of them as is needed just now."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from assist_common import robot_topics, topics
from assist_common.bus.base import Bus
from assist_common.link.codec import encode
from assist_common.link.crossings import SENSES, UP, Crossing, Sense
from assist_common.link.readings import compact
from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.readers import Readers
from assist_common.records import RoverInfo
from assist_common.standard import Velocity

Send = Callable[[Crossing, Any], None]
SAMPLE_S = 0.5
UNCHANGED_S = 3.5  # For those who have only just begun to listen.
EARLY_S = 0.1  # A beat may come a little before its time.


class _Feed:
    def __init__(self, bus: Bus, sense: Sense, send: Send) -> None:
        self._bus, self._sense, self._send = bus, sense, send
        self._often = Readers(bus, self._hear)
        self._seldom = Readers(bus, self._hear, SAMPLE_S)
        self._period_s = math.inf
        self._busy = self._unsent = False
        self._latest: Any = None
        self._heard_s, self._sent_s, self._sent = 0.0, -math.inf, b""

    def follow(self, info: RoverInfo, *, busy: bool, wanted: bool) -> None:
        sense = self._sense
        self._busy, self._period_s = busy, sense.busy_s if busy or wanted else sense.idle_s
        read = getattr(info, sense.key) and self._period_s < math.inf
        sources = [(sense.source(info), None)] if read else []
        self._often.follow(sources if self._period_s < SAMPLE_S else [])
        self._seldom.follow(sources if self._period_s >= SAMPLE_S else [])

    def forget(self) -> None:
        """The gateway has nothing. Only a latched reading still holds."""
        self._sent, self._unsent = b"", self._sense.topic.delivery is topics.Delivery.STATE

    def flush(self, early_s: float = 0.0) -> None:
        steady_s, latched = (
            self._bus.steady_s(),
            self._sense.topic.delivery is topics.Delivery.STATE,
        )
        since_s = steady_s - self._sent_s + early_s
        if not self._unsent or self._latest is None or since_s < self._period_s:
            return
        self._unsent = False
        if steady_s - self._heard_s > 2 * SAMPLE_S and not latched:
            return
        data = encode(reading := compact(self._latest))
        if data != self._sent or (not latched and (self._busy or since_s > UNCHANGED_S)):
            self._sent, self._sent_s = data, steady_s
            if isinstance(reading, Pose):  # The robot's sensors may run on a clock of their own.
                reading = replace(reading, stamp_s=self._bus.now_s() - steady_s + self._heard_s)
            self._send(UP[self._sense.topic.name], reading)

    def _hear(self, reading: object, _: None) -> None:
        if isinstance(reading, self._sense.record) and self._period_s < math.inf:
            self._latest, self._unsent, self._heard_s = reading, True, self._bus.steady_s()
            if self._busy:
                self.flush()


class Senses:
    """`graph` has the robot's sensors, and `bus` the router's commands."""

    def __init__(self, bus: Bus, graph: Bus, send: Send) -> None:
        self._send, self._commands = send, bus.branch()
        self._feeds = {sense: _Feed(graph, sense, send) for sense in SENSES}
        self._following: object = None
        self._moving = True

    def follow(self, rover: Rover, *, busy: bool, wanted: Collection[str]) -> None:
        if self._following == (now := (rover, busy, wanted)):
            return
        self._following = now
        named: dict[str, Any] = {sense.key: getattr(rover, sense.key) or "" for sense in SENSES}
        named["odom_topic"] = robot_topics.odom(rover).name
        info = RoverInfo(**named, scan_pose=rover.scan_pose or ())
        for sense, feed in self._feeds.items():
            feed.follow(info, busy=busy, wanted=sense.topic.name in wanted)
        self._commands.close()
        if busy:
            self._moving = True
            self._commands.subscribe(robot_topics.cmd_vel(rover), self._hear_velocity)

    def forget(self) -> None:
        for feed in self._feeds.values():
            feed.forget()

    def flush(self) -> None:
        """Call it with each beat, so that an idle robot sends one message for all."""
        for feed in self._feeds.values():
            feed.flush(EARLY_S)

    def _hear_velocity(self, velocity: Velocity) -> None:
        """For the recording. Of a row of zeros, the first will do."""
        was_moving = self._moving
        self._moving = any((velocity.speed_mps, velocity.turn_rps, velocity.side_mps))
        if was_moving or self._moving:
            stamped = replace(velocity, stamp_s=self._commands.now_s(), frame="")
            self._send(UP[topics.CMD_VEL.name], stamped)
