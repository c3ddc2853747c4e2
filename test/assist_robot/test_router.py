import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.packed import Packed
from assist_common.pose import Pose
from assist_common.records import Stop, Stops
from assist_common.stops.book import StopBook
from assist_robot.drive import Drive, ToolMotion
from assist_robot.selector_link import SelectorLink
from support.router_rig import GREY, MISSION, STOP, WITH_CAMERA, Rig, board, robot
from support.selector_bench import make_mission


@pytest.fixture
def rig():
    return Rig(board("leased"))


def test_only_the_lease_holder_has_any_effect(rig):
    assert rig.command() == [Drive(0.8, 0)]
    assert rig.command("far", drive=0.0) == rig.command("autonomy") == []
    assert rig.command(lease_id=2) == rig.command("stranger") == []
    assert "not in the mission" in rig.problem


@pytest.mark.parametrize(
    "news",
    [
        board(),
        board("scoring"),
        board("queued"),
        board("leased", "far", 2),
        board("leased", halted=("r1",)),
        Stop(),
        Stop(rover="r1"),
    ],
)
def test_every_change_of_control_sends_a_zero(rig, news):
    rig.command()
    assert rig.hear(news) == STOP
    assert rig.command() == []


def test_autonomy_drives_only_with_no_request_open_and_no_pause():
    rig = Rig()
    assert rig.command("autonomy") == []
    rig.hear(board())
    assert rig.command("autonomy") == [Drive(0.8, 0)]
    for news in (board("offered"), board(paused=True)):
        assert rig.hear(news) == STOP
        assert rig.command("autonomy") == []


def test_silence_stops_the_rover_once(rig):
    rig.command(tool_x=1.0)
    assert rig.wait(0.2) == []
    assert rig.wait(0.05) == STOP
    assert rig.router.state().stale
    assert rig.wait(1) == []


def test_age_is_that_of_the_input_not_of_the_message(rig):
    rig.command(input_age_s=0.2)
    assert rig.wait(0.05) == STOP
    assert rig.command(input_age_s=0.3) == STOP


def test_duplicates_do_not_keep_it_moving_but_a_restarted_sender_is_heard(rig):
    rig.command(sequence=50)
    rig.wait(0.2)
    assert rig.command(sequence=50) == rig.command(sequence=49) == []
    assert rig.wait(0.05) == STOP
    rig.wait(1)
    assert rig.command(sequence=50) == []
    assert rig.command(sequence=1) == [Drive(0.8, 0)]


def test_lateness_allows_for_the_link_delay():
    rig = Rig(board("leased", "far", round_trip_s=5))
    assert rig.command("far", stamp_s=rig.now_s - 8) == []
    assert "late" in rig.problem
    assert rig.command("far", stamp_s=rig.now_s - 5) == [Drive(0.1, 0)]
    assert rig.wait(0.25) == STOP


def test_a_lease_ends_when_the_selector_cannot_be_heard(rig):
    assert rig.wait(3.1) == STOP
    assert rig.command() == rig.command("autonomy") == []
    rig.hear(board("leased"))
    assert rig.command() == [Drive(0.8, 0)]


def test_a_stop_outlasts_a_selector_that_never_heard_it(rig):
    rig.hear(Stop(rover="r1"))
    rig.hear(board("leased"))
    assert rig.command() == []
    rig.hear(Stops(lifted=rig.router.safety(0).stops))
    assert rig.command() == [Drive(0.8, 0)]


def test_a_router_that_starts_passes_nothing_until_its_own_start_is_answered():
    rig = Rig(board(), answered=False)
    rig.wait(60)
    rig.hear(Stops(answered=("an earlier start",)))
    assert rig.command("autonomy") == []
    assert (rig.router.state().mode, rig.router.safety(0).knows_stops) == ("waiting", False)
    rig.answer()
    rig.hear(board())
    assert rig.command("autonomy") == [Drive(0.8, 0)]


def test_an_answer_in_the_first_second_is_too_early_for_a_panels_stop_to_have_come():
    link = SelectorLink(StopBook(), 10.0)
    link.hear_stops(Stops(answered=(link.nonce,), serial=1))
    assert not link.knows_stops


def test_after_a_hang_the_commands_that_waited_do_not_pass(rig):
    rig.command()
    rig.steady_s += 0.6
    assert rig.command() == STOP
    assert rig.command() == []
    rig.answer()
    rig.hear(board("leased"))
    assert rig.command() == [Drive(0.8, 0)]


@pytest.mark.parametrize(("keys", "drives"), [({}, False), ({"on_lost_link": "continue"}, True)])
def test_a_robot_that_is_cut_off_rests_unless_it_opted_out(keys, drives):
    rig = Rig(board(), mission=robot(**keys))
    rig.wait(2.9)
    assert rig.command("autonomy") == [Drive(0.8, 0)]
    assert rig.wait(0.2) == ([] if drives else STOP)
    assert (bool(rig.command("autonomy")), rig.router.safety(0).cut_off) == (drives, True)
    rig.hear(board())
    assert rig.command("autonomy") == [Drive(0.8, 0)]


@pytest.mark.parametrize(
    "source", [{"selector_id": "other", "serial": 99}, {"selector_id": "live", "serial": 1}]
)
def test_a_recording_can_neither_free_a_robot_nor_keep_its_link_alive(source):
    rig = Rig(answered=False)
    spent = rig.link.nonce
    rig.answer()
    rig.hear(board("queued"))
    rig.hear(Stop())
    rig.hear(Stops(lifted=rig.router.safety(0).stops, answered=(spent,), **source))
    assert rig.router.state().mode == "halted"
    rig.hear(Stops(lifted=rig.router.safety(0).stops))
    for news in (board(**source), board("leased", **source)):
        rig.wait(2)
        rig.hear(news)
        assert rig.command() == rig.command("autonomy") == []
    assert rig.router.safety(0).cut_off


def test_a_stop_of_another_robot_is_not_kept(rig):
    rig.hear(Stop(rover="r11"))
    assert rig.link.book.held == {}


@pytest.mark.parametrize(
    "picture",
    [
        None,
        replace(GREY, encoding="16UC1"),
        replace(GREY, data=bytes(4)),
        Packed(0.0, b"no JPEG"),
        replace(GREY, stamp_s=47.0),
    ],
    ids=["absent", "unknown", "black", "damaged", "late"],
)
@pytest.mark.parametrize("operator", ["a", "sim"])
def test_without_a_good_picture_a_robot_rests_or_creeps_whatever_the_console(picture, operator):
    rig = Rig(board("leased", operator), mission=WITH_CAMERA)
    if picture:
        rig.see(picture)
    assert rig.command(operator, tool_x=1.0, trigger=True) == []
    assert rig.command(operator, creep=True) == [Drive(0.1, 0)]
    assert rig.router.safety(rig.steady_s).picture_age_s > 2


def test_speed_falls_with_the_older_of_the_routers_picture_and_the_operators():
    rig = Rig(board("leased"), mission=WITH_CAMERA)
    rig.see(frozen := replace(GREY, stamp_s=50.0))
    assert rig.command() == [Drive(0.8, 0)]
    assert rig.command(picture_age_s=1.75) == [Drive(0.2, 0)]
    assert rig.command(picture_age_s=math.inf) == [Drive(0, 0)]
    rig.wait(1.5)
    rig.see(frozen)
    assert rig.command() == [Drive(0.4, 0)]
    assert rig.command(picture_age_s=math.nan) == [] and "not finite" in rig.problem


def test_autonomy_needs_no_picture():
    rig = Rig(board(), mission=WITH_CAMERA)
    assert (rig.command("autonomy"), rig.router.needs_picture) == ([Drive(0.8, 0)], False)


@pytest.mark.parametrize(("lead_s", "taken_s"), [(0.8, 0.8), (-0.1, 0), (-40, -40)])
def test_a_robots_own_clock_stamps_its_commands_and_dates_its_autonomy(lead_s, taken_s):
    rig = Rig(board())
    for age_s in (0.0, 0.1):
        rig.router.life.hear_pose(Pose(stamp_s=50 + lead_s - age_s), 50.0, rig.steady_s)
    assert rig.router.robot_time_s(50.0) == pytest.approx(50 + taken_s)
    assert not rig.router.hear_twist(Drive(0.4), 50 + lead_s, now_s=50.0, steady_s=rig.steady_s)
    assert "late" in rig.router.hear_twist(Drive(), 47 + lead_s, now_s=50.0, steady_s=rig.steady_s)


@pytest.mark.parametrize(
    ("poses", "alarm"),
    [
        ([Pose(speed_mps=-0.2)] * 2, True),
        ([Pose(side_mps=0.2)] * 2, True),
        ([Pose(turn_rps=-0.3)] * 2, True),
        ([Pose(x_m=5.0), Pose(x_m=5.6), Pose(x_m=6.2)], True),
        ([Pose(speed_mps=0.5), Pose(x_m=0.4, speed_mps=0.02), Pose(speed_mps=0.5)], False),
    ],
)
def test_motion_under_a_stop_raises_an_alarm_but_braking_and_noise_do_not(rig, poses, alarm):
    def alarms(now_s):
        for pose in poses:
            rig.router.life.hear_pose(pose, now_s, rig.steady_s)
        return rig.router.safety(rig.steady_s).alarms

    assert not alarms(60.0)
    rig.hear(Stop())
    assert not alarms(51.9)
    assert bool(alarms(52.1)) == alarm
    assert not rig.router.safety(rig.steady_s + 5.1).alarms


def test_a_robots_silence_counts_from_its_last_sign_of_life(rig):
    assert rig.router.safety(9.0).silent_s == -1
    rig.command("autonomy")
    assert rig.router.safety(9.0).silent_s == 8
    rig.router.life.hear_pose(Pose(), 50.0, 7.0)
    assert rig.router.safety(9.0).silent_s == 2


def test_a_plain_twist_passes_as_it_is_or_scaled_whole():
    def passed(mission, *velocity):
        rig = Rig(board(), mission=mission)
        problem = rig.router.hear_twist(Drive(*velocity), 0.0, now_s=50.0, steady_s=rig.steady_s)
        return problem or rig.result()

    holonomic = make_mission(rovers=[{"id": "r1", "max_side_mps": 0.5, "operator_speed_mps": 0.1}])
    assert passed(holonomic, 0.4, -0.2, 0.25) == [Drive(0.4, -0.2, 0.25)]
    assert passed(holonomic, 1.6, 0.8, -0.5) == [Drive(0.8, 0.4, -0.25)]
    assert "max_side_mps" in passed(MISSION, 0.4, 0.0, 0.25)
    assert "not finite" in passed(MISSION, math.inf, 0.0)


def test_an_operator_gains_speed_within_the_limits_and_stops_at_once():
    limits = {"operator_speed_mps": 0.3, "operator_acceleration_mps2": 1, "operator_turn_rps": 0.4}
    rig = Rig(board("leased"), mission=robot(**limits))
    speeds = []
    for drive in (1.0, 1.0, 1.0, 1.0, -1.0, 0.0):
        (output,) = rig.command(drive=drive, turn=1.0)
        speeds.append(output.speed_mps)
        assert output.turn_rps == 0.4
        rig.wait(0.1)
    assert speeds == pytest.approx([0.05, 0.15, 0.25, 0.3, -0.1, 0])
    assert rig.router.safety(0).creep_share == pytest.approx(1 / 3)


def test_a_clock_reset_drops_the_lease(rig):
    rig.command()
    rig.now_s = 1.0
    assert rig.wait(0.01)[-2:] == STOP
    rig.hear(board("leased"))
    assert rig.command() == []
    rig.hear(board("leased", lease_id=2))
    assert rig.command(lease_id=2) == [Drive(0.8, 0)]


@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats(), st.floats(0, 0.3)), max_size=12))
def test_whatever_comes_in_the_output_is_finite_limited_and_stops(steps):
    rig, drives = Rig(board("leased")), [Drive()]
    for drive, turn, age_s, pause_s in [*steps, (math.nan, 0, 0, 0.25)]:
        sent = rig.command(drive=drive, turn=turn, input_age_s=age_s) + rig.wait(pause_s)
        drives += [output for output in sent if isinstance(output, Drive)]
    assert all(abs(d.speed_mps) <= 0.8 and abs(d.turn_rps) <= 0.8 for d in drives)
    assert drives[-1] == Drive()


def test_an_axis_past_its_range_is_clamped_and_letting_go_sends_one_zero(rig):
    assert rig.command(drive=-9.0, tool_x=9.0) == [Drive(-0.8, 0), ToolMotion(x=1.0)]
    assert rig.command(drive=0.0) == STOP
    assert rig.command(drive=0.0) == rig.wait(1) == []
    assert not rig.router.state().stale


def test_a_new_lease_starts_its_sequence_afresh(rig):
    rig.command(sequence=50)
    rig.hear(board("leased", lease_id=2))
    assert not rig.router.state().stale
    assert rig.command(lease_id=2, sequence=1) == [Drive(0.8, 0)]
    assert rig.command(lease_id=2, sequence=1) == []


def test_a_release_that_only_the_selector_heard_reaches_the_router(rig):
    stop = Stop(owner="a", rover="r1", origin="panel", number=1)
    rig.hear(stop)
    assert rig.command() == []
    rig.hear(Stops(lifted=(stop,)))
    assert rig.command() == [Drive(0.8, 0)]


def test_a_twist_past_both_limits_keeps_its_curve_and_goes_straight_ahead():
    rig = Rig(board())
    rig.router.hear_twist(Drive(1.6, 0.4), 0.0, now_s=rig.now_s, steady_s=rig.steady_s)
    assert rig.result() == [Drive(0.8, 0.2, 0)]


def test_a_plain_command_does_not_move_a_holonomic_robot_sideways():
    rig = Rig(board("leased"), mission=robot(max_side_mps=0.3))
    assert rig.command() == [Drive(0.8, 0, 0)]


def test_a_robot_at_rest_far_from_the_origin_raises_no_alarm(rig):
    rig.hear(Stop())
    assert not rig.router.life.has_odometry
    for _ in range(3):
        rig.router.life.hear_pose(Pose(x_m=30.0, y_m=-40.0), rig.now_s + 10, rig.steady_s)
    assert rig.router.life.has_odometry
    assert rig.router.safety(rig.steady_s).alarms == ()


@pytest.mark.parametrize(("cameras", "has"), [({}, True), ({"cameras": []}, False)])
def test_a_robot_has_a_camera_unless_the_mission_says_that_it_has_none(cameras, has):
    rig = Rig(mission=make_mission(rovers=[{"id": "r1", **cameras}]))
    assert rig.router.safety(0).has_camera == has


def test_in_a_loop_autonomy_is_kept_out_and_an_operator_is_not():
    rig = Rig(board())
    rig.command("autonomy")
    rig.router.looped = True
    assert (rig.command("autonomy"), rig.command("autonomy")) == (STOP, [])
    rig.hear(board("leased"))
    assert rig.command() == [Drive(0.8, 0)]
