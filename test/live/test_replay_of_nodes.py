"""Replay of what a real selector decided and a real recorder stored."""

import signal

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from assist_common import topics
from assist_common.records import Instruction
from assist_server.runs.log import read_run
from assist_study.replay.reproduce import reproduce
from support.crowd import Crowd
from support.scripted_runs import OPERATORS, scripted_run
from support.selector_bench import make_mission

ROVERS = ("r1", "r2")


def recover_together(ros, crowd, order):
    """Requests that queue during a pause are assigned in one batch."""
    order(Instruction(action="pause"))
    ros.wait_until(lambda: crowd.board and crowd.board.paused, "the pause")
    for _ in ROVERS:
        crowd.ask()
    ros.wait_until(lambda: len(crowd.board.tickets) == len(ROVERS), "the queue")
    order(Instruction(action="unpause"))
    ros.wait_until(lambda: not crowd.open and not crowd.board.tickets, "the outcomes")


def test_a_prior_batches_an_override_and_a_restart_are_reproduced(ros):
    earlier = str(scripted_run(ros.folder / "earlier", 9))
    mission = make_mission(OPERATORS, ROVERS, policy="adaptive", start_from=earlier, seed=5)
    recorder = ros.start_node("recorder", mission)
    selector = ros.start_node("selector", mission)
    crowd, order = Crowd(ros.bus, mission), ros.publisher(topics.INSTRUCTIONS)
    ros.wait_until(lambda: crowd.ready, "the operators")
    recover_together(ros, crowd, order)

    crowd.scoring = False
    request = crowd.ask()
    lease = ros.wait_until(lambda: crowd.lease, "a lease")
    selector.process.kill()
    ros.wait_for_exit(selector)
    crowd.roster = None
    ros.start_node("selector", mission)
    free = ros.wait_until(
        lambda: crowd.roster and [m.id for m in crowd.roster.operators if m.state == "free"],
        "the restart",
    )
    order(Instruction(action="reassign", request_id=request.id, operator=free[0]))
    ros.wait_until(lambda: crowd.lease and crowd.lease.lease_id > lease.lease_id, "the override")
    crowd.scoring = True
    ros.wait_until(lambda: not crowd.open, "the outcome")
    for _ in range(4):
        recover_together(ros, crowd, order)

    journal = read_run(ros.out)
    assert {"joint", "override"} <= {decision.method for decision in journal.decisions.values()}
    recorder.process.send_signal(signal.SIGTERM)
    assert ros.wait_for_exit(recorder) == 0
    for log in (journal, read_run(ros.out / "bag")):
        assert reproduce(log).reproduced == len(journal.decisions) >= 12
