"""Remembered help, from the site memory through the selector and a console to the router."""

import pytest

from assist_common import topics
from assist_common.paths import Stance
from assist_common.records import DrawnPath, Reply, Suggestion
from assist_learning.memory.entries import read_memory
from support.yard import Yard
from teleop_ui.operator.status import status_of

AHEAD = DrawnPath(points=(3, 0), backwards=(False,), origin=(0, 0, 0), odometry=(0, 0, 0))
REMEMBERED = Suggestion(request_id="q", rover="r", source="memory", why="as before", path=AHEAD)


@pytest.fixture
def yard(rig):
    yard = Yard(rig, None)
    yard.posts = []
    rig.start_node("site_memory", yard.selector.mission)
    rig.wait(2)
    return yard


def ask(yard, name, **fields):
    yard.stance, yard.outcomes[:] = Stance(), []
    yard.rig.wait(1)
    yard.ask(name, scores_later=True, **fields)
    return yard.person_is_asked()


def draw(yard, x_m, y_m):
    yard.console.pick(x_m, y_m)
    yard.rig.wait(1)
    yard.tap("confirm")
    yard.rig.wait_until(lambda: yard.velocity.speed_mps, "motion")


def teach_a_path(yard):
    ask(yard, "first", modes=("path",))
    draw(yard, 3, 0)
    yard.closed()


def paths(yard):
    yard.rig.wait(1)
    return [entry for entry in read_memory(yard.rig.out).entries if entry.kind == "path"]


def test_a_path_that_worked_waits_for_a_person_and_one_key_is_all_it_takes(yard):
    teach_a_path(yard)
    ticket = ask(yard, "again")
    yard.rig.wait(3)
    assert (ticket.mode, yard.seat.ticket.state, yard.stance) == ("path", "offered", Stance())
    assert "The memory suggests this" in status_of(yard.console).detail
    yard.tap("confirm")
    outcome = yard.closed()
    assert (outcome.source, outcome.lesson, outcome.reply.answer) == ("memory", 0, "finished")
    assert yard.stance.place == pytest.approx(3, abs=0.1)
    assert paths(yard)[0].strength == pytest.approx(2, abs=0.01)


def test_an_answer_is_filled_in_and_no_button_says_that_enter_only_accepts(yard):
    ask(yard, "first", choices=("go", "wait"))
    yard.tap("number_2")
    yard.rig.wait(1)
    yard.tap("confirm")
    yard.closed()
    assert ask(yard, "again", choices=("go", "wait")).state == "offered"
    status = status_of(yard.console)
    assert "accept" not in status.actions and "The memory suggests this" in status.detail
    yard.tap("confirm")
    outcome = yard.closed()
    assert (outcome.source, outcome.reply.choice) == ("memory", "wait")


def test_a_key_that_was_meant_to_accept_approves_no_path(rig):
    yard = Yard(rig, None, others=["s"])
    send_pose, yard.send_pose = yard.send_pose, lambda pose: None
    yard.ask(goal=())
    yard.rig.wait(0.2)
    yard.rig.publisher(topics.SUGGESTIONS)(REMEMBERED)
    yard.person_is_asked()
    assert "accept" in status_of(yard.console).actions
    yard.send_pose = send_pose
    yard.rig.wait(0.2)
    assert "send" in status_of(yard.console).actions
    yard.tap("confirm")
    yard.rig.wait(2)
    assert yard.stance == Stance()


def test_an_apprentice_that_may_act_comes_first_as_it_needs_nobody(rig):
    yard = Yard(rig, allowed=True)
    yard.ask()
    rig.publisher(topics.SUGGESTIONS)(REMEMBERED)
    rig.wait(3)
    assert [decision.operator for decision in yard.decisions] == ["apprentice"]


@pytest.mark.parametrize("answer", ["finish", "passed"])
def test_a_remembered_path_that_the_robot_gives_up_fades(yard, answer):
    teach_a_path(yard)
    ask(yard, "again")
    yard.posts = [1.5 + 0j]
    yard.tap("confirm")
    yard.rig.wait_until(lambda: yard.seat.paths.tickets, "the tile")
    assert "in the way" in yard.person_is_asked().note
    yard.seat.respond(Reply(answer=answer))
    yard.rig.wait_until(lambda: yard.outcomes, "the outcome", 60)
    assert paths(yard)[0].strength == pytest.approx(0.45, abs=0.01)


@pytest.mark.parametrize("then", ["draws another", "hands back"])
def test_a_path_that_was_cancelled_is_not_remembered(yard, then):
    ask(yard, "first", modes=("path",))
    draw(yard, 9, 0)
    yard.rig.wait(1)
    yard.tap("cancel_path")
    yard.person_is_asked()
    if then == "draws another":
        draw(yard, 0, 3)
    else:
        yard.seat.finish()
    yard.closed()
    assert paths(yard) == []
