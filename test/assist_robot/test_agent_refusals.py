"""What keeps an agent from starting, or from dialling."""

import asyncio
from unittest.mock import Mock

import pytest

from assist_common.errors import InputError
from assist_common.link import wire
from assist_common.link.wire import Denial, DeniedError
from assist_robot.agent.account import Account, write_account
from assist_robot.agent.connection import Connection
from assist_robot.agent.dialler import Dialler

ACCOUNT = Account(server="http://localhost:1", robot="cart", credential="secret")


def test_a_revoked_credential_is_never_shown_again_as_a_restored_service_would_take_it(tmp_path):
    write_account(tmp_path, ACCOUNT)
    session = Mock()

    async def run():
        (dialler := Dialler(tmp_path)).dial = Mock(side_effect=revoked)
        with pytest.raises(InputError):
            await Connection(dialler, Mock(), print).run()
        with pytest.raises(DeniedError, match=r"has been revoked; .* new code"):
            await Dialler(tmp_path).dial(session, wire.CONTROL_ROUTE, 1.0)

    revoked = DeniedError(Denial.CREDENTIAL, f"{wire.REVOKED}; add cart again")
    asyncio.run(run())
    session.ws_connect.assert_not_called()


def test_a_credential_that_the_service_only_does_not_know_is_kept(tmp_path):
    write_account(tmp_path, ACCOUNT)

    async def run():
        (dialler := Dialler(tmp_path)).dial = Mock(side_effect=DeniedError(Denial.CREDENTIAL, "?"))
        await Connection(dialler, Mock(), print).run()

    with pytest.raises(InputError):
        asyncio.run(run())
    assert Dialler(tmp_path).account == ACCOUNT


@pytest.mark.parametrize("older", [None, "Score"])
def test_messages_of_another_release_are_refused_in_words(monkeypatch, older):
    pytest.importorskip("rclpy")
    messages = pytest.importorskip("assist_msgs.msg")
    from assist_robot.agent import node

    monkeypatch.setattr(node, "ros_running", Mock(side_effect=RuntimeError("started")))
    with pytest.raises(RuntimeError, match="started"):
        node.run_agent(Mock(), None, print, print)
    monkeypatch.setattr(messages, "Safety", older and getattr(messages, older))
    with pytest.raises(InputError, match=r"assist_msgs .* Safety .* build"):
        node.run_agent(Mock(), None, print, print)
