"""Agents and a gateway on real sockets. test/stack/test_link.py has the link's logic."""

import pytest

from assist_common import topics
from assist_common.records import Command, Presence, Reply
from assist_server.gateway.credentials import revoke_robot
from support.agent_rig import AgentRig, wait_until


@pytest.fixture
def rig(tmp_path):
    with AgentRig(tmp_path) as rig:
        yield rig


def speed(robot, wanted=0.3):
    robot.autonomy(wanted)
    return robot.speeds[-1][1] if robot.speeds else 0


def ticket_in(rig, state):
    def found():
        rig.bus.publisher(topics.PRESENCE)(Presence(operator="ann", available=True))
        return next((t for t in rig.boards[-1].tickets if t.state == state), None)

    return wait_until(found, f"a ticket that is {state}")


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
    wait_until(lambda: speed(cart) > 0, "autonomy again")
    assert 0 < wait_until(lambda: rig.links.get("cart"), "its link").round_trip_s < 1

    revoke_robot(rig.out, "cart")
    wait_until(lambda: not (speed(cart) or cart.connected), "rest", 2.5)
    count = len(cart.speeds)
    wait_until(lambda: speed(cart) or len(cart.speeds) > count + 10, "more zeros")
    assert not any(speed for _, speed in cart.speeds[count:])
