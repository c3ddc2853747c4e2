import pytest

from assist_selector.policies.base import Lesson, Situation
from assist_selector.startup import open_selector
from assist_server.runs.log import read_run
from assist_study.replay.reproduce import reproduce
from support.selector_bench import Bench, make_mission


def bench_of(folder, durations_s, operators=("quick", "slow"), **limits):
    """The policy already knows how long each takes."""
    mission = make_mission(
        operators,
        ("r1", "r2"),
        policy="adaptive",
        policy_settings={"exploration": 0},
        help={"look_ahead": True, **limits},
    )
    known = [
        Lesson(Situation(task, 0, {name: {} for name in times}), name, 0.8, duration_s)
        for _ in range(15)
        for task, times in durations_s.items()
        for name, duration_s in times.items()
    ]
    open_selector(mission, folder, list, lambda: known).journal.close()
    return Bench(folder, mission)


def second_request(folder, slow_s, **limits):
    bench = bench_of(folder, {"navigation": {"quick": 10, "slow": slow_s}}, **limits)
    bench.ask("first")
    bench.reply("accept")
    bench.wait(6)
    bench.ask("second", rover="r2")
    return bench


def test_a_request_waits_for_a_much_quicker_operator_and_says_so(tmp_path):
    bench = second_request(tmp_path, 60)
    assert len(bench.decisions) == 1
    assert bench.board.tickets[1].note == "waiting for a better suited operator"
    bench.score()
    assert [d.operator for d in bench.decisions] == ["quick", "quick"]
    assert reproduce(read_run(tmp_path)).reproduced == 2


@pytest.mark.parametrize(("slow_s", "look_ahead"), [(12, True), (60, False)])
def test_it_does_not_wait_for_little_or_unasked(tmp_path, slow_s, look_ahead):
    assert second_request(tmp_path, slow_s, look_ahead=look_ahead).decisions[1].operator == "slow"


@pytest.mark.parametrize(("limits", "most_s"), [({}, 70), ({"request_timeout_s": 10}, 5)])
def test_waiting_ends_when_the_operator_is_overdue_and_before_it_expires(tmp_path, limits, most_s):
    bench = second_request(tmp_path, 60, **limits)
    for _ in range(most_s):
        bench.wait(1)
    assert (bench.decisions[1].request_id, bench.decisions[1].operator) == ("second", "slow")


def test_the_only_one_who_can_grasp_is_kept_free(tmp_path):
    operators = ("all", {"id": "driver", "qualifications": ["navigation"]})
    times_s = {"navigation": {"all": 18, "driver": 20}, "grasping": {"all": 20}}
    bench = bench_of(tmp_path, times_s, operators)
    bench.recover("grasp", seconds=20, score=0.8, task_type="grasping")
    bench.ask("drive")
    assert bench.decisions[-1].operator == "driver"
    assert bench.decisions[-1].why.startswith("1 kept free for other requests; ")
