"""The selector with a real agent and router, over links that are slow."""

import pytest

from assist_common import topics
from assist_common.records import Command, HelpRequest, Instruction, Reply
from assist_selector.client.bus_client import BusClient
from support.link_rig import LinkRig


@pytest.fixture
def rig(tmp_path):
    return LinkRig(tmp_path)


def test_taking_control_holds_autonomy_tells_the_robot_and_ends_in_a_hand_back(rig):
    robot, ended = rig.running(), []
    client = BusClient(robot.bus, "cart", judge=pytest.fail, on_end=ended.append, log=pytest.fail)
    order = Instruction(action="take_control", rover="cart", operator="ann", reason="blocks a door")
    rig.publisher(topics.INSTRUCTIONS)(order)
    lease = rig.ticket("leased").lease_id
    rig.wait(0.3)
    assert (robot.speed, client.taken.reason, client.request) == (0, "blocks a door", None)
    command = Command(sender="ann", lease_id=lease, drive=-0.5)
    rig.publisher(topics.OPERATOR_COMMAND.of("cart"))(command)
    rig.wait_until(lambda: robot.speed < 0, "the operator's command")
    rig.reply(Reply(operator="ann", lease_id=lease, answer="finish"))
    rig.wait_until(lambda: robot.speed == 0.3, "autonomy")
    assert (client.taken, ended) == (None, [])


@pytest.mark.parametrize("round_trip_s", [2.6, 10])
def test_a_slow_robot_link_bars_a_drive_but_carries_a_question(rig, round_trip_s):
    robot, ended = rig.join(), []
    robot.delay_s = round_trip_s / 2
    client = BusClient(robot.bus, "cart", judge=pytest.fail, on_end=ended.append, log=pytest.fail)
    rig.wait(3 * round_trip_s)
    drive = HelpRequest(id="drive", rover="cart", task_type="navigation", modes=("drive",))
    rig.publisher(topics.REQUESTS)(drive)
    rig.wait(1)
    assert "too long for driving" in rig.ticket("queued").note
    client.ask("door", "Is it open?", choices=("yes", "no"))
    ticket = rig.ticket("offered")
    assert ticket.round_trip_s == pytest.approx(round_trip_s, abs=0.2)
    rig.reply(Reply(operator="ann", lease_id=ticket.lease_id, answer="answered", choice="no"))
    rig.wait_until(lambda: ended, "the answer")
    assert ended[0].reply.choice == "no"
