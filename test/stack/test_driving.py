"""A selector and a router on their topics, with a scripted robot and operator."""

import math
import subprocess
from contextlib import suppress
from dataclasses import replace

import pytest

from assist_bringup.cli import main
from assist_bringup.commands import stops as stop_commands
from assist_common import topics
from assist_common.frame import Frame
from assist_common.records import (
    Command,
    HelpRequest,
    Instruction,
    Outcome,
    Release,
    Reply,
    Score,
    Stop,
)
from assist_common.standard import Velocity
from assist_selector.client.bus_client import BusClient
from assist_selector.journal import FILE_NAME, read_journal
from support.crowd import Crowd
from support.selector_bench import make_mission

MISSION = make_mission(["a"], [{"id": "r1", "autonomy_topic": "r1/nav"}])
GREY = Frame(0.0, 2, 2, 2, "mono8", b"\x80" * 4)


class Stack:
    """Autonomy always asks for 0.4 m/s. With `drive`, the operator holds the stick forward."""

    def __init__(self, rig, autonomy=topics.CMD_VEL):
        self.rig = rig
        self.selector = rig.start_node("selector", MISSION)
        self.router = rig.start_node("control_router", MISSION, rover="r1")
        self.crowd = Crowd(rig.bus, MISSION, scoring=False)
        self.speeds = rig.listen(topics.CMD_VEL.of("r1"))
        self.diagnostics = rig.listen(topics.DIAGNOSTICS)
        self.command, self.picture = None, GREY
        send, show = (rig.publisher(t.of("r1")) for t in (topics.OPERATOR_COMMAND, topics.CAMERA))
        navigate = rig.publisher(replace(autonomy, name="r1/nav"))
        rig.bus.every(0.03, lambda: self.command and send(self.command))
        rig.bus.every(0.1, lambda: self.picture and show(self.picture))
        rig.bus.every(0.05, lambda: navigate(Velocity(speed_mps=0.4)))
        rig.publisher(topics.ODOM.of("r1"))  # So the test is the robot's base, and no loop.
        self.wait_for_speed(0.4)

    def drive(self):
        self.rig.wait_until(lambda: self.crowd.ready, "the operator")
        self.request = self.crowd.ask()
        lease = self.rig.wait_until(lambda: self.crowd.board and self.crowd.lease, "a lease")
        self.command = Command(sender="a", lease_id=lease.lease_id, drive=5.0)
        self.wait_for_speed(0.8)

    def wait_for_speed(self, speed_mps):
        """Returns how long it took."""
        self.speeds.clear()
        since_s = self.rig.bus.now_s()
        self.rig.wait_until(lambda: any(v.speed_mps == speed_mps for v in self.speeds), "the speed")
        return self.rig.bus.now_s() - since_s

    def rests(self, seconds):
        self.speeds.clear()
        self.rig.wait(seconds)
        return {velocity.speed_mps for velocity in self.speeds} == {0}

    def wait_for_diagnostic(self, words):
        self.rig.wait_until(
            lambda: any(words in s.message for each in self.diagnostics for s in each.statuses),
            words,
        )

    def recover(self):
        self.crowd.scoring = True
        self.rig.wait_until(lambda: not self.crowd.open, "the outcome")
        return [o for o in self.crowd.outcomes.values() if o.request_id == self.request.id]


@pytest.fixture
def stack(rig):
    return Stack(rig)


def test_bad_messages_are_named_and_do_no_harm(stack):
    stack.drive()
    good, request = stack.command, stack.request
    for stack.command, words in (
        (replace(good, drive=math.nan), "not finite"),
        (replace(good, sender="stranger"), "who is not in the mission"),
        (replace(good, stamp_s=1.0), "late"),
    ):
        stack.wait_for_speed(0)
        stack.wait_for_diagnostic(words)
    stack.crowd.send_request(replace(request, id="x", rover="stranger"))
    stack.wait_for_diagnostic("which is not in the mission")
    stack.crowd.send_score(Score(request_id=request.id, rover="r1", score=math.nan))
    stack.wait_for_diagnostic("not from 0 to 1")
    for number in range(900):
        stack.crowd.send_request(replace(request, id=f"flood{number}") if number % 2 else request)
    stack.wait_for_diagnostic("already has 4 open")
    stack.command = good
    stack.wait_for_speed(0.8)
    assert [outcome.ending for outcome in stack.recover()] == ["recovered"]


def test_a_listener_of_the_other_twist_type_is_named(rig, stack):
    rig.listen(topics.CMD_VEL_STAMPED.of("r1"))
    stack.wait_for_diagnostic("listens for geometry_msgs/msg/TwistStamped; change cmd_vel_stamped")


@pytest.mark.parametrize("autonomy", [topics.CMD_VEL, topics.CMD_VEL_STAMPED])
def test_the_plainest_stop_holds_every_time_and_zeros_keep_a_mux_shut(rig, autonomy):
    stack, stop = Stack(rig, autonomy), Stop(owner="plc", rover="r1")
    send_stop, send_release = rig.publisher(topics.STOP), rig.publisher(topics.RELEASE)
    for _ in range(3):
        send_stop(stop)
        assert stack.rests(1) and len(stack.speeds) >= 20
        send_release(Release(sender="plc", stops=(stop,)))
        assert stack.wait_for_speed(0.4) < 0.2


def test_each_instruction_and_each_refused_stop_gets_a_receipt(rig, stack):
    receipts, stops = rig.listen(topics.RECEIPTS), rig.listen(topics.STOPS)
    rig.publisher(topics.STOP)(Stop(owner="plc", rover="r11"))
    for name, action in (("one", "pause"), ("two", "stop")):
        rig.publisher(topics.INSTRUCTIONS)(Instruction(id=name, action=action))
    rig.wait(1)
    refused = {receipt.id: bool(receipt.refusal) for receipt in receipts}
    assert (refused, stops[-1].stops) == ({"/0": True, "one": False, "two": True}, ())


def test_a_robot_rests_without_its_selector_and_goes_on_when_that_is_back(rig, stack):
    stack.selector.bus.close()
    assert 2.5 < stack.wait_for_speed(0) < 3.2
    assert stack.rests(10)
    rig.start_node("selector", MISSION)
    assert stack.wait_for_speed(0.4) < 1.5


def test_a_dead_camera_holds_the_robot_and_is_not_learned_against_the_operator(rig, stack):
    stack.drive()
    stack.picture = None
    rig.wait(2.1)
    assert stack.rests(3)
    stack.picture = GREY
    stack.wait_for_speed(0.8)
    assert [(outcome.ending, outcome.lesson) for outcome in stack.recover()] == [("recovered", 0)]


def test_a_commands_stop_outlives_the_death_of_everything(rig, stack, monkeypatch):
    monkeypatch.setattr(stop_commands.time, "sleep", rig.wait)
    assert main(["stop", "r1", "--state", str(rig.out)]) == 0
    assert stack.wait_for_speed(0) < 0.15
    for part in (stack.selector, stack.router):
        part.bus.close()
    rig.start_node("selector", MISSION)
    rig.start_node("control_router", MISSION, rover="r1")
    assert stack.rests(10)
    assert main(["release", "r1", "--state", str(rig.out)]) == 0
    stack.wait_for_speed(0.4)


def test_a_client_asks_a_question_and_its_outcome_has_the_answer(rig):
    rig.start_node("selector", MISSION)
    ended, questions = [], rig.listen(topics.QUESTION.of("a"))
    client = BusClient(rig.bus, "r1", judge=None, on_end=ended.append, log=print)
    crowd, refusals = Crowd(rig.bus, MISSION, scoring=False), rig.listen(topics.REFUSALS)
    client.ask("path", "Is it clear?", choices=["yes"])
    rig.wait_until(lambda: ended)
    assert (ended.pop().ending, refusals[0].code) == ("refused", "invalid")
    client.ask("path", "Is it clear?", choices=["yes", "no"], picture=b"\xff\xd8\xff")
    lease = rig.wait_until(lambda: questions and crowd.lease)
    assert (questions[0].picture, lease.request.picture) == (b"\xff\xd8\xff", b"")
    reply = Reply(operator="a", lease_id=lease.lease_id, answer="answered", choice="no")
    rig.publisher(topics.REPLIES)(reply)
    (outcome,) = rig.wait_until(lambda: ended)
    assert (outcome.ending, outcome.reply.choice, client.request) == ("unscored", "no", None)


@pytest.fixture
def small_disk(rig):
    rig.out.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", rig.out]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small tmpfs")
    yield rig.out
    subprocess.run(["umount", "--lazy", rig.out], check=True)


def test_a_full_disk_halts_the_robot_until_there_is_room(rig, small_disk):
    stack = Stack(rig)
    crowd = stack.crowd
    stack.drive()
    with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    crowd.scoring = True
    rig.wait_until(lambda: crowd.board.frozen or not (crowd.open or crowd.ask()), "a failed write")
    stack.wait_for_diagnostic("disk is full")
    rig.wait(0.5)
    assert stack.rests(10)
    (small_disk / "filler").unlink()
    rig.wait_until(lambda: not crowd.board.frozen, "the journal")
    for rover, (name, _) in crowd.open.items():  # A robot repeats one that could not be stored.
        crowd.send_request(HelpRequest(id=name, rover=rover, task_type="grasping"))
    rig.wait_until(lambda: not crowd.open, "the outcome")
    stack.wait_for_speed(0.4)
    stored = [each for each in read_journal(small_disk / FILE_NAME) if isinstance(each, Outcome)]
    assert stored == list(crowd.outcomes.values())


def test_a_damaged_journal_is_named_and_kept_and_its_request_is_still_served(rig, stack):
    stack.drive()
    stack.selector.close()
    stack.selector.bus.close()
    path = rig.out / FILE_NAME
    damaged = path.read_bytes().replace(b'"accept"', b'"finish"')
    path.write_bytes(damaged)
    rig.start_node("selector", MISSION)
    rig.wait_until(lambda: "does not match its checksum" in stack.crowd.board.damage, "the alarm")
    assert [each.read_bytes() for each in rig.out.glob(f"damaged_*/{FILE_NAME}")] == [damaged]
    stack.crowd.send_request(stack.request)  # A client repeats a request that is not on the board.
    assert stack.recover()[-1].ending == "recovered"
