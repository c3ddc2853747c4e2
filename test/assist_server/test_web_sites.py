"""A user who is limited to the site `north` sees and stops nothing of `far_site`.

All that belongs to the other site has `far_` in its name, so a leak shows wherever it is.
"""

import json
import re
from dataclasses import replace
from typing import get_args, get_type_hints

import pytest

from assist_common import records as r
from assist_common.pose import Pose
from assist_common.sensors import Backdrop, Battery
from assist_server.accounts.users import editing_users
from support.panel_rig import frame
from support.selector_bench import Bench, release, stop
from support.web_rig import Tab, WebRig
from support.web_site import serving
from teleop_ui.web.intent import Intent

SITES = (
    {"id": "north", "name": "North depot", "time_zone": "Asia/Tokyo"},
    {"id": "far_site", "name": "far_name"},
)
FAR = {"rover": "far_robot", "task_type": "far_task", "reason": "far_reason"}
LIMITED = ("pat", "vic", "sam")


@pytest.fixture(autouse=True)
def two_sites(monkeypatch):
    def bench(folder, operators, **settings):
        far = {"id": "far_robot", "site": "far_site", "map_topic": "far_map"}
        rovers = (far, {"id": "r1", "site": "north"}, {"id": "r2", "site": "north"})
        team = (*operators, {"id": "far_kim", "sites": ["far_site"]})
        return Bench(folder, operators=team, rovers=rovers, sites=SITES, name="far_co", **settings)

    monkeypatch.setattr("support.web_rig.Bench", bench)
    monkeypatch.setattr("assist_server.history.CATCH_UP_S", 30.0)  # However busy the machine is.


def limit(rig, *names, **rights):
    with editing_users(rig.folder) as users:
        users["lee"] = replace(users["lee"], role="supervisor")  # Of all sites.
        for name in names:
            users[name] = replace(users[name], sites=("north",), **rights)
    rig.pages.logins.follow_users()


def make_busy(rig):
    """The far robot has been helped, refused and stopped, and asks again."""
    rig.bench.present = {"far_kim": True}
    rig.bench.wait(0)
    rig.bench.recover("far_1", 1.0, **FAR)
    rig.bench.ask("far_2", **FAR)
    rig.bench.reply("accept")
    stop(rig.bench.selector, "far_robot", "far_kim")
    rig.camera = frame()
    rig.wait(0.2)
    view = rig.overview
    view.watch(["far_robot"])
    view.hear(r.RunInfo(name="far_co"))
    view.hear(r.Refusal(request_id="far_3", rover="far_robot", reason="far_refusal"))
    spot = r.Spot(site="far_site", frame="far_robot", kind="stuck", centre=(1, 1), text="far_sand")
    view.hear(r.Spots(spots=(spot, replace(spot, frame="map"))))
    view.hear(r.Sitting(subjects=("far_kim",)))
    view.hear(r.Links(links=(r.Link(rover="far_robot", duplicate="far_address"),)))
    view.hear(r.Indicators(indicators=(r.Indicator(name="far_sensor"),)), "far_kim")
    view.hear(Backdrop(b"\x89PNG far_map", 0, 0, 9, 9), "far_map")
    for news in (Pose(), Battery(0.01, 11.0, False), r.Safety(alarms=("far_alarm",))):
        view.hear(news, "far_robot")
    view.diagnose("/escalation: far_robot", 2, "far_robot waits", "far_robot", "waiting")
    view.diagnose("/control_router: far_robot", 2, "far_fault")


def look_everywhere(rig, tab):
    for view in ("drive", "history", "fleet"):
        for text, site in (("far_robot", ""), ("", "far_site"), ("r1", ""), ("", "")):
            tab.say("look", action=view, text=text, texts=[site])
            rig.wait(0.3)
    return "".join(tab.texts)


@pytest.mark.parametrize("name", ["lee", *LIMITED])
def test_no_route_tells_of_another_site(tmp_path, name):
    with serving(tmp_path) as site:
        limit(rig := site.rig, *LIMITED)
        make_busy(rig)
        pictures = re.findall(r"api/pictures/(\w+)", look_everywhere(rig, Tab(rig, "lee")))
        assert pictures
        site.login(name)
        read = {}
        for route in site.application.router.routes():
            path = route.resource.canonical
            fillings = [{"name": each, "number": 1} for each in pictures]
            fillings += [{"name": "a", "number": number} for number in range(12)]
            addresses = {path.format(key="a", index=0, **each) for each in fillings}
            for address in addresses if route.method == "GET" else ():
                for query in ("", "?site=far_site", "?robot=far_robot"):
                    answer = site.call("GET", address + query).bytes.decode(errors="replace")
                    read[path] = read.get(path, "") + answer
    told = {path for path, answers in read.items() if "far_" in answers}
    if name == "lee":
        assert told >= {"/api/state", "/api/pictures/{name}", "/api/history/{number}"}
    else:
        assert not told


@pytest.mark.parametrize("name", ["lee", *LIMITED])
def test_no_page_is_sent_a_word_or_a_picture_of_another_site(tmp_path, name):
    limit(rig := WebRig(tmp_path), *LIMITED, takes_control=True)
    make_busy(rig)
    read = look_everywhere(rig, Tab(rig, name))
    assert "r1" in read
    assert bool(re.findall(".{0,40}far_.{0,40}", read)) == (name == "lee")
    assert ("far_robot" in rig.watched) == (name == "lee")


@pytest.mark.parametrize("name", LIMITED)
def test_no_message_acts_on_another_site(tmp_path, name):
    limit(rig := WebRig(tmp_path), *LIMITED, takes_control=True)
    make_busy(rig)
    stop(rig.bench.selector)
    lee, tab = Tab(rig, "lee"), Tab(rig, name)
    lee.say("look", action="fleet")
    rig.wait(2.5)
    keys = re.findall(r'"release": "(\w+)"', json.dumps(lee.view["fleet"]))
    lee.leave()
    before, rig.sent = rig.stops, []
    subjects = [[], ["far_robot"], ["far_robot", "why"], ["far_2", "pat"], ["waiting far_robot"]]
    orders = "stop release reassign acknowledge take_control ask_operator give_back pause resume"
    for action in (*orders.split(), "dismiss", "revoke_now", "note"):
        for texts in (*subjects, ["disk_full "], *([key] for key in keys)):
            tab.say("order", action=action, texts=texts)
        rig.wait(0.2)
    for do in get_args(get_type_hints(Intent)["do"]):
        for action in ("fleet", "seat", "pause"):
            tab.say(do, action=action, text="far_robot")
    rig.wait(0.5)
    assert len(keys) >= 2 and not tab.closed
    assert [each for each in rig.sent if not isinstance(each, r.Presence)] == []
    assert (rig.stops, len(rig.overview.refused)) == (before, 1)


def test_stop_all_stops_their_sites_and_lifting_it_spares_every_other_stop(tmp_path):
    limit(rig := WebRig(tmp_path), "sam")
    sam = Tab(rig, "sam")
    rig.wait(0.5)
    sam.say("stop", action="fleet", text="r2")
    for _ in range(2):
        sam.say("stop", action="fleet", number=7)
    rig.wait(0.8)
    assert sorted(each.rover for each in rig.stops) == ["r1", "r2", "r2", "site:north"]
    assert 7 in sam.stopped
    assert "releases the 2 robots that sam stopped" in sam.view["headline"]["detail"]
    sam.say("order", action="resume")
    rig.wait(0.5)
    assert [each.rover for each in rig.stops] == ["r2"]


def test_a_site_stays_stopped_and_in_view_when_its_robots_are_released_one_by_one(tmp_path):
    limit(rig := WebRig(tmp_path), "sam")
    sam = Tab(rig, "sam")
    rig.wait(0.5)
    sam.say("stop", action="fleet")
    rig.wait(0.5)
    for rover in ("r1", "r2"):
        release(rig.bench.selector, rover)
    rig.wait(0.8)
    assert sam.view["headline"]["title"] == "STOP ALL holds no robot of north now"
    sam.say("order", action="resume")
    rig.wait(0.5)
    assert not rig.stops


def test_a_seat_follows_a_change_of_its_users_sites(tmp_path):
    rig = WebRig(tmp_path)
    whole = Tab(rig, "pat")
    rig.wait(2.5)
    assert whole.view["seat"]["rover"] == "far_robot"
    limit(rig, "pat")
    part = Tab(rig, "pat")
    rig.wait(2.5)
    assert whole.closed and part.view["seat"]["rover"] == "r1"
    assert "far_" not in "".join(part.texts)
    assert [each for each in rig.sent if isinstance(each, r.Presence)][-1].sites == ("north",)


def test_times_are_in_the_robots_own_zone(tmp_path):
    rig = WebRig(tmp_path)
    rig.wait(0.2)
    pressed = r.Stop(stamp_s=1.7e9, owner="pat", rover="r1")
    assert rig.overview.safety.describe(pressed).endswith("2023-11-15 07:13 JST")
    assert rig.overview.safety.describe(replace(pressed, rover="far_robot")).endswith("22:13 UTC")
