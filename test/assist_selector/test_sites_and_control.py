"""Who may serve which site, taking control of a robot, and a newcomer's first requests."""

import pytest

from assist_common.errors import RefusedError
from assist_common.records import HelpRequest, Instruction, Score
from assist_selector.views import RosterView
from support.selector_bench import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(
        tmp_path,
        policy="adaptive",
        sites=[{"id": "north"}, {"id": "south"}],
        rovers=[{"id": "r1", "site": "north"}, {"id": "r2", "site": "south"}],
        operators=["a", {"id": "b", "sites": ["south"]}],
    )


def order(bench, action="take_control", **fields):
    fields = {"rover": "r1", "reason": "a customer phoned", "name": "Ada", **fields}
    bench.selector.hear_instruction(Instruction(action=action, sender="supervisor", **fields))
    bench.selector.dispatch()


def test_a_request_goes_only_to_those_whom_mission_and_account_allow_at_its_site(bench):
    bench.presence = {"a": {"sites": ("south",)}, "b": {"sites": ("north", "south")}}
    bench.wait(1)
    bench.ask(site="south")
    assert bench.board.tickets[0].note == "nobody who serves north is qualified for navigation"
    assert [m.sites for m in RosterView(bench.selector).roster().operators] == [("south",)] * 2
    with pytest.raises(RefusedError, match="does not serve the site north"):
        order(bench, "reassign", request_id="q", operator="b")
    bench.presence.clear()
    bench.wait(1)
    assert [c.operator for c in bench.decisions[0].candidates] == ["a"]


def test_an_operator_who_loses_a_site_loses_its_lease(bench):
    bench.ask()
    bench.reply("accept")
    bench.presence["a"] = {"sites": ("south",)}
    bench.wait(1)
    assert [(o.ending, o.site, o.lesson) for o in bench.outcomes] == [("revoked", "north", 0)]


def test_an_override_names_the_supervisor(bench):
    bench.ask(rover="r2")
    other = ({"a", "b"} - {bench.decisions[0].operator}).pop()
    order(bench, "reassign", request_id="q", rover="r2", operator=other)
    assert bench.decisions[-1].why == "reassigned by hand by Ada"


def test_taking_control_is_a_lease_that_survives_a_restart_and_teaches_nothing(bench):
    order(bench, operator="a")
    bench.restart()
    (ticket,) = bench.board.tickets
    assert (ticket.state, ticket.operator, ticket.mode) == ("leased", "a", "drive")
    assert (ticket.request.opened_by, ticket.request.reason) == ("Ada", "a customer phoned")
    assert ticket.request in [entry for entry in bench.heard if isinstance(entry, HelpRequest)]
    bench.selector.hear_score(Score(request_id=ticket.request.id, rover="r1", withdrawn=True))
    bench.score()
    bench.wait(0.5)
    bench.wait(11.5)
    bench.reply("finish")
    (outcome,) = bench.outcomes
    assert (outcome.ending, outcome.final, outcome.duration_s) == ("unscored", True, 12)
    assert not bench.selector.state.open and not bench.selector.state.lessons


def test_control_can_be_offered_and_given_back(bench):
    order(bench, rover="r2")
    bench.reply("decline")
    assert {decision.operator for decision in bench.decisions} == {"a", "b"}
    order(bench, "give_back", rover="r2")
    assert [(o.ending, o.lesson) for o in bench.outcomes] == [("declined", 0), ("withdrawn", 0)]
    assert not bench.board.tickets


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"rover": "r11"}, "there is no robot 'r11'"),
        ({"reason": " "}, "give a reason"),
        ({"operator": "b"}, "does not serve the site north"),
        ({"operator": "nobody"}, "not in the mission"),
        ({"operator": "a"}, "busy"),
        ({"rover": "r2"}, "it has asked for help"),
        ({"action": "give_back", "rover": "r2"}, "nobody has taken control"),
    ],
)
def test_control_that_cannot_be_taken_is_refused_in_words(bench, fields, words):
    bench.present["b"] = False
    bench.wait(1)
    bench.ask(rover="r2")
    before = bench.board
    with pytest.raises(RefusedError, match=words):
        order(bench, **fields)
    assert bench.board == before


def test_requests_wait_for_a_newcomer_until_they_have_had_each_kind(tmp_path):
    operators = [{"id": "you", "name": "Ada"}, {"id": "bot", "simulated": {}}]
    table = {"table": {"navigation": "bot", "grasping": "bot"}}
    settings = {"policy": "static", "policy_settings": table, "help": {"wait_for_newcomers": True}}
    bench = Bench(tmp_path, operators=operators, rovers=["r1", "r2"], absent=["you"], **settings)
    bench.ask("first")
    bench.wait(1000)
    assert bench.board.tickets[0].note == "waiting for Ada"
    bench.present["you"] = True
    bench.wait(1)
    bench.reply("accept")
    bench.ask("second", "r2", "grasping")
    assert len(bench.decisions) == 1
    bench.score()
    bench.ask("third")
    asked = [(decision.operator, decision.method) for decision in bench.decisions]
    assert asked == [("you", "welcome"), ("you", "welcome"), ("bot", "policy")]
