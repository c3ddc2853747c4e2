"""The physio_bridge node: every operator's sources in, their indicators out."""

import math
import sys
import time
from collections.abc import Callable
from functools import partial

from assist_common import topics
from assist_common.errors import InputError
from assist_common.records import Briefing, Indicators, Roster, Samples
from assist_common.ros import wire
from assist_common.ros.node import OK, WARN, AssistNode, run_node
from physio_bridge.baseline import Baselines
from physio_bridge.physiology import Physiology
from physio_bridge.sources.base import Feed, Now
from physio_bridge.sources.check import open_feeds
from physio_bridge.sources.topic import TopicFeed
from physio_bridge.state import FILE_NAME, State, read_state, write_state
from physio_bridge.topic_link import TopicLink

TICK_S, PERIOD_S, SAVE_S = 0.1, 1.0, 5.0


class BridgeNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("physio_bridge")
        self._file = self.out / FILE_NAME if self.get_parameter("out").value else None
        state = self._load_state()
        self._started_s, self._baselines = state.started_s, Baselines(state.baselines)
        self._saved: State | None = None
        self._feeds: list[Feed] = []
        self._people: dict[str, Physiology] = {}
        self._send: dict[str, Callable[[Indicators], None]] = {}
        self._send_raw: dict[str, Callable[[Samples], None]] = {}
        self._published = Now(-math.inf, -math.inf)
        for operator in self.mission.operators:
            feeds = open_feeds(operator, self._started_s)
            self._feeds += feeds.values()
            self._add(
                Physiology(operator, feeds, self.mission.help.indicator_max_age_s, self._baselines)
            )
        for feed in self._feeds:
            if isinstance(feed, TopicFeed):
                wire.every(self, PERIOD_S, TopicLink(self, feed).follow)
        wire.subscribe(self, topics.ROSTER, self._on_roster)
        simulated = self.get_parameter("use_sim_time").value  # Its seconds may be short.
        wire.every(self, TICK_S if simulated else PERIOD_S / 2, self._tick)
        wire.every(self, SAVE_S, self._save_state)
        self._save_state()

    def close(self) -> None:
        self._save_state()
        for feed in self._feeds:
            feed.close()
        for feed in self._feeds:
            feed.join()

    def _add(self, person: Physiology) -> None:
        who = person.operator.id
        self._people[who] = person
        self._send[who] = wire.publisher(self, topics.INDICATORS.of(who))
        if person.operator.sources and self.mission.record.raw_physiology:
            self._send_raw[who] = wire.publisher(self, topics.SAMPLES.of(who))
        wire.subscribe(self, topics.SAMPLES.of(who), lambda got: person.receive(got, self.now_s()))
        wire.subscribe(self, topics.BRIEFING.of(who), partial(self._on_briefing, person))

    def _on_briefing(self, person: Physiology, briefing: Briefing) -> None:
        person.briefing = briefing

    def _on_roster(self, roster: Roster) -> None:
        busy = {member.id for member in roster.operators if member.state in ("offered", "driving")}
        for who, person in self._people.items():
            person.busy = who in busy

    def _tick(self) -> None:
        """Publish each mission second, and each real second while the simulator is slow."""
        now = Now(self.now_s(), time.monotonic())
        last = self._published
        if int(now.mission_s) == last.mission_s and now.steady_s < last.steady_s + PERIOD_S:
            return
        self._published = Now(int(now.mission_s), now.steady_s)
        for who, person in self._people.items():
            for samples in person.poll(now):
                if who in self._send_raw:
                    self._send_raw[who](samples)
            self._send[who](person.read(now))
            for source, problem in person.health(now).items():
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


def main() -> int:
    return run_node(BridgeNode)


if __name__ == "__main__":
    sys.exit(main())
