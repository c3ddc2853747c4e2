"""A gateway in a process of its own, which joins a service over a real nats-server."""

import asyncio
import math
import os
import signal
import ssl
import time
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from assist_bringup.cli import main
from assist_bringup.hub import LOOK_S, Hub
from assist_common import topics
from assist_common.errors import AssistError
from assist_common.link.codec import encode
from assist_common.link.wire import Item
from assist_common.records import Command, Presence, Reply, Stop
from assist_server.cluster import passage
from assist_server.cluster.bridge_node import BridgeNode
from assist_server.cluster.broker import KEY_FILE, TLS_NAME, Broker
from assist_server.cluster.trunk import Trunk
from assist_server.gateway.credentials import revoke_robot
from support.agent_rig import AgentRig, free_port, wait_until
from support.live_rig import Rig

nats = pytest.importorskip("nats")


@pytest.fixture
def programs(tmp_path):
    yield (rig := Rig(tmp_path, 0))
    rig.close()


@pytest.fixture
def broker():
    try:
        return Broker(str(free_port()))
    except AssistError as error:
        pytest.skip(str(error))


def start(programs, command):
    server = programs.start(command)
    programs.wait_until(lambda: "Server is ready" in server.output, "nats-server", 20)
    return server


def health(url):
    try:
        return urlopen(f"{url}/healthz").status
    except HTTPError as error:
        return error.code


def test_a_robot_is_driven_through_a_gateway_and_what_nats_held_up_is_not_played(
    tmp_path, programs, broker
):
    with AgentRig(tmp_path) as rig:
        server = start(programs, command := broker.prepare(rig.out))
        settings = {**rig._hub.settings, "bus": broker.address}
        bridge = Hub({"bus_bridge": BridgeNode}, settings, rig._hub.network)
        rig.call(rig.bus.every, LOOK_S, bridge.step)
        rig.callback(bridge.close)
        url = f"http://localhost:{(port := free_port())}"
        options = "--bus", broker.address, "--key", rig.out / KEY_FILE, "--web", port
        gateway = programs.assist("gateway", *options)
        programs.wait_until(lambda: "taking agents at" in gateway.output, "the gateway", 30)
        cart = rig.robot("cart", server=url)
        present, reply = map(rig.bus.publisher, (topics.PRESENCE, topics.REPLIES))
        rig.call(rig.bus.every, 0.3, lambda: present(Presence(operator="ann", available=True)))
        cart.ask("docking", "blocked")
        offered = wait_until(lambda: [t for t in rig.boards[-1].tickets if t.lease_id], "an offer")
        ticket = offered[0]
        reply(Reply(operator="ann", lease_id=ticket.lease_id, answer="accept"))
        send = rig.bus.publisher(topics.OPERATOR_COMMAND.of("cart"))

        def drive():
            send(Command(sender="ann", lease_id=ticket.lease_id, drive=0.5))
            return cart.speeds and cart.speeds[-1][1] > 0

        wait_until(drive, "the drive")
        os.kill(server.process.pid, signal.SIGSTOP)
        wait_until(lambda: not drive(), "the end of the command")
        time.sleep(0.6)
        cart.speeds.clear()
        os.kill(server.process.pid, signal.SIGCONT)
        time.sleep(0.7)
        assert {speed for _, speed in cart.speeds} == {0}
        wait_until(drive, "the drive again")

        server.process.kill()
        wait_until(lambda: not cart.connected and health(url) == 503, "the gateway to give up")
        rig.bus.publisher(topics.STOP)(Stop(owner="ann", rover="cart"))
        safeties = rig.listen(topics.SAFETY.of("cart"))
        start(programs, command)
        wait_until(lambda: safeties and safeties[-1].stops, "the stop that was given meanwhile")
        assert health(url) == 200
        revoke_robot(rig.out, "cart")
        wait_until(lambda: not cart.connected, "the revocation", 3)
        gateway.process.terminate()
        assert programs.wait_for_exit(gateway) == 0 and "Traceback" not in programs.logs()


def fault_of(address, key):
    async def dial():
        trunk = Trunk(address, key, "a gateway", passage.UP_SUBJECT, {})
        while "answered yet" in trunk.fault:
            await asyncio.sleep(0.01)
        await trunk.close()
        return trunk.fault

    return asyncio.run(asyncio.wait_for(dial(), 20))


def test_only_the_key_admits_to_the_bus(tmp_path, programs, broker):
    (other := tmp_path / "other").mkdir()
    broker.prepare(other)
    start(programs, broker.prepare(tmp_path))
    assert (tmp_path / KEY_FILE).stat().st_mode & 0o077 == 0
    assert fault_of(broker.address, tmp_path / KEY_FILE) == ""
    assert "not the bus of this key" in fault_of(broker.address, other / KEY_FILE)

    async def join(tls):
        async def ignore(_):
            pass

        options = {"allow_reconnect": False, "max_reconnect_attempts": 1, "error_cb": ignore}
        await nats.connect(broker.address, tls=tls, tls_hostname=TLS_NAME, **options)

    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.load_verify_locations(tmp_path / KEY_FILE)
    for _ in ("with no certificate", "with another service's"):
        with pytest.raises((OSError, nats.errors.Error)):
            asyncio.run(join(trusting))
        trusting.load_cert_chain(other / KEY_FILE)


def test_a_gateway_joins_no_server_that_is_open_to_all(tmp_path, programs, broker):
    host, port = broker.address.split(":")
    start(programs, [broker.prepare(tmp_path)[0], "--addr", host, "--port", port])
    assert "not the bus of this key" in fault_of(broker.address, tmp_path / KEY_FILE)


def test_a_gateway_cannot_speak_for_the_service_or_hear_about_people():
    for topic in (topics.OPERATOR_COMMAND, topics.BOARD, topics.STOPS, topics.REPLIES):
        assert passage.way_of(topic.of("cart").name, up=True) is None
    for topic in (topics.DECISIONS, topics.INDICATORS, topics.SAMPLES):
        assert passage.way_of(topic.of("ann").name, up=False) is None


def test_a_commands_wait_counts_towards_its_age():
    way = passage.way_of("cart/operator_command", up=False)
    item = Item(0.0, "", encode(Command(input_age_s=0.1)))
    assert [c.input_age_s for c in way.records(item, 0.3)] == [pytest.approx(0.4)]
    assert not [*way.records(item, math.inf)]


@pytest.mark.parametrize(
    ("bus", "key", "words"),
    [
        ("nats://x", "a", "expected HOST:PORT"),
        ("4222", "b", "No such file"),
        ("4222", "a", "no key"),
    ],
)
def test_a_gateways_bad_options_are_explained(tmp_path, capsys, bus, key, words):
    (tmp_path / "a").write_text("not a key")
    options = "--bus", bus, "--key", str(tmp_path / key), "--web", str(free_port())
    assert main(["gateway", *options]) == 2
    assert words in capsys.readouterr().err
