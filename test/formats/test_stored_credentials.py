"""What version 1 of the link stores and sends."""

from pathlib import Path

from assist_common.link.codec import decode
from assist_common.link.crossings import UP
from assist_common.link.wire import BEAT, Beat, items_of
from assist_common.records import HelpRequest
from assist_robot.agent.account import read_account
from assist_server.accounts.users import digest
from assist_server.gateway.credentials import read_credentials

SAMPLE = Path(__file__).with_name("link_v1")


def test_a_robots_credential_fits_the_services_digest():
    account, robots = read_account(SAMPLE), read_credentials(SAMPLE)
    assert robots[account.robot].credential == digest(account.credential)
    assert [entry.standing(0) for entry in robots.values()] == ["enrolled", "revoked"]


def test_an_agents_message_is_understood():
    beat, request = items_of(bytes.fromhex((SAMPLE / "message.hex").read_text()))
    assert (beat.sent_s, beat.name, decode(Beat, beat.data).round_trip_s) == (12.5, BEAT, 0.08)
    asked = HelpRequest(id="q1", rover="cart", task_type="docking", picture=b"\xff\xd8\xff")
    assert decode(UP[request.name].kind, request.data) == asked
