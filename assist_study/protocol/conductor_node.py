"""Takes the executive's place in a study's sitting, whose folder `out` is."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from assist_common import topics
from assist_common.bus.part import Host, Part
from assist_common.errors import InputError
from assist_common.pose import Pose
from assist_common.records import Decision, Event, Outcome
from assist_server.accounts.logins import LOGINS_FILE
from assist_server.accounts.users import USERS_FILE
from assist_study.protocol import folder
from assist_study.protocol.conductor import Conductor
from assist_study.protocol.drawing import under
from assist_study.protocol.erasure import empty
from assist_study.protocol.events import Kind, append_event
from assist_study.protocol.schedule import next_part

TICK_S = 0.1
# With these the subject's page can still say that the rest is gone. They go when the sitting ends.
_IN_USE = (USERS_FILE, LOGINS_FILE)


class ConductorNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._rover = rover = self.mission.rovers[0].id
        home = self.out.parent
        protocol = folder.read_protocol(home.parent)
        team = folder.read_team(home, protocol)
        protocol = under(protocol, team, self.mission)
        earlier = [run for run in folder.sittings(home) if run != self.out]
        if (part := next_part(protocol, team, folder.progress_in(earlier))) is None:
            raise InputError(f"{home}: has finished the study")
        self._conductor = conductor = Conductor(
            protocol,
            team,
            part,
            read=partial(folder.progress_in, [*earlier, self.out]),
            log=partial(append_event, self.out),
            erase=partial(empty, home, spare={self.out / name for name in _IN_USE}),
        )
        self._pose: Pose | None = None
        self._journal_changed, self._started_s = False, math.inf
        shown: dict[topics.Topic[Any], Callable[[], Any]] = {topics.SITTING: conductor.sitting}
        shown[topics.PLAN.of(rover)] = partial(conductor.plan, rover)
        for member in team.members:
            shown[topics.BRIEFING.of(member.id)] = partial(conductor.briefing, member.id)
        self._states = {t: (make, self.bus.publisher(t)) for t, make in shown.items()}
        self._sent: dict[topics.Topic[Any], Any] = {}
        self._send_place = self.bus.publisher(topics.PLACE.of(rover))
        self.bus.subscribe(topics.TRUTH.of(rover), self._on_truth)
        self.bus.subscribe(topics.REPLIES, conductor.hear_reply)
        self.bus.subscribe(topics.STUDY_EVENTS, conductor.hear_event)
        self.bus.subscribe(topics.BOARD, conductor.hear_state)
        self.bus.subscribe(topics.ROSTER, conductor.hear_state)
        self.bus.subscribe(topics.STOPS, conductor.hear_state)
        self.bus.subscribe(topics.DECISIONS, self._on_decision)
        self.bus.subscribe(topics.OUTCOMES, self._on_outcome)
        self.bus.every(TICK_S, self._tick)
        self.bus.every(1.0, lambda: self._sent.pop(topics.SITTING, None))

    def _on_truth(self, pose: Pose) -> None:
        self._pose = pose

    def _on_decision(self, decision: Decision) -> None:
        """Its time of day is when it is heard, so one from before our start is left without."""
        if decision.stamp_s >= self._started_s:
            offer = {"operator": decision.operator, "text": decision.request_id}
            event = Event(stamp_s=decision.stamp_s, kind=Kind.OFFER, value=decision.id, **offer)
            append_event(self.out, event)

    def _on_outcome(self, outcome: Outcome) -> None:
        self._journal_changed |= outcome.final

    def _tick(self) -> None:
        now_s = self.now_s()
        self._started_s = min(self._started_s, now_s or math.inf)
        if self._journal_changed:
            self._journal_changed = False
            self._conductor.hear_outcome()
        if start := self._conductor.advance(now_s, self._pose):
            self._place(*start)
        for topic, (make, send) in self._states.items():
            if (state := make()) != self._sent.get(topic):
                self._sent[topic] = state
                send(replace(state, stamp_s=now_s))

    def _place(self, x_m: float, y_m: float, yaw_rad: float) -> None:
        self._send_place(Pose(x_m=x_m, y_m=y_m, yaw_rad=yaw_rad))
