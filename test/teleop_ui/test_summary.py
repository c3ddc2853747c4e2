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
from teleop_ui.supervisor.overview import MAX_HISTORY, PROBLEM_LIFE_S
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


@pytest.mark.parametrize(
    ("news", "said"),
    [
        (EXPIRED, "r1's request for docking expired at 4:50"),
        (Refusal(request_id="q", rover="r1", reason="position is NaN"), "position is NaN"),
    ],
)
def test_a_request_that_got_no_help_stays_in_view_until_dismissed(rig, news, said):
    rig.view.hear(news)
    status = summary.headline(rig.view)
    assert status.title == "NEEDS ATTENTION"
    assert said in status.detail
    assert said in [*summary.request_lines(rig.view)][-1].text
    rig.view.act("dismiss", status)
    rig.view.hear(news)
    assert summary.headline(rig.view).title == "Sample run"


def test_a_later_recovery_settles_an_expired_request_and_dismiss_spares_an_unseen_one(rig):
    rig.view.hear(EXPIRED)
    status = summary.headline(rig.view)
    rig.view.hear(replace(EXPIRED, id=14, stamp_s=295.0))
    rig.view.act("dismiss", status)
    assert summary.headline(rig.view).title == "NEEDS ATTENTION"
    rig.view.hear(replace(EXPIRED, id=15, stamp_s=299.0, ending="recovered"))
    assert summary.headline(rig.view).title == "Sample run"


@pytest.mark.parametrize(
    "news", [RunInfo(name="Another"), Board(stamp_s=2.0), Outcome(stamp_s=400.0, id=1)]
)
def test_a_new_run_leaves_nothing_of_the_old(news):
    view = OverviewRig(choices=0).view
    view.hear(replace(EXPIRED, id=1))
    view.hear(news)
    assert not view.unhelped.current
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
