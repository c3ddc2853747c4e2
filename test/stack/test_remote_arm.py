"""The arm of a robot that comes by agent, on links that the test spoils."""

import math
from dataclasses import replace

import pytest

from assist_common import robot_topics, topics
from assist_common.mission.enrolled import with_enrolled
from assist_common.mission.safety import refuse_unsafe
from assist_common.records import ArmState, HelpRequest
from assist_robot.agent.finding import entry_of
from assist_server.gateway.vetting import entry_at_service, vetted
from support.arm_rig import ARM, URDF, Hand, LaggingArm
from support.link_rig import LinkRig, RobotBus
from support.selector_bench import make_mission

REQUEST = HelpRequest(id="q", rover="cart", task_type="pick", modes=("arm",))


def leased(folder, delay_s=0.0):
    rig = LinkRig(folder)
    cart = rig.join(lead_s=4000.0, arm=ARM)
    cart.delay_s = delay_s
    rig.selector.reload(with_enrolled(rig.mission, (entry_at_service(cart.rover, "cart"),)))
    arm = LaggingArm(RobotBus(cart.network, "servo_node"), cart.rover.arm, lead_s=-77.0)
    arm.describe(URDF)
    hand = Hand(rig, "cart", "ann")
    rig.wait_until(lambda: cart.speed == 0.3, "autonomy")
    cart.bus.publisher(topics.REQUESTS)(REQUEST)
    hand.accept()
    rig.wait(2 * delay_s + 0.5)
    assert hand.state.held == ""
    return rig, cart, arm, hand


def test_an_operator_jogs_and_grips_and_a_stalled_link_opens_nothing(tmp_path):
    rig, cart, arm, hand = leased(tmp_path, 0.04)
    hand.jog(0.5, 0, 1, drive=1.0)
    hand.order(grip="close")
    rig.wait_until(lambda: hand.state.holding, "the grip")
    rig.wait(1)
    assert hand.state.tool_pose[1] == pytest.approx(arm.place[1], abs=1e-4)
    assert arm.place[1] == pytest.approx(0.05, abs=0.01) and cart.speed == 0
    cart.stalled, rest = "down", arm.place
    hand.jog(0.2, 0, 1, grip="open", token=hand.state.token)
    rig.wait(0.4)
    cart.stalled = ""
    rig.wait(2)
    assert arm.grips == [0.0] and arm.place == pytest.approx(rest, abs=1e-4)


def test_over_a_long_link_a_step_arrives_and_a_lost_link_ends_the_next(tmp_path):
    rig, cart, arm, hand = leased(tmp_path, 1.3)
    assert hand.state.speed_share < 0.25
    hand.order(target=(0.5, 0.1, 0.2))
    rig.wait_until(lambda: hand.state.step == "arrived", "the step")
    assert math.dist(arm.place, (0.5, 0.1, 0.2)) < 0.0025
    hand.fields = {"target": (0.5, -0.14, 0.2), "token": hand.state.token}
    rig.wait_until(lambda: arm.place[1] < 0.09, "the second step")
    cart.stalled = "down"
    rig.wait(2)
    cart.stalled = ""
    rig.wait(8)
    assert 0.02 < arm.place[1] < 0.09 and hand.state.step != "following"


def test_the_agent_refuses_the_mode_for_a_robot_with_no_arm(tmp_path):
    rig = LinkRig(tmp_path)
    cart = rig.running()
    refusals = cart.listen(topics.REFUSALS)
    cart.bus.publisher(topics.REQUESTS)(REQUEST)
    rig.wait(1)
    assert "has no `arm`" in refusals[0].reason and not rig.boards[-1].tickets


@pytest.mark.parametrize("cameras", [[], ["front"], ["wrist/image_raw", "front"]])
def test_the_service_numbers_the_cameras_as_the_robot_does(cameras):
    robots = [entry_of({"arm": ARM, "cameras": [{"topic": c} for c in cameras]}, n) for n in "ab"]
    entries = tuple(entry_at_service(robot, robot.id) for robot in robots)
    own = [camera.topic for camera in robot_topics.listed_cameras(robots[0])]
    there = robot_topics.listed_cameras(entries[0])
    assert [(c.name, c.topic) for c in there] == [(t, f"a/camera_{n}") for n, t in enumerate(own)]
    assert bool(entries[0].cameras) == bool(cameras)
    refuse_unsafe(with_enrolled(make_mission(), entries))


def test_the_gateway_lets_no_impossible_pose_or_lens_through():
    pose = (1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0)
    good = ArmState(rover="r", tool_pose=pose, pixels=(4, 3), lens=(2.0,) * 4, opening=0.5)
    assert vetted(good, "r", 0.0) == good
    bad = replace(good, tool_pose=(0.0,) * 7, mount=pose[:6], target=(math.nan,) * 3)
    bad = replace(bad, lens=(0.0,) * 4, joints=(1.0,), speed_mps=math.inf, opening=math.nan)
    assert vetted(bad, "r", 0.0) == ArmState(rover="r", opening=-1.0)
