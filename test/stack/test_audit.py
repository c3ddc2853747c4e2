"""The audit log of a run that has no web server."""

import json

from assist_common.request_key import RequestKey
from assist_server.audit.log import AUDIT_FILE
from support.selector_bench import make_mission
from teleop_ui.feeds.panels import OverviewFeed, open_console
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.summary import headline


def test_what_is_done_in_the_panels_is_logged(rig):
    mission = make_mission(operators=("pat",), rovers=("cart",))
    rig.start_node("selector", mission)
    rig.start_node("escalation", mission)
    rig.start_node("control_router", mission, rover="cart")
    console, view = open_console(rig.bus, "pat"), OverviewFeed(rig.bus).overview
    rig.bus.every(0.05, console.tick)
    rig.wait(5)
    view.stop_all()
    rig.wait(2)
    view.act("resume", headline(view), Giver())
    rig.wait(2)
    view.reassign(RequestKey("", "nothing"), "pat", Giver())
    rig.wait(2)
    console.press("escape", "stop")
    rig.wait(2)
    lines = map(json.loads, (rig.out / AUDIT_FILE).read_text().splitlines())
    assert [(line["user"], line["event"]) for line in lines] == [
        ("supervisor", "stop"),
        ("supervisor", "release"),
        ("supervisor", "refused"),
        ("pat", "stop"),
    ]
