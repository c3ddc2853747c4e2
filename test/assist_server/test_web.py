"""The routes, through a real server on loopback."""

import asyncio
import io
import sqlite3
import ssl
import struct
from contextlib import closing
from dataclasses import replace

import pytest
from PIL import Image

from assist_common import topics
from assist_common.errors import InputError
from assist_common.records import Board, HelpRequest, Outcome, Roster, Ticket
from assist_data.bag.channel import Channel, Message
from assist_data.bag.writer import BagWriter
from assist_server import history
from assist_server.accounts.access import TOKEN_FILE, Endpoint, endpoint_of, listen_on
from assist_server.accounts.users import invite
from assist_server.http import login_routes
from support.browser import spare_port
from support.panel_rig import packed
from support.web_site import PASSWORD, PLAIN, serving, with_certificate


@pytest.fixture
def site(tmp_path, request, monkeypatch):
    monkeypatch.setattr(login_routes, "REST_S", 0.0)
    with serving(tmp_path, getattr(request, "param", PLAIN)) as site:
        yield site


def test_health_needs_the_selector_and_a_file_of_users_that_can_be_read(site):
    assert site.get("/healthz") == (503, "failing\n")
    site.overview.hear(Board())
    assert site.get("/healthz") == (200, "ok\n")
    (site.rig.folder / "users.json").write_text("{")
    assert site.get("/healthz")[0] == 503


def test_metrics_need_the_token_and_an_absent_or_empty_one_admits_nobody(site, tmp_path):
    assert site.get("/metrics", "Bearer ")[0] == 401
    (tmp_path / TOKEN_FILE).write_text("\n")
    assert site.get("/metrics", "Bearer ")[0] == 401
    (tmp_path / TOKEN_FILE).write_text("right\n")
    given = ("", "Bearer wrong", "Basic right", "Bearer ríght", "bearer right")
    assert [site.get("/metrics", text)[0] for text in given] == [401, 401, 401, 401, 200]


def test_metrics_count_each_outcome_once_and_old_gauges_are_left_out(site, tmp_path):
    (tmp_path / TOKEN_FILE).write_text("t")
    ticket = Ticket(request=HelpRequest(stamp_s=70.0), state="queued")
    site.overview.hear(Board(stamp_s=100.0, tickets=(ticket,), recoveries=4))
    site.overview.hear(Roster(rovers=("cart",)))
    for number in range(1, 1500):
        site.overview.hear(Outcome(id=number, stamp_s=number, ending="expired"))
        if number % 100 == 99:
            site.metrics.follow(since_s=500)
    assert {
        'assist_outcomes_total{ending="expired"} 1000.0',
        'assist_rovers{mode="unknown"} 1.0',
        "assist_longest_wait_seconds 30.0",
        "assist_recoveries_total 4.0",
    } <= set(site.get("/metrics", "Bearer t")[1].splitlines())
    site.rig.bench.steady_s += 60
    text = site.get("/metrics", "Bearer t")[1]
    assert "assist_healthy 0.0" in text and "assist_requests" not in text


@pytest.mark.parametrize("address", ["", "0", "65536", "localhost", "http://a:1", "::1:80", "٨٠"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(InputError, match="expected HOST:PORT"):
        listen_on(address)


def test_a_login_sets_a_guarded_cookie_and_a_logout_ends_it(site):
    for path in ("/api/state", "/api/history", "/api/history/1", "/api/pictures/a"):
        assert site.get(path)[0] == 401
    assert (site.socket_status(), site.json("/api/login")) == (401, {"you": None})
    wrong = site.login("pat", "wrong password"), site.login("nobody")
    assert {(each.status, each.bytes) for each in wrong} == {(401, wrong[0].bytes)}
    cookie = site.login(" Pat ").cookies[site.cookie]
    assert cookie["httponly"] and cookie["samesite"] == "Strict" and not cookie["secure"]
    assert site.json("/api/state")["you"] == {"name": "pat", "role": "operator"}
    assert site.socket_status() == 101
    site.call("POST", "/api/logout")
    assert site.call("GET", "/api/state", cookies={cookie.key: cookie.value}).status == 401
    events = [("pat", "login_failed"), ("", "login_failed"), ("pat", "login"), ("pat", "logout")]
    assert site.rig.audited() == events
    stored = "".join(path.read_text() for path in site.rig.folder.glob("*.json*"))
    assert PASSWORD not in stored and cookie.value not in stored


def test_wrong_passwords_are_throttled_even_when_sent_at_once(site):
    async def guess():
        given = {"name": "pat", "password": "wrong password"}
        answers = await asyncio.gather(
            *(site.client.post("/api/login", json=given) for _ in "1234567")
        )
        return sorted(answer.status for answer in answers)

    assert site.run(guess()) == [401] * 5 + [429] * 2
    assert 0 < int(site.login("pat").headers["Retry-After"]) <= 60
    assert site.login("sam").status == 200


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b'{"name": "pat"}', b'{"name": {}, "password": ""}', b"[" * 8000]
)
def test_a_login_that_is_not_a_name_and_a_password_is_refused(site, body):
    assert site.call("POST", "/api/login", data=body).status == 400


def test_limits_of_size(site):
    async def shout():
        async with site.client.ws_connect("/api/socket") as link:
            await link.send_str("x" * 9000)
            return [message async for message in link]

    assert site.call("POST", "/api/login", data=b" " * 9000).status == 413
    site.login("vic")
    assert (site.run(shout()), site.rig.pages.all) == ([], {})


def test_another_sites_page_can_neither_post_nor_open_a_socket(site):
    assert site.login("sam", Origin=site.origin).status == 200
    assert site.socket_status(Origin=site.origin) == 101
    rebound = {"Origin": "http://other.example", "Host": "other.example"}
    for headers in ({"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, rebound):
        assert site.login("sam", **headers).status == site.socket_status(**headers) == 403
        assert site.call("POST", "/api/logout", headers=headers).status == 403


@pytest.mark.parametrize(
    "site", [endpoint_of("8080", proxy="https://Assist.example:443/")], indirect=True
)
def test_behind_a_proxy_its_address_is_the_origin_and_the_cookie_is_secure(site):
    assert site.login("sam", Origin=site.origin).status == 403
    headers = {"Origin": "https://assist.example", "X-Forwarded-For": "made up, 192.0.2.7"}
    assert site.login("sam", **headers).cookies[site.cookie]["secure"]
    assert '"address": "192.0.2.7"' in (site.rig.folder / "audit.jsonl").read_text()


def test_a_runs_link_signs_in_and_its_user_has_no_password(site):
    path = invite(site.rig.folder, "", "you", "supervisor")
    assert site.call("GET", f"{path}x", allow_redirects=False).headers["Location"] == "/#expired"
    assert site.login("you", "").status == site.get("/api/state")[0] == 401
    assert site.get(path)[1].startswith("<!doctype html>")
    assert site.json("/api/state")["you"] == {"name": "you", "role": "supervisor"}


def test_only_the_pages_own_files_are_served(site):
    page = site.call("GET", "/")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert site.call("GET", "/static/main.js").content_type == "text/javascript"
    assert site.get("/static/..%2Fusers.py")[0] == site.get("/static/users.json")[0] == 404


def record(folder, messages):
    """`messages` are (topic, Unix time, bytes). The bag stays open, as during a run."""
    channels = {
        t: Channel(t.name, t.type_name, "", t.delivery, view_of=tuple(t.name.split("/")[1:-2]))
        for t, _, _ in messages
    }
    writer = BagWriter(folder, [*channels.values()])
    writer.write([Message(channels[t], round(time_s * 1e9), data) for t, time_s, data in messages])
    return writer


@pytest.mark.parametrize("simulated_clock", [False, True])
def test_a_past_request_opens_with_its_course_and_its_own_video(site, simulated_clock):
    bench, start_s = site.rig.bench, 1.8e9
    bench.present = {"pat": True}
    bench.wait(0 if simulated_clock else start_s - bench.now_s)
    bench.recover("q1", seconds=4.0, reason="<i>Stuck</i>")
    eye, other = (
        replace(topics.COMPRESSED_CAMERA, name=f"/{r}/eye/compressed") for r in ("r1", "r2")
    )
    boards = [(0, b"q1", b"r1"), (3, b"q1", b"r1"), (45, b"q1", b"r2"), (49, b"q12", b"r1")]
    messages = [
        *(
            (topics.BOARD, start_s + s, b"".join(struct.pack("=I4s", len(t) + 1, t) for t in texts))
            for s, *texts in boards
        ),
        *((eye, start_s + s, packed(size=(20 + s, 8))) for s in (-15, 1, 2, 40)),
        (other, start_s + 1, packed()),
    ]
    writer = record(site.rig.folder / "bags" / "000001_20270115T080000Z", messages)
    site.login("sam")
    (row,) = site.json("/api/history")["requests"]
    assert (row["title"], row["ending"]) == ("r1: navigation", "Recovered, 100% in 4 s")
    path = f"/api/history/{row['number']}"
    opened = site.json(path)
    starts = [
        "Asked for help: <i>Stuck</i>",
        "Offered to pat",
        "Why (policy)",
        "Accepted",
        "Recovered",
    ]
    assert all(line["text"].startswith(s) for line, s in zip(opened["lines"], starts, strict=True))
    assert opened["frames_s"] == pytest.approx([1, 2], abs=0.01)
    assert Image.open(io.BytesIO(site.call("GET", f"{path}/frames/1").bytes)).size == (22, 8)
    assert site.get(f"{path}/frames/2")[0] == site.get("/api/history/1")[0] == 404
    site.login("vic")
    assert "Why" not in site.get(path)[1]
    writer.close()


def test_the_history_comes_in_pages_and_damage_is_named(site, monkeypatch):
    monkeypatch.setattr(history, "PAGE", 2)
    site.rig.bench.present = {"pat": True}
    for number in range(3):
        site.rig.bench.recover(f"q{number}", task_type=f"task{number}")
    site.login("sam")
    first = site.json("/api/history")
    second = site.json(f"/api/history?before={first['older']}")
    assert [row["title"][-1] for row in first["requests"] + second["requests"]] == ["2", "1", "0"]
    path = f"/api/history/{first['older']}"
    assert not second["older"] and site.json(path)["no_video"].startswith("No video")
    (site.rig.folder / "bag").mkdir()
    (site.rig.folder / "bag" / "bag_0.db3").write_text("torn")
    assert "bag_0.db3 cannot be read" in site.json(path)["no_video"]
    with closing(sqlite3.connect(site.rig.folder / "journal.sqlite")) as journal, journal:
        journal.execute("UPDATE entries SET crc = 0")
    assert "damaged" in site.json("/api/history")["notice"]


def test_an_address_off_loopback_needs_tls_or_a_proxy():
    address = f"0.0.0.0:{spare_port()}"
    with pytest.raises(InputError, match="passwords need TLS"):
        Endpoint(address).url()
    assert endpoint_of(address, proxy="https://a.example:8443").url() == "https://a.example:8443"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"address": "", "cert": "a.pem"}, "needs --web"),
        ({"key": "a.pem"}, "needs its certificate"),
        ({"cert": "absent.pem"}, "No such file"),
        ({"cert": __file__}, "no certificate with its key"),
        ({"proxy": "http://a.example"}, "such as https"),
        ({"proxy": "https://a.example/assist"}, "no path"),
    ],
)
def test_bad_options_for_tls_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        endpoint_of(**{"address": "8080", **options}).url()


def test_a_certificate_is_loaded_and_its_pages_are_admitted(tmp_path):
    site = with_certificate(tmp_path)
    assert isinstance(site.tls(), ssl.SSLContext) and site.url().startswith("https://127.0.0.1:")
    assert site.admits("https://a.example", "a.example")
    assert not site.admits("http://a.example", "a.example")
