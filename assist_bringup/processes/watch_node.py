"""Prints what happens, stores what the report needs, and ends the run when it is over."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from assist_bringup.processes import track
from assist_bringup.processes.watch import Watch
from assist_common import robot_topics, topics
from assist_common.bus.base import Bus
from assist_common.bus.part import Host, Part
from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.pulse import RUNNER
from assist_common.records import SiteMap
from assist_common.standard import ERROR, Diagnostics
from assist_common.states import Mode
from assist_common.terminal import printable
from assist_data.activity import ActivityWriter
from teleop_ui.safety import SafetyView

T = TypeVar("T")
MAX_GAP_S, MAX_SIMULATED_GAP_S = 5.0, 60.0  # Between two looks, on the mission clock.


class WatchNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        resumed = (self.out / track.FILE_NAME).exists()
        self._watch = watch = Watch(self.mission, self.out, resumed=resumed)
        self._track = track.Track(self.out, bounded=self.service)
        gap_s = MAX_SIMULATED_GAP_S if self.mission.simulated_rovers else MAX_GAP_S
        self._activity = ActivityWriter(self.out, gap_s)
        self._safety = SafetyView("", lambda _: None, self.bus.steady_s)
        self._errors: set[str] = set()
        with self._storing():
            self.out.mkdir(parents=True, exist_ok=True)
            self._track.append()
        self._narrate(self.bus, topics.REQUESTS, watch.hear_request)
        self._narrate(self.bus, topics.DECISIONS, watch.hear_decision)
        self._narrate(self.bus, topics.OUTCOMES, watch.hear_outcome)
        self._narrate(self.bus, topics.BOARD, watch.hear_board)
        self._narrate(self.bus, topics.STOPS, watch.hear_stops)
        self.bus.subscribe(topics.STOPS, self._safety.hear)
        self.bus.subscribe(topics.SITE_MAP, self._store_site)
        self.bus.subscribe(topics.DIAGNOSTICS, self._tell_errors)
        self._rovers: dict[Rover, Bus] = {}
        self.reload(self.mission)
        self.bus.every(0.5, self._store_activity)
        if not self.service:
            self.bus.every(0.5, self._end_if_over)

    def reload(self, mission: Mission) -> None:
        self._watch.mission = mission
        for rover in self._rovers.keys() - set(mission.rovers):
            self._rovers.pop(rover).close()
        sample_s = 1.1 * track.PERIOD_S if self.service else 0  # A fleet's odometry is a flood.
        for rover in (rover for rover in mission.rovers if rover not in self._rovers):
            bus = self._rovers[rover] = self.bus.branch()
            self._narrate(bus, topics.PLAN.of(rover.id), self._watch.hear_plan)
            hear = partial(self._safety.hear, owner=rover.id)
            bus.subscribe(topics.CONTROL.of(rover.id), hear, sample_s)
            bus.subscribe(topics.SAFETY.of(rover.id), hear, sample_s)
            bus.subscribe(robot_topics.odom(rover), partial(self._place, rover.id), sample_s)

    def _narrate(self, bus: Bus, topic: topics.Topic[T], hear: Callable[[T], list[str]]) -> None:
        def receive(record: T) -> None:
            for line in hear(record):
                _print(line)

        bus.subscribe(topic, receive)

    def _tell_errors(self, diagnostics: Diagnostics) -> None:
        for status in diagnostics.statuses:
            if status.level != ERROR:
                self._errors.discard(status.name)
            elif status.name not in self._errors and f"/{RUNNER}: " not in status.name:
                self._errors.add(status.name)  # An overseer prints its own.
                _print(printable(f"ERROR {status.name}: {status.message:.700}"))

    def _store_activity(self) -> None:
        activities = {rover.id: self._safety.activity(rover.id) for rover in self.mission.rovers}
        if now_s := self.now_s():  # It is 0 until a simulator's clock is heard.
            with self._storing():
                self._activity.add(now_s, activities)

    def _place(self, rover: str, pose: Pose) -> None:
        control = self._safety.controls.get(rover)
        self._safety.hear(pose, rover)
        with self._storing():
            self._track.add(self.now_s(), rover, pose, control.mode if control else Mode.WAITING)

    def _store_site(self, site: SiteMap) -> None:
        with self._storing():
            (self.out / "site.png").write_bytes(site.png)
            (self.out / "site.json").write_text(json.dumps({"version": 1, "size_m": site.size_m}))

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.complain("files", f"{self.out}: {error.strerror}; the report will have gaps")

    def _end_if_over(self) -> None:
        releasers = self.bus.publishers(topics.RELEASE.name)
        attended = any(not each.node.endswith("/simulated_operators") for each in releasers)
        for line in self._watch.look(time.monotonic(), attended=attended):
            _print(line)
        if self._watch.over and self.exit_status is None:
            for line in self._watch.results():
                _print(line)
            if fault := self._watch.fault:
                _print(f"The mission failed. {fault}")
            self.exit_status = 1 if fault else 0


def _print(line: str) -> None:
    with suppress(OSError):  # A closed terminal or a full disk must not end the run.
        print(line, flush=True)
