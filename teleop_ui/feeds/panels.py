"""Subscribes a console or an overview to the topics that it shows. The panels read no file."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any

from assist_common import readers, topics
from assist_common.bus.base import Bus
from assist_common.bus.reader import Source
from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.readers import Readers
from assist_common.records import Event, Instruction, Look, Release, SiteMap, Stop
from assist_common.sensors import battery_of
from assist_common.standard import Diagnostics
from assist_common.video.coded import Relayed
from assist_common.video.levels import BEST, INSET
from assist_common.video.receiver import Receiver
from teleop_ui.feeds.link import OperatorLink
from teleop_ui.feeds.playback import Playback
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.senses import Senses
from teleop_ui.supervisor.overview import Overview

TICK_S = 0.1
SAMPLE_S = 0.25  # The supervisor's map needs no more of a robot's odometry.


class Consoles:
    """Any number of consoles on one node. Nothing here reads anyone's indicators.

    A robot's sensors are read once, while it is in view, and its other cameras only for a request.
    """

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._link = OperatorLink(bus)
        self._consoles: dict[OperatorConsole, Bus] = {}
        self._watchers: dict[object, tuple[str, Callable[[Frame | Packed], object]]] = {}
        self._site: SiteMap | None = None
        self._readers = Readers(bus, lambda news, source: self._pass(source, news))
        self._remote = Receiver(bus, self._relay)
        self._audience: dict[Source, list[Callable[[Any], object]]] = {}
        self._latched: dict[Source, Any] = {}
        self._served: dict[Senses, tuple[int, ...]] = {}
        self._robots = self._link.robots
        bus.subscribe(topics.SITE_MAP, self._on_site)
        bus.every(TICK_S, self._follow)

    def open(self, operator: str) -> OperatorConsole:
        connections = self._bus.branch()
        console = OperatorConsole(
            self._link.seat(operator),
            send_samples=connections.publisher(topics.SAMPLES.of(operator)),
            send_claim=connections.publisher(topics.CLAIMS.of(operator)),
            mission_s=self._bus.now_s,
            steady_s=self._bus.steady_s,
            rng=Random(),
        )
        console.site, self._consoles[console] = self._site, connections
        joy = topics.JOY.of(operator)
        connections.subscribe(joy, lambda pad: console.on_pad(pad.axes, pad.buttons))
        connections.subscribe(topics.CLAIMS.of(operator), console.on_claim)
        return console

    def close(self, console: OperatorConsole) -> None:
        """It sends its last stop, and must not be used again."""
        console.close()
        self._link.leave(console.seat)
        self._consoles.pop(console).close()
        self._follow()

    def watch(self, rover: str, see: Callable[[Frame | Packed], object]) -> Callable[[], None]:
        """A rover's first camera, with no console. Returns the function that ends it."""
        key = object()

        def cancel() -> None:
            self._watchers.pop(key, None)
            self._rewire()

        self._watchers[key] = rover, see
        self._rewire()
        return cancel

    def look(self, rover: str, look: Look) -> None:
        """A remote robot sends a camera only while this is called, several times a second."""
        if self._robots[rover].remote:
            self._remote.look(rover, look)

    def _relay(self, rover: str, frame: Relayed) -> None:
        info, number = self._robots[rover], frame.footage.camera
        if number < len(info.camera_topics) and not frame.footage.past:
            for see in self._audience.get(readers.camera(info, number), ()):
                see(frame)

    def _on_site(self, site: SiteMap) -> None:
        self._site = site
        for console in self._consoles:
            console.site = site

    def _viewing(self) -> dict[Senses, tuple[int, ...]]:
        return {c.senses: c.cameras for c in self._consoles if c.senses.info.id}

    def _follow(self) -> None:
        if (self._served, self._robots) != (self._viewing(), self._link.robots):
            self._rewire()

    def _rewire(self) -> None:
        before, self._served, self._robots = self._served, self._viewing(), self._link.robots
        audience: dict[Source, list[Callable[[Any], object]]] = defaultdict(list)
        for console in self._consoles:
            senses, info = console.senses, console.senses.info
            if senses not in self._served:
                continue
            for number in self._served[senses]:
                audience[readers.camera(info, number)].append(
                    partial(_see, console, senses, number)
                )
            for source in readers.instruments(info):
                audience[source].append(partial(console.seat.hear, rover=info.id))
                if source in self._latched and senses not in before:
                    console.seat.hear(self._latched[source], info.id)
        for rover, see in self._watchers.values():
            if self._robots[rover].camera_topics:
                audience[readers.camera(self._robots[rover], 0)].append(see)
        self._audience = audience
        self._latched = {
            source: news for source, news in self._latched.items() if source in audience
        }
        self._readers.follow((source, source) for source in audience)

    def _pass(self, source: Source, news: Any) -> None:
        if source.latched:
            self._latched[source] = news
        for receive in self._audience[source]:
            receive(news)


def _see(console: OperatorConsole, senses: Senses, camera: int, frame: Frame | Packed) -> None:
    if console.senses is senses:  # Otherwise another robot has just come into view.
        console.on_frame(frame, camera)


def open_console(bus: Bus, operator: str) -> OperatorConsole:
    """Seat one operator, for the life of the node."""
    consoles = Consoles(bus)
    console = consoles.open(operator)

    def look() -> None:
        for camera in console.cameras:
            level = BEST if camera in console.mode.cameras else INSET
            consoles.look(console.senses.info.id, Look(camera=camera, level=level))

    bus.every(TICK_S, look)
    return console


class OverviewFeed:
    """Hears every router, but the pose and map of only those robots that a panel shows.

    With `played`, it also shows a bag that is being played, while no selector has been heard.
    """

    def __init__(self, bus: Bus, *, played: bool = True) -> None:
        self._senders: dict[type, Callable[[Any], None]] = {
            Instruction: bus.publisher(topics.INSTRUCTIONS),
            Event: bus.publisher(topics.STUDY_EVENTS),
            Stop: bus.publisher(topics.STOP),
            Release: bus.publisher(topics.RELEASE),
        }
        self.overview = view = Overview(self._send, bus.steady_s)
        self._playback = Playback(bus, wanted=played, on_change=self._on_playback)
        self._readers = Readers(bus, view.hear, SAMPLE_S)
        self._following: object = None
        bus.every(TICK_S, self._tick)
        self._playback.subscribe(topics.DIAGNOSTICS, self._on_diagnostics)
        shared: tuple[topics.Topic[Any], ...] = (
            topics.RUN_INFO,
            topics.ROSTER,
            topics.BOARD,
            topics.SITE_MAP,
            topics.DECISIONS,
            topics.OUTCOMES,
            topics.RESPONSES,
            topics.RELEASE,
            topics.STOPS,
            topics.INSTRUCTIONS,
            topics.RECEIPTS,
            topics.REFUSALS,
            topics.SITTING,
            topics.LINKS,
            topics.MEMORY,
        )
        for topic in shared:
            self._playback.subscribe(topic, view.hear)

    def _send(self, record: object) -> None:
        """A stop in a recording may still be in force, and is not to be lifted from there."""
        if isinstance(record, Stop) or not self._playback.shown:
            self._senders[type(record)](record)

    def _on_playback(self, shown: bool) -> None:
        self.overview.recorded = shown
        self.overview.safety.sender.releasing = []

    def _tick(self) -> None:
        view = self.overview
        view.tick()
        operators = [operator.id for operator in view.roster.operators]
        now = view.roster.rovers, view.robots, operators, view.watched, self._playback.shown
        if self._following != now:
            self._following = now
            source = self._playback.source
            self._readers.follow((source(what), owner) for what, owner in self._wanted())

    def _wanted(self) -> Iterator[tuple[Source | topics.Topic[Any], str]]:
        view = self.overview
        watched = view.watched
        for operator in view.roster.operators:
            yield topics.INDICATORS.of(operator.id), operator.id
        for rover in view.roster.rovers:
            info = view.robots[rover]
            yield topics.CONTROL.of(rover), rover
            yield topics.SAFETY.of(rover), rover
            if info.battery_topic:
                kind = ("sensor_msgs/msg/BatteryState",)
                yield Source(info.battery_topic, kind, battery_of), rover
            if info.simulated or rover in watched:
                yield topics.PLAN.of(rover), rover
            if rover in watched:
                yield readers.odometry(info), rover
                yield readers.fixes(info), rover
                yield readers.geo_fixes(info), rover
                yield readers.grid(info), info.map_topic

    def _on_diagnostics(self, diagnostics: Diagnostics) -> None:
        for each in diagnostics.statuses:
            rover = each.rover if each.event else ""
            self.overview.diagnose(each.name, each.level, each.message, rover, each.event)
