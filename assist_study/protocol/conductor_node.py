"""Takes the executive's place in a study's sitting, whose folder `out` is."""

import math
import sys
from dataclasses import replace
from typing import Any

from assist_common import topics
from assist_common.pose import Pose, pose_of
from assist_common.records import Briefing, Outcome, Plan
from assist_common.ros import wire
from assist_common.ros.node import AssistNode, run_node
from assist_study.protocol import folder
from assist_study.protocol.conductor import Conductor

TICK_S = 0.1


class ConductorNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("conductor")
        self._rover = self.mission.rovers[0].id
        home = self.out.parent
        protocol = folder.read_protocol(home.parent)
        subject = folder.read_subject(home, protocol)
        earlier = folder.progress_in([run for run in folder.sittings(home) if run != self.out])
        self._conductor = Conductor(
            protocol, subject, earlier.finished, folder.progress_in([self.out])
        )
        self._pose: Pose | None = None
        self._plan, self._briefing = Plan(), Briefing()
        self._journal_changed = False
        self._send_plan = wire.publisher(self, topics.PLAN.of(self._rover))
        self._send_briefing = wire.publisher(self, topics.BRIEFING.of(subject.id))
        self._send_place = wire.publisher(self, topics.PLACE.of(self._rover))
        wire.subscribe(self, topics.TRUTH.of(self._rover), self._on_truth)
        wire.subscribe(self, topics.REPLIES, self._conductor.hear_reply)
        wire.subscribe(self, topics.OUTCOMES, self._on_outcome)
        wire.every(self, TICK_S, self._tick)

    def _on_truth(self, odometry: Any) -> None:
        self._pose = pose_of(odometry)

    def _on_outcome(self, outcome: Outcome) -> None:
        self._journal_changed |= outcome.final

    def _tick(self) -> None:
        now_s = self.now_s()
        if self._journal_changed:
            self._journal_changed = False
            self._conductor.hear_progress(folder.progress_in([self.out]))
        if start := self._conductor.advance(now_s, self._pose):
            self._place(*start)
        if (briefing := self._conductor.briefing()) != self._briefing:
            self._briefing = briefing
            self._send_briefing(replace(briefing, stamp_s=now_s))
        if (plan := self._conductor.plan(self._rover)) != self._plan:
            self._plan = plan
            self._send_plan(replace(plan, stamp_s=now_s))

    def _place(self, x_m: float, y_m: float, yaw_rad: float) -> None:
        pose = wire.message_type(topics.PLACE.type_name)()
        pose.position.x, pose.position.y = x_m, y_m
        pose.orientation.z, pose.orientation.w = math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)
        self._send_place(pose)


def main() -> int:
    return run_node(ConductorNode)


if __name__ == "__main__":
    sys.exit(main())
