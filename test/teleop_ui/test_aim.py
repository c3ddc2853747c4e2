"""Input goes only where the person aimed it, whichever toolkit brings it."""

from dataclasses import replace
from random import Random

import pytest

from assist_common import records as r
from assist_server.pages.away_list import AwayList
from assist_server.pages.remote_console import GRACE_S
from support.happenings import answer_as_selector, happen
from support.panel_rig import CART, ConsoleRig
from support.web_rig import Tab, WebRig
from teleop_ui.operator.aims import TOO_SOON
from teleop_ui.operator.status import status_of

KEYS = ["confirm"] * 4 + ["decline", "finish", "release", "pass_on", "cancel", "number_1", "down"]
CALL = r.Stop(owner="pat", rover="r1", origin="c", number=1, cause="on_site", reason="A strap")


@pytest.fixture
def rig():
    return ConsoleRig()


@pytest.mark.parametrize("seed", range(5))
def test_a_key_acts_only_on_what_the_person_saw_as_they_chose_it(seed):
    rig, random, done = ConsoleRig(), Random(seed), []
    for _ in range(200):
        rig.wait(random.choice([0.1, 0.5, 1.0]))
        seen_ticket, seen_stops = rig.seat.ticket, rig.stops.stops
        if random.random() < 0.4:
            happen(rig, random)
        rig.wait(random.uniform(0.0, 0.5))
        before = rig.seat.answer, rig.console.safety.sender.releasing
        rig.console.press("key", random.choice(KEYS))
        rig.console.release("key")
        if (answer := rig.seat.answer) != before[0]:
            assert seen_ticket and answer.lease_id == seen_ticket.lease_id
            done.append(answer)
        assert set(rig.console.safety.sender.releasing) <= {*seen_stops, *before[1]}
        answer_as_selector(rig)
    assert len(done) > 5


def test_keys_that_come_with_a_question_do_not_answer_it_and_the_person_is_told(rig):
    rig.ask()
    for action in ("number_1", "confirm"):
        rig.console.press("key", action)
    assert (rig.seat.answer, rig.screen.notice) == (None, TOO_SOON)


def test_a_stop_holds_both_robots_if_one_has_only_just_come_into_view(rig):
    rig.offer(rover="r2")
    rig.console.press("escape", "stop")
    assert {stop.rover for stop in rig.of(r.Stop)} == {"r1", "r2"}


HOLDS = {
    "key": (lambda console: console.press("w", "up"), lambda console: None),
    "pull": (
        lambda console: (console.press("mouse", "pull"), console.drag(0.0, 1.0)),
        lambda console: (console.drag(0.0, 0.0), console.drag(0.0, 0.99)),
    ),
    "pad": (
        lambda console: (console.on_pad([0, 0], []), console.on_pad([0, 1], [])),
        lambda console: console.on_pad([0, 0.99], []),
    ),
}


@pytest.mark.parametrize("way", HOLDS)
@pytest.mark.parametrize("event", ["stop", "pressed under a stop", "lease", "note", "focus"])
def test_after_any_interruption_the_robot_rests_until_a_new_press(rig, way, event):
    press, stir = HOLDS[way]
    rig.lease()
    rig.settle()
    press(rig.console)
    assert rig.command.drive == 1
    if event == "lease":
        rig.lease(lease_id=8)
    elif event == "note":
        rig.tap("pass_on", "cancel")
    elif event == "focus":
        rig.console.attend(False)
        rig.console.attend(True)
    else:
        rig.tap("stop", "release")
        rig.hold(CALL)
        if event != "stop":
            press(rig.console)
        rig.hold()
    stir(rig.console)
    assert rig.command.drive == 0
    press(rig.console)
    assert rig.command.drive == 1


def test_a_key_pressed_between_the_lease_and_the_next_tick_drives(rig):
    rig.offer()
    leased = replace(rig.board.tickets[0], state="leased")
    rig.seat.hear(replace(rig.board, tickets=(leased,)))
    rig.console.press("key", "up")
    assert rig.command.drive == 1


def test_handing_back_takes_a_second_and_different_act(rig):
    rig.lease()
    rig.tap("finish", "finish")
    assert (status_of(rig.console).title, rig.of(r.Reply)) == ("Hand r1 back?", [])
    rig.tap("up", "confirm", "finish_now", "finish", "decline", "confirm")
    assert not rig.of(r.Reply)
    rig.tap("finish", "confirm")
    assert rig.of(r.Reply)[0].answer == "finish"


def test_a_stop_keeps_the_offer_the_countdown_and_the_result_in_view(rig):
    rig.offer()
    rig.tap("stop")
    status = status_of(rig.console)
    assert (status.actions, status.seconds) == (("accept", "decline", "release"), 20)
    assert "r1 needs your help" in status.detail and "No progress" in status.detail
    rig.lease()
    assert (status_of(rig.console).actions, status_of(rig.console).seconds) == (
        ("release", "finish"),
        20,
    )
    rig.end()
    assert "score 90%" in status_of(rig.console).detail


def test_release_leaves_an_on_site_call_which_ends_only_with_its_note_in_view(rig):
    pressed = r.Stop(owner="pat", rover="r1", origin="p", number=1, cause="pressed")
    rig.hold(CALL, pressed)
    rig.tap("release", "lift_now", "confirm")
    assert rig.of(r.Release)[-1].stops == (pressed,)
    rig.hold(CALL)
    rig.tap("lift")
    assert "A strap" in status_of(rig.console).detail
    rig.tap("confirm")
    assert CALL in rig.of(r.Release)[-1].stops


def test_an_on_site_note_outlives_its_request_and_the_robot_waits_for_it(rig):
    rig.lease()
    rig.tap("on_site")
    rig.console.notes.write("A str")
    rig.end("revoked")
    rig.tap("away")
    assert (rig.part("note").text, rig.seat.available) == ("A str", True)
    assert rig.console.stopped
    rig.console.notes.write("A strap")
    rig.tap("confirm")
    rig.wait(0.2)
    assert {(stop.cause, stop.reason) for stop in rig.of(r.Stop)} == {
        ("pressed", ""),
        ("on_site", "A strap"),
    }


def test_a_note_that_is_begun_as_its_request_ends_is_still_for_that_request(rig):
    rig.lease()
    rig.settle()
    rig.end("revoked")
    rig.offer(lease_id=8, rover="r2")
    rig.console.press("o", "on_site")
    assert rig.console.notes.open.rover == "r1"


def test_an_on_site_note_stops_the_robot_before_the_lease_runs_out(rig):
    rig.lease()
    rig.tap("on_site")
    rig.wait(13)
    assert not rig.of(r.Stop)
    rig.wait(3)
    assert rig.of(r.Stop)


def test_a_note_is_kept_through_a_stop_a_cancel_and_an_ending_that_crossed_it(rig):
    rig.lease()
    rig.tap("pass_on")
    rig.console.notes.write("It slips")
    rig.tap("stop")
    assert rig.part("note").text == "It slips"
    rig.tap("cancel", "pass_on", "confirm")
    assert (rig.of(r.Reply)[0].note, rig.screen.draft) == ("It slips", None)
    rig.end("withdrawn")
    assert (rig.part("note").text, rig.part("confirm")) == ("It slips", None)


@pytest.mark.parametrize("writing_s", [1, 17])
def test_cancelling_a_note_on_an_offer_leaves_an_offer(rig, writing_s):
    rig.offer()
    rig.tap("pass_on")
    rig.wait(writing_s)
    assert bool(rig.of(r.Reply)) == (writing_s > 15)
    answer_as_selector(rig)
    rig.tap("cancel", "up")
    assert status_of(rig.console).actions == ("accept", "decline")
    assert not any(command.drive for command in rig.of(r.Command))
    rig.tap("decline")
    assert getattr(rig.seat.answer, "answer", "passed") in ("decline", "passed")
    assert rig.seat.answer


@pytest.mark.parametrize("task_type", ["grasping", "sample_handling"])
def test_a_users_robot_is_driven_whatever_it_calls_its_task(rig, task_type):
    rig.seat.hear(replace(rig.seat.roster, robots=(replace(CART, map_topic="", scan_topic=""),)))
    rig.lease(task_type)
    rig.console.press("key", "up")
    assert (rig.command.drive, rig.command.tool_y) == (1, 0)
    assert [part.name for part in rig.part("stage").parts] == ["camera"]


def test_being_away_outlasts_the_page_and_the_server(tmp_path):
    rig = WebRig(tmp_path)
    tab = Tab(rig, "pat")
    rig.wait(2.5)
    tab.press("away")
    rig.wait(0.1)
    tab.leave()
    rig.wait(GRACE_S + 2)
    rig.bench.ask()
    tab = Tab(rig, "pat")
    rig.wait(2.5)
    assert (tab.title, rig.bench.decisions) == ("You are away", [])
    assert "pat" in AwayList(tmp_path)
    tab.press("away")
    rig.wait(1.0)
    assert rig.bench.decisions and "pat" not in AwayList(tmp_path)


def test_a_stored_list_of_who_is_away_opens(pytestconfig):
    assert "pat" in AwayList(pytestconfig.rootpath / "test" / "formats" / "web_v1")
