"""Runs made by the real selector with scripted operators, without ROS."""

from dataclasses import replace

import numpy as np

from assist_common import records as r
from assist_common.mission.model import Mission
from assist_common.settings import parse
from assist_selector.startup import open_selector

TASKS = ("navigation", "grasping", "sample_handling")
OPERATORS = ("sim_a", "sim_b", "sim_c")


def scripted_run(
    folder,
    recoveries,
    *,
    rovers=1,
    unruly=False,
    paths=False,
    prior=list,
    start_s=1000.0,
    **settings,
):
    """Each operator is twice as fast at one task. An unruly run has declines and overrides.

    With `paths`, navigation may be by path, in a third of the time, and sim_c is far away.
    """
    team = {
        "rovers": [{"id": f"rover_{n + 1}", "external": True} for n in range(rovers)],
        "operators": [{"id": name, "simulated": {}} for name in OPERATORS],
    }
    if paths:
        team["operators"][2]["link_delay_s"] = 1.3
    mission = parse(Mission, {**team, "recoveries": recoveries, **settings})
    folder.mkdir(exist_ok=True)
    selector = open_selector(mission, folder, lambda _: None, prior)
    rng = np.random.default_rng(mission.seed)
    now_s = max(selector.state.latest_s, start_s)
    while selector.state.recoveries < recoveries:
        now_s += 30
        _ask(selector, now_s, rng, paths)
        selector.dispatch()
        for case in [case for case in selector.state.cases.values() if case.decision]:
            now_s += 2
            selector.set_time(now_s, now_s)
            if unruly and rovers == 1 and rng.random() < 0.2:
                other = OPERATORS[OPERATORS.index(case.operator) - 1]
                selector.hear_instruction(
                    r.Instruction(action="reassign", request_id=case.request.id, operator=other)
                )
            answer = "decline" if unruly and rng.random() < 0.15 else "accept"
            selector.hear_reply(
                r.Reply(operator=case.operator, lease_id=case.lease_id, answer=answer)
            )
            if answer == "accept":
                expert = OPERATORS.index(case.operator) == TASKS.index(case.request.task_type)
                duration_s = (10 if expert else 20) * rng.lognormal(0, 0.2)
                if paths and (case.mode == "path" or (case.request.modes and rng.random() < 0.5)):
                    selector.set_time(now_s + duration_s / 3, now_s + duration_s / 3)
                    lease = {"operator": case.operator, "lease_id": case.lease_id}
                    path = r.DrawnPath(points=(1.0, 2.0), backwards=(False,))
                    selector.hear_reply(r.Reply(**lease, answer="path", number=1, path=path))
                now_s += duration_s
                selector.set_time(now_s, now_s)
                ticket = {"request_id": case.request.id, "rover": case.request.rover}
                score = rng.uniform(0.7, 1)
                selector.hear_score(
                    r.Score(**ticket, lease_id=case.lease_id, score=score, complete=True)
                )
    selector.journal.close()
    return folder


def _ask(selector, now_s, rng, paths):
    selector.set_time(now_s, now_s)
    for name in OPERATORS:
        selector.hear_presence(r.Presence(operator=name, available=True))
        indicators = (r.Indicator(name="workload", value=rng.random()),)
        selector.hear_indicators(name, r.Indicators(stamp_s=now_s, indicators=indicators))
    waiting = {case.request.rover for case in selector.state.cases.values()}
    for rover in sorted(selector.state.rovers.keys() - waiting):
        request = r.HelpRequest(
            id=f"{rover}/{now_s}",
            rover=rover,
            task_type=TASKS[rng.integers(3)],
            difficulty=float(rng.integers(1, 4)),
            reason="no progress",
            position=tuple(rng.uniform(-20, 20, 2)),
        )
        if paths and request.task_type == "navigation":
            request = replace(request, modes=("drive", "path"))
        selector.hear_request(request)
