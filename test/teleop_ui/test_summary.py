import math
from dataclasses import replace

import pytest

from assist_common.records import (
    Board,
    Indicator,
    Member,
    Outcome,
    Refusal,
    Roster,
    RunInfo,
    Stop,
    Stops,
)
from support.panel_rig import OverviewRig
from teleop_ui import words
from teleop_ui.supervisor import charts, fleet, summary
from teleop_ui.supervisor.fleet_map import fleet_map
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import MAX_HISTORY, PROBLEM_LIFE_S
from teleop_ui.supervisor.screen import obey
from teleop_ui.supervisor.team import team_table


@pytest.fixture
def rig():
    return OverviewRig()


def heart_cell(rig):
    table = team_table(rig.view)
    cell = table.rows[0][table.heads.index("Heart rate\nbpm")]
    return cell.text, cell.below


def test_an_indicator_shows_its_freshness_or_why_it_is_missing(rig):
    assert heart_cell(rig) == ("71", "live")
    rig.steady_s += 30
    assert heart_cell(rig) == ("71", "stale 0:31")
    rig.indicate(Indicator(name="heart_rate_bpm", missing=True, value=math.nan, note="strap off"))
    assert heart_cell(rig) == ("missing", "strap off")


def test_estimates_come_with_their_uncertainty_and_simulations_are_labelled(rig):
    pat, simulation = team_table(rig.view).rows
    assert (pat[-1].text, pat[-1].below) == ("25 s", "20 s to 33 s")
    assert (simulation[0].text, simulation[-1].below) == ("sim_a (simulated)", "not known yet")


def test_a_curve_pairs_each_reward_with_its_choice(rig):
    grasping = charts.learning_charts(rig.view)[0]
    pat, sim_a = grasping.curves
    assert pat.estimates[1] == (2, 0.04, 0.03 / 6)
    assert (pat.rewards, sim_a.rewards) == (((2, 0.03), (4, 0.03)), ((1, 0.03), (3, 0.03)))


def test_repeated_ids_change_nothing_and_a_bag_that_starts_over_clears_history(rig):
    before = charts.learning_charts(rig.view), [*summary.event_lines(rig.view)]
    for event in [*rig.view.decisions.values(), *rig.view.outcomes.values()]:
        rig.view.hear(event)
    assert before == (charts.learning_charts(rig.view), [*summary.event_lines(rig.view)])
    rig.view.hear(replace(rig.view.board, recoveries=0))
    assert charts.learning_charts(rig.view) == ()


def test_history_is_bounded():
    view = OverviewRig(MAX_HISTORY + 50).view
    assert sorted(view.decisions) == sorted(view.outcomes) == [*range(51, MAX_HISTORY + 51)]


def test_silence_is_shown(rig):
    rig.steady_s += 10
    assert summary.headline(rig.view).title == "CONNECTION LOST"
    assert next(fleet.Listing(rig.view).lines()).aside == "no word from its router"


def test_a_fault_comes_first_and_goes_when_cleared_or_no_longer_reported(rig):
    for name in ("/cleared", "/forgotten"):
        rig.view.diagnose(name, 1, "no beats")
    rig.view.diagnose("/cleared", 0, "running")
    assert next(summary.event_lines(rig.view)).text == "forgotten: no beats"
    rig.steady_s += PROBLEM_LIFE_S + 1
    assert rig.view.problems == []


def test_only_an_operator_who_is_not_simulated_gets_a_seat():
    roster = Roster(operators=(Member(id="pat"), Member(id="sim_a", simulated=True)))
    assert words.seat_refusal(roster, "pat") == ""
    assert words.seat_refusal(roster, "sim_a") == "sim_a is a simulated operator; use one of: pat"
    assert "mission file" in words.seat_refusal(Roster(operators=roster.operators[1:]), "pat")


EXPIRED = Outcome(stamp_s=290.0, id=13, rover="r1", task_type="docking", ending="expired")


def test_a_refused_request_stays_in_view_until_dismissed_and_an_unseen_one_longer(rig):
    rig.view.hear(news := Refusal(request_id="q", rover="r1", reason="position is NaN"))
    status = summary.headline(rig.view)
    assert (status.title, "position is NaN" in status.detail) == ("NEEDS ATTENTION", True)
    assert "position is NaN" in [*summary.request_lines(rig.view)][-1].text
    rig.view.act("dismiss", status)
    rig.view.hear(news)
    assert summary.headline(rig.view).title == "Sample run"
    rig.view.hear(replace(news, request_id="next"))
    rig.view.act("dismiss", status)
    assert summary.headline(rig.view).title == "NEEDS ATTENTION"


def test_an_alert_needs_attention_until_it_is_acknowledged(rig):
    rig.view.diagnose("/escalation: r1 expired", 2, "r1 got no help", "r1", "expired")
    status, line = summary.headline(rig.view), next(summary.event_lines(rig.view))
    assert (status.title, status.detail) == ("NEEDS ATTENTION", "r1 got no help")
    obey(rig.view, "acknowledge", [line.release], status, Giver(name="sam"))
    (order,) = rig.orders
    assert (order.action, order.rover, order.request_id) == ("acknowledge", "r1", "expired")
    rig.view.diagnose("/escalation: r1 expired", 1, "r1 got no help (by sam)", "r1", "expired")
    assert summary.headline(rig.view).title == "Sample run"
    assert not next(summary.event_lines(rig.view)).release


@pytest.mark.parametrize(
    "news", [RunInfo(name="Another"), Board(stamp_s=2.0), Outcome(stamp_s=400.0, id=1)]
)
def test_a_new_run_leaves_nothing_of_the_old(news):
    view = OverviewRig(choices=0).view
    view.hear(replace(EXPIRED, id=1))
    view.hear(Refusal(rover="r1"))
    view.hear(news)
    assert not view.refused
    assert "expired" not in [outcome.ending for outcome in view.outcomes.values()]


def test_a_restart_of_the_same_run_keeps_its_history_and_a_new_roster_drops_the_rest(rig):
    rig.view.hear(rig.view.run)
    rig.view.hear(replace(rig.view.board, stamp_s=2.0))
    assert len(rig.view.outcomes) == 12
    rig.view.hear(Roster(operators=(Member(id="kim"),), rovers=("cart",)))
    assert "polygon" not in [mark.kind for mark in fleet_map(rig.view, ["cart"]).marks]
    assert team_table(rig.view).heads == ("Operator", "Now")


def test_a_recording_is_named_offers_no_order_and_ends_without_a_lost_connection(rig):
    view = rig.view
    view.recorded = True
    status = summary.headline(view)
    assert (status.title, status.actions) == ("RECORDING · Sample run", ())
    assert summary.reassignable(view) == {}
    view.hear(Stops(stops=(Stop(owner="supervisor", number=1),)))
    assert summary.headline(view).actions == ()
    assert not any(line.release for line in fleet.Listing(view).lines())
    rig.steady_s += 10
    assert summary.headline(view).title == "The recording has ended"
    view.stop_all()
    assert "STOP NOT CONFIRMED" in summary.headline(view).title
