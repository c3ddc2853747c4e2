"""Alerts on their way to servers that these tests start."""

import json
import logging
import socket
import time
from collections import deque

import pytest

from assist_bringup.cli import main
from assist_common.errors import InputError
from assist_common.mission.escalation import EscalationSettings
from assist_common.settings import parse
from assist_server.alerts import webhook
from assist_server.alerts.courier import Courier
from assist_server.alerts.events import Event
from assist_server.alerts.notifier import Notifier
from assist_server.alerts.webhook import Webhook
from support.webhook_server import SILENT, webhook_server


def events(count, kind="expired"):
    return deque(
        Event(event=kind, text=f"r{n} is in trouble", rover=f"r{n}", request_id=str(n))
        for n in range(1, count + 1)
    )


def tick_until(courier, condition):
    """On a fast clock. Returns the problems that were shown."""
    problems = set()
    for step in range(6000):
        courier.tick(step * 10.0)
        problems.add(courier.problem)
        if condition():
            return " ".join(problems)
        time.sleep(0.01)
    pytest.fail("the courier did not get there")


def notifier(server):
    pytest.importorskip("apprise")
    return Notifier("notify[0]", server.address.replace("http", "json"))


def test_events_arrive_in_order_through_silence_errors_and_redirects(monkeypatch):
    monkeypatch.setattr(webhook, "TIMEOUT_S", 1.0)
    unsent = events(3)
    with webhook_server([SILENT, 503, 302, 200, 400]) as server:
        courier = Courier(Webhook(server.address, "Authorization: Bearer a:b"), unsent)
        problems = tick_until(courier, lambda: not unsent)
    assert [event["request_id"] for event in server.delivered] == ["1", "3"]
    assert all(words in problems for words in ("no answer", "503", "302", "400, so this was drop"))
    assert {headers["Authorization"] for headers in server.headers} == {"Bearer a:b"}


def test_one_tick_sends_all_that_wait():
    with webhook_server() as server:
        courier = Courier(Webhook(server.address), events(50))
        tick_until(courier, lambda: server.calls)
        deadline_s = time.monotonic() + 30
        while len(server.delivered) < 50 and time.monotonic() < deadline_s:
            time.sleep(0.01)
    assert [event["request_id"] for event in server.delivered] == [*map(str, range(1, 51))]


def test_a_closed_port_keeps_the_events_and_the_secret():
    unsent = events(3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        courier = Courier(Webhook(f"http://127.0.0.1:{closed.getsockname()[1]}/secret"), unsent)
        problems = tick_until(courier, lambda: courier.problem)
    assert "ConnectionRefused" in problems and "secret" not in problems
    assert len(unsent) == 3


def test_a_message_tells_a_person_all_and_cannot_call_a_whole_channel():
    call = Event(
        event="on_site",
        text="cart at North needs someone on site: A strap",
        rover="cart",
        site_name="North",
        position=(3.0, -4.0),
        reason="<!channel> @here\nblocked",
        operator="ana",
        note="A strap",
        link="https://assist.example/#fleet/cart",
    )
    with webhook_server() as server:
        unsent = deque([call])
        tick_until(Courier(notifier(server), unsent), lambda: not unsent)
    (message,) = server.delivered
    assert message["title"] == "cart at North needs someone on site"
    assert message["message"].splitlines() == [
        "Site: North",
        "Place: x 3.00 m, y -4.00 m",
        "Reason:  !channel   here blocked",
        "Operator: ana",
        "Note: A strap",
        "https://assist.example/#fleet/cart",
    ]


def test_a_flood_is_one_message_and_one_that_fails_holds_up_no_other(caplog):
    caplog.set_level(logging.DEBUG)
    unsent = events(1) + events(500, "silent")
    with webhook_server([500]) as server:
        problems = tick_until(Courier(notifier(server), unsent), lambda: not unsent)
    titles = [message["title"] for message in server.delivered]
    assert titles == ["r1 is in trouble, and 499 more like it", "r1 is in trouble"]
    assert "JSON refused it" in problems and "secret" not in problems
    assert not [record for record in caplog.records if record.name.startswith("apprise")]


def test_an_address_that_apprise_does_not_know_is_told_before_any_alert():
    pytest.importorskip("apprise")
    courier = Courier(Notifier("notify[0]", "nosuch://secret"), deque())
    problems = tick_until(courier, lambda: courier.problem)
    assert "cannot use this address" in problems and "secret" not in problems


@pytest.mark.parametrize(
    "section",
    [
        {"webhook_header": "Authorization: secret"},
        {"webhook": "http://127.0.0.1/", "webhook_header": "secret"},
        {"webhook": "http://127.0.0.1/", "webhook_header": "A: secret\r\nB: c"},
        {"notify": ["secret"]},
    ],
)
def test_a_bad_secret_is_refused_and_not_repeated(section):
    with pytest.raises(InputError, match=r"webhook_header|notify\[0\]") as error:
        parse(EscalationSettings, section)
    assert "secret" not in str(error.value)


def test_the_doctor_sends_a_test_alert_and_names_what_fails(tmp_path, capsys):
    with webhook_server([401]) as server:
        notifier(server)
        section = {"webhook": server.address, "notify": [server.address.replace("http", "json")]}
        mission = {"rovers": [], "operators": [{"id": "ana"}], "escalation": section}
        (path := tmp_path / "mission.yaml").write_text(json.dumps(mission))
        assert main(["doctor", "--alert", "--mission", str(path), "--json"]) == 1
    printed = capsys.readouterr().out
    states = {check["name"]: check["state"] for check in json.loads(printed)["checks"]}
    assert states == {"webhook": "wrong", "notify[0]": "ok"} and "secret" not in printed
    assert server.calls[0]["event"] == "test" and "test alert" in server.calls[1]["title"]
