"""A remote robot's cameras, sent while somebody looks, and encoded once however many do."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from assist_common import robot_topics, topics
from assist_common.bus.base import Bus
from assist_common.bus.reader import Reader, camera_source
from assist_common.frame import Frame
from assist_common.mission.team import Rover
from assist_common.packed import Packed
from assist_common.records import Footage, Links, Look
from assist_common.video import codec
from assist_common.video.filming import Backlog, Live, Shot
from assist_common.video.lateness import Lateness
from assist_common.video.leg import Leg
from assist_common.video.levels import BEST_REMOTE, LEVELS, RECORDED
from assist_common.video.wishes import Wishes

REVIEW_S, POLL_S = 0.25, 0.003
ROUND_TRIPS = 40  # The least of so many is that of an empty link.
FROZEN_S = 5.0  # A picture that came longer ago is not sent, even to a new viewer.
PAST_S, PAST_GAP_S, PAST_BYTES = 12.0, 0.5, 64 * 2**20
UNWATCHED_JPEG_GAP_S = 0.25  # For the recorder alone, and for a small view.


class _Camera:
    def __init__(self) -> None:
        self.wishes, self.live, self.lateness = Wishes(), Live(), Lateness()
        self.wish: Look | None = None
        self.reader: Reader | None = None
        self.every_s: float | None = None  # That of the reader.
        self.came_s = self.held_s = -math.inf
        self.backlog = Backlog()


class Sender:
    """Times within it are on the steady clock, so a step of the robot's own ages nothing.

    It holds the last seconds of the first camera and an arm's, and sends them when a request is
    recorded. The cameras are on `graph`. `ready` asks for the link's video connection, and says
    if it is up.
    """

    def __init__(self, bus: Bus, graph: Bus, rover: Rover, ready: Callable[[], bool]) -> None:
        self._bus = bus = bus.branch()
        self._graph, self._ready = graph, ready
        self._round_trips_s: deque[float] = deque(maxlen=ROUND_TRIPS)
        self._sources = [camera_source(topic) for topic in robot_topics.cameras(rover)]
        self._cameras = [_Camera() for _ in self._sources]
        self._leg = Leg(BEST_REMOTE)
        self._main = robot_topics.main_cameras(rover)
        self._past: deque[Footage] = deque()
        self._publish = bus.publisher(topics.VIDEO.of(rover.id))
        bus.subscribe(topics.LOOKS.of(rover.id), self._hear)
        bus.subscribe(topics.LINKS, self._on_links)
        self._reviewing = bus.every(REVIEW_S, self._review)
        self._polling = bus.every(POLL_S, self._work)
        self._review()

    def close(self) -> None:
        for camera in self._cameras:
            if camera.reader:
                camera.reader.close()
        self._bus.close()

    def _on_links(self, links: Links) -> None:
        self._round_trips_s += [link.round_trip_s for link in links.links if link.connected]
        self._leg.round_trip_s = min(self._round_trips_s, default=0.0)

    def _hear(self, look: Look) -> None:
        if not 0 <= look.camera < len(self._cameras):
            return
        now_s, wishes = self._bus.steady_s(), self._cameras[look.camera].wishes
        if look.seen in self._leg.flights:
            for serial in [each for each in self._leg.flights if each <= look.seen]:
                self._leg.answered(serial, now_s)
        if look.recording and look.camera in self._main and not wishes.recorded:
            backlog = self._cameras[look.camera].backlog
            backlog.restart()
            backlog.forget(now_s - PAST_S)
            backlog.start(LEVELS[RECORDED], h264=look.h264 and codec.HAS_H264)
        wishes.hear(replace(look, level=max(look.level, 0)), now_s)
        self._review()

    def _review(self) -> None:
        now_s = self._bus.steady_s()
        for number, camera in enumerate(self._cameras):
            camera.wish = camera.wishes.merged(now_s)
            idle_s = PAST_GAP_S if number in self._main else None
            self._read(number, 0.0 if camera.wish else idle_s)
        if not any(camera.wish for camera in self._cameras):
            self._reviewing.cancel()
            self._past.clear()
        elif self._reviewing.is_canceled():
            self._reviewing.reset()
        self._work()

    def _read(self, number: int, every_s: float | None) -> None:
        camera = self._cameras[number]
        if camera.every_s == every_s:
            return
        if camera.reader:
            camera.reader.close()
        camera.every_s, camera.reader, camera.live = every_s, None, Live()
        if every_s is not None:
            source = self._sources[number]
            camera.reader = Reader(self._graph, source, lambda f: self._see(number, f), every_s)

    def _see(self, number: int, frame: Frame | Packed) -> None:
        camera, now_s = self._cameras[number], self._bus.steady_s()
        if (late_s := camera.lateness.of(frame, self._bus.now_s())) is None:
            return
        camera.came_s = now_s
        due = now_s - camera.held_s > PAST_GAP_S / 2
        if due and number in self._main and not camera.wishes.recorded:
            camera.held_s = now_s  # A copy, which will not keep the decoded picture.
            camera.backlog.put(Shot(replace(frame), now_s - late_s), now_s, PAST_BYTES)
            camera.backlog.forget(now_s - PAST_S)
        if camera.wish:
            camera.live.put(Shot(frame, now_s - late_s), now_s)
            self._work()

    def _work(self) -> None:
        now_s = self._bus.steady_s()
        wanted = [(n, each.wish) for n, each in enumerate(self._cameras) if each.wish]
        if not (wanted and self._ready()):
            self._leg.flights.clear()
            self._polling.cancel()
            return
        main = max(wanted, key=lambda pair: (not pair[1].recording, pair[1].level))[0]
        for number, wish in wanted:
            self._film(number, wish, now_s, main=number == main)
        for number in self._main:
            taken = self._cameras[number].backlog.take()
            self._past += [replace(each.footage, camera=number, past=True) for each in taken]
        if self._past and not self._leg.flights:
            footage = self._past.popleft()
            self._send(footage, footage.camera, judged=False)
        if not any(camera.live.busy for camera in self._cameras):
            self._polling.cancel()
        elif self._polling.is_canceled():
            self._polling.reset()

    def _film(self, number: int, wish: Look, now_s: float, *, main: bool) -> None:
        """The other cameras get a level that leaves most of the link to the main one."""
        camera, leg = self._cameras[number], self._leg
        level = min(wish.level, leg.level if main else max(leg.level - 4, 0))
        if footage := camera.live.take():
            self._send(footage, number, judged=main and level == leg.level)
        h264 = wish.h264 and codec.HAS_H264
        if now_s - camera.came_s > FROZEN_S or not leg.has_room(now_s, h264=h264 or not main):
            return
        least_s = UNWATCHED_JPEG_GAP_S if wish.recording or not main else 0.0
        gap_s = 0.0 if h264 else max(leg.jpeg_gap_s, least_s)
        if camera.live.start(LEVELS[level], now_s, h264=h264, key=camera.wishes.key, gap_s=gap_s):
            camera.wishes.key = False

    def _send(self, footage: Footage, camera: int, *, judged: bool) -> None:
        now_s = self._bus.steady_s()
        self._publish(
            replace(
                footage,
                stamp_s=self._bus.now_s() - (now_s - footage.stamp_s),
                stamped=self._cameras[camera].lateness.stamped,
                serial=self._leg.send(len(footage.data), now_s, judged=judged),
                camera=camera,
            )
        )
