"""The executive, its skills, the monitor, the selector and simulated operators together."""

import math
from dataclasses import replace

import pytest

from assist_common.mission.model import HelpSettings
from assist_common.mission.team import Operator, Rover
from assist_common.mission.work import Goal, SubtaskSettings, Task
from assist_common.records import HelpRequest, Instruction, Outcome
from assist_sim.rover.bookmark import read_bookmark, write_bookmark
from assist_sim.rover.executive import ATTEMPTS, Executive
from support.mission_rig import Rig, default_mission

TASK_TYPES = {"navigation", "grasping", "sample_handling"}
UNATTENDED = {
    "rovers": (Rover(id="rover_1", on_expiry="resume"),),
    "operators": (Operator(id="away"),),
    "help": HelpSettings(request_timeout_s=5),
}


def only(task_type):
    return (Goal(tasks=(Task(subtasks=(SubtaskSettings(type=task_type),)),)),)


def test_the_default_mission_asks_early_has_every_task_recovered_and_ends_at_home(tmp_path):
    rig = Rig(tmp_path, default_mission())
    rig.run(lambda: rig.of(HelpRequest), limit_s=30)
    rig.run(lambda: rig.ended, limit_s=600)
    assert rig.plan.finished and {s.status for s in rig.plan.subtasks} <= {"done", "recovered"}
    assert {outcome.task_type for outcome in rig.recoveries} == TASK_TYPES
    assert math.hypot(rig.ground.x, rig.ground.y) < 1.3


@pytest.mark.parametrize("lag_s", [0.0, 0.4, 1.5])
def test_twelve_recoveries_of_seed_one_hold_every_task_however_late_messages_come(tmp_path, lag_s):
    rig = Rig(tmp_path, default_mission(seed=1, recoveries=12), lag_s)
    rig.run(lambda: len(rig.recoveries) == 12, limit_s=6000)
    assert {outcome.task_type for outcome in rig.recoveries} == TASK_TYPES


def test_a_long_pause_in_the_middle_of_a_drive_raises_no_failure(tmp_path):
    rig = Rig(tmp_path, default_mission())
    rig.run(lambda: math.hypot(rig.ground.x, rig.ground.y) > 1)
    rig.selector.hear_instruction(Instruction(action="pause"))
    rig.run(lambda: rig.now_s > 300)
    assert math.hypot(rig.ground.x, rig.ground.y) < 2
    rig.selector.hear_instruction(Instruction(action="unpause"))
    rig.run(lambda: math.hypot(rig.ground.x, rig.ground.y) > 3)
    assert not rig.of(HelpRequest)


@pytest.mark.parametrize("team", [{}, UNATTENDED], ids=["helped", "unattended"])
@pytest.mark.parametrize(
    ("tilt_deg", "fault"), [(0, "stuck for good"), (50, "stuck for good"), (120, "overturned")]
)
def test_a_rover_that_cannot_move_ends_its_mission_with_a_fault(tmp_path, team, tilt_deg, fault):
    rig = Rig(tmp_path, default_mission(recoveries=1000, **team))
    rig.run(lambda: rig.now_s > 5)
    rig.ground.wedged, rig.ground.tilt_rad = True, math.radians(tilt_deg)
    rig.run(lambda: rig.ended, limit_s=900)
    assert rig.plan.fault.startswith(fault) and rig.plan.current == 0
    rig.run(lambda: rig.client.request is None, limit_s=5)
    assert rig.executive.command is None


def test_with_nobody_to_help_autonomy_tries_again_and_then_moves_on(tmp_path):
    rig = Rig(tmp_path, default_mission(seed=0, **UNATTENDED))
    rig.run(lambda: rig.ended)
    assert rig.plan.finished and {o.ending for o in rig.of(Outcome) if o.final} == {"expired"}
    assert {s.attempt for s in rig.plan.subtasks if s.status == "abandoned"} == {ATTEMPTS}
    assert any(s.status == "done" and s.attempt > 1 for s in rig.plan.subtasks)


def test_a_mission_that_can_never_need_help_does_not_wait_for_recoveries_for_ever(tmp_path):
    rig = Rig(tmp_path, default_mission(recoveries=1, goals=only("drilling")))
    rig.run(lambda: rig.ended, limit_s=400)
    assert "needed no help" in rig.plan.fault


def test_a_restart_of_monitor_and_executive_in_a_recovery_asks_nothing_twice(tmp_path):
    rig = Rig(tmp_path, default_mission())
    rig.run(lambda: rig.router.state().mode == "operator")
    write_bookmark(tmp_path / "plan.json", rig.plan)
    resumed = read_bookmark(tmp_path / "plan.json")
    rig.executive = Executive(
        rig.mission, rig.site, rig.mission.rovers[0], (rig.ground.x, rig.ground.y), resumed
    )
    rig.start_monitor()
    rig.run(lambda: rig.plan.current == 1)
    assert [(o.request_id, o.ending) for o in rig.recoveries] == [("rover_1-1-1.1", "recovered")]
    assert len({request.id for request in rig.of(HelpRequest)}) == 1


def test_after_the_clock_goes_back_in_a_recovery_the_mission_still_ends(tmp_path):
    rig = Rig(tmp_path, default_mission())
    rig.run(lambda: rig.router.state().mode == "operator")
    rig.now_s = 1.0
    rig.run(lambda: rig.ended)
    assert rig.plan.finished and "revoked" in {o.ending for o in rig.of(Outcome)}
    assert all(outcome.duration_s >= 0 for outcome in rig.of(Outcome))


def test_a_slow_rover_is_given_the_time_that_it_needs(tmp_path):
    mission = default_mission(seed=0, goals=only("navigation"))
    rig = Rig(tmp_path, replace(mission, rovers=(replace(mission.rovers[0], max_speed_mps=0.1),)))
    rig.run(lambda: rig.ended)
    assert rig.plan.subtasks[0].status == "done" and rig.now_s > 150
