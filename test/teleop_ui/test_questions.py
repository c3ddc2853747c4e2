"""Questions, notes, and a robot that has more than one camera and a pair of wheels."""

import math
from dataclasses import replace

import numpy as np
import pytest

from assist_common import records as r
from assist_common.mission.simulated import SimulatedSettings
from assist_common.packed import Packed
from assist_common.pose import Pose
from assist_common.sensors import Battery, Fix, Scan
from assist_selector.views import board_of
from support.mission_rig import default_mission
from support.panel_rig import CART, ConsoleRig, frame, packed
from support.selector_bench import Bench, asking
from teleop_ui.operator import views
from teleop_ui.operator.status import status_of
from teleop_ui.screen.pane import Chip
from teleop_ui.simulated.operator import SimulatedOperator


@pytest.fixture
def rig():
    return ConsoleRig()


@pytest.fixture
def cart(rig):
    rig.seat.hear(replace(rig.seat.roster, robots=(CART,)))
    rig.lease("docking")
    rig.console.on_frame(Packed(rig.now_s, packed()))
    rig.wait()
    return rig


def test_a_choice_is_sent_only_on_purpose_and_repeats_until_the_request_goes(rig):
    rig.lease(lease_id=6)
    rig.end("passed")
    rig.ask()
    rig.tap("confirm", "confirm", "number_9", "number_2")
    assert not rig.responses
    rig.tap("confirm", "number_1")
    rig.offer("path", "leased")  # The acceptance arrives first.
    rig.sent.clear()
    rig.wait(1.1)
    assert {(each.choice, each.lease_id) for each in rig.responses} == {("blocked", 7)}
    assert status_of(rig.console).title == "Sending your answer"
    rig.seat.hear(replace(rig.responses[0], request_id="q", rover="r1"))
    assert rig.console.result is None
    rig.end("unscored")
    assert status_of(rig.console).title == "Your answer went to r1: blocked"


def test_the_keys_of_a_question_move_its_point_and_never_the_robot(rig):
    rig.ask("point", position=(3.0, 4.0))
    rig.offer("path", "leased", position=(3.0, 4.0))
    assert rig.part("map").picking
    rig.tap("up", "up", "left", "number_1")
    assert rig.part("map").marks[-1].points == ((2.75, 4.5),)
    rig.console.pick(math.nan, 0.0)
    rig.tap("confirm")
    assert (rig.responses[0].point, rig.of(r.Command)) == ((2.75, 4.5), [])


def test_a_gamepad_answers(rig):
    rig.ask()
    rig.settle()
    for up, a in ((0, 0), (-1, 0), (0, 0), (-1, 0), (0, 0), (0, 1)):
        rig.console.on_pad([0.0, up], [a])
    assert rig.responses[0].choice == "blocked"


def test_an_old_question_is_not_taken_for_a_new_request_and_a_bad_picture_stops_no_answer(rig):
    rig.ask(picture=b"\x89PNG and no more")
    assert "damaged" in rig.part("photo").fault
    assert rig.part("number_1").enabled
    rig.offer(lease_id=8, stamp_s=5.0)
    assert rig.part("question") is None


@pytest.mark.parametrize(("action", "kind"), [("pass_on", "passed"), ("on_site", "on_site")])
def test_the_robot_holds_still_while_a_note_is_written(rig, action, kind):
    rig.lease()
    rig.console.press("key", "up")
    rig.tap(action, "finish")
    rig.console.press("key", "up")
    rig.console.notes.write("the wheel\nslips\ud800 " + "x" * 900)
    assert (rig.command.drive, rig.responses) == (0, [])
    rig.tap("confirm")
    (response,) = rig.responses
    assert (response.answer, response.note[:18], len(response.note)) == (
        kind,
        "the wheel slips  x",
        500,
    )


def test_the_next_operator_reads_the_note(rig):
    rig.offer()
    rig.show(tickets=(replace(rig.board.tickets[0], note="passed on by kim: it slips"),))
    assert "Passed on by kim: it slips" in status_of(rig.console).detail


def test_a_question_is_answered_through_the_selector_over_a_link_of_a_minute(tmp_path):
    bench = Bench(tmp_path, operators=[{"id": "pat", "link_delay_s": 60}])
    rig, selector = ConsoleRig(link_delay_s=60.0), bench.selector
    request = r.HelpRequest(id="q", rover="r1", task_type="path")
    selector.hear_request(asking(request, kind="choice", choices=("clear", "blocked")))
    rig.seat.hear(selector.state.cases["r1", "q"].request)
    for _ in range(280):
        bench.wait(0.5)
        rig.board = board_of(selector)
        rig.sent.clear()
        rig.wait(0.5)
        if rig.seat.question:
            rig.tap("number_2", "confirm")
        for sent in rig.of(r.Reply):
            selector.hear_reply(sent)
    (told,) = (entry for entry in bench.heard if isinstance(entry, r.Reply))
    assert (told.answer, told.choice) == ("answered", "blocked")


def test_a_simulated_operator_declines_a_question_rather_than_guess(rig):
    settings = SimulatedSettings(attention=0.0, workload=0.0, variation=0.0)
    stand_in = SimulatedOperator(rig.seat, settings, default_mission(), None, lambda _: None)
    rig.offer("navigation", rover="rover_1")
    rig.seat.hear(asking(rig.board.tickets[0].request, kind="point"))
    for _ in range(20):
        stand_in.step(rig.now_s, rig.steady_s)
        rig.wait(0.5)
    assert {each.answer for each in rig.of(r.Reply)} == {"decline"}


def test_only_a_robot_that_can_move_sideways_does(cart):
    cart.console.press("q", "spin_left")
    assert (cart.sent[-1].side, cart.sent[-1].turn) == (1, 0)
    cart.seat.hear(replace(cart.seat.roster, robots=(replace(CART, side_mps=0.0),)))
    cart.console.on_frame(frame(cart.now_s))
    cart.wait()
    cart.console.press("q", "spin_left")
    assert cart.sent[-1].turn == 1


def test_another_camera_slows_the_robot_only_while_it_is_enlarged(cart):
    cart.console.press("key", "up")
    assert (cart.speed, cart.part("camera").insets[0].feed.frame) == (1, None)
    cart.tap("next_camera")
    assert cart.speed == 0
    cart.wait(2)
    cart.console.on_frame(frame(cart.now_s), 1)
    cart.wait()
    assert (cart.speed, cart.part("camera").fault) == (0, "")


def test_a_damaged_compressed_frame_is_no_picture(cart):
    cart.console.press("key", "up")
    for _ in range(21):
        cart.console.on_frame(Packed(cart.now_s, packed()[:100]))
        cart.wait(0.1)
    assert cart.speed == 0


def test_creeping_by_gamepad_and_by_a_click_ends_with_the_pad_or_the_focus(cart):
    cart.wait(3)
    for up, buttons, drive in ((0, [], 0), (1, [], 0), (1, [0, 0, 0, 0, 1], 0.2)):
        cart.console.on_pad([0.0, up], buttons)
        assert cart.speed == drive
    cart.wait(1)
    cart.console.press("mouse", "pull")
    cart.console.drag(0, 1)
    assert cart.speed == 0
    cart.tap("creep_latch")
    assert cart.speed == 0.2
    cart.console.attend(True)
    cart.console.drag(0, 1)
    assert cart.speed == 0


def test_the_scan_lies_in_the_map_and_what_falls_silent_is_not_shown_as_current(cart):
    assert views.ground(cart.console).fault == "No position · No map · No scan"
    scan = Scan(0.0, 1.0, 0.1, 10.0, np.array([2.0], np.float32))
    fix = Fix(Pose(x_m=1.0, y_m=1.0, yaw_rad=math.pi / 2))
    for news in (Pose(), fix, scan, Battery(0.1, 23.0, False)):
        cart.seat.hear(news, "r1")
    camera = cart.part("camera")
    assert views.ground(cart.console).scan == ((1.0, 3.0),)
    assert camera.low[-2:] == (Chip("nearest 2.0 m"), Chip("battery 10%"))
    assert camera.low[0] == Chip("BATTERY LOW", "warn")
    assert camera.high[1].text == "Your limits: 0.5 m/s · 0.3 m/s sideways · 1 rad/s"
    cart.wait(61)
    assert views.ground(cart.console).scan == ()
    assert cart.part("camera").low == (Chip("battery not heard"),)
