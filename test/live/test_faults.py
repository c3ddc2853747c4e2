"""Real processes under kills, hangs, partitions and a clock reset."""

import os
import shutil

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from rosgraph_msgs.msg import Clock

from assist_common import topics
from assist_common.records import Command
from support import fault_campaign, wire
from support.crowd import Crowd
from support.kill_campaign import VICTIMS, Campaign
from support.selector_bench import make_mission

MISSION = make_mission(operators=["a"], rovers=[{"id": "r1", "cameras": []}])


class Driving:
    """A selector and a router, with a scripted operator who holds the stick forward."""

    def __init__(self, ros, **parameters):
        self.ros = ros
        self.selector = ros.start_node("selector", MISSION, **parameters)
        self.router = ros.start_node("control_router", MISSION, rover="r1", **parameters)
        self.crowd = Crowd(ros.bus, MISSION, scoring=False)
        self.twists = ros.listen(topics.CMD_VEL.of("r1"))
        self.diagnostics = ros.listen(topics.DIAGNOSTICS)
        self.send = ros.publisher(topics.OPERATOR_COMMAND.of("r1"))
        self.command = None
        wire.every(ros.node, 0.03, lambda: self.command and self.send(self.command))

    def drive(self):
        self.ros.wait_until(lambda: self.crowd.ready, "the operator")
        self.request = self.crowd.ask()
        lease = self.ros.wait_until(lambda: self.crowd.board and self.crowd.lease, "a lease")
        self.command = Command(sender="a", lease_id=lease.lease_id, drive=5.0)
        self.wait_for_speed(0.8)

    def wait_for_speed(self, speed_mps):
        self.twists.clear()
        self.ros.wait_until(lambda: any(t.linear.x == speed_mps for t in self.twists), "the speed")

    def wait_for_diagnostic(self, words):
        self.ros.wait_until(
            lambda: any(words in s.message for each in self.diagnostics for s in each.status), words
        )

    def recover(self):
        self.crowd.scoring = True
        self.ros.wait_until(lambda: not self.crowd.open, "the outcome")
        self.crowd.scoring = False


def test_every_process_is_killed_once_and_nothing_is_lost(ros):
    campaign = Campaign(ros, seed=1, speed=3)
    campaign.kill(len(VICTIMS))
    assert set(campaign.finish().kills) == set(VICTIMS)


@pytest.mark.skipif(os.geteuid() or not shutil.which("nft"), reason="needs root and nft")
def test_kills_hangs_and_partitions_lose_no_outcome_and_break_no_stop(ros):
    found = fault_campaign.run(len(fault_campaign.KINDS), seed=1)
    assert found["faults"].keys() == {"kill", "hang", "cut", "blind", "play", "fill"}
    assert found["stops"] and found["lessons"]
    assert not found["broken"]


def test_a_clock_reset_drops_the_lease(ros):
    stack = Driving(ros, use_sim_time=True)
    clock, time_s = ros.node.create_publisher(Clock, "/clock", 1), [500.0]
    wire.every(ros.node, 0.05, lambda: clock.publish(Clock(clock=wire.stamp(time_s[0]))))
    stack.drive()
    time_s[0] = 2.0
    stack.wait_for_speed(0)
    (outcome,) = ros.wait_until(lambda: list(stack.crowd.outcomes.values()), "the revocation")
    assert (outcome.ending, outcome.lesson) == ("revoked", 0)
    assert outcome.duration_s > 0
    stack.wait_for_diagnostic("went back")
    time_s[0] = 3.0
    stack.recover()
