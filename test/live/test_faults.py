"""Real processes under kills, a full disk, a damaged journal and a clock reset."""

import os
import shutil
import subprocess
from contextlib import suppress

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from rosgraph_msgs.msg import Clock

from assist_common import topics
from assist_common.records import Command
from assist_common.ros.messages import to_stamp
from assist_selector.journal import FILE_NAME, read_journal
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
    wire.every(ros.node, 0.05, lambda: clock.publish(Clock(clock=to_stamp(time_s[0]))))
    stack.drive()
    time_s[0] = 2.0
    stack.wait_for_speed(0)
    (outcome,) = ros.wait_until(lambda: list(stack.crowd.outcomes.values()), "the revocation")
    assert (outcome.ending, outcome.lesson) == ("revoked", 0)
    assert outcome.duration_s > 0
    stack.wait_for_diagnostic("went back")
    time_s[0] = 3.0
    stack.recover()


@pytest.fixture
def small_disk(ros):
    ros.out.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", ros.out]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small tmpfs")
    yield ros.out
    subprocess.run(["umount", "--lazy", ros.out], check=True)


def test_a_full_disk_halts_the_rover_until_there_is_room(ros, small_disk):
    stack = Driving(ros)
    stack.drive()
    with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    stack.crowd.scoring = True
    stack.wait_for_diagnostic("disk is full")
    stack.wait_for_speed(0)
    assert not stack.crowd.outcomes
    (small_disk / "filler").unlink()
    stack.recover()
    kinds = [type(entry).__name__ for entry in read_journal(small_disk / FILE_NAME)]
    assert list(dict.fromkeys(kinds)) == [
        *("RunInfo", "HelpRequest", "Decision", "Reply", "Outage", "Outcome")
    ]
    assert [outcome.lesson for outcome in stack.crowd.outcomes.values()] == [0]


def test_a_damaged_journal_is_named_and_kept_and_the_rover_stops(ros):
    stack = Driving(ros)
    stack.drive()
    stack.selector.process.terminate()
    assert ros.wait_for_exit(stack.selector) == 0
    path = ros.out / FILE_NAME
    damaged = path.read_bytes().replace(b'"accept"', b'"finish"')
    path.write_bytes(damaged)
    again = ros.start_node("selector", MISSION)
    assert ros.wait_for_exit(again) == 2
    assert "the journal is damaged" in again.output
    assert "Traceback" not in again.output
    assert path.read_bytes() == damaged
    stack.wait_for_speed(0)
