"""The router's rules for paths and for slow links, with a robot that does as it is told."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assist_common.paths import Stance, flat, legs_of, turn_rad
from assist_common.pose import Pose
from assist_common.records import Board, DrawnPath, HelpRequest, Stop, Stops, Ticket
from assist_common.sensors import Scan
from assist_robot.drive import Drive
from support.router_rig import MISSION, WITH_CAMERA, Rig, board, robot

TICK_S = 0.025
SEEDED = settings(max_examples=25, deadline=None, derandomize=True)
SCANNING = robot(external=True, scan_topic="scan", length_m=0.6, width_m=0.4)
PLACES = st.complex_numbers(max_magnitude=2.5)
ANGLES = st.floats(-math.pi, math.pi)


class Cart(Rig):
    """Its odometry's frame is not the map's."""

    def __init__(self, mission=MISSION, on_map=None):
        self.on_map, self.by_odometry = on_map or Stance(), Stance(3 - 7j, 2.0)
        self.drive, self.grip, self.tilt_rad, self.number = Drive(), 1.0, 0.0, 0
        self.posts, self.silent, self.track, self.drives = [], set(), [], []
        self.board = board("leased")
        super().__init__(self.board, mission=mission)

    def draw(self, *places, backwards=(), **fields):
        path = DrawnPath(
            points=flat(places),
            backwards=tuple(backwards) or (False,) * len(places),
            origin=self.on_map.numbers,
            odometry=self.by_odometry.numbers,
            token=self.router.safety(self.steady_s).path_token,
            echo_s=self.steady_s,
        )
        return replace(path, **fields)

    def send(self, path):
        self.number += 1
        ticket = Ticket(request=HelpRequest(id="q", rover="r1"), operator="a", lease_id=1)
        ticket = replace(ticket, state="following", number=self.number, path=path)
        self.board = Board(tickets=(ticket,))

    def run(self, seconds):
        """Until the path has ended, and for a little longer. Returns the report."""
        ticks = round(seconds / TICK_S)
        while ticks > 0:
            self.tick()
            ticks = ticks - 1 if self.router.paths.run else min(ticks - 1, 8)
        return self.router.paths.report

    def tick(self):
        self.steady_s += TICK_S
        if run := self.router.paths.run:
            self._sense(run)
        self._obey(self.wait(0) if "selector" in self.silent else self.hear(self.board))
        step = self.drive.scaled(TICK_S * self.grip)
        self.on_map, self.by_odometry = (
            Stance(each.outward(step.speed_mps), each.yaw_rad + step.turn_rps)
            for each in (self.on_map, self.by_odometry)
        )
        self.track.append(self.on_map)

    def _obey(self, sent):
        self.drives += (drives := [each for each in sent if isinstance(each, Drive)])
        self.drive = drives[-1] if drives else self.drive

    def _sense(self, run):
        x_m, y_m, yaw_rad = self.by_odometry.numbers
        stamp_s = 5.0 if "stamps" in self.silent else self.steady_s
        pose = Pose(stamp_s=stamp_s, x_m=x_m, y_m=y_m, yaw_rad=yaw_rad, pitch_rad=self.tilt_rad)
        if "odometry" not in self.silent:
            run.hear_pose(pose, self.steady_s)
        if "scan" not in self.silent:
            post = self.on_map.inward(self.posts[0]) if self.posts else math.inf
            ranges_m = np.array([abs(post)], np.float32)
            stamp_s = 5.0 if "scan's stamps" in self.silent else self.steady_s
            scan = Scan(cmath.phase(post), 1.0, 0.01, 20.0, ranges_m, stamp_s=stamp_s)
            run.hear_scan(scan, self.steady_s)

    def stop_and_release(self, held_s):
        stop = Stop(rover="r1", owner="a", origin="x", number=len(self.track) + 1)
        self._obey(self.hear(stop))
        assert self.drive == Drive()
        self.run(held_s)
        self._obey(self.hear(Stops(lifted=(stop,))))
        assert not self.router.safety(self.steady_s).stops

    @property
    def has_moved(self):
        return any(drive != Drive() for drive in self.drives)


@SEEDED
@given(st.lists(st.tuples(PLACES, st.booleans()), min_size=1, max_size=3), ANGLES, ANGLES)
def test_a_path_is_followed_as_it_was_drawn_within_the_operators_limits(waypoints, yaw, heading):
    cart = Cart(robot(operator_speed_mps=0.6, operator_turn_rps=0.7), Stance(0j, yaw))
    places, backwards = zip(*waypoints, strict=True)
    cart.send(path := cart.draw(*places, backwards=backwards, heading=(heading,)))
    assert cart.run(120).state == "arrived"
    legs = legs_of(path)
    assert abs(cart.on_map.place - places[-1]) < 0.1
    assert abs(turn_rad(cart.on_map.yaw_rad, heading)) < 0.06
    for stance in cart.track:
        assert min([abs(stance.place), *(leg.distance_m(stance.place) for leg in legs)]) < 0.12
    assert all(abs(d.speed_mps) <= 0.6 and abs(d.turn_rps) <= 0.7 for d in cart.drives)
    assert any(d.speed_mps < 0 for d in cart.drives) == any(leg.backwards for leg in legs)
    assert (cart.drive, cart.router.state().mode) == (Drive(), "waiting")


def test_it_gains_speed_no_faster_than_an_operator_may():
    cart = Cart(robot(operator_acceleration_mps2=0.2))
    cart.send(cart.draw(5))
    cart.run(1)
    assert 0.15 < cart.drive.speed_mps <= 0.21


def test_neither_the_operator_nor_autonomy_is_heard_while_it_follows():
    cart = Cart()
    cart.send(cart.draw(5))
    cart.run(1)
    assert cart.router.state().mode == "path"
    sent = cart.command(drive=-1.0) + cart.command("autonomy", drive=-1.0)
    assert all(drive.speed_mps > 0 for drive in sent)


@SEEDED
@given(
    st.sampled_from(["stop", "halt", "cancel", "cut_off", "stall", "clock"]),
    st.floats(0, 3),
    st.floats(0.03, 1),
)
def test_whatever_holds_a_path_ends_it_for_good(how, after_s, held_s):
    cart = Cart()
    cart.send(cart.draw(30))
    cart.tick()
    cart.run(after_s)
    following = cart.board
    if how == "stop":
        cart.stop_and_release(held_s)
    elif how == "cut_off":
        cart.silent = {"selector"}
        cart.run(3.1)
    elif how == "stall":
        cart.steady_s += 0.6
    elif how == "clock":
        cart.now_s -= 10
    elif how == "halt":
        cart.board = replace(following, halted=("r1",))
    else:
        cart.board = board("leased")
    cart.tick()
    assert cart.drive == Drive()
    cart.board, cart.silent, cart.drives = following, set(), []
    cart.answer()
    assert cart.run(2).state == "failed"
    assert not cart.has_moved


def test_a_path_that_was_on_its_way_during_a_stop_or_a_restart_never_starts():
    cart, restarted = Cart(), Cart()
    path = cart.draw(3)
    cart.stop_and_release(0.1)
    for each in (cart, restarted):
        each.send(path)
        assert each.run(1).code == "stopped"
        assert not each.has_moved
    cart.send(cart.draw(3))
    assert cart.run(20).state == "arrived"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"points": (40.1, 0.0)}, "too_long"),
        ({"echo_s": -30.0}, "too_old"),
        ({"echo_s": 9.0}, "too_old"),
        ({"echo_s": math.nan}, "too_old"),
        ({"odometry": (3.3, -7.0, 2.0)}, "moved"),
        ({"odometry": (3.0, -7.0, 2.2)}, "moved"),
        ({"points": (), "backwards": ()}, "invalid"),
        ({"points": (1.0, 0.0) * 33, "backwards": (False,) * 33}, "invalid"),
    ],
)
def test_a_path_is_refused_with_a_reason(fields, code):
    cart = Cart()
    cart.send(cart.draw(3, **fields))
    report = cart.run(1)
    assert (report.state, report.code, cart.has_moved) == ("failed", code, False)
    assert report.reason


@SEEDED
@given(
    st.sampled_from(["points", "heading", "origin", "odometry"]),
    st.lists(st.floats(), max_size=5),
)
def test_no_numbers_in_a_path_break_the_router_or_its_limits(field, numbers):
    cart = Cart()
    cart.send(cart.draw(3, **{field: tuple(numbers)}))
    cart.run(1)
    assert all(abs(d.speed_mps) <= 0.8 and abs(d.turn_rps) <= 0.8 for d in cart.drives)


def test_a_robot_may_forbid_paths():
    cart = Cart(robot(path_max_m=0))
    cart.send(cart.draw(heading=(1.0,)))
    assert (cart.run(1).state, cart.has_moved) == ("failed", False)


@pytest.mark.parametrize(
    ("seen", "age_s", "speed_mps"), [(True, 1.9, 0.8), (True, 9.0, 0.1), (False, 0.0, 0.1)]
)
def test_a_path_that_was_drawn_without_a_fresh_picture_is_crept_along(seen, age_s, speed_mps):
    cart = Cart(WITH_CAMERA)
    if seen:
        cart.see()
    cart.send(cart.draw(9, picture_age_s=age_s))
    cart.run(1)
    assert cart.drive.speed_mps == pytest.approx(speed_mps)


def test_a_robot_that_may_not_creep_refuses_such_a_path():
    cart = Cart(robot(cameras=[{"topic": "eye"}], creep_speed_mps=0))
    cart.send(cart.draw(9))
    assert (cart.run(1).code, cart.has_moved) == ("no_picture", False)


@SEEDED
@given(st.complex_numbers(min_magnitude=0.45, max_magnitude=1.5), ANGLES, st.booleans())
def test_the_footprint_never_touches_what_the_scan_shows(post, way_rad, backwards):
    cart = Cart(SCANNING)
    cart.posts = [post]
    cart.send(path := cart.draw(cmath.rect(2, way_rad), backwards=[backwards]))
    report = cart.run(60)
    seen = [stance.inward(post) for stance in cart.track]
    assert not any(abs(each.real) < 0.3 and abs(each.imag) < 0.2 for each in seen)
    assert report.code in ("", "obstacle")
    if legs_of(path)[0].distance_m(post) > 0.55:
        assert report.state == "arrived"


def test_it_says_where_it_met_something_and_can_back_away():
    cart = Cart(SCANNING)
    cart.posts = [2 + 0.1j]
    cart.send(cart.draw(4))
    report = cart.run(30)
    assert report.code == "obstacle"
    assert report.position == pytest.approx((1.55, 0), abs=0.1)
    assert report.done_m == pytest.approx(report.position[0])
    cart.send(cart.draw(0, backwards=[True]))
    assert cart.run(30).state == "arrived"


@pytest.mark.parametrize("silent", ["odometry", "scan", "stamps", "scan's stamps"])
def test_it_stands_at_once_and_then_gives_up_when_a_sense_falls_silent(silent):
    cart = Cart(SCANNING)
    cart.send(cart.draw(9))
    cart.run(1)
    cart.silent = {silent}
    assert (cart.run(0.6).state, cart.drive) == ("following", Drive())
    assert cart.run(3).code == "blind"


def test_it_does_not_set_out_by_a_scan_that_was_frozen_already():
    cart = Cart(SCANNING)
    cart.silent = {"scan's stamps"}
    cart.send(cart.draw(9))
    assert cart.run(4).code == "blind" and not cart.has_moved


@SEEDED
@given(st.floats(0, 0.08), st.floats(0.1, 2), ANGLES)
def test_it_gives_up_when_it_gets_no_further(grip, after_s, way_rad):
    cart = Cart()
    cart.send(cart.draw(cmath.rect(9, way_rad)))
    cart.run(after_s)
    cart.grip = grip
    assert (cart.run(6.2).code, cart.drive) == ("no_progress", Drive())


@pytest.mark.parametrize(
    ("first_rad", "then_rad", "code"), [(0, 0.51, "tilt"), (0.6, 0.62, ""), (0.6, 0.7, "tilt")]
)
def test_it_gives_up_on_a_slope_but_may_drive_off_one(first_rad, then_rad, code):
    cart = Cart()
    cart.tilt_rad = first_rad
    cart.send(cart.draw(9))
    cart.run(1)
    cart.tilt_rad = then_rad
    assert cart.run(0.1).code == code


@pytest.mark.parametrize(("ahead", "turned_rad"), [(3, 0), (-1j, 0), (0, 1)])
def test_it_gives_up_when_its_odometry_jumps(ahead, turned_rad):
    cart = Cart()
    cart.send(cart.draw(9))
    cart.run(1)
    cart.by_odometry = Stance(cart.by_odometry.outward(ahead), 2.0 + turned_rad)
    assert (cart.run(0.1).code, cart.drive) == ("off_path", Drive())


def test_nav2_has_the_forward_legs_within_the_same_limits():
    cart = Cart(robot(external=True, autonomy_topic="nav", operator_speed_mps=0.3))
    cart.router.paths.has_nav2 = True
    cart.send(cart.draw(-1, 2, backwards=[True, False]))
    while not (cart.router.paths.run and cart.router.paths.run.stretch.points):
        cart.tick()
    end = complex(*cart.router.paths.run.stretch.points)
    assert cart.by_odometry.inward(end) == pytest.approx(3, abs=0.05)
    cart.run(0.2)
    assert cart.drive == Drive()
    cart.router.hear_twist(Drive(0.6, 0.2), 0.0, now_s=cart.now_s, steady_s=cart.steady_s)
    cart.run(0.1)
    assert cart.drive == Drive(0.3, 0.1)
    cart.run(0.3)
    assert cart.drive == Drive()
    assert cart.run(25).code == "no_progress"


def test_nobody_drives_under_a_lease_for_a_path():
    (ticket,) = board("leased").tickets
    assert Rig(Board(tickets=(replace(ticket, mode="path"),))).command() == []


def leased(round_trip_s):
    rig = Rig(board("leased", round_trip_s=round_trip_s))
    rig.steady_s = rig.link._steady_s = rig.link._board_s = 100.0
    return rig


@SEEDED
@given(st.floats(0, 12), st.floats(0, 15), st.floats(-1e6, 1e6))
def test_no_operator_drives_further_than_blind_m_in_a_round_trip(usual_s, took_s, skew_s):
    rig = leased(usual_s)
    sent = rig.command(echo_s=rig.steady_s - took_s, stamp_s=rig.now_s + skew_s)
    if took_s > usual_s + 2.001:
        assert (sent, "late" in rig.problem) == ([], True)
    elif took_s < usual_s + 2:
        assert sent[0].speed_mps == pytest.approx(min(0.8, 0.5 / max(usual_s, took_s, 0.1)))


def test_a_router_is_as_patient_as_its_link_is_slow():
    rig = Rig(board())
    for _ in range(5):
        rig.wait(6)
        rig.answer()
    rig.hear(board())
    rig.wait(5.9)
    assert not rig.link.cut_off
    rig.wait(0.2)
    assert rig.link.cut_off
