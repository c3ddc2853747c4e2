import json
import socket
import time
from collections import deque
from dataclasses import replace

import pytest

from assist_bringup.escalation.escalator import NEWS_S, SHOWN_S, Escalator, Memory
from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.records import Board, HelpRequest, Outcome, Ticket
from assist_common.settings import parse, unparse
from assist_common.states import Ending, TicketState
from support.webhook_server import SILENT, webhook_server


def mission(webhook="http://127.0.0.1/hook"):
    team = {"rovers": [{"id": "cart", "external": True}], "operators": [{"id": "ana"}]}
    return parse(Mission, {**team, "escalation": {"after_s": 60, "webhook": webhook}})


def board(stamp_s, state=TicketState.QUEUED):
    request = HelpRequest(stamp_s=-1e6, id="r1", rover="cart", reason="<!channel> stuck")
    return Board(stamp_s=stamp_s, tickets=(Ticket(request=request, state=state),))


def restarted(escalator):
    return Escalator(mission(), parse(Memory, json.loads(json.dumps(unparse(escalator.memory)))))


def test_a_long_wait_is_told_once_however_often_the_process_restarts():
    escalator = Escalator(mission(), Memory())
    for stamp_s in range(1000, 1200, 10):
        escalator = restarted(escalator)
        escalator.hear_board(board(stamp_s))
        assert bool(escalator.alerts(stamp_s)) == len(escalator.unsent) == (stamp_s >= 1060)
    (event,) = escalator.unsent
    assert (event.text, event.reason) == ("cart has waited 60 s for help", "<!channel> stuck")
    escalator.hear_board(board(1200, TicketState.LEASED))
    assert not escalator.alerts(1200)
    escalator.hear_board(Board(stamp_s=1201))
    assert not escalator.memory.waits


def test_a_clock_that_goes_back_does_not_put_off_the_alert():
    escalator = Escalator(mission(None), Memory())
    for stamp_s in (5000, 0, 60):
        escalator.hear_board(board(stamp_s))
    assert escalator.alerts(60) and not escalator.unsent


def test_only_fresh_expiries_and_calls_to_the_site_are_told():
    endings = [Ending.EXPIRED, Ending.RECOVERED, Ending.EXPIRED, "on_site", Ending.TIMEOUT]
    outcomes = [
        Outcome(id=n, rover="cart", ending=e, stamp_s=1e5) for n, e in enumerate(endings, 1)
    ]
    outcomes[0] = replace(outcomes[0], stamp_s=1e5 - NEWS_S)
    escalator = Escalator(mission(), Memory())
    for outcome in outcomes:
        escalator.hear_outcome(outcome, 1e5)
    assert len(escalator.alerts(1e5)) == 2 and not escalator.alerts(1e5 + SHOWN_S)
    escalator = restarted(escalator)
    for outcome in outcomes:
        escalator.hear_outcome(outcome, 1e5)
    assert [event.event for event in escalator.unsent] == ["expired", "on_site"]


@pytest.mark.parametrize(
    "address", ["file:///secret", "http://", "secret", "http://a:secret@b/", "http://a:secret/"]
)
def test_a_bad_address_is_refused_and_not_repeated(address):
    with pytest.raises(InputError, match=r"escalation\.webhook") as error:
        mission(address)
    assert "secret" not in str(error.value)


@pytest.fixture
def webhook(monkeypatch):
    pytest.importorskip("aiohttp")
    from assist_bringup.escalation import webhook

    monkeypatch.setattr(webhook, "TIMEOUT_S", 1.0)
    escalator = Escalator(mission(), Memory())
    for number in (1, 2, 3):
        escalator.hear_outcome(Outcome(id=number, request_id=str(number), ending="expired"), 0)
    unsent = deque(escalator.unsent)
    return webhook.Webhook(unsent), unsent


def tick_until(hook, address, condition):
    """On a fast clock. Returns the problems that were shown."""
    problems = set()
    for step in range(6000):
        hook.tick(address, step * 10.0)
        problems.add(hook.problem)
        if condition():
            return " ".join(problems)
        time.sleep(0.01)
    pytest.fail("the webhook did not get there")


def test_events_arrive_in_order_through_silence_errors_and_redirects(webhook):
    hook, unsent = webhook
    with webhook_server([SILENT, 503, 302, 200, 400]) as server:
        problems = tick_until(hook, server.address, lambda: not unsent)
    assert [event["request_id"] for event in server.delivered] == ["1", "3"]
    assert all(words in problems for words in ("no answer", "503", "302", "400, so this was drop"))
    assert not hook.problem


def test_a_closed_port_keeps_the_events_and_the_secret(webhook):
    hook, unsent = webhook
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/secret"
        problems = tick_until(hook, address, lambda: hook.problem)
    assert "ConnectionRefused" in problems and "secret" not in problems
    assert len(unsent) == 3
