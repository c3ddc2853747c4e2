"""A real selector and recorder: old physiology goes, and a journal emptied in use comes back."""

import time

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from assist_common import topics
from assist_common.pulse import RELOAD_STATUS
from assist_selector.entries import Relearned
from assist_selector.journal import FILE_NAME, read_kind
from assist_selector.physiology import DAY_S
from assist_selector.progress import read_progress
from support.crowd import Crowd
from support.scripted_runs import OPERATORS, scripted_run
from support.selector_bench import make_mission


def test_a_service_erases_old_physiology_and_repairs_an_emptied_journal(ros):
    mission = make_mission(OPERATORS, ["rover_1"], policy="adaptive")
    path = scripted_run(ros.out, 5, start_s=time.time() - 40 * DAY_S) / FILE_NAME
    assert b"workload" in path.read_bytes()
    ros.start_node("recorder", mission, service=True)
    selector = ros.start_node("selector", mission, service=True)
    crowd, outcomes = Crowd(ros.bus, mission), ros.listen(topics.OUTCOMES)
    ros.wait_until(lambda: crowd.ready, "the operators")
    ros.wait_until(lambda: any(each.finished for each in read_kind(path, Relearned)), "the erasing")
    assert b"workload" not in path.read_bytes()
    crowd.ask()
    ros.wait_until(lambda: read_progress(ros.out).outcomes == 6, "the mark")

    path.write_bytes(b"")
    assert ros.wait_for_exit(selector) == RELOAD_STATUS
    ros.start_node("selector", mission, service=True)
    ros.wait_until(lambda: crowd.board.damage, "the alarm")
    assert (crowd.board.recoveries, "Lost: 0 offers, 0 outcomes" in crowd.board.damage) == (6, True)
    crowd.ask()
    ros.wait_until(lambda: outcomes[-1].id > 6, "a new outcome")
