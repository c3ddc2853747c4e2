"""The physio_bridge node: every operator's sources in, their indicators out."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.bus.part import Host, Part
from assist_common.errors import AssistError, InputError
from assist_common.mission.model import Mission
from assist_common.mission.team import Operator
from assist_common.records import Briefing, Indicators, Roster, Samples
from assist_common.standard import OK, WARN
from assist_common.states import Availability
from physio_bridge.baseline import Baselines
from physio_bridge.consent import objection
from physio_bridge.markers import MarkerSender
from physio_bridge.physiology import Physiology
from physio_bridge.sources.base import Feed, Now
from physio_bridge.sources.check import library, open_feeds
from physio_bridge.sources.topic import TopicFeed
from physio_bridge.state import FILE_NAME, State, read_state, write_state
from physio_bridge.topic_link import TopicLink

TICK_S, PERIOD_S, SAVE_S = 0.1, 1.0, 5.0
DAY_S = 86_400


@dataclass
class _Seat:
    """What the bridge holds for one operator."""

    physiology: Physiology
    bus: Bus
    state: str = Availability.ABSENT
    sensing: bool = False
    feeds: list[Feed] = field(default_factory=list)
    links: list[TopicLink] = field(default_factory=list)
    markers: MarkerSender | None = None

    def hear_briefing(self, briefing: Briefing) -> None:
        self.physiology.briefing = briefing
        if self.markers:
            self.markers.phase(briefing)


class BridgeNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._study = self.host.setting(
            "study", False, "Sense only subjects who agree, and are there."
        )
        self._file = self.out / FILE_NAME if self.has_folder else None
        state = self._load_state()
        self._started_s, self._baselines = state.started_s, Baselines(state.baselines)
        self._saved: State | None = None
        self._seats: dict[str, _Seat] = {}
        self._send: dict[str, Callable[[Indicators], None]] = {}
        self._send_raw: dict[str, Callable[[Samples], None]] = {}
        self._published = Now(-math.inf, -math.inf)
        for operator in self.mission.operators:
            self._add(operator)
        self.bus.subscribe(topics.ROSTER, self._on_roster)
        simulated = self.mission.simulated_rovers  # Its seconds may be short.
        self.bus.every(TICK_S if simulated else PERIOD_S / 2, self._tick)
        self.bus.every(PERIOD_S, self._follow_topics)
        self.bus.every(SAVE_S, self._save_state)
        self._save_state()

    def reload(self, mission: Mission) -> None:
        """Operators who stay as they were keep their sensors and their windows."""
        if mission.help.indicator_max_age_s != self.mission.help.indicator_max_age_s or (
            mission.record.raw_physiology != self.mission.record.raw_physiology
        ):
            super().reload(mission)
            return
        for who, seat in list(self._seats.items()):
            if seat.physiology.operator not in mission.operators:
                self._remove(who)
        for operator in mission.operators:
            if operator.id not in self._seats:
                self._add(operator)

    def close(self) -> None:
        self._save_state()
        feeds = [feed for seat in self._seats.values() for feed in seat.feeds]
        for feed in feeds:
            feed.close()
        for feed in feeds:
            feed.join()

    def _add(self, operator: Operator) -> None:
        who, max_age_s = operator.id, self.mission.help.indicator_max_age_s
        physiology = Physiology(operator, {}, max_age_s, self._baselines)
        self._seats[who] = seat = _Seat(physiology, self.bus.branch())
        self._switch_sensors(seat)
        if who not in self._send:
            self._send[who] = self.bus.publisher(topics.INDICATORS.of(who))
        if operator.sources and self.mission.record.raw_physiology and who not in self._send_raw:
            self._send_raw[who] = self.bus.publisher(topics.SAMPLES.of(who))
        seat.bus.subscribe(
            topics.SAMPLES.of(who), lambda got: physiology.receive(got, self.now_s())
        )
        seat.bus.subscribe(topics.BRIEFING.of(who), seat.hear_briefing)
        if any(source.kind == "markers" for source in operator.sources):
            self._open_markers(who, seat)

    def _switch_sensors(self, seat: _Seat) -> None:
        if self._study and (why := objection(seat.physiology.briefing, seat.state)):
            self._close_sensors(seat, why)
        elif not seat.sensing:
            feeds = open_feeds(seat.physiology.operator, self._started_s)
            seat.physiology.sense(feeds)
            seat.sensing, seat.feeds = True, list(feeds.values())
            seat.links = [TopicLink(self.bus, f) for f in seat.feeds if isinstance(f, TopicFeed)]

    def _close_sensors(self, seat: _Seat, why: str) -> None:
        for feed in seat.feeds:
            feed.close()
        for link in seat.links:
            link.close()
        for source in seat.physiology.health(self._published):
            self.forget(f"{seat.physiology.operator.id}/{source}")
        seat.physiology.suspend(why)
        seat.sensing, seat.feeds, seat.links = False, [], []

    def _open_markers(self, who: str, seat: _Seat) -> None:
        try:
            seat.markers = MarkerSender(library("markers"), who)
        except (AssistError, RuntimeError) as error:
            self.diagnose(f"{who}/markers", WARN, f"no markers are sent: {error}")
            return
        seat.bus.subscribe(topics.DECISIONS, seat.markers.offer)
        seat.bus.subscribe(topics.OUTCOMES, seat.markers.outcome)
        seat.bus.subscribe(topics.SITTING, seat.markers.block)

    def _remove(self, who: str) -> None:
        seat = self._seats.pop(who)
        self._close_sensors(seat, "the operator has left the mission")
        self._send[who](
            seat.physiology.read(Now(self.now_s(), self.bus.steady_s()))
        )  # It is latched.
        seat.bus.close()
        self.forget(f"{who}/markers")

    def _follow_topics(self) -> None:
        for seat in self._seats.values():
            for link in seat.links:
                link.follow()

    def _on_roster(self, roster: Roster) -> None:
        states = {operator.id: operator.state for operator in roster.operators}
        for who, seat in self._seats.items():
            seat.state = states.get(who, Availability.ABSENT)
            seat.physiology.busy = seat.state in (Availability.OFFERED, Availability.DRIVING)

    def _tick(self) -> None:
        """Publish each mission second, and each real second while the simulator is slow."""
        now = Now(self.now_s(), self.bus.steady_s())
        last = self._published
        if int(now.mission_s) == last.mission_s and now.steady_s < last.steady_s + PERIOD_S:
            return
        self._published = Now(int(now.mission_s), now.steady_s)
        for who, seat in self._seats.items():
            self._switch_sensors(seat)
            if seat.markers and now.mission_s:
                seat.markers.since_s = min(seat.markers.since_s, now.mission_s)
            for samples in seat.physiology.poll(now):
                if who in self._send_raw:
                    self._send_raw[who](samples)
            self._send[who](seat.physiology.read(now))
            for source, problem in seat.physiology.health(now).items():
                self.diagnose(f"{who}/{source}", WARN if problem else OK, problem or "no fault")

    def _load_state(self) -> State:
        """A simulator's clock starts at 0, which is what it reads until its first message."""
        try:
            return (read_state(self._file) if self._file else None) or State(self.now_s())
        except InputError as error:
            self._file = None
            self.diagnose("state", WARN, str(error))
            return State(self.now_s())

    def _save_state(self) -> None:
        keep_s = DAY_S * self.mission.record.keep_physiology_days if self.service else math.inf
        self._baselines.retain(self._seats, time.time() - keep_s)
        state = State(self._started_s, dict(self._baselines.known))
        if self._file is None or state == self._saved:
            return
        try:
            write_state(state, self._file)
        except OSError as error:
            self.diagnose("state", WARN, f"{self._file}: not saved: {error.strerror}")
        else:
            self._saved = state
            self.diagnose("state", OK, "saved")
