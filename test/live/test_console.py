"""The console in a real X window, worked with real key events."""

import signal
import sys
import uuid
from dataclasses import replace
from pathlib import Path

import pytest

from assist_bringup.processes import loading, plan
from assist_bringup.processes.route import node_command
from assist_common import topics
from assist_common.records import HelpRequest, Plan, Subtask
from support.pilot import Pilot, keyboard
from support.selector_bench import make_mission

TITLE = "Assist console"


@pytest.fixture
def keys(display):
    with keyboard(display["DISPLAY"]) as made:
        yield made


def start_without_executive(ros, display):
    """The whole stack, but the test says which subtasks have failed."""
    mission = loading.load_mission(None, loading.Changes(seat="you", record=False))
    patient = replace(mission.help, offer_timeout_s=300.0, recovery_limit_s=300.0)
    mission = replace(mission, operators=(loading.USER,), help=patient)
    console = {"operator": "you", "supervisor": True}
    gazebo = {"GZ_PARTITION": uuid.uuid4().hex, "GZ_IP": "127.0.0.1"}
    for process in plan.prepare_run(mission, plan.run_folder(ros.out), console=console):
        if process.node not in ("executive", "mission_watch"):
            python = Path(sys.executable)
            command = process.command or node_command(python, process.node, process.parameters)
            ros.start(command, env={**display, **gazebo, **process.environment})


def test_an_operator_recovers_each_type_of_task_in_gazebo(ros, display, keys):
    start_without_executive(ros, display)
    pilot = Pilot(ros.node, ros.wait_until, keys, "you")
    send_plan = ros.publisher(topics.PLAN.of("rover_1"))
    indicators = ros.listen(topics.INDICATORS.of("you"))
    pilot.sit(TITLE)
    pose = ros.wait_until(lambda: pilot.pose, "odometry")
    goals = {"navigation": (pose.x_m + 3.0, pose.y_m + 1.0), "grasping": (), "sample_handling": ()}
    for task_type, goal in goals.items():
        failed = Subtask(id=task_type, task_type=task_type, status="failed", attempt=1, goal=goal)
        send_plan(Plan(rover="rover_1", subtasks=(replace(failed, difficulty=1, tolerance_m=1),)))
        outcome = pilot.recover()
        assert (outcome.task_type, outcome.ending) == (task_type, "recovered")
        assert outcome.score > 0.5
        assert not outcome.simulated
    fed = {each.name for each in indicators[-1].indicators if not each.missing}
    assert fed >= {"attention", "workload"}


def test_another_robot_is_driven_and_stopped_by_keys_and_gamepad(ros, display, keys):
    from sensor_msgs.msg import Joy

    limits = {"offer_timeout_s": 300, "recovery_limit_s": 300}
    mission = make_mission(operators=("pat",), rovers=[{"id": "cart", "cameras": []}], help=limits)
    ros.start_node("selector", mission)
    ros.start_node("control_router", mission, rover="cart")
    console = ros.start_node("console", env=display, operator="pat")
    pilot = Pilot(ros.node, ros.wait_until, keys, "pat", "cart")
    ask, send_joy = ros.publisher(topics.REQUESTS), ros.publisher(topics.JOY.of("pat"))
    commands = ros.listen(topics.OPERATOR_COMMAND.of("cart"))
    pilot.sit(TITLE)
    request = HelpRequest(id="q", rover="cart", task_type="docking", reason="<b>Blocked</b>")
    pilot.until(lambda: pilot.ticket, "the offer", lambda: ask(request), every_s=0.5)
    pilot.accept()

    def speed():
        return pilot.cmd_vel.linear.x if pilot.cmd_vel else 0.0

    def at_rest():
        """By the console's own word, and not for want of commands."""
        return speed() == 0 and commands[-1].drive == 0

    def drive():
        pilot.hold_until("Up", lambda: speed() > 0 and commands and commands[-1].drive, "motion")

    drive()
    keys.hold()
    ros.wait_until(at_rest, "rest after the release")

    drive()
    ros.start_node("console", env=display, supervisor=True)
    pilot.until(lambda: keys.focus(f"^{TITLE}$"), "another window")
    ros.wait_until(at_rest, "rest after the loss of focus, with the key still down")
    keys.hold()
    pilot.sit(f"{TITLE}: pat")

    drive()
    keys.tap("Escape")
    ros.wait_until(lambda: pilot.control.mode == "halted" and at_rest(), "the stop")
    keys.hold()
    pilot.tap_until("r", lambda: pilot.control.mode == "operator", "the release of the stop")

    def push_stick():
        send_joy(Joy(axes=[0.0, 0.0]))
        send_joy(Joy(axes=[0.0, -1.0]))

    pilot.until(lambda: speed() < 0, "the gamepad", push_stick, every_s=0.1)
    ros.wait_until(at_rest, "rest after the gamepad fell silent")

    drive()
    console.process.send_signal(signal.SIGTERM)
    assert ros.wait_for_exit(console) == 0
    ros.wait_until(at_rest, "the console's last stop")
    assert "Traceback" not in console.output


def test_an_unknown_operator_is_refused_by_name(ros, display):
    ros.start_node("selector", make_mission(operators=("pat",)))
    console = ros.start_node("console", env=display, operator="patt")
    assert ros.wait_for_exit(console) == 2
    assert "no operator 'patt'; did you mean pat?" in console.output
    assert "Traceback" not in console.output
