import math
from dataclasses import replace

import pytest

from assist_common.errors import RefusedError
from assist_common.records import HelpRequest, Instruction, Refusal, Score
from assist_selector.client.requester import Requester
from support.selector_bench import Bench

REQUEST = HelpRequest(id="q", rover="r1", task_type="docking")


class Robot:
    def __init__(self, bench):
        self.bench, self.ended, self.connected, self.score = bench, [], True, 0.9
        self.sent, self.refusals = 0, []
        self.requester = Requester(
            "r1", send=self.send, judge=lambda _: (self.score, True), on_end=self.ended.append
        )

    def send(self, record):
        selector = self.bench.selector
        if self.connected:
            self.sent += 1
            try:
                (selector.hear_score if isinstance(record, Score) else selector.hear_request)(
                    record
                )
            except RefusedError as refusal:
                self.refusals.append(Refusal(request_id=record.id, rover="r1", reason=str(refusal)))
            selector.dispatch()

    def listen(self):
        self.requester.hear_board(self.bench.board, self.bench.now_s)
        for outcome in self.bench.outcomes:
            self.requester.hear_outcome(outcome)
        while self.refusals:
            self.requester.hear_refusal(self.refusals.pop())


@pytest.fixture
def robot(tmp_path):
    return Robot(Bench(tmp_path))


def leased(robot):
    robot.requester.ask(REQUEST)
    robot.bench.reply("accept")
    robot.listen()


def test_a_lost_request_and_a_lost_score_are_sent_again(robot):
    robot.connected = False
    robot.requester.ask(REQUEST)
    robot.connected = True
    robot.requester.repeat()
    robot.bench.reply("accept")
    robot.bench.reply("finish")
    robot.connected = False
    robot.listen()
    robot.connected = True
    robot.requester.repeat()
    robot.listen()
    robot.listen()
    assert [(o.ending, o.score) for o in robot.ended] == [("recovered", 0.9)]


def test_a_restarted_robot_takes_its_request_up_again(robot):
    leased(robot)
    reborn = Robot(robot.bench)
    reborn.listen()
    old_board = robot.bench.board
    reborn.requester.finish(0)
    reborn.listen()
    reborn.requester.hear_board(old_board, 0)
    assert [o.request_id for o in reborn.ended] == ["q"]
    assert reborn.requester.request is None


def test_a_score_for_a_revoked_lease_is_not_given_to_the_next(robot):
    leased(robot)
    robot.connected = False
    robot.requester.finish(0)
    robot.connected, robot.score = True, 0.2
    other = ({"a", "b"} - {robot.requester.ticket.operator}).pop()
    robot.bench.selector.hear_instruction(
        Instruction(action="reassign", request_id="q", operator=other)
    )
    robot.bench.reply("accept")
    robot.bench.reply("finish")
    robot.listen()
    assert [(o.operator, o.score) for o in robot.ended] == [(other, 0.2)]


def test_withdrawing_closes_the_request(robot):
    leased(robot)
    robot.requester.withdraw(0)
    robot.listen()
    assert [o.ending for o in robot.ended] == ["withdrawn"]


def test_a_judge_out_of_range_is_an_error_on_the_robot(robot):
    leased(robot)
    robot.score = 7
    with pytest.raises(ValueError, match="from 0 to 1"):
        robot.requester.finish(0)


@pytest.mark.parametrize(
    ("fault", "words"), [({"position": (math.nan, 0)}, "finite"), ({"task_type": "x" * 201}, "200")]
)
def test_a_refused_robot_is_told_why_and_can_ask_again_but_not_in_a_tight_loop(robot, fault, words):
    robot.requester.ask(replace(REQUEST, **fault))
    robot.listen()
    assert [(o.ending, o.final, o.request_id) for o in robot.ended] == [("refused", True, "q")]
    assert words in robot.requester.refusal
    robot.requester.ask(REQUEST)
    assert robot.sent == 1
    robot.requester.repeat()
    assert len(robot.bench.decisions) == 1


def test_a_request_that_was_never_heard_can_be_withdrawn(robot):
    robot.connected = False
    robot.requester.ask(REQUEST)
    robot.requester.withdraw(0)
    robot.connected = True
    robot.requester.repeat()
    robot.listen()
    assert [o.ending for o in robot.ended] == ["withdrawn"]


def test_a_late_refusal_or_anothers_does_not_end_the_request(robot):
    robot.requester.ask(REQUEST)
    robot.requester.hear_refusal(Refusal(request_id="q", rover="r2"))
    robot.listen()
    robot.requester.hear_refusal(Refusal(request_id="q", rover="r1"))
    assert not robot.ended
