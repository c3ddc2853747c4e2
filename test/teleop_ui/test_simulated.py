"""Simulated operators: their condition changes what they do, and the score follows from that."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from assist_common.mission.simulated import SimulatedSettings
from assist_common.mission.team import Operator
from assist_common.records import Briefing, HelpRequest, Subtask, Ticket
from assist_sim.site import site_for
from assist_tasks.registry import task_for
from support.attempts import drive_s, use_tool
from support.mission_rig import Rig, default_mission
from teleop_ui.operator.seat import RoverView
from teleop_ui.simulated.body import Body
from teleop_ui.simulated.condition import Condition, DemandMeter

ARM_TASKS = ("grasping", "sample_handling")
MISSION = default_mission()
SITE, ROVER = site_for(MISSION), MISSION.rovers[0]


def condition(skill=0.6, worked_s=0.0, **demands):
    skills = dict.fromkeys(("navigation", *ARM_TASKS), skill)
    settings = SimulatedSettings(
        **{"skill": skills, "attention": 0.0, "workload": 0.0, "variation": 0.0, **demands}
    )
    made = Condition(settings, np.random.default_rng(0))
    made.advance(0.0, worked_s, working=True, briefing=None)
    return made


def means(task_type, made):
    """Of the score and of the time taken."""

    def attempt(seed):
        work = task_for(task_type).simulated(
            Ticket(request=HelpRequest()), 0.0, SITE, ROVER, np.random.default_rng(seed)
        )
        subtask = Subtask(task_type=task_type, difficulty=2, seed=seed)
        return use_tool(subtask, lambda tool, now_s: work.step(RoverView(tool=tool), form, now_s))

    form = made.form(task_type)
    return np.mean([attempt(seed) for seed in range(16)], axis=0)


def median_drive_s(made):
    def attempt(seed):
        ticket = Ticket(request=HelpRequest(goal=goal))
        work = task_for("navigation").simulated(
            ticket, 0.0, SITE, ROVER, np.random.default_rng(seed)
        )
        return drive_s(SITE, goal, lambda p: work.step(RoverView(pose=p), form, p.stamp_s))

    goal, form = SITE.places["site_1"], made.form("navigation")
    return np.median([attempt(seed) for seed in range(5)])


@pytest.mark.parametrize("task_type", list(ARM_TASKS))
@pytest.mark.parametrize("change", [{"skill": 0.1}, {"workload": 1.0}, {"worked_s": 1e5}])
def test_low_skill_workload_and_fatigue_cost_precision_and_time(task_type, change):
    fit_score, fit_s = means(task_type, condition())
    score, duration_s = means(task_type, condition(**change))
    assert score < fit_score - 0.02 and fit_score > 0.8
    assert fit_s < duration_s < 60


def test_distraction_costs_time_at_the_arm():
    assert means("grasping", condition(attention=1.0))[1] > 1.15 * means("grasping", condition())[1]


@pytest.mark.parametrize("change", [{"skill": 0.1}, {"workload": 1.0}, {"attention": 1.0}])
def test_a_worse_condition_makes_a_slower_drive(change):
    fit_s, worse_s = median_drive_s(condition()), median_drive_s(condition(**change))
    assert fit_s < 40 and worse_s > 1.1 * fit_s


def test_distraction_and_fatigue_slow_the_answer_and_overload_refuses_it():
    def offers(made):
        rng = np.random.default_rng(0)
        answers = Counter(made.answer(rng) for _ in range(200))
        return answers, np.mean([made.pickup_s(rng) for _ in range(200)])

    answers, fit_s = offers(condition())
    assert set(answers) == {"accept"}
    for change, lapse in [({"attention": 1.0}, None), ({"worked_s": 1e5}, "decline")]:
        answers, pickup_s = offers(condition(**change))
        assert set(answers) == {"accept", lapse} and pickup_s > 1.5 * fit_s
    assert offers(condition(workload=1.0))[0]["decline"] > 30


def test_an_insensitive_operator_feels_no_demand():
    busy = condition(attention=1.0, workload=1.0, sensitivity=0.0)
    assert busy.form("grasping") == condition().form("grasping")


def test_fatigue_builds_and_fades_with_the_stamina_as_time_constant():
    made = condition(worked_s=600, stamina_s=600)
    assert made.fatigue == pytest.approx(1 - 1 / math.e)
    for _ in range(60):
        made.advance(0, 10, working=False, briefing=None)
    assert made.fatigue == pytest.approx((1 - 1 / math.e) / math.e)


def test_in_a_study_the_distractor_rates_are_the_demands():
    made = condition()
    made.advance(0, 1, working=False, briefing=Briefing(lambda_a=0.05, lambda_w=0.1))
    assert (made.attention, made.workload) == (0.5, 1.0)


def test_the_body_gives_beats_that_fill_the_time_and_follow_arousal():
    def signals(arousal):
        body, found = Body(np.random.default_rng(0)), {"rr_ms": [], "gsr_us": []}
        for now_s in range(301):
            for samples in body.sense(now_s, arousal):
                found[samples.signal] += samples.values
        assert sum(found["rr_ms"]) == pytest.approx(300_000, abs=1500)
        assert len(found["gsr_us"]) == 1200
        return np.mean(found["rr_ms"]), np.std(np.diff(found["rr_ms"])), np.mean(found["gsr_us"])

    calm, aroused = signals(0.0), signals(1.0)
    assert aroused[0] < 0.8 * calm[0] and aroused[1] < calm[1] and aroused[2] > 1.4 * calm[2]


def test_through_the_whole_loop_skill_earns_more_and_a_long_link_less(tmp_path):
    def rewards(skill, link_delay_s):
        settings = SimulatedSettings(skill=dict.fromkeys(("navigation", *ARM_TASKS), skill))
        operator = Operator(id="a", simulated=settings, link_delay_s=link_delay_s)
        (folder := tmp_path / f"{skill}_{link_delay_s}").mkdir()
        rig = Rig(folder, replace(MISSION, operators=(operator,)))
        rig.run(lambda: rig.ended)
        first = {outcome.task_type: outcome.reward for outcome in reversed(rig.recoveries)}
        return sum(first[task_type] for task_type in ("navigation", *ARM_TASKS))

    expert = rewards(0.9, 0.0)
    assert max(rewards(0.1, 0.0), rewards(0.9, 3.0)) < 0.8 * expert


def test_an_operator_whom_the_seat_set_away_comes_back_after_a_while(tmp_path):
    rig = Rig(tmp_path, MISSION)
    seat, away_s = rig.seats[0], rig.steady_s
    seat.available = False
    rig.run(lambda: seat.available, limit_s=3)
    assert rig.steady_s - away_s >= 1.5


def test_demands_are_published_late_and_with_noise_only_if_asked():
    rng, busy = np.random.default_rng(0), condition()
    busy.attention, busy.workload = 0.5, 0.7
    assert DemandMeter(SimulatedSettings(), rng).read(busy, 3) == {
        "attention": 0.5,
        "workload": 0.7,
    }
    late = DemandMeter(SimulatedSettings(workload=0.2, indicator_lag_s=30), rng)
    assert late.read(busy, 30)["workload"] == pytest.approx(0.7 - 0.5 / math.e)
    noisy = DemandMeter(SimulatedSettings(indicator_noise=0.1), rng)
    readings = [noisy.read(busy, 3)["attention"] for _ in range(500)]
    assert (np.mean(readings), np.std(readings)) == pytest.approx((0.5, 0.1), abs=0.015)
