from dataclasses import replace

import pytest

from assist_common.records import ControlState, Subtask, ToolCommand
from assist_sim.rover.arm import Arm
from assist_tasks.arm import scene

GRASP = Subtask(id="s", attempt=1, task_type="grasping", difficulty=2, seed=5)


def arm_with(subtask):
    arm = Arm()
    arm.on_subtask(subtask)
    return arm


def test_the_trigger_freezes_the_tool_and_the_result_follows():
    arm = arm_with(GRASP)
    arm.on_command(ToolCommand(x=1), 1.0)
    arm.on_command(ToolCommand(x=1, trigger=True), 2.0)
    assert not arm.report(2.1).done
    tool = arm.report(3.0)
    assert tool.done and tool.x == pytest.approx(scene.STOWED.x + scene.SPEED_MPS)
    assert arm.report(9.0) is None


def test_each_lease_gets_the_same_scene_afresh_and_no_press_meant_for_the_last():
    arm = arm_with(GRASP)
    first = arm.report(1.0)
    arm.on_command(ToolCommand(x=1), 1.0)
    arm.on_command(ToolCommand(trigger=True), 2.0)
    arm.on_control(ControlState(lease_id=4))
    arm.on_command(ToolCommand(trigger=True), 3.0)
    assert arm.report(5.0) == replace(first, stamp_s=5.0, lease_id=4)
    arm.on_command(ToolCommand(), 5.0)
    arm.on_command(ToolCommand(trigger=True), 5.0)
    assert arm.report(6.0).done


def test_a_clock_that_goes_back_does_not_move_the_tool():
    arm = arm_with(GRASP)
    arm.on_command(ToolCommand(x=1), 100.0)
    before = arm.report(101.0)
    assert arm.report(1.0).x == before.x < arm.report(2.0).x
