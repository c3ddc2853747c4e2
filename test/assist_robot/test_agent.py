"""Agents and a gateway on real sockets. test/stack/test_link.py has the link's logic."""

import asyncio
import json
import shutil
import socket
import subprocess
import threading
import time
from dataclasses import replace

import aiohttp
import pytest

from assist_bringup.cli import main
from assist_common import topics
from assist_common.bus.loop import LoopBus, Mailbox
from assist_common.errors import InputError
from assist_common.link import readings, wire
from assist_common.link.wire import Item
from assist_common.records import Command, Footage, Reply
from assist_robot.agent import Robot
from assist_robot.agent.account import read_account, write_account
from assist_robot.agent.connection import Backoff
from assist_robot.agent.dialler import _digest
from assist_server.gateway import credentials
from support import link_campaign
from support.agent_rig import AgentRig, free_port, wait_until
from support.slow_link import SlowLink


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with AgentRig(tmp_path_factory.mktemp("plain")) as rig:
        rig.attend("ann")
        yield rig


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    folder = tmp_path_factory.mktemp("tls")
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    ca = "-subj /CN=ca -keyout ca.key -out ca.pem"
    leaf = "-subj /CN=leaf -keyout key -out cert -CA ca.pem -CAkey ca.key"
    leaf += " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
    for options in (ca, leaf):
        command = ["openssl", *make.split(), *options.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with AgentRig(folder, tls={name: str(folder / name) for name in ("cert", "key")}) as rig:
        yield rig


def speed(robot):
    robot.autonomy(0.3)
    return robot.speeds[-1][1] if robot.speeds else 0


def ticket_in(rig, state):
    return wait_until(lambda: [t for t in rig.boards[-1].tickets if t.state == state], state)[0]


def join(folder, **given):
    return Robot(folder, drive=lambda _: None, **given)


def ending(robot):
    wait_until(lambda: not robot._thread.is_alive(), "the agent's end")
    with pytest.raises(InputError) as caught:
        robot.close()
    return str(caught.value)


def test_a_robot_joins_asks_is_driven_and_is_revoked(rig):
    cart = rig.robot("cart", max_speed_mps=0.5, on_lost_link="continue")
    wait_until(lambda: speed(cart) == pytest.approx(0.3), "autonomy")
    result = cart.ask("docking", "cannot see the dock")
    lease = ticket_in(rig, "offered").lease_id
    reply = rig.bus.publisher(topics.REPLIES)
    reply(Reply(operator="ann", lease_id=lease, answer="accept"))
    ticket_in(rig, "leased")
    drive = rig.bus.publisher(topics.OPERATOR_COMMAND.of("cart"))
    back = Command(sender="ann", lease_id=lease, drive=-1.0)
    wait_until(lambda: drive(back) or speed(cart) == -0.5, "the operator's command")
    reply(Reply(operator="ann", lease_id=lease, answer="finish"))
    assert (result.result(10).ending, result.result().operator) == ("finished", "ann")
    withdrawn = cart.ask("docking", "again")
    ticket_in(rig, "offered")
    withdrawn.cancel()
    wait_until(lambda: speed(cart) > 0 and not rig.boards[-1].tickets, "autonomy again")
    assert 0 < wait_until(lambda: rig.links.get("cart"), "its link").round_trip_s < 1

    credentials.revoke_robot(rig.out, "cart")
    wait_until(lambda: not (speed(cart) or cart.connected), "rest", 2.5)
    count = len(cart.speeds)
    wait_until(lambda: speed(cart) or len(cart.speeds) > count + 10, "more zeros")
    assert not any(speed for _, speed in cart.speeds[count:])
    cart.close()
    assert "has been revoked" in ending(join(rig.folder / "cart"))


def test_a_code_works_once_and_its_command_can_be_run_again(rig, tmp_path):
    given = {"server": rig.url, "code": credentials.add_robot(rig.out, "once").code.lower()}
    for _ in range(2):
        with join(tmp_path / "a", **given) as robot:
            wait_until(lambda: robot.connected)
            with pytest.raises(InputError, match="another agent is using it"):
                join(tmp_path / "a", **given)
    with pytest.raises(InputError, match=r"has been used; .* assist robot add once"):
        join(tmp_path / "b", **given)
    with pytest.raises(InputError, match="no such code"):
        join(tmp_path / "a", server=rig.url, code="AAAA-BBBB")
    with join(tmp_path / "a") as robot:
        wait_until(lambda: robot.connected, "the credential that a wrong code left alone")
    secret = read_account(tmp_path / "a").credential
    assert (tmp_path / "a" / "credential.json").stat().st_mode & 0o077 == 0
    stored = b"".join(path.read_bytes() for path in rig.out.iterdir() if path.is_file())
    assert secret.encode() not in stored and given["code"].upper().encode() not in stored


def test_an_enrolment_or_a_rotation_whose_answer_was_lost_is_finished_later(rig, tmp_path):
    code = credentials.add_robot(rig.out, "lost").code
    join(tmp_path, server=rig.url, code=code).close()
    whole = read_account(tmp_path)
    unanswered = {"draft": whole.credential, "draft_for": _digest(code), "code": ""}
    write_account(tmp_path, replace(whole, credential="", **unanswered))
    with join(tmp_path, code=code) as robot:
        wait_until(lambda: robot.connected)
        assert main(["robot", "rotate", "lost", "--state", str(rig.out)]) == 0
        wait_until(lambda: read_account(tmp_path).credential != whole.credential, "the rotation")
    drawn = read_account(tmp_path).credential
    write_account(tmp_path, whole)
    assert "does not know this credential" in ending(join(tmp_path))
    write_account(tmp_path, replace(whole, draft=drawn, draft_for=_digest(whole.credential)))
    with join(tmp_path) as robot:
        wait_until(lambda: robot.connected)
    assert read_account(tmp_path).credential == drawn


def test_each_wrong_address_is_explained_and_costs_no_code(tls, rig, tmp_path):
    code, ca = credentials.add_robot(tls.out, "cart").code, tls.folder / "ca.pem"
    for words, given in (
        ("does not verify", {"server": tls.url}),
        ("does not verify .*mismatch", {"server": f"https://127.0.0.1:{tls.port}", "ca": ca}),
        ("does not speak TLS", {"server": f"https://localhost:{rig.port}"}),
        ("cannot be reached", {"server": f"https://localhost:{free_port()}"}),
        ("cannot be reached", {"server": f"http://localhost:{tls.port}"}),
        ("unencrypted", {"server": "ws://assist.example"}),
        ("expected an address", {"server": "assist.example"}),
        ("expected an address", {"server": f"{tls.url}/console"}),
        ("no certificate in it", {"server": tls.url, "ca": tls.folder / "ca.key"}),
        ("max_speed_mps: expected", {"server": tls.url, "ca": ca, "max_speed_mps": 90}),
    ):
        with pytest.raises(InputError, match=words):
            join(tmp_path, code=code, **given)
    join(tmp_path, server=tls.url.replace("https", "wss"), code=code, ca=ca).close()
    assert "cannot be reached" in ending(join(tmp_path, server=f"https://localhost:{free_port()}"))
    with join(tmp_path) as robot:
        wait_until(lambda: robot.connected, "the address and the authority that worked")


def test_it_dials_through_a_proxy(tls, tmp_path, monkeypatch):
    asked, relay = [], SlowLink(tls.port)

    def tunnel(listener):
        while True:
            near = listener.accept()[0]
            asked.append(near.recv(4096).decode())
            near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            relay.join(near)

    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=tunnel, args=[listener], daemon=True).start()
    monkeypatch.setenv("https_proxy", f"http://me:pw@127.0.0.1:{listener.getsockname()[1]}")
    monkeypatch.setenv("no_proxy", "")
    code = credentials.add_robot(tls.out, "proxied").code
    with join(tmp_path, server=tls.url, code=code, ca=tls.folder / "ca.pem") as robot:
        wait_until(lambda: robot.connected)
    relay.close()
    assert len(asked) >= 2
    for head in asked:
        assert head.startswith(f"CONNECT localhost:{tls.port} ") and "Basic bWU6cHc=" in head
        assert "Bearer" not in head


def dial(rig, folder, messages, route=wire.CONTROL_ROUTE, **headers):
    """What the gateway ends with: the words of its refusal, or of its close."""
    secret = read_account(folder).credential
    headers = {"Authorization": f"Bearer {secret}", wire.VERSION_HEADER: "1", **headers}

    async def talk():
        async with aiohttp.ClientSession() as session:
            try:
                link = await session.ws_connect(rig.url + route, headers=headers)
            except aiohttp.WSServerHandshakeError as error:
                return error.headers[wire.REASON_HEADER]
            for message in messages:
                await link.send_bytes(message)
            while isinstance((last := await link.receive()).data, bytes):
                pass
            return last.extra

    return asyncio.run(talk())


def test_another_version_a_damaged_message_and_a_flood(rig, tmp_path):
    with join(tmp_path, server=rig.url, code=credentials.add_robot(rig.out, "odd").code) as robot:
        wait_until(lambda: robot.connected)
        assert "another agent" in dial(rig, tmp_path, [], wire.VIDEO_ROUTE)
    words = dial(rig, tmp_path, [], **{wire.VERSION_HEADER: "2"})
    assert "speaks version 2 of the link, and the service version 1" in words
    assert "does not know" in dial(rig, tmp_path, [], Authorization="")
    assert "cut short" in dial(rig, tmp_path, [b"x"])
    assert "no video" in dial(rig, tmp_path, [Item(0, wire.BEAT).packed()], wire.VIDEO_ROUTE)
    began_s, flood = time.monotonic(), [Item(time.monotonic(), "later").packed() * 250] * 6
    assert "cut short" in dial(rig, tmp_path, [*flood, b"x"])
    assert time.monotonic() - began_s > 1.0


def test_video_has_a_connection_of_its_own_which_shows_the_links_width(rig):
    relay, heard = SlowLink(rig.port, bits_per_s=400_000), rig.listen(topics.VIDEO.of("eye"))
    eye = rig.robot("eye", server=relay.url)
    camera = LoopBus(eye._agent._nodes.network, Mailbox("/camera"))
    send = camera.publisher(topics.VIDEO.of("eye"))
    wait_until(lambda: send(Footage(data=b"x")) or heard, "the second connection")
    for _ in range(12):
        send(Footage(stamp_s=time.time(), data=bytes(5000)))
    link = wait_until(lambda: "eye" in rig.links and rig.links["eye"].bits_per_s, "its width")
    assert link == pytest.approx(400_000, rel=0.3)
    eye.close()
    relay.close()


def test_mistakes_with_the_python_api_are_raised_where_they_are_made(rig):
    robot = rig.robot("careless", cameras=["front", {"name": "back", "fov_rad": 1.0}])
    for words, mistake in (
        ("did you mean front", lambda: robot.picture(b"", "frnot")),
        ("uint8", lambda: robot.picture([[0.5]])),
        ("expected float", lambda: robot.autonomy("fast")),
        ("0 to 1", lambda: robot.battery(80)),
        ("expected list", lambda: robot.ask("look", "?", choices="yes")),
    ):
        with pytest.raises(InputError, match=words):
            mistake()
    batteries = rig.listen(readings.BATTERY.of("careless"))
    assert wait_until(lambda: robot.battery(0.8) or batteries, "its battery")[0].share == 0.8
    refused = robot.ask("look", "?", choices=["only one"]).result(20)
    assert (refused.ending, refused.refusal) == ("refused", "invalid")
    audit = [json.loads(line) for line in (rig.out / "audit.jsonl").read_text().splitlines()]
    assert "robot_enrolled" in [line["event"] for line in audit if line.get("robot") == "careless"]


def test_waits_grow_differ_and_start_again():
    backoff = Backoff()
    waits_s = [backoff.wait_s(0.0) for _ in range(30)]
    assert waits_s[0] < 0.4 and len(set(waits_s)) == 30 and 2.5 <= min(waits_s[12:]) <= 10
    assert max(waits_s) <= 10 and backoff.wait_s(60.0) <= 0.25


def test_a_short_campaign_of_faults(tmp_path):
    found = link_campaign.run(tmp_path, faults=12, robots=12, seed=1)
    assert found["requests"] >= 4 and found["broken"] == 0
