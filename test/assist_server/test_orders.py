"""What becomes of a supervisor's order: where it was given, and in the audit log."""

import json
import os
import re
from importlib.util import find_spec

import pytest
from PyQt5.QtCore import Qt

from assist_common import records as r
from assist_server.audit.log import AUDIT_FILE
from support.panel_rig import OverviewRig
from support.qt_rig import settle
from support.web_rig import Tab, WebRig
from teleop_ui.qt.widgets.supervisor_panel import SupervisorPanel
from teleop_ui.supervisor.instructions import UNANSWERED

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture
def rig(tmp_path):
    rig = WebRig(tmp_path)
    rig.sam = Tab(rig, "sam")
    rig.wait(6)  # By then pat, who has no page, is absent.
    return rig


def logged(rig, *keys):
    path = rig.folder / AUDIT_FILE
    entries = map(json.loads, path.read_text().splitlines() if path.exists() else ())
    return [tuple(entry.get(key) for key in ("user", "event", *keys)) for entry in entries]


def test_a_reassignment_to_an_absent_operator_is_refused_on_the_page_and_in_the_log(rig):
    rig.bench.ask()
    rig.wait(0.5)
    rig.sam.say("order", action="reassign", texts=["r1 q", "pat"])
    rig.wait(0.5)
    assert rig.sam.notices == ["Refused. Cannot reassign to 'pat': absent."]
    assert logged(rig, "order", "operator") == [("sam", "refused", "reassign", "pat")]


def test_a_click_on_the_fleets_map_fills_a_patch_in_on_the_page(rig):
    rig.hear(r.Spots())
    rig.sam.say("look", action="fleet", text="r1")
    rig.sam.say("pick", action="map", values=[4.5, -2])
    rig.wait(1)
    shown = json.dumps(rig.sam.view["fleet"])
    assert '"picking": true' in shown and '"text": "4.50, -2.00, 1"' in shown


@pytest.mark.skipif(not find_spec("pytestqt"), reason="needs pytest-qt")
def test_a_click_on_the_panels_map_adds_a_patch_only_once_it_is_confirmed(qtbot):
    rig = OverviewRig()
    rig.view.hear(r.Spots())
    qtbot.addWidget(panel := SupervisorPanel(rig.view))
    panel.resize(1280, 720)
    panel.show()
    panel.body.part("filter").setText("r1")
    settle(panel)
    qtbot.mouseClick(panel.body.part("map"), Qt.LeftButton)
    panel.refresh()
    settle(panel)
    assert not rig.orders
    qtbot.mouseClick(panel.body.part("keep_out"), Qt.LeftButton)
    (order,) = rig.orders  # The map is centred between the robot and its goal.
    assert (order.action, order.point) == ("keep_out", pytest.approx((5, 3, 1), abs=0.3))


def test_an_order_that_nobody_answers_is_not_logged_as_done(rig):
    rig.selector_up = False
    rig.sam.say("order", action="pause")
    rig.wait(3.5)
    rig.overview.tick()
    rig.wait(0.5)
    assert (rig.sam.notices, logged(rig, "order")) == (
        [UNANSWERED],
        [("sam", "unanswered", "pause")],
    )


def test_a_stop_and_its_release_are_logged_once_confirmed_with_the_supervisors_name(rig):
    rig.selector_up = False
    rig.sam.say("stop", action="fleet", text="r1")
    rig.wait(0.5)
    assert logged(rig) == []
    rig.selector_up = True
    rig.overview.tick()
    rig.wait(0.8)
    (key,) = re.findall(r'"release": "(\w+)"', json.dumps(rig.sam.view["fleet"]))
    rig.sam.say("order", action="release", texts=[key])
    rig.wait(0.5)
    assert not rig.stops
    assert logged(rig, "rover") == [("sam", "stop", "r1"), ("sam", "release", "r1")]


def test_what_another_console_does_is_logged_and_a_repeated_refusal_once(rig):
    stops, view = rig.bench.selector.stops, rig.witness
    stop = r.Stop(owner="pat", rover="r1", origin="rqt", number=1, reason="a puddle")
    stops.hear_stop(stop)
    rig.wait(0.3)
    for _ in range(3):
        view.hear(r.Release(sender="lee", stops=(stop,)))
        view.hear(r.Receipt(sender="lee", action="release", refusal="it is not theirs"))
    stops.hear_release(r.Release(sender="supervisor", stops=(stop,)))
    rig.wait(0.3)
    view.hear(r.Receipt(id="1", sender="supervisor", action="pause"))
    assert logged(rig, "reason") == [
        ("pat", "stop", "a puddle"),
        ("lee", "refused", None),
        ("supervisor", "release", "a puddle"),
        ("supervisor", "pause", None),
    ]


def test_history_and_a_list_that_lost_a_stop_are_not_logged_as_deeds(rig):
    view, now_s = rig.witness, rig.mission_s()
    old = r.Stop(stamp_s=now_s - 100, owner="pat", number=1)
    view.hear(r.Reply(stamp_s=now_s - 100, operator="pat", answer="answered"))
    view.hear(r.Stops(stamp_s=now_s, stops=(old,), selector_id="before"))
    view.hear(r.Stops(stamp_s=now_s, selector_id="after"))
    for _ in range(2):
        view.hear(r.Reply(stamp_s=now_s, operator="pat", answer="passed"))
    assert logged(rig) == [("pat", "stop_in_force"), ("pat", "passed")]


@pytest.mark.skipif(not find_spec("pytestqt"), reason="needs pytest-qt")
def test_the_panel_releases_one_stop_shows_a_refusal_and_stops_all_on_escape(qtbot):
    rig = OverviewRig()
    stops = tuple(r.Stop(owner=who, rover="r1", number=1) for who in ("pat", "lee"))
    rig.report("halted", stops=stops)
    panel = SupervisorPanel(rig.view)
    qtbot.addWidget(panel)
    panel.resize(1280, 720)
    panel.show()
    panel.body.part("request").setCurrentIndex(1)
    panel.body.part("operator").setCurrentIndex(2)
    settle(panel)
    qtbot.mouseClick([*panel.body.part("robots", "lines").buttons.values()][1], Qt.LeftButton)
    qtbot.mouseClick(panel.body.part("reassign"), Qt.LeftButton)
    release, reassign = rig.orders
    assert release.stops == stops[1:]
    rig.view.hear(r.Receipt(id=reassign.id, refusal="sim_a is busy"))
    assert (panel.notice.isVisible(), panel.notice.text()) == (True, "Refused. Sim_a is busy.")
    qtbot.keyClick(panel.body.part("filter"), Qt.Key_Escape)
    assert [order.rover for order in rig.orders if isinstance(order, r.Stop)] == [""]
