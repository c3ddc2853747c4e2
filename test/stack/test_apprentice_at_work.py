"""The apprentice with the selector, a router, a console and a robot that does as it is told."""

from dataclasses import replace

import pytest

from assist_common import topics
from assist_common.paths import Stance
from assist_common.records import DrawnPath, Stop, Suggestion
from assist_server.runs.log import read_run
from assist_study.replay.reproduce import reproduce
from support.arm_rig import ARM
from support.yard import BOLD, Yard
from teleop_ui.operator.status import status_of
from teleop_ui.supervisor import apprentice as on_screen


def test_on_a_real_robot_it_only_suggests_and_one_key_approves(rig):
    yard = Yard(rig)
    yard.ask()
    ticket = yard.person_is_asked()
    assert (ticket.state, ticket.mode, yard.stance) == ("offered", "path", Stance())
    assert "The apprentice suggests this" in status_of(yard.console).detail
    yard.tap("confirm")
    outcome = yard.closed()
    assert (outcome.operator, outcome.source, outcome.lesson) == ("a", "apprentice", 0)
    assert abs(yard.stance.place) > 1 and yard.trust == (0, 1, 1)
    assert "1 of 1 worked" in repr(on_screen.leave(yard.rosters[-1], "r"))


def test_a_suggestion_that_is_changed_is_the_persons_own(rig):
    yard = Yard(rig)
    yard.ask()
    yard.person_is_asked()
    yard.tap("trigger")
    rig.wait(0.5)
    assert yard.seat.ticket.state == "leased" and not yard.console.mode.answer.source


def test_once_allowed_it_moves_the_robot_slowly_and_costs_nobodys_time(rig):
    yard = Yard(rig, allowed=True)
    yard.selector.close()
    yard.selector.bus.close()
    rig.start_node("selector", yard.selector.mission)
    rig.wait(4)
    yard.ask()
    outcome = yard.closed()
    assert [decision.operator for decision in yard.decisions] == ["apprentice"]
    assert (outcome.reply.answer, outcome.free_s) == ("retry", outcome.duration_s)
    assert yard.fastest_mps == pytest.approx(0.3) and 1 < abs(yard.stance.place) < 6
    assert yard.trust == (1, 0, 1)
    assert reproduce(read_run(rig.out)).different == {}


def test_a_path_that_fails_goes_straight_to_a_person_and_the_place_loses_its_trust(rig):
    yard = Yard(rig, allowed=True)
    yard.stuck = True
    for name in "cde":
        yard.ask(name)
        ticket = yard.person_is_asked()
        assert not ticket.suggestion.source
        assert ("no further" in ticket.note) == (name == "c")
        yard.tap("confirm")
        rig.wait(0.5)
        yard.seat.respond(replace(yard.outcomes[0].reply, answer="retry"))
        rig.wait(1)
    assert yard.trust == (1, 0, 0)


def test_a_robot_that_asks_again_no_nearer_its_goal_gets_a_person(rig):
    yard = Yard(rig, allowed=True)
    yard.ask()
    yard.closed()
    yard.ask("again", position=(0.2, 0.0))
    assert not yard.person_is_asked(within_s=0.5).suggestion.source
    assert yard.trust == (1, 0, 0)


@pytest.mark.parametrize("apprentice", [None, replace(BOLD, familiar=0.0)])
def test_with_no_model_or_an_unfamiliar_scene_a_person_is_asked_at_once(rig, apprentice):
    yard = Yard(rig, apprentice, allowed=True)
    yard.ask()
    assert yard.person_is_asked(within_s=1.2).mode == "drive"
    assert yard.stance == Stance()


def test_an_apprentice_that_has_died_holds_a_request_up_for_three_seconds(rig):
    yard = Yard(rig, allowed=True)
    yard.apprentice.bus.close()
    yard.ask()
    yard.person_is_asked(within_s=3.2)


@pytest.mark.parametrize("action", ["stop", "pause", "forbid_apprentice"])
def test_whatever_holds_it_ends_its_path_for_good(rig, action):
    yard = Yard(rig, allowed=True)
    yard.ask()
    rig.wait_until(lambda: yard.velocity.speed_mps, "motion")
    if action == "stop":
        rig.publisher(topics.STOP)(Stop(owner="supervisor", rover="r"))
    else:
        yard.order(action)
    rig.wait(0.3)
    held = yard.stance
    yard.order("unpause")
    rig.wait(10)
    assert yard.stance == held and yard.trust == (1, 0, 0)
    assert [each.operator for each in yard.decisions].count("apprentice") == 1


def test_with_no_view_behind_it_reverses_only_a_little(rig):
    yard = Yard(rig, allowed=True)
    yard.beams = slice(20, -20)
    yard.ask()
    rig.wait_until(lambda: yard.velocity.speed_mps < 0, "reversing")
    rig.wait_until(lambda: yard.velocity.speed_mps > 0, "the way on")
    assert yard.stance.place == pytest.approx(-0.3, abs=0.05)


@pytest.mark.parametrize(("back_m", "why"), [(9, "may be 6 m long"), (1, "does not see behind")])
def test_only_a_supervisor_allows_it_and_the_router_keeps_its_limits(rig, back_m, why):
    yard = Yard(rig)
    yard.beams = slice(20, -20)
    yard.order("allow_apprentice", sender="a")
    assert "only a supervisor" in yard.receipts[-1].refusal
    yard.order("allow_apprentice")
    yard.apprentice.bus.close()
    yard.ask()
    rig.wait(0.5)
    far = DrawnPath(points=(-back_m, 0), backwards=(True,), origin=(0, 0, 0), odometry=(0, 0, 0))
    suggestion = Suggestion(request_id="q", rover="r", source="apprentice", path=far)
    rig.publisher(topics.SUGGESTIONS)(suggestion)
    assert why in yard.person_is_asked().note and yard.stance == Stance()


@pytest.mark.parametrize(
    ("asked", "filled"),
    [({"choices": ("yes", "no")}, {"choice": "no"}), ({"kind": "point"}, {"point": (1.0, 2.0)})],
)
def test_a_suggested_answer_is_filled_in_and_one_key_sends_it(rig, asked, filled):
    yard = Yard(rig)
    yard.ask(**asked)
    rig.wait(0.2)
    suggestion = Suggestion(request_id="q", rover="r", source="memory", why="as before", **filled)
    rig.publisher(topics.SUGGESTIONS)(suggestion)
    assert yard.person_is_asked().state == "offered"
    yard.tap("confirm")
    outcome = yard.closed()
    assert (outcome.source, outcome.lesson) == ("memory", 0)
    assert replace(outcome.reply, **filled) == outcome.reply


@pytest.mark.parametrize(("after_s", "mode"), [(0.5, "path"), (3, "drive")])
def test_a_path_that_is_suggested_just_after_the_offer_changes_its_mode(rig, after_s, mode):
    yard = Yard(rig)
    yard.ask(goal=())
    rig.wait(after_s)
    path = DrawnPath(points=(-1, 0), backwards=(True,), origin=(0, 0, 0), odometry=(0, 0, 0))
    suggestion = Suggestion(request_id="q", rover="r", source="memory", path=path)
    rig.publisher(topics.SUGGESTIONS)(suggestion)
    rig.wait(0.1)
    yard.tap("confirm")  # It was meant to accept the drive.
    assert yard.person_is_asked().mode == mode and not yard.seat.paths.tickets


def test_it_leaves_a_request_for_the_arm_alone_even_if_a_path_would_be_allowed(rig):
    yard, suggestions = Yard(rig, allowed=True, arm=ARM), rig.listen(topics.SUGGESTIONS)
    yard.ask(modes=("path", "arm"))
    yard.person_is_asked(within_s=0.3)
    rig.wait(3)
    assert not suggestions and yard.stance == Stance()
