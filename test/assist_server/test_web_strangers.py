"""What people who have not signed in can take from those who have, on a server on loopback."""

import asyncio
import select
import socket
from contextlib import ExitStack

import pytest

from assist_server.accounts import guessing
from assist_server.accounts.access import Endpoint, network_of
from assist_server.accounts.guessing import Line, Throttle, proof_in, with_proof
from assist_server.accounts.users import User
from assist_server.http import door, login_routes
from support.web_site import PASSWORD, Browser, serving, with_certificate

PROXIED = Endpoint("", proxy="https://assist.example")
ELSEWHERE = "127.0.0.2"
REQUEST = b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"


@pytest.fixture
def site(tmp_path, request, monkeypatch):
    monkeypatch.setattr(login_routes, "REST_S", 0.0)
    kind = getattr(request, "param", Endpoint(""))
    with serving(tmp_path, with_certificate(tmp_path) if kind == "tls" else kind) as site:
        yield site


@pytest.fixture
def connect(site):
    def connect(sent=b""):
        link = socket.create_connection(("127.0.0.1", site.port), source_address=(ELSEWHERE, 0))
        stack.enter_context(link).sendall(sent)
        return link

    with ExitStack() as stack:
        yield connect


def answered(links):
    """Or closed."""
    poll = select.poll()
    for link in links:
        poll.register(link, select.POLLIN)
    return len(poll.poll(0))


def read_all(site, link):
    link.setblocking(False)
    text = b""
    try:
        while part := site.run(asyncio.wait_for(site.door.loop.sock_recv(link, 65536), 5)):
            text += part
    except ConnectionResetError:
        pass
    return text


def test_a_stop_does_not_wait_behind_strangers_requests(site, connect):
    site.login("sam")
    page = site.run(site.client.ws_connect("/api/socket").__aenter__())
    crowd = [connect() for _ in range(200)]
    site.wait(0.1)
    for link in crowd:
        link.sendall(REQUEST)
    site.run(page.send_json({"do": "stop", "action": "fleet", "number": 1}))
    while not site.rig.stops:
        site.wait(0)
    site.wait(0)
    assert answered(crowd) < 10
    assert all(b" 503 " in read_all(site, link) for link in crowd[::-50])


@pytest.mark.parametrize("site", [Endpoint(""), "tls"], indirect=True)
def test_a_crowd_holds_only_so_many_places_and_somebody_else_still_signs_in(site, connect):
    crowd = [connect() for _ in range(door.MAX_STRANGERS + 100)]
    assert (site.login("sam").status, site.socket_status()) == (200, 101)
    assert answered(crowd[:100]) == 100 and not answered(crowd[-100:])


@pytest.mark.parametrize("site", [PROXIED], indirect=True)
def test_behind_a_proxy_the_forwarded_addresses_take_turns(site, connect):
    def forwarded(address):
        return connect(REQUEST[:-2] + b"X-Forwarded-For: made up, %s\r\n\r\n" % address)

    crowd = [forwarded(b"192.0.2.1") for _ in range(8)]
    person = forwarded(b"192.0.2.2")
    crowd += [forwarded(b"192.0.2.1") for _ in range(200)]
    assert b" 503 " in read_all(site, person)
    assert answered(crowd) < 50


def test_a_stranger_gets_one_request_of_bounded_size_and_time(site, connect, monkeypatch, caplog):
    assert read_all(site, connect(REQUEST * 100)).count(b"HTTP/1.1") == 1
    assert read_all(site, connect(REQUEST * 500)) == b""
    assert b" 400 " in read_all(site, connect(b"GET /enter/secret\0 HTTP/9\r\n\r\n"))
    monkeypatch.setattr(door, "LIFE_S", 0.1)
    unfinished = b"POST /api/login HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{"
    links = connect(), connect(unfinished)
    for _ in range(30):
        site.wait(0.01)
    assert [read_all(site, link) for link in links] == [b"", b""]
    assert not caplog.records


def test_a_page_outlives_a_strangers_time(site, monkeypatch):
    site.login("sam")
    page = site.run(site.client.ws_connect("/api/socket").__aenter__())
    monkeypatch.setattr(door, "LIFE_S", 0.0)
    for _ in range(100):
        site.run(page.send_json({"do": "echo", "text": "x" * 900}))
        site.wait(0.001)
    assert len(site.rig.pages.all) == 1


def guess(browser, **headers):
    return [browser.login("sam", "wrong password", **headers).status for _ in range(6)]


def test_wrong_passwords_from_elsewhere_lock_nobody_out(site):
    stranger = Browser(site, ELSEWHERE)
    assert guess(stranger, **{"X-Forwarded-For": "127.0.0.1"}) == [401] * 5 + [429]
    assert (stranger.login("sam").status, site.login("sam").status) == (429, 200)


@pytest.mark.parametrize("site", [PROXIED], indirect=True)
def test_nor_do_they_behind_a_proxy(site):
    assert guess(site, **{"X-Forwarded-For": "192.0.2.2, 2001:db8::1"})[-1] == 429
    assert site.login("sam", **{"X-Forwarded-For": "2001:db8::2"}).status == 429
    assert site.login("sam", **{"X-Forwarded-For": "192.0.2.2"}).status == 200


def test_a_known_browser_signs_in_beside_a_guesser_and_is_itself_limited(site):
    guesser = Browser(site)
    for browser, name in ((site, "sam"), (site, "vic"), (guesser, "pat")):
        browser.login(name)
        browser.call("POST", "/api/logout")
    assert guess(guesser)[-1] == Browser(site).login("sam").status == 429
    assert site.login("sam").status == 200
    assert guess(site) == [401] * 5 + [429]


def test_a_wrong_password_rests_the_line_but_not_that_of_known_browsers(site, monkeypatch):
    site.login("sam")
    monkeypatch.setattr(login_routes, "REST_S", 60.0)
    stranger = Browser(site, ELSEWHERE)
    assert stranger.login("sam", "wrong password").status == 401
    with pytest.raises(asyncio.TimeoutError):
        given = {"name": "pat", "password": PASSWORD}
        site.run(asyncio.wait_for(stranger.client.post("/api/login", json=given), 0.3))
    assert site.login("sam").status == 200


def test_a_full_line_turns_away_the_guesser_and_serves_the_newcomer_first(monkeypatch):
    monkeypatch.setattr(guessing, "MAX_WAITING", 3)
    throttle, told = Throttle(lambda: 0.0), []
    throttle.fail("sam", "guesser")

    async def main():
        async def take_turn(source):
            told.append((source, served := await line.enter(source)))
            if served:
                line.leave(0.01)

        line = Line(throttle)
        await asyncio.gather(*map(take_turn, ["guesser"] * 4 + ["newcomer"]))

    asyncio.run(main())
    assert told[:3] == [("guesser", True), ("guesser", False), ("newcomer", True)]


@pytest.mark.parametrize(("names", "span_s", "most"), [(1, 60, 5), (1, 3600, 30), (999, 60, 20)])
def test_one_source_guesses_slowly_and_its_count_lapses(names, span_s, most):
    now_s, tries = [0.0], 0
    throttle = Throttle(lambda: now_s[0])
    for now_s[0] in range(span_s):
        if not throttle.wait_s(name := f"name{tries % names}", "here"):
            throttle.fail(name, "here")
            tries += 1
    assert (tries, throttle.wait_s("name0", "there")) == (most, 0)
    now_s[0] += 3600
    assert (throttle.wait_s("name0", "here"), throttle.count("here")) == (0, 0)


def test_a_proof_holds_for_its_user_and_password_alone():
    sam, renewed = (User(role="supervisor", password=text) for text in ("old", "new"))
    cookie = with_proof('junk.\udcff"', sam)
    assert with_proof(cookie, sam) == cookie and cookie.endswith(".junk")
    assert proof_in(cookie, sam) and not (proof_in(cookie, renewed) or proof_in(cookie, None))
    assert not proof_in(f"x{cookie[1:]}", sam)


def test_an_ipv4_address_counts_as_itself_however_it_is_written():
    assert network_of("::ffff:192.0.2.1") == network_of(" 192.0.2.1\r") != network_of("192.0.2.2")


@pytest.mark.parametrize("text", ["", '{"version": 1, "users": {"pat": {"ro'])
def test_a_damaged_file_of_users_is_told_as_that_until_it_is_mended(site, text):
    site.login("sam")
    whole = (path := site.rig.folder / "users.json").read_text()
    path.write_text(text)
    answers = [site.login("sam") for _ in range(6)] + [site.call("GET", "/api/state")]
    assert {answer.status for answer in answers} == {503}
    for value in (answers[0].value, answers[-1].value, site.json("/api/login")):
        assert "cannot read its users.json" in value["error"] and str(path) not in value["error"]
    path.write_text(whole)
    assert site.get("/api/state")[0] == site.login("sam").status == 200
    path.unlink()
    assert "has no users" in site.login("sam").value["error"]
