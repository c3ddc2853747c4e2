"""What a bag gets only around each request: cameras at their own rate, scans and map poses."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from assist_common import readers, robot_topics, topics
from assist_common.bus.base import Bus
from assist_common.bus.reader import Source, camera_source
from assist_common.frame import Frame
from assist_common.link.readings import POSE, SCAN, compact
from assist_common.link.trace import notes_in
from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.mounts import Mount
from assist_common.packed import Packed
from assist_common.records import Board, Footage, Look, RoverInfo, Trace
from assist_common.request_key import RequestKey, key_of
from assist_common.sensors import Fix, Scan
from assist_common.standard import Velocity, velocity_of
from assist_common.states import TicketState
from assist_common.topics import Delivery, Topic
from assist_common.video import codec
from assist_common.video.coded import Relayed
from assist_common.video.filming import Backlog, Shot
from assist_common.video.lateness import Lateness
from assist_common.video.levels import INSET, LEVELS, RECORDED
from assist_common.video.receiver import Receiver
from assist_data.bag.recorded import MAX_WAIT_S

SLACK_S = 1.0  # From a failure until its request is on the board, and between two boards.
HELD_BYTES = 256 * 2**20  # Of frames, for all cameras together.
IDLE_FPS = 120  # Read from all cameras together, between requests.
JPEG_GAP_S = 0.2
LOCAL = LEVELS[RECORDED + 1]
_TWISTS = topics.CMD_VEL.type_name, topics.CMD_VEL_STAMPED.type_name
_TOPICS: dict[type, Topic[Any]] = {
    Footage: topics.VIDEO,
    Scan: SCAN,
    Fix: replace(POSE, delivery=Delivery.STREAM),
    Velocity: topics.AUTONOMY_VELOCITY,
}


class Taken(NamedTuple):
    topic: Topic[Any]
    time_s: float  # Unix time.
    record: Any


class _Robot:
    """Holds a robot's last seconds back, until it is known whether they led to a request."""

    def __init__(self, bus: Bus, rover: Rover, now_s: Callable[[], float], *, filmed: bool) -> None:
        self.rover, self.filmed, self._now_s = rover, filmed, now_s
        self.cameras = robot_topics.cameras(rover) if filmed else []
        self._local = [] if rover.remote else [camera_source(each) for each in self.cameras]
        self._backlogs = [Backlog() for _ in self._local]
        self._lateness = [Lateness() for _ in self._local]
        self._readings: deque[Taken] = deque()
        self._fix: Fix | None = None  # The last before the readings. A localiser may seldom speak.
        self._bus, self._max_bytes, self._gap_s = bus, 0.0, math.nan
        self._frames = readers.Readers(bus, self._see)
        self._sensors = readers.Readers(bus, lambda news, _: self.hear(news, time.time()))
        self._sensors.follow((source, None) for source in _sensors_of(rover))
        self._traces = bus.branch()
        if rover.remote:
            self._traces.subscribe(topics.TRACE.of(rover.id), self._hear_trace)

    def read_cameras(self, gap_s: float, max_bytes: float) -> None:
        self._max_bytes = max_bytes
        if gap_s != self._gap_s:
            self._frames.follow(())
            self._gap_s, self._frames = gap_s, readers.Readers(self._bus, self._see, gap_s)
            self._frames.follow((source, n) for n, source in enumerate(self._local))

    def hear(self, news: object, time_s: float) -> None:
        self._readings.append(self._taken(time_s, news))

    def forget(self, before_s: float) -> None:
        for backlog in self._backlogs:
            backlog.forget(before_s)
            backlog.restart()
        while self._readings and self._readings[0].time_s < before_s:
            news = self._readings.popleft().record
            self._fix = news if isinstance(news, Fix) else self._fix

    def release(self, since_s: float) -> Iterator[Taken]:
        for backlog in self._backlogs:
            backlog.start(LOCAL, h264=codec.HAS_H264)
        if self._fix:
            yield self._taken(since_s, self._fix)
        readings, self._readings, self._fix = self._readings, deque(), None
        for taken in readings:
            if not isinstance(taken.record, Scan):
                yield taken
            elif not taken.record.fault:
                yield taken._replace(record=compact(taken.record))

    def encoded(self, *, wait: bool = False) -> Iterator[Taken]:
        for number, backlog in enumerate(self._backlogs):
            for footage, came_s in backlog.take(wait=wait):
                stamped = self._lateness[number].stamped or not self.rover.external
                yield self._taken(came_s, replace(footage, camera=number, stamped=stamped))

    def close(self) -> None:
        self._frames.follow(())
        self._sensors.follow(())
        self._traces.close()

    def unix_s(self, stamp_s: float) -> float:
        """Of what has come over the link."""
        return time.time() - min(max(self._now_s() - stamp_s, 0.0), MAX_WAIT_S)

    def _hear_trace(self, trace: Trace) -> None:
        sent_s = self.unix_s(trace.stamp_s)
        for age_s, reading, by_autonomy in notes_in(trace):
            if isinstance(reading, Scan):
                self.hear(replace(reading, mount=Mount()), sent_s - age_s)
            elif by_autonomy:
                self.hear(reading, sent_s - age_s)
            else:
                self._readings.append(
                    Taken(robot_topics.cmd_vel(self.rover), sent_s - age_s, reading)
                )

    def _see(self, frame: Frame | Packed, camera: int) -> None:
        now_s = self._now_s()
        if (late_s := self._lateness[camera].of(frame, now_s)) is not None:
            taken_s = now_s - late_s if self.rover.external else frame.stamp_s
            self._backlogs[camera].put(Shot(frame, taken_s), time.time(), self._max_bytes)

    def _taken(self, time_s: float, record: Any) -> Taken:
        return Taken(_TOPICS[type(record)].of(self.rover.id), time_s, record)


class EpisodeTaps:
    """A remote robot costs nothing here between its requests. It keeps its own last seconds."""

    def __init__(self, bus: Bus, now_s: Callable[[], float]) -> None:
        self._bus, self._now_s = bus, now_s
        self._remote = Receiver(bus, self._relay)
        self._rovers: dict[str, Rover] = {}
        self._robots: dict[str, _Robot] = {}
        self._queued_s: dict[RequestKey, float] = {}  # Since when.
        self._asked_s: dict[str, float] = {}  # By robot: when it last had a request.

    def follow(self, mission: Mission) -> None:
        record = mission.record
        self._margin_s, self._filmed = record.video_margin_s, record.camera
        rovers = [each for each in mission.rovers if record.episodes or each.remote]
        self._rovers = {rover.id: rover for rover in rovers if record.bag}
        for name, robot in [*self._robots.items()]:
            if (self._rovers.get(name), self._filmed) != (robot.rover, robot.filmed):
                self._robots.pop(name).close()
        local = [rover for rover in self._rovers.values() if not rover.remote]
        self._cameras = max(sum(len(robot_topics.cameras(rover)) for rover in local), 1)
        for rover in local:
            self._open(rover)

    def hear(self, board: Board) -> None:
        """A robot is filmed for only the start of a long wait, which may last all night."""
        now_s, before = time.time(), self._queued_s
        queued = (key_of(t.request) for t in board.tickets if t.state == TicketState.QUEUED)
        self._queued_s = {request: before.get(request, now_s) for request in queued}
        self._asked_s |= {
            ticket.request.rover: now_s
            for ticket in board.tickets
            if ticket.state != TicketState.SCORING
            and now_s - self._queued_s.get(key_of(ticket.request), now_s) < MAX_WAIT_S
        }

    def take(self, *, last: bool = False) -> Iterator[Taken]:
        now_s = time.time()
        since_s = now_s - self._margin_s - SLACK_S
        self._asked_s = {name: at_s for name, at_s in self._asked_s.items() if at_s > since_s}
        for name in self._asked_s.keys() & self._rovers.keys():
            self._open(self._rovers[name])
        for name, robot in [*self._robots.items()]:
            yield from robot.encoded(wait=last)
            if name in self._asked_s:
                self._film(robot, 0.0)
                yield from robot.release(since_s)
                yield from robot.encoded(wait=True) if last else ()
            elif robot.rover.remote:
                self._robots.pop(name).close()
            else:
                self._film(robot, self._cameras / IDLE_FPS if self._cameras > 4 else 0.0)
                robot.forget(since_s)

    def _open(self, rover: Rover) -> None:
        if rover.id not in self._robots:
            self._robots[rover.id] = _Robot(self._bus, rover, self._now_s, filmed=self._filmed)

    def _film(self, robot: _Robot, gap_s: float) -> None:
        least_s = 0.0 if codec.HAS_H264 else JPEG_GAP_S
        robot.read_cameras(max(gap_s, least_s), HELD_BYTES / self._cameras)
        for camera in range(len(robot.cameras)) if robot.rover.remote else ():
            level = RECORDED if camera in robot_topics.main_cameras(robot.rover) else INSET
            look = Look(camera=camera, level=level, recording=True)
            self._remote.look(robot.rover.id, look)

    def _relay(self, rover: str, frame: Relayed) -> None:
        if robot := self._robots.get(rover):
            robot.hear(frame.footage, robot.unix_s(frame.stamp_s))


def _sensors_of(rover: Rover) -> list[Source]:
    info = RoverInfo(
        scan_topic=rover.scan_topic or "",
        scan_pose=rover.scan_pose or (),
        pose_topic=rover.pose_topic or "",
    )
    autonomy = "" if rover.remote else rover.autonomy_topic or ""
    sources = readers.laser(info), readers.fixes(info), Source(autonomy, _TWISTS, velocity_of)
    return [source for source in sources if source.name]
