"""The supervisor with a hundred robots."""

from dataclasses import replace

import pytest

from assist_common import records as r
from support.panel_rig import FleetRig
from teleop_ui.supervisor import fleet, summary
from teleop_ui.supervisor.overview import MAX_MAPPED, WATCH_S

STOP_ALL = r.Stop(owner="supervisor", origin="s", number=1)


@pytest.fixture
def rig():
    return FleetRig()


def listed(rig, text=""):
    return [row.rover for row in fleet.rows(rig.view, text)]


def test_what_needs_attention_comes_first(rig):
    rig.report("cart_90", alarms=("it moves",))
    rig.report("cart_70", silent_s=30.0)
    rig.view.diagnose("/site/escalation: cart_80", 2, "cart_80 has waited 120 s for help")
    rig.wait_for_help("cart_60", "cart_80")
    assert listed(rig)[:7] == [f"cart_{n}" for n in (90, 80, 70, 60, 1, 2, 3)]
    assert "Escalated: cart_80 has waited" in summary.headline(rig.view).detail
    assert fleet.tally(rig.view, "cart_5") == "1 of 100 · 4 to look at"


def test_the_filter_takes_words_or_a_whole_id(rig):
    rig.report("cart_70", silent_s=30.0)
    rig.wait_for_help("cart_7", "cart_8")
    assert listed(rig, " SILENT cart") == ["cart_70"]
    assert (listed(rig, "cart_7"), listed(rig, ".*(")) == (["cart_7"], [])
    assert {line.rover for line in summary.request_lines(rig.view, "cart_7")} == {"cart_7"}


def test_only_the_robots_on_show_are_watched(rig):
    assert not rig.view.watched
    fleet.ground(rig.view)
    assert len(rig.view.watched) == MAX_MAPPED
    rig.steady_s += WATCH_S + 1
    fleet.ground(rig.view, "cart_42")
    rig.view.tick()
    assert rig.view.watched == {"cart_42"}


def test_resume_spares_a_robot_that_waits_for_someone_on_site(rig):
    held = r.Stop(stamp_s=290.0, owner="pat", rover="cart_9", number=1, origin="selector")
    call = r.Response(stamp_s=290.0, rover="cart_9", operator="pat", kind="on_site", note="a strap")
    rig.view.hear(call)
    rig.report("cart_9", stops=(held,))
    rig.report("cart_70", silent_s=30.0)
    status = summary.headline(rig.view)
    assert "cart_9 needs someone on site, says pat: a strap" in status.detail
    assert "cart_70" in status.detail
    assert (status.actions, listed(rig, "strap")) == (("pause",), ["cart_9"])
    rig.report("cart_9", stops=(held, STOP_ALL))
    rig.view.act("resume", summary.headline(rig.view))
    assert rig.orders[-1].stops == (STOP_ALL,)
    assert fleet.single(rig.view, "cart_9").shown == (held,)


def test_one_robot_can_be_stopped(rig):
    assert fleet.single(rig.view, "cart_") is None
    rig.view.act("stop", fleet.single(rig.view, "cart_3"))
    assert (rig.orders[-1].rover, listed(rig)[0]) == ("cart_3", "cart_3")


def test_notes_and_answers_are_shown(rig):
    rig.wait_for_help("cart_1")
    passed = r.Response(request_id="cart_1", operator="pat", kind="passed", note="it slips")
    rig.view.hear(passed)
    assert [*summary.request_lines(rig.view)][-1].text == "Passed on by pat: it slips"
    offer = {"request_id": "q", "rover": "cart_2", "operator": "pat", "stamp_s": 299.0}
    rig.view.hear(r.Decision(id=20, task_type="path", **offer))
    rig.view.hear(r.Response(lease_id=20, kind="answered", choice="clear", **offer))
    waiting = next(summary.event_lines(rig.view))
    assert waiting.text == "pat, cart_2 path: answered clear"
    scored = r.Outcome(
        id=20, decision_id=20, task_type="path", ending="recovered", score=1, **offer
    )
    rig.view.hear(scored)
    told = [line for line in summary.event_lines(rig.view) if "answered" in line.text]
    assert told == [replace(waiting, sign="✓", aside="100% in 0 s", tone="good")]
