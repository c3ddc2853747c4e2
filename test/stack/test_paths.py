"""A console, the selector and routers on their topics, with robots that do as they are told."""

import math
from dataclasses import replace

import numpy as np
import pytest

from assist_common import topics
from assist_common.frame import Frame
from assist_common.paths import Stance, stance_of
from assist_common.pose import Pose
from assist_common.records import HelpRequest
from assist_common.sensors import Scan
from assist_common.standard import Velocity
from support.selector_bench import make_mission
from teleop_ui.feeds.panels import open_console
from teleop_ui.operator.screen import operator_screen
from teleop_ui.operator.status import status_of
from teleop_ui.screen.parts import within

STEP_S = 0.05
EYE = {"topic": "eye", "pose": [0, 0, 1, 0, math.pi / 4, 0], "fov_rad": math.pi / 2}


class Base:
    def __init__(self, rig, name):
        self.stance, self.velocity, self.filming, self.wall_m = Stance(), Velocity(), True, math.inf
        self._rig, self._send = rig, rig.publisher(topics.ODOM.of(name))
        self._scan = rig.publisher(
            topics.Topic(f"{name}/scan", "sensor_msgs/msg/LaserScan", topics.Delivery.STREAM)
        )
        self._show = rig.publisher(replace(topics.CAMERA, name=f"{name}/eye"))
        rig.bus.subscribe(topics.CMD_VEL.of(name), lambda v: setattr(self, "velocity", v))
        rig.bus.every(STEP_S, self._step)

    def _step(self):
        now_s, place = self._rig.bus.now_s(), self.stance.outward(self.velocity.speed_mps * STEP_S)
        self.stance = Stance(place, self.stance.yaw_rad + self.velocity.turn_rps * STEP_S)
        self._send(Pose(stamp_s=now_s, x_m=place.real, y_m=place.imag, yaw_rad=self.stance.yaw_rad))
        ranges_m = np.array([self.wall_m - place.real], np.float32)
        self._scan(Scan(-self.stance.yaw_rad, 1.0, 0.01, 50.0, ranges_m))
        if self.filming:
            self._show(Frame(now_s, 4, 2, 4, "mono8", b"\x80" * 8))


class Desk:
    def __init__(self, rig, round_trip_s=0.0, **help):
        rovers = [
            {
                "id": r,
                "cameras": [{**EYE, "topic": f"{r}/eye"}],
                "scan_topic": f"{r}/scan",
                "scan_pose": [0] * 6,
            }
            for r in ("r1", "r2")
        ]
        mission = make_mission([{"id": "a", "link_delay_s": round_trip_s / 2}], rovers, help=help)
        self.rig, self.bases = rig, {name: Base(rig, name) for name in ("r1", "r2")}
        self.base, self.outcomes = self.bases["r1"], rig.listen(topics.OUTCOMES)
        self.responses, self._ask = rig.listen(topics.RESPONSES), rig.publisher(topics.REQUESTS)
        rig.start_node("selector", mission)
        rig.start_node("control_router", mission, rovers="*")
        self.console = open_console(rig.bus, "a")
        self.seat = self.console.seat
        rig.bus.every(STEP_S, self.console.tick)
        rig.wait(4 + 3 * round_trip_s)

    def ask(self, rover="r1", modes=("path",)):
        fields = {"rover": rover, "task_type": "aisle", "modes": modes, "scores_later": True}
        self._ask(HelpRequest(id=rover, **fields))
        self.rig.wait_until(lambda: self.seat.ticket and self.seat.rover == rover, "the offer")
        self.rig.wait(1.5 + self.seat.round_trip_s)

    def tap(self, *actions):
        for action in actions:
            self.console.press("key", action)
            self.console.release("key")

    def part(self, name):
        body = operator_screen(self.console, self.status).body
        return next((part for part in within(body) if part.name == name), None)

    @property
    def status(self):
        return status_of(self.console)

    def send(self):
        self.tap("confirm")
        self.rig.wait_until(lambda: self.seat.paths.tickets, "the tile")

    def comes_back(self):
        self.rig.wait_until(lambda: self.seat.ticket and not self.seat.answer, "its return", 60)
        self.rig.wait(1.5)


@pytest.mark.parametrize("round_trip_s", [0, 10])
def test_a_path_is_drawn_on_both_views_and_followed_while_the_operator_is_free(rig, round_trip_s):
    desk = Desk(rig, round_trip_s)
    desk.ask()
    assert desk.seat.round_trip_s == pytest.approx(round_trip_s, abs=0.15)
    desk.console.pick(0.0, 0.0, "camera")  # It looks down at 45 degrees from 1 m.
    desk.console.pick(9.0, 3.0, "map")
    assert desk.console.mode.answer.path.points == pytest.approx((1, 0, 9, 3))
    assert desk.part("camera").aspect == 2
    assert all(any(m.text == "1" for m in desk.part(view).marks) for view in ("camera", "map"))
    assert desk.base.stance == Stance()
    desk.send()
    assert desk.seat.ticket is None
    rig.wait_until(lambda: desk.outcomes, "the outcome", 60)
    assert desk.base.stance.place == pytest.approx(9 + 3j, abs=0.05)
    (outcome,) = desk.outcomes
    assert outcome.mode == "path"
    assert outcome.duration_s - outcome.free_s < 2.5 + 2 * round_trip_s < 11 + outcome.free_s


def test_the_keyboard_alone_reverses_edits_and_sets_a_heading(rig):
    desk = Desk(rig)
    desk.ask()
    desk.tap("reverse", "trigger", "up", "up", "right", "trigger", "remove", "heading")
    desk.tap(*["left"] * 3)
    path = desk.console.mode.answer.path
    assert (path.points, path.backwards) == (pytest.approx((-1, 0, 0.25, 0.5)), (True, False))
    desk.send()
    rig.wait_until(lambda: desk.responses, "the hand-back")
    assert desk.base.stance.yaw_rad == pytest.approx(math.atan2(0.5, 1.25) + math.pi / 4, abs=0.05)


def test_the_next_request_is_served_beside_a_tile_that_cancels(rig):
    desk = Desk(rig)
    desk.ask()
    desk.console.pick(30.0, 0.0)
    desk.send()
    desk.ask("r2")
    assert desk.base.velocity.speed_mps == 0.8
    assert "r1: 1 of 30 m" in desk.part("paths").parts[0].parts[0].parts[0].text
    desk.tap("cancel_path")
    rig.wait(0.2)
    assert (desk.base.velocity.speed_mps, desk.seat.rover) == (0, "r2")
    desk.tap("decline")
    rig.wait_until(lambda: desk.seat.rover == "r1" and "cancelled" in desk.status.detail)


def test_a_failed_path_comes_back_with_where_and_why_and_what_is_left(rig):
    desk = Desk(rig, 2.6)
    desk.base.wall_m = 4.0
    desk.ask()
    for x_m in (2.0, 6.0):
        desk.console.pick(x_m, 0.0)
    desk.send()
    desk.comes_back()
    assert "scan shows something in the way" in desk.status.detail
    (tag,) = (mark for mark in desk.part("map").marks if mark.text == "gave up: obstacle")
    assert tag.points[0][0] == pytest.approx(3.3, abs=0.1)
    assert desk.console.mode.answer.path.points == (6, 0)


def test_a_release_moves_nothing_until_the_path_is_sent_again(rig):
    desk = Desk(rig)
    desk.ask()
    desk.console.pick(9.0, 0.0)
    desk.send()
    rig.wait(2)
    desk.tap("stop")
    desk.comes_back()
    stood = desk.base.stance
    desk.tap("confirm", "release", "confirm")
    rig.wait(5)
    assert (desk.base.stance, desk.console.stopped) == (stood, False)
    desk.send()
    rig.wait_until(lambda: desk.responses, "the hand-back")


def test_a_robot_that_has_moved_since_the_picture_refuses_the_path(rig):
    desk = Desk(rig)
    desk.ask()
    desk.console.pick(3.0, 0.0)
    desk.base.filming, desk.base.stance = False, Stance(0.5j)
    rig.wait(0.5)
    desk.tap("confirm")
    desk.comes_back()
    assert "moved 0.5 m" in desk.status.detail
    assert desk.base.stance == Stance(0.5j)


def test_a_path_is_sent_only_by_somebody_who_has_seen_its_last_edit(rig):
    desk = Desk(rig)
    desk.ask()
    desk.console.pick(3.0, 0.0)
    desk.console.press("key", "confirm", seen_s=rig.bus.steady_s() - 0.1)
    rig.wait(1)
    assert desk.base.stance == Stance()
    assert desk.console.aims.notice


def test_no_path_crosses_a_patch_and_the_robot_is_told_of_it_with_try_again(rig):
    desk = Desk(rig)
    desk.ask()
    desk.console.pick(6.0, 0.0)
    desk.tap("keep_out", "larger")
    desk.console.pick(3.0, 1.0)
    assert desk.console.mode.answer is None
    assert "crosses a patch" in desk.status.detail
    rig.wait(0.2)
    desk.tap("retry")
    rig.wait(1)
    assert not desk.responses
    desk.tap("confirm")
    assert rig.wait_until(lambda: desk.responses)[0].keep_out == (3, 1, 1.25)


def test_a_slow_drive_is_bounded_and_shows_where_the_robot_will_be(rig):
    desk = Desk(rig, 1.3)
    desk.ask(modes=("path", "drive"))
    desk.tap("switch" if desk.seat.ticket.mode == "path" else "accept")
    rig.wait(3)
    desk.tap("accept")
    rig.wait_until(lambda: desk.console.driving, "the lease")
    desk.console.press("key", "up")
    rig.wait(4)
    assert 0.35 < desk.base.velocity.speed_mps <= 0.5 / 1.3
    (ghost,) = (mark for mark in desk.part("map").marks if mark.kind == "polygon" and mark.dashes)
    foreseen_m = np.mean(ghost.points, axis=0)[0]
    assert foreseen_m - stance_of(desk.seat.view.pose).place.real == pytest.approx(0.5, abs=0.02)
    desk.console.release("key")
    rig.wait(3)
    assert desk.base.stance.place.real == pytest.approx(foreseen_m, abs=0.06)
