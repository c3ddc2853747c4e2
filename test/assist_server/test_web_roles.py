"""Every route and every message of the socket, against the table of roles in docs/browser.md."""

import json
from typing import get_args, get_type_hints

import pytest

from assist_common.records import Indicator, Indicators
from support.selector_bench import Bench
from support.web_rig import Tab, WebRig
from support.web_site import serving
from teleop_ui.web.intent import Intent

OK, SIGN_IN, DENIED, ABSENT = 200, 401, 403, 404
PUBLIC, PAST = (OK,) * 4, (SIGN_IN, DENIED, OK, OK)
# For a stranger, an operator, a viewer and a supervisor. ABSENT is what one who may look finds.
ROUTES = {
    "GET /": PUBLIC,
    "GET /static/{name}": (ABSENT,) * 4,
    "GET /healthz": PUBLIC,
    "GET /metrics": (SIGN_IN,) * 4,
    "GET /api/login": PUBLIC,
    "POST /api/login": (400,) * 4,
    "GET /enter/{key}": PUBLIC,
    "GET /oidc/start": (ABSENT,) * 4,
    "GET /oidc/callback": PUBLIC,
    "GET /api/state": (SIGN_IN, OK, OK, OK),
    "GET /api/socket": (SIGN_IN, 400, 400, 400),
    "GET /api/pictures/{name}": (SIGN_IN, ABSENT, ABSENT, ABSENT),
    "GET /api/history": PAST,
    "GET /api/history/requests.csv": PAST,
    "GET /api/failures": PAST,
    "GET /api/failures/map": PAST,
    "GET /api/history/{number}": PAST,
    "GET /api/history/{number}/frames/{index}": (SIGN_IN, DENIED, ABSENT, ABSENT),
    "POST /api/logout": PUBLIC,
}
FLEET = ("far_robot", "kim", "Far away")  # Another robot, its operator and its request.
PEOPLE = ("", "pat", "vic", "sam")


@pytest.fixture(autouse=True)
def larger_mission(monkeypatch):
    def bench(folder, operators, **settings):
        kim = {"id": "kim", "qualifications": ["grasping"]}
        return Bench(folder, operators=(*operators, kim), rovers=("r1", "far_robot"), **settings)

    monkeypatch.setattr("support.web_rig.Bench", bench)
    monkeypatch.setattr("assist_server.history.CATCH_UP_S", 30.0)  # However busy the machine is.


def make_busy(rig):
    """kim has recovered far_robot, and pat drives r1. Returns what only a supervisor may read."""
    rig.bench.present = {"kim": True}
    rig.bench.wait(0)
    rig.bench.recover("far", 1.0, rover="far_robot", task_type="grasping", reason="Far away")
    rig.driver()
    rig.bench.present = {}
    rig.wait(6.0)
    rig.bench.ask("further", rover="far_robot", task_type="grasping", reason="Far away")
    beat = Indicator(name="heart_rate_bpm", value=187.0)
    rig.overview.hear(Indicators(stamp_s=rig.mission_s(), indicators=(beat,)), "pat")
    return "heart", "Heart rate", json.dumps(rig.bench.decisions[0].why)[2:-1]


@pytest.mark.parametrize("name", PEOPLE)
def test_each_route_answers_by_the_role(tmp_path, name):
    with serving(tmp_path) as site:
        private = make_busy(site.rig)
        site.rig.wait(0.2)
        routes = {f"{r.method} {r.resource.canonical}" for r in site.application.router.routes()}
        assert {route for route in routes if not route.startswith("HEAD")} == ROUTES.keys()
        site.login("sam")
        number = site.json("/api/history")["requests"][0]["number"]
        site.login(name) if name else site.call("POST", "/api/logout")
        read = ""
        for route, statuses in ROUTES.items():
            answer = site.call(*route.format(name="a", key="a", number=number, index=0).split())
            assert (route, answer.status) == (route, statuses[PEOPLE.index(name)])
            read += answer.bytes.decode()
    assert {word in read for word in FLEET} == {name in ("vic", "sam")}
    assert any(word in read for word in private) == (name == "sam")
    assert ("Blocked" in read) == bool(name)


@pytest.mark.parametrize("name", ["pat", "lee", "vic", "sam"])
def test_no_message_gets_a_page_more_than_its_role_allows(tmp_path, name):
    rig = WebRig(tmp_path)
    private, tab = make_busy(rig), Tab(rig, name)
    tickets = [(ticket.request.id, ticket.lease_id) for ticket in rig.bench.board.tickets]
    for view in ("drive", "history", "fleet"):
        for text in ("far_robot", ""):
            tab.say("look", action=view, text=text)
            rig.wait(0.4)
    read = "".join(tab.texts)
    assert {word in read for word in FLEET} == {name in ("vic", "sam")}
    assert any(word in read for word in private) == (name == "sam")
    if name == "sam":
        return
    for do in get_args(get_type_hints(Intent)["do"]):
        for action in ("fleet", "pause", "resume", "stop", "pat", "note", "up", "confirm"):
            for text in ("", "q") if do != "stop" or action == "fleet" else ():
                tab.say(do, action=action, text=text, number=1, values=[1.0, 1.0], buttons=[1])
        for action, texts in (("stop", ["r1"]), ("release", ["a"]), ("reassign", ["q", "kim"])):
            tab.say(do if do != "stop" else "order", action=action, texts=texts)
        rig.wait(0.2)
    assert not (tab.closed or rig.stops or rig.bench.board.paused or rig.moved_s() > 0)
    assert [(each.request.id, each.lease_id) for each in rig.bench.board.tickets] == tickets
