import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.errors import RefusedError
from assist_common.pose import Pose
from assist_common.records import Board, Command, HelpRequest, Order, Release, Stop, Stops, Ticket
from assist_rover.router import Drive, Router, ToolMotion
from assist_rover.router_stops import START_S, RouterStops
from support.selector_bench import make_mission

MISSION = make_mission(operators=["a", {"id": "far", "link_delay_s": 5}])
STOP = [Drive(), ToolMotion()]


def board(state=None, operator="a", lease_id=1, **fields):
    request = HelpRequest(id="q", rover="r1")
    ticket = Ticket(request=request, state=state, operator=operator, lease_id=lease_id)
    return Board(tickets=(ticket,) if state else (), **fields)


class Rig:
    def __init__(self, first=None, *, mission=MISSION, path=None, answered=True):
        self.sent, self.steady_s, self.now_s = [], 0.0, 50.0
        self.stops = RouterStops(path, 0.0)
        self.router = Router(mission, "r1", self.stops, self.sent.append)
        self.wait(START_S)
        if answered:
            self.answer()
        if first:
            self.hear(first)

    def result(self):
        sent, self.sent[:] = list(self.sent), []
        return sent

    def answer(self, *stops):
        return self.hear(Stops(stops=stops, answered=(self.stops.start_id,)))

    def hear(self, news):
        if isinstance(news, Board):
            self.router.hear_board(news, self.steady_s)
        elif isinstance(news, Order):
            self.stops.hear_order(news, ["r1"], self.now_s)
        else:
            getattr(self.stops, f"hear_{type(news).__name__.lower()}")(news)
        self.stops.save(self.stops.contents())
        return self.wait(0)

    def command(self, sender="a", **fields):
        self.problem = self.router.hear_command(
            Command(**{"sender": sender, "lease_id": 1, "drive": 1.0, **fields}),
            from_autonomy=sender == "autonomy",
            now_s=self.now_s,
            steady_s=self.steady_s,
        )
        return self.result()

    def wait(self, seconds):
        end_s = self.steady_s + seconds
        for steady_s in (*np.arange(self.steady_s, end_s, 0.4).tolist(), end_s):
            self.router.tick(self.now_s, steady_s)
        self.steady_s = end_s
        return self.result()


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
        Order(action="stop"),
        Order(action="stop", rover="r1"),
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
    rig = Rig(board("leased", "far"))
    assert rig.command("far", stamp_s=rig.now_s - 8) == []
    assert "late" in rig.problem
    assert rig.command("far", stamp_s=rig.now_s - 5) == [Drive(0.8, 0)]
    assert rig.wait(0.25) == STOP


def test_a_lease_ends_when_the_selector_cannot_be_heard(rig):
    assert rig.wait(5.1) == STOP
    assert rig.command() == rig.command("autonomy") == []
    rig.hear(board("leased"))
    assert rig.command() == [Drive(0.8, 0)]


def test_a_stop_outlasts_a_selector_that_never_heard_it(rig):
    rig.hear(Order(action="stop", rover="r1"))
    rig.hear(board("leased"))
    assert rig.command() == []
    rig.hear(Order(action="resume", rover="r1"))
    assert rig.command() == [Drive(0.8, 0)]


def test_a_router_that_starts_passes_nothing_until_its_own_start_is_answered():
    rig = Rig(board(), answered=False)
    rig.wait(60)
    rig.hear(Stops(answered=("an earlier start",)))
    assert rig.command("autonomy") == []
    assert (rig.router.state().mode, rig.router.safety(0).knows_stops) == ("waiting", False)
    rig.answer()
    assert rig.command("autonomy") == [Drive(0.8, 0)]


def test_an_answer_in_the_first_second_is_too_early_for_a_panels_stop_to_have_come():
    stops = RouterStops(None, 10.0)
    stops.hear_stops(Stops(answered=(stops.start_id,)))
    assert not stops.known


def test_after_a_hang_the_commands_that_waited_do_not_pass(rig):
    rig.command()
    rig.steady_s += 0.6
    assert rig.command() == STOP
    assert rig.command() == []
    rig.answer()
    assert rig.command() == [Drive(0.8, 0)]


def test_a_delayed_older_resume_does_not_lift_a_stop(rig):
    rig.hear(Order(stamp_s=49.0, sender="supervisor", action="stop"))
    rig.hear(Order(stamp_s=40.0, sender="supervisor", action="stop"))
    for stamp_s in (45.0, 49.0):
        rig.hear(Order(stamp_s=stamp_s, sender="supervisor", action="resume"))
        assert rig.command() == []
    rig.hear(Order(stamp_s=49.5, sender="supervisor", action="resume"))
    assert rig.command() == [Drive(0.8, 0)]


def test_the_supervisors_resume_of_anothers_stop_is_judged_by_this_clock(rig):
    rig.hear(Order(stamp_s=5.0, sender="a", action="stop", rover="r1"))
    rig.now_s = 52.0
    for stamp_s in (49.0, 50.0, 53.5):
        rig.hear(Order(stamp_s=stamp_s, action="resume"))
        assert rig.command() == []
    rig.hear(Order(stamp_s=52.5, action="resume"))
    assert rig.command() == [Drive(0.8, 0)]


def test_an_operator_cannot_lift_the_supervisors_stop(rig):
    stop = Stop(owner="supervisor", rover="r1", origin="panel", number=1)
    rig.hear(stop)
    rig.hear(Order(sender="a", action="resume", rover="r1"))
    with pytest.raises(RefusedError, match="cannot lift"):
        rig.hear(Release(sender="a", stops=(stop,)))
    assert rig.command() == []
    assert rig.router.safety(0).stops == (stop,)


def test_stops_and_releases_outlive_the_router_with_no_selector(tmp_path):
    path = tmp_path / "stops.json"
    held, lifted = (Stop(owner=owner, origin="panel", number=1) for owner in ("a", "far"))
    rig = Rig(board(), path=path)
    rig.stops.cameras.add("r1")
    for news in (held, lifted, Release(sender="far", stops=(lifted,))):
        rig.hear(news)
    again = Rig(board(), path=path)
    again.hear(lifted)
    safety = again.router.safety(0)
    assert (safety.stops, safety.lifted, safety.has_camera) == ((held,), (lifted,), True)
    assert not Rig().router.safety(0).has_camera


@pytest.mark.parametrize(
    "content", ["{", '{"version": 2, "held": [], "lifted": [], "cameras": []}']
)
def test_an_unreadable_file_of_stops_is_itself_a_stop(tmp_path, content):
    (tmp_path / "stops.json").write_text(content)
    rig = Rig(board(), path=tmp_path / "stops.json")
    assert "cannot be read" in rig.stops.damage
    assert rig.command("autonomy") == []
    rig.hear(Order(action="resume"))
    assert rig.command("autonomy") == [Drive(0.8, 0)]


def test_a_release_works_once_the_dead_selectors_board_is_old():
    rig = Rig(board(halted=("r1",)))
    rig.wait(4.9)
    assert rig.command("autonomy") == []
    rig.wait(0.2)
    assert rig.command("autonomy") == [Drive(0.8, 0)]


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
            rig.router.vigil.hear_pose(pose, now_s, rig.steady_s)
        return rig.router.safety(rig.steady_s).alarms

    assert not alarms(60.0)
    rig.hear(Order(action="stop"))
    assert not alarms(51.9)
    assert bool(alarms(52.1)) == alarm
    assert not rig.router.safety(rig.steady_s + 5.1).alarms


def test_a_robots_silence_counts_from_its_last_sign_of_life(rig):
    assert rig.router.safety(9.0).silent_s == -1
    rig.command("autonomy")
    assert rig.router.safety(9.0).silent_s == 8
    rig.router.vigil.hear_pose(Pose(), 50.0, 7.0)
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
    rig = Rig(board("leased"), mission=make_mission(rovers=[{"id": "r1", **limits}]))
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
    rig = Rig(board("leased"), mission=make_mission(rovers=[{"id": "r1", "max_side_mps": 0.3}]))
    assert rig.command() == [Drive(0.8, 0, 0)]


def test_a_robot_at_rest_far_from_the_origin_raises_no_alarm(rig):
    rig.hear(Order(action="stop"))
    assert not rig.router.vigil.has_odometry
    for _ in range(3):
        rig.router.vigil.hear_pose(Pose(x_m=30.0, y_m=-40.0), rig.now_s + 10, rig.steady_s)
    assert rig.router.vigil.has_odometry
    assert rig.router.safety(rig.steady_s).alarms == ()


@pytest.mark.parametrize(("cameras", "has"), [({}, False), ({"cameras": [{"topic": "eye"}]}, True)])
def test_a_camera_that_the_mission_names_counts_before_it_is_seen(cameras, has):
    rig = Rig(mission=make_mission(rovers=[{"id": "r1", **cameras}]))
    assert rig.router.safety(0).has_camera == has
    rig.stops.cameras.add("r1")
    assert rig.router.safety(0).has_camera
