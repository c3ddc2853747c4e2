"""What is done from the Fleet tab: taking control, and adding and revoking a robot."""

import json
import re
from dataclasses import replace

import pytest

from assist_common import records as r
from assist_common.mission.enrolled import read_enrolled
from assist_server.accounts.users import editing_users
from assist_server.audit.log import AUDIT_FILE
from assist_server.gateway.credentials import ADDRESS_FILE, add_robot, read_credentials
from support.selector_bench import Bench
from support.web_rig import Tab, WebRig


def allow(rig, name, **rights):
    with editing_users(rig.folder) as users:
        users[name] = replace(users[name], **rights)
    rig.pages.logins.follow_users()


def opened(rig, name):
    tab = Tab(rig, name)
    tab.say("look", action="fleet", text="r1")
    rig.wait(2.5)
    return tab


def order(rig, tab, action, *texts):
    tab.say("order", action=action, texts=texts)
    rig.wait(0.5)


def last(rig, event):
    entries = map(json.loads, (rig.folder / AUDIT_FILE).read_text().splitlines())
    return [entry for entry in entries if entry["event"] == event][-1]


@pytest.mark.parametrize("allowed", [False, True])
def test_an_operator_takes_control_only_if_allowed_and_it_is_audited(tmp_path, allowed):
    allow(rig := WebRig(tmp_path), "pat", takes_control=allowed)
    pat = opened(rig, "pat")
    assert ("Take control" in json.dumps(pat.view["fleet"])) == allowed
    order(rig, pat, "take_control", "r1", "A customer phoned")
    assert (pat.title == "YOU have control of r1") == allowed
    if allowed:
        entry = last(rig, "take_control")
        assert (entry["user"], entry["rover"], entry["reason"]) == (
            "pat",
            "r1",
            "A customer phoned",
        )
    for action in ("pause", "give_back", "stop"):
        order(rig, pat, action, "r1")
    assert not (rig.bench.board.paused or rig.stops)
    assert len(rig.bench.board.tickets) == int(allowed)


def test_a_supervisor_with_no_seat_has_it_offered_and_can_give_it_back(tmp_path):
    rig = WebRig(tmp_path)
    pat, sam = Tab(rig, "pat"), opened(rig, "sam")
    order(rig, sam, "take_control", "r1", "Smoke")
    order(rig, sam, "ask_operator", "r1", " ")
    assert len(sam.notices) == 2 and not rig.bench.board.tickets
    order(rig, sam, "ask_operator", "r1", "Smoke")
    assert pat.title.startswith("r1 needs your help")
    assert "Smoke" in pat.view["seat"]["banner"]["detail"]
    order(rig, sam, "give_back", "r1")
    assert not rig.bench.board.tickets and last(rig, "give_back")["user"] == "sam"


def test_a_seat_tells_the_selector_its_links_round_trip_and_drives_over_a_slow_one(tmp_path):
    rig = WebRig(tmp_path)
    pat = rig.driver(one_way_s=0.15)
    presence = [each for each in rig.sent if isinstance(each, r.Presence)][-1]
    assert presence.round_trip_s == pytest.approx(0.3, abs=0.03)
    pat.press("up")
    rig.wait(0.5)
    rig.commands.clear()
    rig.wait(3.0)
    assert rig.commands and all(command.drive for _, command in rig.commands)


@pytest.fixture
def service(tmp_path, monkeypatch):
    def bench(folder, **settings):
        rovers = [{"id": n, "site": s, "remote": True} for n, s in (("r1", "a"), ("r2", "b"))]
        return Bench(folder, rovers=rovers, sites=({"id": "a"}, {"id": "b"}), **settings)

    monkeypatch.setattr("support.web_rig.Bench", bench)
    (tmp_path / ADDRESS_FILE).write_text("https://assist.example")
    rig = WebRig(tmp_path)
    for name, site in (("r1", "a"), ("r2", "b")):
        add_robot(tmp_path, name, site)
    allow(rig, "sam", sites=("a",))
    return rig


def test_a_robots_code_goes_only_to_the_page_that_asked(service):
    sam, other = opened(service, "sam"), opened(service, "sam")
    order(service, sam, "add_now", "a", "cart")
    (code,) = re.findall(r"--server https://assist.example --code (\S+)", "".join(sam.texts))
    assert code not in "".join(other.texts) + (service.folder / AUDIT_FILE).read_text()
    assert [(each.id, each.site) for each in read_enrolled(service.folder)][-1] == ("cart", "a")
    assert last(service, "robot_add")["user"] == "sam"
    order(service, sam, "close_form")
    assert sam.view["form"] is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("sam", ("b", "cart")),
        ("sam", ("cart",)),
        ("sam", ("a", "r2")),
        ("sam", ("a", "R1")),
        ("sam", ("a", "no name")),
        ("vic", ("a", "cart")),
    ],
)
def test_a_robot_that_may_not_be_added_is_refused_in_words(service, name, values):
    tab, before = opened(service, name), read_credentials(service.folder)
    order(service, tab, "add_now", *values)
    assert len(tab.notices) == 1 and read_credentials(service.folder) == before


def test_a_robot_that_cannot_be_stored_is_refused_in_words(service):
    (service.folder / ".robots.lock").unlink()
    (service.folder / ".robots.lock").mkdir()
    order(service, tab := opened(service, "sam"), "add_now", "a", "cart")
    assert "nothing was changed" in tab.notices[0]


def test_only_a_robot_of_ones_own_sites_is_revoked_and_only_once_confirmed(service):
    sam = opened(service, "sam")
    order(service, sam, "revoke_now", "r2")
    order(service, sam, "revoke_robot", "r1")
    assert sam.view["form"]["title"] == "Revoke r1?"
    assert not any(entry.revoked for entry in read_credentials(service.folder).values())
    order(service, sam, "revoke_now", "r1")
    assert [n for n, entry in read_credentials(service.folder).items() if entry.revoked] == ["r1"]


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ({"round_trip_s": 0.04}, "good link (40 ms)"),
        ({"round_trip_s": 0.04, "bits_per_s": 5e5}, "fair link (40 ms, 0.5 Mbit/s)"),
        ({"round_trip_s": 0.9}, "Poor link (900 ms)"),
        ({"duplicate": "192.0.2.7"}, "A second agent uses its credential, from 192.0.2.7"),
        ({"connected": False}, "Offline"),
    ],
)
def test_each_robots_link_is_shown(service, link, said):
    sam = opened(service, "sam")
    service.overview.hear(r.Links(links=(r.Link(**{"rover": "r1", "connected": True, **link}),)))
    service.wait(0.6)
    assert said in str(sam.view["fleet"]).replace("\\xa0", " ")


def test_a_service_does_not_end_on_results(service):
    sam = opened(service, "sam")
    service.pages.close()
    sam.step(service.steady_s() + 1)
    assert sam.closed and not sam.view["results"]


def test_a_run_ends_on_its_results(tmp_path):
    allow(rig := WebRig(tmp_path), "pat", role="supervisor")
    pat = rig.driver()
    rig.bench.score(0.8)
    rig.wait(0.3)
    rig.pages.close()
    pat.step(rig.steady_s() + 1)
    table, told = pat.view["results"]["parts"]
    assert table["heads"] == ["Task", "You"]
    assert table["rows"][0][1]["text"] == f"80% in {rig.bench.outcomes[-1].duration_s:.0f} s"
    assert told["text"].endswith(f"{tmp_path}/report.html")
