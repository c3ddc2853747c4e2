"""Prints what happens, keeps the tracks for the report, and ends the run when it is over."""

import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from assist_bringup.processes.watch import Watch
from assist_common import topics
from assist_common.pose import pose_of
from assist_common.records import ControlState, SiteMap
from assist_common.ros import wire
from assist_common.ros.node import ERROR, AssistNode, run_node
from assist_common.states import Mode
from assist_common.terminal import printable

T = TypeVar("T")
TRACK_PERIOD_S = 1.0


class WatchNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("mission_watch")
        resumed = (self.out / "track.csv").exists()
        self._watch = watch = Watch(self.mission, resumed=resumed)
        self._modes: dict[str, str] = {}
        self._tracked_s: dict[str, float] = {}
        self._errors: set[str] = set()
        self.out.mkdir(parents=True, exist_ok=True)
        if not resumed:
            self._store("track.csv", b"time_s,rover,x_m,y_m,mode\n")
        self._narrate(topics.REQUESTS, watch.hear_request)
        self._narrate(topics.DECISIONS, watch.hear_decision)
        self._narrate(topics.OUTCOMES, watch.hear_outcome)
        self._narrate(topics.BOARD, watch.hear_board)
        wire.subscribe(self, topics.SITE_MAP, self._store_site)
        wire.subscribe(self, topics.DIAGNOSTICS, self._tell_errors)
        for rover in self.mission.rovers:
            self._narrate(topics.PLAN.of(rover.id), watch.hear_plan)
            wire.subscribe(self, topics.CONTROL.of(rover.id), self._note_mode)
            wire.subscribe(self, topics.ODOM.of(rover.id), partial(self._track, rover.id))
        wire.every(self, 0.5, self._end_if_over)

    def _narrate(self, topic: topics.Topic[T], hear: Callable[[T], list[str]]) -> None:
        def receive(record: T) -> None:
            for line in hear(record):
                print(line, flush=True)

        wire.subscribe(self, topic, receive)

    def _tell_errors(self, diagnostics: Any) -> None:
        for status in diagnostics.status:
            if status.level != ERROR:
                self._errors.discard(status.name)
            elif status.name not in self._errors:
                self._errors.add(status.name)
                print(printable(f"ERROR {status.name}: {status.message:.700}"), flush=True)

    def _note_mode(self, control: ControlState) -> None:
        self._modes[control.rover] = control.mode

    def _track(self, rover: str, odometry: Any) -> None:
        now_s = self.now_s()
        if abs(now_s - self._tracked_s.get(rover, 0.0)) >= TRACK_PERIOD_S:
            self._tracked_s[rover] = now_s
            pose, mode = pose_of(odometry), self._modes.get(rover, Mode.WAITING)
            row = f"{now_s:.2f},{rover},{pose.x_m:.2f},{pose.y_m:.2f},{mode}\n"
            self._store("track.csv", row.encode())

    def _store_site(self, site: SiteMap) -> None:
        if not (self.out / "site.json").exists():
            self._store("site.png", site.png)
            self._store("site.json", json.dumps({"version": 1, "size_m": site.size_m}).encode())

    def _store(self, name: str, content: bytes) -> None:
        try:
            with (self.out / name).open("ab") as file:
                file.write(content)
        except OSError as error:
            self.complain("files", f"{name}: {error.strerror}; the report's map will have gaps")

    def _end_if_over(self) -> None:
        if self._watch.over:
            if fault := self._watch.fault:
                print(f"The mission failed. {fault}", flush=True)
            self.exit_status = 1 if fault else 0


def main() -> int:
    return run_node(WatchNode)


if __name__ == "__main__":
    sys.exit(main())
