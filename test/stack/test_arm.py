"""A selector and a router on their topics, with a scripted arm and operator."""

import math
from dataclasses import replace

import numpy as np
import pytest

from assist_common import topics
from assist_common.arm import topics as arm_topics
from assist_common.records import Command, Release, Reply
from assist_common.standard import Joints, Twist, Velocity
from assist_robot.arm.servo import LEAST_TIMEOUT_S
from support.arm_rig import URDF, ArmStack

OPEN, CLOSED = 0.04, 0.0


@pytest.fixture
def stack(rig):
    return ArmStack(rig).lease()


def shift_of(stack, seconds, *shares, **fields):
    before = stack.arm.place
    stack.jog(seconds, *shares, **fields)
    stack.rig.wait(1)
    return stack.arm.place - before


@pytest.mark.parametrize(
    ("frame", "shares", "way"),
    [("", (0, 1), (0, 1, 0)), ("tool", (0, 0, 1), (0, 0, -1)), ("camera", (1,), (0, 1, 0))],
)
def test_a_jog_follows_the_axes_of_its_frame(stack, frame, shares, way):
    shift = shift_of(stack, 0.4, *shares, frame=frame)
    assert shift == pytest.approx(0.04 * np.array(way), abs=0.005)


def test_a_camera_that_the_urdf_lacks_is_placed_on_the_tool_by_its_pose(rig):
    stack = ArmStack(rig, {"camera_frame": "nowhere"}).lease()
    stack.jog(0.3, 1, frame="camera")
    assert "no nowhere" in stack.state.note and not stack.arm.twists
    ahead = {"topic": "wrist/image_raw", "pose": [0.05, 0, -0.1, 0, -math.pi / 2, 0]}
    (rig.folder / "second").mkdir()
    stack = ArmStack(type(rig)(rig.folder / "second"), {"camera": ahead}).lease()
    assert stack.state.camera_pose[:3] == pytest.approx(stack.arm.place - (0.05, 0, -0.1), abs=1e-4)
    assert shift_of(stack, 0.4, 0, 0, 1, frame="camera") == pytest.approx((0, 0, -0.04), abs=0.005)


def test_a_turn_is_about_the_tool_though_the_controller_turns_about_the_flange(stack):
    assert np.linalg.norm(shift_of(stack, 0.6, 0, 0, 0, 0, 1)) < 0.01
    assert math.acos(-stack.arm.pose[2, 2]) == pytest.approx(0.3, abs=0.03)


def test_the_state_tells_where_the_tool_and_the_camera_are(stack):
    state = stack.state
    assert state.tool_pose[:3] == pytest.approx(stack.arm.place, abs=1e-4)
    assert state.camera_pose[:3] == pytest.approx(stack.arm.place - (0.05, 0, -0.1), abs=1e-4)
    assert state.mount == (0.1, 0, 0.2, 0, 0, 0, 1)
    assert (state.held, state.warnings, state.opening, state.pixels) == ("", (), 1.0, (2, 2))


def test_the_tool_slides_along_a_wall_and_stays_inside(stack):
    stack.jog(8, 1, 0.1, -1)
    assert np.min(stack.arm.places, axis=0)[2] > 0.1 and np.max(stack.arm.places, axis=0)[0] < 0.65
    assert stack.arm.place[[0, 2]] == pytest.approx((0.648, 0.102), abs=0.001)
    assert stack.arm.place[1] > 0.04
    assert stack.state.warnings == ("The tool is at a wall of its box",)


def test_from_outside_its_box_the_tool_only_moves_in(rig):
    stack = ArmStack(rig, {"box_m": [0.45, -0.15, 0.3, 0.65, 0.15, 0.4]}).lease()
    stack.jog(1, 1, 1, -1, 1, 1, 1)
    assert not stack.arm.twists and "outside" in stack.state.warnings[0]
    assert "outside" in stack.order(target=(0.55, 0.0, 0.35)).note
    assert shift_of(stack, 0.3, 1, 1, 1)[:2] == pytest.approx((0, 0), abs=1e-3)
    assert stack.arm.place[2] > 0.25


def test_twists_come_often_enough_for_servo_by_the_robots_clock_and_never_at_rest(rig):
    stack = ArmStack(rig, lead_s=-300.0).lease()
    assert not stack.arm.twists
    stack.sending = False
    stack.send(stack.command(jog=(0.0, 1.0, 0.0, 0.0, 0.0, 0.0)))
    sent_s = rig.bus.now_s() - 300
    rig.wait(3)
    stamps = np.array([twist.stamp_s for twist in stack.arm.twists]) - sent_s
    assert stamps[0] == pytest.approx(0, abs=0.001) and np.diff(stamps).max() < LEAST_TIMEOUT_S
    moving = np.array([any(twist.linear) for twist in stack.arm.twists])
    assert 0.2 < stamps[~moving][0] < 0.3 and stamps[-1] < 0.4
    stack.stop()
    rig.wait(1)
    assert len(stack.arm.twists) == len(stamps)


@pytest.mark.parametrize("event", ["stop", "lost selector", "silence", "finish", "restart"])
def test_whatever_ends_a_jog_holds_the_arm_and_keeps_the_grip(stack, event):
    stack.order(grip="close")
    stack.rig.wait_until(lambda: stack.state.holding, "the grip")
    late = stack.command(grip="open", token=stack.state.token, sequence=0)
    stack.fields = {"jog": (0.0, 0.2, 0.0, 0.0, 0.0, 0.0)}
    stack.rig.wait(0.3)
    if event == "stop":
        stack.stop()
    elif event == "lost selector":
        stack.selector.bus.close()
        stack.rig.wait(3)
    elif event == "silence":
        stack.sending = False
        stack.rig.wait(1)
    elif event == "finish":
        stack.reply(Reply(operator="a", lease_id=stack.lease_id, answer="finish"))
    else:
        stack.router.bus.close()
        stack.fields = {}
        stack.start_router()
    stack.rig.wait(0.8)
    rest = stack.arm.place
    for _ in range(10):
        stack.send(late)
        stack.rig.wait(0.3)
    assert stack.arm.place == pytest.approx(rest, abs=2e-4)
    assert stack.arm.grips == [CLOSED]


def test_an_order_counts_once_and_only_while_it_is_fresh(stack):
    opening = stack.command(grip="open", token=stack.state.token, sequence=0)
    stack.send(replace(opening, input_age_s=0.3))
    stack.send(replace(opening, token=""))
    stack.rig.wait(0.2)
    assert stack.arm.grips == []
    stack.send(opening)
    stack.rig.wait(0.2)
    stack.order(grip="close")
    stack.send(opening)
    assert "late" in stack.order(grip="open", stamp_s=stack.rig.bus.now_s() - 0.7).note
    assert "too old" in stack.order(grip="open", picture_age_s=5.0).note
    assert stack.arm.grips == [OPEN, CLOSED]


def test_fingers_that_shift_on_a_thing_still_hold_it_until_it_slips_out(stack):
    stack.order(grip="close")
    stack.rig.wait_until(lambda: stack.state.holding, "the grip")
    for object_m, holding in ((0.021, True), (0.019, True), (0.0, False)):
        stack.arm.object_m = object_m
        stack.rig.wait(0.3)
        assert stack.state.holding == holding


def test_fingers_that_close_on_nothing_hold_nothing(stack):
    stack.arm.object_m = 0.0
    stack.order(grip="close")
    stack.rig.wait(2)
    assert stack.state.opening == 0 and not any(state.holding for state in stack.states)


def test_a_step_goes_straight_and_slowly_to_its_target_once(stack):
    start, target = stack.arm.place, (0.5, 0.1, 0.15)
    step = stack.command(target=target, token=stack.state.token, sequence=0)
    stack.send(step)
    stack.rig.wait_until(lambda: stack.state.step == "arrived", "the step")
    assert math.dist(stack.arm.place, target) < 0.0025
    way = (target - start) / math.dist(target, start)
    assert np.linalg.norm(np.cross(stack.arm.places - start, way), axis=1).max() < 0.002
    assert max(math.hypot(*twist.linear) for twist in stack.arm.twists) == pytest.approx(0.05)
    assert shift_of(stack, 0.5, 0, -1)[1] < -0.04
    stack.send(step)
    assert not shift_of(stack, 1).round(4).any()


@pytest.mark.parametrize(
    ("event", "why"),
    [
        (lambda stack: stack.stop(), "is stopped"),
        (lambda stack: stack.jog(0.1, 0, 0, 0.01), "jogged"),
        (lambda stack: stack.send(stack.command(input_age_s=1.0)), "let go"),
        (lambda stack: setattr(stack, "sending", False), "fell silent"),
        (lambda stack: stack.selector.bus.close(), "nobody has control"),
        (lambda stack: setattr(stack.arm, "blocked", True), "stalled"),
        (lambda stack: setattr(stack.arm, "reports", False), "joint states"),
        (lambda stack: setattr(stack.arm, "picture", None), "too old"),
        (lambda stack: stack.arm.angles.__setitem__(1, -1.1), "left the straight line"),
    ],
)
def test_what_ends_a_step(rig, event, why):
    stack = ArmStack(rig, {"speed_mps": 0.04 if "line" not in why else 1}).lease()
    assert stack.order(target=(0.56, 0.14, 0.24)).step == "following"
    rig.wait(0.3)
    event(stack)
    rig.wait_until(lambda: stack.state.step == "failed", "the end", timeout_s=3.5)
    assert why in stack.state.note and stack.state.target == ()
    stack.arm.blocked, stack.arm.reports, stack.sending = False, True, True
    rig.wait(1)
    assert not shift_of(stack, 1).round(4).any()


def test_a_step_outlasts_jitter_that_would_end_a_jog(stack):
    stack.order(target=(0.56, 0.1, 0.24))
    stack.fields = {"input_age_s": 0.6}
    stack.rig.wait_until(lambda: stack.state.step == "arrived", "the step")


@pytest.mark.parametrize(("target", "why"), [((0.5, 0, 0), "outside"), ((0.5, 0.1, 0.2), "limit")])
def test_a_step_is_bounded(rig, target, why):
    stack = ArmStack(rig, {"step_max_m": 0.1}).lease()
    state = stack.order(target=tuple(map(float, target)), grip="open")
    assert state.step == "failed" and why in state.note
    assert not stack.arm.twists and not stack.arm.grips


@pytest.mark.parametrize(
    ("urdf", "why"),
    [
        ("<robot", "no XML"),
        (URDF.replace('"tool"', '"hand"'), "no link 'tool'"),
        (URDF.replace('"elbow"', '"knee"'), "No position of knee"),
    ],
)
def test_an_arm_that_cannot_be_placed_is_held_and_says_why(stack, urdf, why):
    stack.arm.describe(urdf)
    stack.jog(0.5, 1)
    assert why in stack.state.held and not stack.arm.twists
    stack.arm.describe(URDF)
    assert shift_of(stack, 0.3, 0, 1)[1] > 0.02


@pytest.mark.parametrize("position", [0.0, math.nan])
def test_joint_states_that_are_frozen_or_no_numbers_hold_the_arm(stack, position):
    stack.arm.reports = False
    frozen = Joints(stamp_s=5.0, names=stack.state.joint_names, positions=(position,) * 7)
    stack.rig.bus.every(0.02, lambda: stack.arm.send_joints(frozen))
    stack.rig.wait(0.3)
    stack.jog(0.5, 1, 1, 1)
    assert "/joint_states" in stack.state.held and not stack.arm.twists


def test_an_old_wrist_picture_holds_the_arm_unless_the_operator_creeps(stack):
    stack.arm.picture = None
    stack.rig.wait(2.2)
    assert stack.safeties[-1].has_camera and stack.safeties[-1].picture_age_s > 1.5
    assert not shift_of(stack, 0.5, 0, 1).any()
    assert shift_of(stack, 1, 0, 1, creep=True)[1] == pytest.approx(0.0125, abs=0.002)


def test_a_slow_link_lowers_the_speed(stack):
    stack.sending = False
    stack.send(stack.command(jog=(0.0, 1.0, 0.0, 0.0, 0.0, 0.0), echo_s=stack.rig.bus.now_s() - 1))
    stack.rig.wait(0.2)
    assert stack.arm.twists[0].linear == pytest.approx((0, 0.05, 0))
    assert stack.state.speed_share == 0.5


def test_a_controller_that_moves_too_fast_is_held_and_raises_an_alarm(stack):
    stack.arm.scales = (4.0, 1.0)
    assert shift_of(stack, 3, 0, 1)[1] < 0.13
    assert "past its limits" in stack.state.held
    assert "past its limits" in stack.safeties[-1].alarms[0]


def test_a_lease_moves_the_arm_or_the_base_by_its_mode(rig):
    stack = ArmStack(rig).lease("arm", "drive")
    for mode in ("drive", "arm", "drive"):
        stack.reply(Reply(operator="a", lease_id=stack.lease_id, answer="switch", mode=mode))
        rig.wait(0.5)
        stack.speeds.clear()
        moved = shift_of(stack, 0.3, 0, 1, drive=1.0)[1] > 0.001
        stack.order(grip="close") if moved else stack.jog(0.2, grip="open", token=stack.state.token)
        assert (moved, any(v.speed_mps for v in stack.speeds)) == (mode == "arm", mode == "drive")
    assert stack.arm.grips == [CLOSED] and stack.state.held == "The base is being driven"


@pytest.mark.parametrize(
    "fields",
    [{"jog": (1.0,)}, {"jog": (math.nan,) * 6}, {"target": (math.inf,) * 3}, {"grip": "drop"}],
)
def test_a_malformed_command_does_nothing_and_is_reported(stack, fields):
    diagnostics = stack.rig.listen(topics.DIAGNOSTICS)
    stack.fields = {**fields, "token": stack.state.token}
    stack.rig.wait(1.1)
    assert not stack.arm.twists and not stack.arm.grips
    assert any("refused for r1" in s.message for d in diagnostics for s in d.statuses)


def test_autonomys_commands_pass_the_same_guard_and_keep_the_base_still(rig):
    stack = ArmStack(rig)
    send = rig.publisher(topics.AUTONOMY_COMMAND.of("r1"))
    rig.wait(1)
    send(Command(grip="close", token=stack.state.token))
    timer = rig.bus.every(
        0.1, lambda: send(Command(drive=1.0, jog=(0.0, 0.0, -1.0, 0.0, 0.0, 0.0)))
    )
    rig.wait(6)
    assert 0.1 < stack.arm.place[2] < 0.105 and stack.arm.grips == [CLOSED]
    assert not any(v.speed_mps for v in stack.speeds)
    timer.cancel()
    send(Command(drive=1.0))
    rig.wait(0.01)
    assert stack.speeds[-1].speed_mps == 0.8


def test_a_programs_twists_for_servo_pass_through_the_router_until_a_stop(rig):
    stack = ArmStack(rig, {"autonomy_topic": "arm_twist"}, rover={"autonomy_topic": "nav"})
    program = rig.node_bus("program")
    send = program.publisher(replace(arm_topics.TWIST, name="arm_twist"))
    drive = program.publisher(replace(topics.CMD_VEL, name="nav"))
    rig.wait(1)
    program.every(0.05, lambda: send(Twist(frame="tool", linear=(0.0, 5.0, 0.0))))
    program.every(0.06, lambda: drive(Velocity(speed_mps=0.3)))
    rig.wait(0.3)
    assert stack.arm.twists[-1].linear == pytest.approx((0, 0.1, 0))
    assert not any(v.speed_mps for v in stack.speeds)
    stack.stop()
    rig.wait(1)
    assert not shift_of(stack, 2).round(4).any() and not stack.safeties[-1].alarms
    rig.publisher(topics.RELEASE)(Release(sender="a", stops=stack.safeties[-1].stops))
    assert shift_of(stack, 1)[1] > 0.03


def test_an_arm_that_moves_under_a_stop_raises_the_alarm(stack):
    stack.stop()
    stack.rig.wait(3)
    assert not stack.safeties[-1].alarms
    stack.arm.angles[0] += 0.05
    stack.rig.wait(0.7)
    assert stack.safeties[-1].alarms == ("the arm of r1 is MOVING under a stop, by its joints",)


def test_another_publisher_of_the_arms_twists_raises_the_alarm(stack):
    stack.rig.node_bus("joystick").publisher(arm_topics.twist(stack.mission.rovers[0].arm))
    stack.rig.wait(1.5)
    assert "/joystick also publishes /servo_node/delta" in stack.safeties[-1].alarms[0]


@pytest.mark.parametrize(
    ("joint", "at", "why"), [(5, 2.9, "spin is near"), (4, 0.05, "singularity")]
)
def test_warnings(rig, joint, at, why):
    stack = ArmStack(rig, {"box_m": [-2, -2, -2, 2, 2, 2]}).lease()
    stack.arm.angles[joint] = at
    rig.wait(0.2)
    assert [why in warning for warning in stack.state.warnings] == [True]
