"""The action from `ros2 action` and from C++, and nav2_help before a scripted Nav2."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from assist_common import topics
from assist_common.records import Presence, Release, Reply, Stop
from support.selector_bench import make_mission

if os.environ.get("ROS_DISTRO") != "humble":
    pytest.skip("needs ROS 2 Humble; run colcon test", allow_module_level=True)

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from support import wire

ROOT = Path(__file__).parents[3]
MISSION = make_mission(["a"], ["cart"])


def colcon(rig, *words, base):
    step = rig.start(["colcon", "--log-level", "error", *words, "--base-paths", base])
    assert rig.wait_for_exit(step, 600) == 0, step.output
    return step.output


def seat_operator(rig, answer):
    """`answer` gives the reply or response to a ticket."""
    rig.start_node("selector", MISSION)
    present = rig.publisher(topics.PRESENCE)
    send = rig.publisher(topics.REPLIES)

    def hear(board):
        present(Presence(operator="a", available=True))
        for ticket in board.tickets:
            said = replace(answer(ticket), operator="a", lease_id=ticket.lease_id)
            send(said)

    wire.subscribe(rig.node, topics.BOARD, hear)


def test_a_question_from_the_command_line_and_from_cpp(humble):
    packages = set(colcon(humble, "list", "-n", base=ROOT).split())
    assert packages == {"assist_bringup", "assist_msgs", "assist_sim"}
    shutil.copytree(ROOT / "examples" / "ask_cpp", humble.folder / "src" / "ask_cpp")
    colcon(humble, "build", base="src")  # A workspace of its own, which depends on assist_msgs.
    seat_operator(humble, lambda _: Reply(answer="answered", choice="blocked"))
    humble.start_node("help_action", MISSION)
    action = "/assist/ask_for_help", "assist_msgs/action/AskForHelp"
    goal = "{rover: cart, task_type: path, reason: clear, choices: [clear, blocked]}"
    for command, words in (
        (["ros2", "action", "send_goal", "--feedback", *action, goal], "choice: blocked"),
        ([humble.folder / "install/ask_cpp/bin/ask"], "answered: blocked"),
    ):
        client = humble.start(command)
        assert humble.wait_for_exit(client) == 0, client.output
        assert words in client.output


def test_a_goal_that_aborts_then_stalls_then_is_stopped_still_arrives(humble):
    action = pytest.importorskip("nav2_msgs.action", reason="needs nav2_msgs").NavigateToPose
    seat_operator(humble, lambda t: Reply(answer="accept" if t.state == "offered" else "finish"))
    humble.start_node("control_router", MISSION, rover="cart")
    humble.start_node("nav2_help", rover="cart", stall_s=4.0)
    outcomes, order = humble.listen(topics.OUTCOMES), humble.publisher(topics.STOP)
    release = humble.publisher(topics.RELEASE)
    controls, attempts = humble.listen(topics.CONTROL.of("cart")), []
    stops = humble.listen(topics.STOPS)

    async def navigate(handle):
        attempts.append((handle, ended := Future()))
        (await ended)()
        return action.Result()

    def attempt(number):
        humble.wait_until(lambda: len(attempts) == number, f"attempt {number}")
        assert attempts[-1][0].request.pose.pose.position.x == 9
        return attempts[-1]

    def expect_cancel(handle, ended):
        humble.wait_until(lambda: handle.is_cancel_requested, "the cancel")
        ended.set_result(handle.canceled)

    ActionServer(
        humble.node,
        action,
        "navigate_to_pose",
        navigate,
        cancel_callback=lambda _: CancelResponse.ACCEPT,
        callback_group=ReentrantCallbackGroup(),
    )
    client, goal = ActionClient(humble.node, action, "navigate_with_help"), action.Goal()
    goal.pose.pose.position.x = 9.0
    humble.wait_until(lambda: controls and controls[-1].mode == "autonomy", "the router")
    humble.wait_until(client.server_is_ready, "nav2_help")
    sending = client.send_goal_async(goal)
    humble.wait_until(sending.done, "the goal's acceptance")
    ending = sending.result().get_result_async()

    handle, ended = attempt(1)
    ended.set_result(handle.abort)
    expect_cancel(*attempt(2))
    third = attempt(3)
    order(Stop())
    # A resume that overtook the selector's copy of the stop would be followed by a short halt.
    humble.wait_until(lambda: sum(bool(s.stops) for s in stops) > 2, "the stop to settle")
    release(Release(stops=(Stop(),)))
    controls.clear()
    humble.wait_until(lambda: sum(c.mode == "autonomy" for c in controls) > 2, "the release")
    assert len(attempts) == 3  # Nav2 would abort a goal that came before the cancel had ended.
    expect_cancel(*third)
    handle, ended = attempt(4)
    ended.set_result(handle.succeed)
    humble.wait_until(lambda: ending.done() and len(outcomes) == 2, "the result and both scores")
    assert ending.result().status == GoalStatus.STATUS_SUCCEEDED
    assert [(o.ending, o.score) for o in outcomes] == [("incomplete", 0), ("recovered", 1)]
    assert "Traceback" not in humble.logs()
