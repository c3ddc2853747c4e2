"""The real conductor and selector, with a rover and subjects that do as they are told."""

from dataclasses import replace
from functools import partial

import pytest

from assist_common import records as r
from assist_common.pose import Pose
from assist_common.states import option
from assist_data.output import numbered_folder
from assist_selector.prior import lessons_from
from assist_selector.startup import open_selector
from assist_study.protocol import folder
from assist_study.protocol.conductor import Conductor
from assist_study.protocol.drawing import sitting_mission
from assist_study.protocol.enrolment import enrol, open_study
from assist_study.protocol.erasure import empty
from assist_study.protocol.events import append_event
from assist_study.protocol.schedule import mission_for, next_part
from support.selector_bench import release, stop

SHORT = """
trials: 6
block_size: 2
levels: [0, 0.02, 0.04]
baseline_s: 5
gap_s: 2
break_every_blocks: 2
break_s: 3
"""


def short_study(parent, more="", text=SHORT):
    (parent / "short.yaml").write_text(text + more)
    return parent / "study", open_study(parent / "study", parent / "short.yaml")


class Sitting:
    """`pick(briefing)` gives the option that a subject chooses."""

    def __init__(self, study, protocol, name, pick=lambda briefing: 0):
        self.protocol, self.pick = protocol, pick
        self.team = team = enrol(study, protocol, name, simulated=False)
        self.earlier = folder.sittings(study / name)
        progress = folder.progress_in(self.earlier)
        self.part = next_part(protocol, team, progress)
        self.out = numbered_folder(study / name, folder.SITTING)
        base = sitting_mission(protocol.study, team)
        self.mission = mission = mission_for(protocol, team, self.part, progress, base)
        prior = partial(lessons_from, mission.start_from) if mission.start_from else list
        self.selector = open_selector(mission, self.out, lambda _: 0, prior)
        self.now_s, self.pose, self.briefings, self.starts = 0.0, Pose(), [], {}
        self.restart()

    def restart(self):
        read = partial(folder.progress_in, [*self.earlier, self.out])
        log = partial(append_event, self.out)
        erase = partial(empty, self.out.parent)
        self.conductor = Conductor(
            self.protocol, self.team, self.part, read=read, log=log, erase=erase
        )

    def step(self, act="work"):
        self.now_s += 1
        self.selector.set_time(self.now_s, self.now_s)
        if start := self.conductor.advance(self.now_s, self.pose):
            self.pose = Pose(x_m=start[0], y_m=start[1], yaw_rad=start[2])
        self.briefings.append(self.conductor.briefing(self.team.members[0].id))
        for member in self.team.members:
            self._attend(member.id)
        plan = self.conductor.plan("rover_1")
        (subtask,) = plan.subtasks
        if subtask.status == "failed":
            self._ask(subtask)
        outcomes = self.selector.state.outcomes
        for case in [case for case in self.selector.state.cases.values() if case.decision]:
            self._act(case, act)
        if self.selector.state.outcomes > outcomes:
            self.conductor.hear_outcome()
        self.selector.dispatch()
        return plan.finished

    def run(self, trials=None):
        for _ in range(500):
            if self.step() or self.selector.state.recoveries == trials:
                return self
        pytest.fail("the sitting does not end")

    def order(self, kind, **fields):
        self.conductor.hear_event(r.Event(operator="supervisor", kind=kind, **fields))

    def _attend(self, member):
        self.selector.hear_presence(r.Presence(operator=member, available=True))
        measured = (r.Indicator(name="workload", value=0.7), r.Indicator(name="gsr_us", value=3.0))
        self.selector.hear_indicators(member, r.Indicators(stamp_s=self.now_s, indicators=measured))
        briefing = self.conductor.briefing(member)
        answer = option(self.pick(briefing)) if briefing.options else "continue"
        self.conductor.hear_reply(r.Reply(operator=member, lease_id=briefing.step, answer=answer))

    def _ask(self, subtask):
        name = f"{subtask.id}.{subtask.attempt}"
        self.starts.setdefault(name, (self.pose.x_m, self.pose.y_m, self.pose.yaw_rad))
        task = {"task_type": subtask.task_type, "difficulty": subtask.difficulty}
        self.selector.hear_request(
            r.HelpRequest(id=name, rover="rover_1", subtask_id=subtask.id, **task)
        )

    def _act(self, case, act):
        if case.state == "offered":
            answer = "decline" if act == "decline" else "accept"
            reply = r.Reply(operator=case.operator, lease_id=case.lease_id, answer=answer)
            self.selector.hear_reply(reply)
            self.pose = replace(self.pose, x_m=self.pose.x_m + 3)
        elif act == "stop":
            stop(self.selector)
            release(self.selector)
        else:
            ticket = {"request_id": case.request.id, "lease_id": case.lease_id}
            self.selector.hear_score(r.Score(**ticket, rover="rover_1", score=0.5))
