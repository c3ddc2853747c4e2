"""The supervisor with a hundred robots."""

from dataclasses import replace

import pytest

from assist_common import records as r
from assist_common.sensors import Battery
from support.panel_rig import FleetRig
from teleop_ui.screen.parts import within
from teleop_ui.supervisor import fleet, summary
from teleop_ui.supervisor.fleet_map import fleet_map
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import MAX_MAPPED, WATCH_S
from teleop_ui.supervisor.screen import SupervisorScreen, Viewing, obey
from teleop_ui.supervisor.team import team_table

STOP_ALL = r.Stop(owner="supervisor", origin="s", number=1)


@pytest.fixture
def rig():
    return FleetRig()


def listed(rig, text=""):
    return fleet.Listing(rig.view, text).robots


def test_what_needs_attention_comes_first(rig):
    rig.report("cart_90", alarms=("it moves",))
    rig.report("cart_70", silent_s=30.0)
    rig.view.diagnose(
        "/site/escalation: cart_80", 2, "cart_80 has waited 120 s for help", "cart_80", "waiting"
    )
    rig.wait_for_help("cart_60", "cart_80")
    assert listed(rig)[:7] == [f"cart_{n}" for n in (90, 80, 70, 60, 1, 2, 3)]
    assert "cart_80 has waited" in summary.headline(rig.view).detail
    assert fleet.Listing(rig.view, "cart_5").tally == "1 of 100 · 4 to look at"


def test_the_filter_takes_words_or_a_whole_id(rig):
    rig.report("cart_70", silent_s=30.0)
    rig.wait_for_help("cart_7", "cart_8")
    assert listed(rig, " SILENT cart") == ["cart_70"]
    assert (listed(rig, "cart_7"), listed(rig, ".*(")) == (["cart_7"], [])
    *own, hidden = summary.request_lines(rig.view, "cart_7")
    assert ({line.rover for line in own}, hidden.text[-7:]) == ({"cart_7"}, "cart_8.")
    (only,) = summary.request_lines(rig.view, "cart_3")
    assert only.text == "The filter hides open requests of cart_7, cart_8."


def test_only_the_robots_on_show_are_watched(rig):
    assert not rig.view.watched
    fleet_map(rig.view, listed(rig))
    assert len(rig.view.watched) == MAX_MAPPED
    rig.steady_s += WATCH_S + 1
    fleet_map(rig.view, ["cart_42"])
    rig.view.tick()
    assert rig.view.watched == {"cart_42"}


def test_lifting_stop_all_leaves_every_other_stop_and_says_so(rig):
    """The call is known from its stop alone, as after a restart."""
    call = r.Stop(stamp_s=290, owner="pat", rover="cart_9", cause="on_site", reason="a strap")
    pressed = r.Stop(stamp_s=295, owner="supervisor", rover="cart_7", origin="s", number=2)
    rig.view.hear(r.Stops(stops=(call, pressed)))
    rig.report("cart_70", silent_s=30.0)
    status = summary.headline(rig.view)
    assert "cart_9 needs someone on site, said pat at 4:50: a strap" in status.detail
    assert "cart_70" in status.detail
    assert (status.actions, listed(rig, "strap")) == (("pause",), ["cart_9"])
    rig.view.hear(r.Stops(stops=(call, pressed, STOP_ALL)))
    status = summary.headline(rig.view)
    assert status.detail.startswith("Lifting STOP ALL leaves cart_9, cart_7 stopped.")
    rig.view.act("resume", status)
    assert rig.orders[-1].stops == (STOP_ALL,)


def test_each_stop_has_a_release_that_lifts_no_other_and_no_later_one(rig):
    alarm = r.Stop(owner="fire_panel", number=1, reason="smoke in bay 2")
    stops = (STOP_ALL, alarm, *(r.Stop(owner=who, rover="cart_7", number=1) for who in "ab"))
    rig.view.hear(r.Stops(stops=stops))
    assert summary.headline(rig.view).actions == ()
    keys = [line.release for line in fleet.Listing(rig.view, "cart_7").lines() if line.release]
    for key, stop in zip(keys, stops, strict=True):
        fleet.release(rig.view, key)
        assert rig.orders.pop().stops == (stop,)
        rig.view.hear(r.Stops(stops=stops, lifted=(stop,)))
    told = []
    rig.view.hear(r.Stops(stops=(replace(alarm, number=2),)))
    fleet.release(rig.view, keys[1], Giver(told.append))
    assert not rig.orders and told[0].startswith("Nothing was released")


def test_a_fault_of_a_persons_sensor_is_for_supervisors_only(rig):
    rig.view.diagnose("/site/physio_bridge: pat", 2, "strap 00:11 is lost")
    for private in (True, False):
        lines = [*summary.event_lines(rig.view, private=private)]
        for shown in (lines, summary.headline(rig.view, private=private)):
            assert ("strap" in str(shown)) == private


def test_a_low_battery_needs_attention_unless_it_charges(rig):
    rig.view.hear(Battery(0.05, 11.0, False), "cart_50")
    rig.view.hear(Battery(0.05, 11.0, True), "cart_60")
    assert (listed(rig)[:2], listed(rig, "battery low")) == (["cart_50", "cart_1"], ["cart_50"])


def test_a_team_with_no_sensors_has_no_columns_for_them(rig):
    rig.indicate(r.Indicator(name="rmssd_ms", missing=True, note="no sensor"))
    assert team_table(rig.view).heads[:3] == ("Operator", "Now", "Grasping\ntime to fix")


def test_two_requests_of_one_robot_can_be_told_apart(rig):
    requests = (r.HelpRequest(id=name, rover="cart_1", task_type="docking") for name in "ab")
    rig.view.hear(replace(rig.view.board, tickets=tuple(r.Ticket(request=q) for q in requests)))
    assert len(set(summary.reassignable(rig.view).values())) == 2


def test_one_robot_can_be_stopped(rig):
    def stop_buttons(text, **who):
        parts = within(SupervisorScreen().body(rig.view, Viewing(filter=text, **who)))
        return [part for part in parts if part.name == "stop"]

    assert stop_buttons("cart_") == stop_buttons("cart_3", role="viewer") == []
    (stop,) = stop_buttons("cart_3")
    obey(rig.view, stop.action, stop.values, summary.headline(rig.view), Giver())
    assert (rig.orders[-1].rover, listed(rig)[0]) == ("cart_3", "cart_3")


def test_notes_and_answers_are_shown(rig):
    rig.wait_for_help("cart_1")
    passed = r.Reply(
        request_id="cart_1", rover="cart_1", operator="pat", answer="passed", note="it slips"
    )
    rig.view.hear(passed)
    assert [*summary.request_lines(rig.view)][-1].text == "Passed on by pat: it slips"
    offer = {"request_id": "q", "rover": "cart_2", "operator": "pat", "stamp_s": 299.0}
    rig.view.hear(r.Decision(id=20, task_type="path", **offer))
    rig.view.hear(r.Reply(lease_id=20, answer="answered", choice="clear", **offer))
    waiting = next(summary.event_lines(rig.view))
    assert waiting.text == "pat, cart_2 path: answered clear"
    scored = r.Outcome(
        id=20, decision_id=20, task_type="path", ending="recovered", score=1, **offer
    )
    rig.view.hear(scored)
    told = [line for line in summary.event_lines(rig.view) if "answered" in line.text]
    assert told == [replace(waiting, sign="✓", aside="100% in 0 s", tone="good")]
