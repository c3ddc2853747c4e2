"""The mode `arm`: which way the keys go, where a click lands, and what opens the gripper."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from assist_common import records as r
from assist_common.arm.kinematics import matrix_of, seven_of
from assist_common.pace import STALE_INPUT_S
from support.arm_console import HOVERING, ArmConsole
from teleop_ui.aim import SETTLE_S
from teleop_ui.operator.console import QUERY_S
from teleop_ui.operator.keys import BINDINGS
from teleop_ui.operator.modes.arm import target
from teleop_ui.operator.modes.arm.mode import Arm
from teleop_ui.operator.modes.arm.posture import posture_of

HOLDING = replace(HOVERING, grip="close", holding=True, opening=0.4)
PAD_A, PAD_X, PAD_RB, PAD_UP = 0, 2, 10, 11


def pad(rig, axes=(0, 0, 0, 0), *down):
    rig.console.on_pad(axes, [int(n in down) for n in range(15)])


def along_base(command, state):
    """The command's linear and angular shares, as the router would turn them."""
    poses = {"tool": state.tool_pose, "camera": state.camera_pose, "base": state.mount}
    return Rotation.from_quat(poses[command.frame][3:]).apply(np.reshape(command.jog, (2, 3)))


@pytest.mark.parametrize("presses", [0, 1, 2])
def test_over_a_floor_each_key_goes_the_same_way_in_all_three_frames(presses):
    rig = ArmConsole()
    rig.key(*"b" * presses)
    ways = {
        ("w",): (1, 0, 0, 0, 0, 0),
        ("d",): (0, -1, 0, 0, 0, 0),
        ("i",): (0, 0, 1, 0, 0, 0),
        ("shift", "pagedown"): (0, 0, -0.25, 0, 0, 0),
        ("q",): (0, 0, 0, 0, 0, 1),
        ("control", "arrowup"): (0, 0, 0, 0, -1, 0),  # The fingers swing forward.
        ("control", "arrowleft"): (0, 0, 0, 1, 0, 0),
    }
    for names, way in ways.items():
        for name in names:
            rig.down(name)
        assert rig.command.frame == ("tool", "base", "camera")[presses]
        assert along_base(rig.command, HOVERING).ravel() == pytest.approx(way), names
        for name in names:
            rig.console.release(name)
        assert not any(rig.command.jog)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 2**31), st.integers(0, 23), st.floats(-0.6, 0.6))
def test_by_default_the_keys_follow_the_picture_however_the_camera_is_bolted_on(seed, bolt, lean):
    tool, on_tool = np.eye(4), np.eye(4)
    tool[:3, :3] = Rotation.random(random_state=seed).as_matrix()
    bolted = Rotation.create_group("O")[bolt] * Rotation.from_euler("x", lean / 2)
    on_tool[:3, :3] = bolted.as_matrix()
    camera = tool @ on_tool
    posture = posture_of(replace(HOVERING, tool_pose=seven_of(tool), camera_pose=seven_of(camera)))
    axes = posture.turn(posture.frames[0]) @ posture.axes(posture.frames[0])
    assert np.linalg.det(axes) == pytest.approx(1)
    assert (np.diag(camera[:3, :3].T @ axes) * (1, -1, -1) > 0.9).all()


def test_the_gamepad_has_six_axes_and_a_resting_trigger_is_no_stick():
    rig = ArmConsole()
    pad(rig)
    pad(rig, (0, 1, 1, -1), PAD_RB)
    assert along_base(rig.command, HOVERING).ravel() == pytest.approx((0.25, 0, -0.25, 0, 0, 0.25))
    pad(rig, (0, 1, 0, 0), PAD_X)
    assert along_base(rig.command, HOVERING).ravel() == pytest.approx((0, 0, 0, 0, -1, 0))
    pad(rig, (0, 0, 1, 0, 0, 1, 0, 0))  # As joy_node gives an Xbox pad that nobody touches.
    assert not any(rig.command.jog)


def test_the_arm_takes_no_key_that_is_needed_beside_it():
    paths_own = {"reverse", "heading", "keep_out", "select", "remove", "then", None}
    assert {BINDINGS.get(name) for name in Arm.bindings} <= paths_own


def test_slow_outlasts_a_stop_and_a_held_key_does_not():
    rig = ArmConsole()
    rig.tap("fine_latch")
    rig.down("w")
    rig.hold(r.Stop(owner="sam", rover="r1", origin="x", number=1))
    rig.stops = r.Stops(lifted=rig.stops.stops)
    rig.hold(stored=False)
    assert not any(rig.command.jog)
    rig.down("s")
    assert max(map(abs, rig.command.jog)) == 0.25


def test_a_grip_is_repeated_with_its_first_token_until_the_router_has_it():
    rig = ArmConsole()
    rig.key(" ")
    rig.wait(0.5)
    assert rig.command.grip == "close"
    rig.tell(token="second", grip="close", holding=True)
    assert (rig.command.grip, rig.grips) == ("", {("close", "first")})
    assert "gripper holds something" in [chip.text for chip in rig.part("wrist").low]


@pytest.mark.parametrize("token", ["first", "void"])
def test_an_order_that_is_lost_or_void_is_given_up_aloud(token):
    rig = ArmConsole()
    rig.key(" ")
    rig.tell(token=token)
    rig.wait(2.1)
    assert (rig.command.grip, rig.grips) == ("", {("close", "first")})
    assert "did not take the order to close" in rig.status.detail


def test_opening_takes_a_query_that_has_been_seen():
    rig = ArmConsole(HOLDING)
    rig.key("g", "enter")
    assert (rig.status.title, rig.grips) == ("Open the gripper?", set())
    assert "30 cm" in rig.status.detail
    rig.wait(SETTLE_S + 0.05)
    rig.key("enter")
    assert rig.grips == {("open", "first")}


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda rig: rig.wait(QUERY_S),
        lambda rig: (rig.console.attend(False), rig.console.attend(True)),
        lambda rig: rig.key("k"),
        lambda rig: rig.key("n"),
        lambda rig: rig.key("f"),
        lambda rig: rig.key("p"),
        lambda rig: rig.key("escape"),
        lambda rig: rig.console.pick(0.1, 0.1, "wrist"),
    ],
)
def test_an_enter_that_is_meant_for_something_else_opens_nothing(meanwhile):
    rig = ArmConsole(HOLDING)
    rig.key("g")
    meanwhile(rig)
    rig.wait(1)
    rig.key("enter")
    rig.wait(1)
    assert not rig.grips


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from([*BINDINGS]), st.sampled_from([0, 0.2, 0.8])), max_size=12)
)
@example([("g", 0.8), ("g", 0.8), (" ", 0.8), (" ", 0.8)])
@example([("enter", 0.8), ("g", 0.2), ("enter", 0.2), ("enter", 0.8)])
def test_only_g_and_a_later_enter_open_the_gripper(presses):
    rig, since_g_s, may_open = ArmConsole(HOLDING), -math.inf, False
    for name, pause_s in presses:
        since_g_s = max(since_g_s, 0.0) if name == "g" else since_g_s
        may_open |= name == "enter" and since_g_s >= SETTLE_S
        rig.key(name)
        rig.wait(pause_s)
        since_g_s += pause_s
    assert may_open or ("open", "first") not in rig.grips


def test_mashing_the_pads_a_never_opens_and_up_then_a_does():
    rig = ArmConsole(HOLDING)
    for button in (None, PAD_A, PAD_A, PAD_A, PAD_UP, PAD_A):
        assert ("open", "first") not in rig.grips
        pad(rig, (0, 0, 0, 0), button)
        for _ in range(25):
            rig.wait()
            pad(rig)
    assert ("open", "first") in rig.grips


@pytest.mark.parametrize(
    ("pane", "spot", "place"),
    [("wrist", (0.5, 0.4), (0.75, -0.25, 0.3)), ("camera", (0, 0), (0.8, 0, 0.3))],
)
def test_a_click_puts_the_target_over_what_it_shows_and_enter_sends_it(pane, spot, place):
    rig = ArmConsole()
    rig.console.pick(*spot, pane)
    rig.wait(0.2)
    assert not any(each.target for each in rig.of(r.Command))
    assert all("target" in [mark.text for mark in rig.part(n).marks] for n in ("wrist", "camera"))
    rig.key("enter")
    assert (rig.command.target, rig.command.token) == (pytest.approx(place), "first")
    rig.tell(token="second", target=place)
    assert (rig.command.target, rig.status.detail) == ((), "The step is under way.")


def test_a_click_counts_from_where_the_camera_was_in_that_picture():
    rig = ArmConsole()
    rig.filming = (0,)
    moved = {"tool_pose": (0.6, 0.2, *HOVERING.tool_pose[2:])}
    rig.tell(**moved, camera_pose=(0.6, 0.2, *HOVERING.camera_pose[2:]))
    rig.console.pick(0, 0, "wrist")
    assert rig.console.mode.target == pytest.approx((0.6, 0, 0.3))


def test_slanted_fingers_are_aimed_at_the_point_and_level_ones_keep_their_distance():
    tool = matrix_of(HOVERING.tool_pose)
    for lean_rad, wanted in ((math.pi / 4, (0.3, 0, 0.3)), (math.pi / 2, (0.6, 0, 0.3))):
        tool[:3, :3] = Rotation.from_euler("xy", (math.pi, -lean_rad)).as_matrix()
        camera = tool @ matrix_of((0, 0, -0.2, 0, 0, math.sqrt(0.5), math.sqrt(0.5)))
        posture = posture_of(
            replace(HOVERING, tool_pose=seven_of(tool), camera_pose=seven_of(camera))
        )
        lens = posture_of(HOVERING).wrist_lens if lean_rad < 1 else posture.wrist_lens
        assert target.clicked(posture, lens, (0, 0), posture.place) == pytest.approx(wanted)


def test_over_a_long_link_the_keys_place_a_target_within_the_limits():
    rig = ArmConsole(link_delay_s=1.0)
    rig.key("w", "w", "a", "k")
    assert "2 cm forward, 1 cm left, 1 cm down" in rig.status.detail
    rig.down("d")
    rig.wait(5)
    rig.key("enter")
    rig.wait(1.5)
    assert not any(any(each.jog) for each in rig.of(r.Command))
    assert rig.command.target == pytest.approx((0.62, -0.398, 0.29), abs=0.025)


def test_a_key_that_moved_the_target_does_not_go_on_to_move_the_arm():
    rig = ArmConsole()
    rig.console.pick(0.2, 0.2, "wrist")
    rig.down("k")
    rig.key("backspace")
    rig.wait(0.3)
    assert not any(any(each.jog) for each in rig.of(r.Command))


@pytest.mark.parametrize("how", ["backspace", "p", "focus"])
def test_a_step_ends_when_the_operator_turns_away(how):
    rig = ArmConsole(replace(HOVERING, target=(0.8, 0.0, 0.3)))
    assert rig.command.input_age_s == 0
    rig.console.attend(False) if how == "focus" else rig.key(how)
    assert rig.command.input_age_s >= STALE_INPUT_S


@pytest.mark.parametrize("frozen", [0, 1])
def test_either_picture_that_freezes_holds_the_arm(frozen):
    rig = ArmConsole()
    rig.filming = (1 - frozen,)
    rig.wait(2.5)
    assert rig.command.picture_age_s > 2
    assert "HELD STILL" in rig.status.detail
    assert not rig.part(("camera", "wrist")[frozen]).picking


def test_the_routers_words_reach_the_operator():
    rig = ArmConsole()
    rig.tell(warnings=("elbow is near its limit",))
    assert (rig.status.tone, rig.part("wrist").low[0].text) == ("warn", "elbow is near its limit")
    rig.tell(held="The joint states have stopped")
    assert rig.status.tone == "bad"
    assert "joint states have stopped" in rig.status.detail
    rig.arm = None
    rig.wait(3.2)
    assert "No word from the arm" in rig.status.detail


@pytest.mark.parametrize("junk", [(), (math.nan,) * 7, (0.0,) * 7, (1e300,) * 7, (1.0,) * 6])
@pytest.mark.parametrize("name", ["tool_pose", "camera_pose", "mount", "box_m", "lens", "target"])
def test_a_state_that_makes_no_sense_breaks_nothing(name, junk):
    rig = ArmConsole(replace(HOVERING, **{name: junk}))
    rig.key("w", "g", "n")
    rig.console.pick(0.1, 0.1, "wrist")
    rig.key("w", "enter")
    assert all(math.isfinite(x) for m in rig.part("wrist").marks for p in m.points for x in p)
    assert all(math.isfinite(x) for each in rig.of(r.Command) for x in (*each.jog, *each.target))


def test_the_wrist_camera_is_read_only_for_the_arm_and_m_reaches_every_mode():
    rig = ArmConsole()
    assert rig.console.cameras == (0, 1)
    for mode, following in (("drive", "path"), ("path", "arm"), ("arm", "drive")):
        ticket = replace(rig.board.tickets[0], mode=mode, modes=("drive", "path", "arm"))
        rig.show(tickets=(ticket,))
        assert (rig.console.other_way, len(rig.console.cameras)) == (following, 1 + (mode == "arm"))


def test_on_mars_clicks_land_at_a_samples_height_and_the_way_to_the_bin_is_told():
    rig = ArmConsole(HOLDING)
    rig.seat.hear(replace(rig.seat.roster, robots=(replace(rig.seat.info, simulated=True),)))
    ticket = rig.board.tickets[0]
    rig.show(tickets=(replace(ticket, request=replace(ticket.request, task_type="sample_pickup")),))
    assert "36 cm back, 12 cm left, 36 cm up" in rig.status.detail
    rig.settle()
    rig.console.pick(0.5, 0.0, "wrist")  # The camera is 46 cm above the middle of a sample.
    assert rig.console.mode.target == pytest.approx((0.6, -0.23, 0.3))
    rig.key("backspace")
    rig.tell(tool_pose=(0.25, 0.1, 0.66, *HOVERING.tool_pose[3:]))
    assert "Open the gripper" in rig.status.detail


def test_a_page_that_is_late_tells_its_age_and_an_order_is_not_sent_after_it():
    rig = ArmConsole()
    rig.console.pick(0.2, 0.2, "wrist")
    rig.key("enter")
    rig.console.behind_s = 0.5
    rig.console.attend(False)
    assert (rig.command.input_age_s, rig.command.target) == (0.5, ())
    rig.console.attend(True)
    assert not rig.command.target
    rig.wait(2.1)
    assert "did not take the step" in rig.status.detail


def test_after_a_miss_the_operator_is_told_to_back_off_and_warned_of_a_low_step():
    low = (0.6, 0.0, 0.04, *HOVERING.tool_pose[3:])
    rig = ArmConsole(replace(HOVERING, tool_pose=low, grip="close", opening=0.0))
    assert rig.status.detail.startswith("Back off, and open")
    rig.console.pick(0.3, 0.0, "wrist")
    assert "may hit things" in rig.status.detail
