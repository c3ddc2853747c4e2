"""Only what an operator did is learned, and a robot that gives no score still teaches."""

import numpy as np
import pytest

from assist_common.errors import RefusedError
from assist_common.records import HelpRequest, Score
from support.selector_bench import Bench, asking, release, stop


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, rovers=["r1", "r2"])


def ask_to_drive(bench, name, **fields):
    request = HelpRequest(id=name, rover="r1", task_type="docking", **fields)
    bench.selector.hear_request(asking(request, kind="drive"))
    bench.selector.dispatch()


def drive(bench, seconds):
    bench.reply("accept")
    bench.wait(seconds)
    bench.reply("finish")


def lessons(bench):
    return [(o.ending, o.score, o.charged_s) for o in bench.outcomes if o.lesson]


@pytest.mark.parametrize(
    ("after_s", "again", "score", "charged_s"),
    [
        (31, {"position": (0, 0)}, 1.0, 12),
        (5, {"position": (3, 0)}, 1.0, 12),
        (5, {"position": (0, 0), "subtask_id": "next"}, 1.0, 12),
        (5, {"position": (0.5, 0)}, 0.5, 24),
        (5, {}, 0.5, 24),
    ],
)
def test_an_unscored_drive_teaches_its_time_and_whether_the_robot_asked_again(
    bench, after_s, again, score, charged_s
):
    ask_to_drive(bench, "first", position=(0, 0))
    drive(bench, 12)
    bench.wait(after_s)
    ask_to_drive(bench, "second", **again)
    assert lessons(bench) == [("unscored", score, charged_s)]
    assert bench.board.recoveries == 0


def test_an_unscored_drive_that_ran_out_of_time_failed(bench):
    ask_to_drive(bench, "q")
    bench.reply("accept")
    bench.wait(150)
    bench.wait(0)
    assert lessons(bench) == [("unscored", 0, 150)]


def test_handing_back_at_once_earns_less_than_helping(bench):
    for name, seconds, quiet_s in (("helped", 40, 60), ("shirked", 1, 2), ("again", 40, 60)):
        ask_to_drive(bench, name)
        drive(bench, seconds)
        bench.wait(quiet_s)
    helped, shirked, _ = (outcome.reward for outcome in bench.outcomes)
    assert (helped, shirked) == (1 / 40, 0.5 / 41)


@pytest.mark.parametrize("gap_s", [1, 60])
def test_by_default_the_faster_operator_is_preferred_though_they_sometimes_decline(tmp_path, gap_s):
    bench, rng = (
        Bench(tmp_path, operators=["fast", "slow"], policy="adaptive"),
        np.random.default_rng(0),
    )
    first = []
    for number in range(200):
        ask_to_drive(bench, f"q{number}")
        first.append(bench.decisions[-1].operator)
        if first[-1] == "fast" and rng.random() < 0.1:
            bench.reply("decline")
        drive(bench, {"fast": 4, "slow": 40}[bench.decisions[-1].operator])
        bench.wait(gap_s)
    assert first.count("fast") >= 170


@pytest.mark.parametrize("accepted", [False, True])
@pytest.mark.parametrize("stopped_s", [0, 1000])
def test_pressing_stop_is_never_learned_against_anybody(bench, accepted, stopped_s):
    bench.ask()
    offer = bench.decisions[0]
    if accepted:
        bench.reply("accept")
    stop(bench.selector, "r1", offer.operator)
    for _ in range(stopped_s // 10):
        bench.wait(10)
    release(bench.selector)
    bench.reply("decline", offer)
    bench.score(0.0, complete=False, offer=offer)
    assert bench.outcomes[0].decision_id == offer.id
    assert lessons(bench) == []


@pytest.mark.parametrize("step_s", [5, 3600])
def test_a_step_of_the_wall_clock_is_charged_to_nobody_and_ends_nothing(bench, step_s):
    bench.ask()
    bench.reply("accept")
    bench.wait(4)
    bench.now_s += step_s
    for _ in range(4):
        bench.wait(0.5)
    assert bench.outcomes == []
    bench.score()
    assert [(o.lesson, round(o.duration_s)) for o in bench.outcomes] == [(0, 6)]


def withdraw(bench, name, rover="r1"):
    bench.selector.hear_score(Score(request_id=name, rover=rover, withdrawn=True))


def test_a_reset_of_the_clock_locks_no_robot_out_after_a_restart(bench):
    bench.wait(5000)
    for number in range(50):
        bench.ask(f"q{number}")
        withdraw(bench, f"q{number}")
    bench.wait(-5000)
    bench.recover("after the reset")
    bench.restart()
    assert bench.recover("after the restart").ending == "recovered"


def test_one_robots_task_names_cost_no_other_robot_and_withdrawn_ones_cost_nothing(bench):
    for number in range(120):
        bench.request(f"w{number}", task_type=f"withdrawn {number}")
        withdraw(bench, f"w{number}")
        bench.wait(1)
    assert bench.selector.state.difficulties == {}
    for number in range(100):
        bench.recover(f"q{number}", task_type=f"learned {number}")
    bench.restart()
    with pytest.raises(RefusedError, match="at most 100 task types"):
        bench.request("one more", task_type="new")
    assert bench.recover("its own", task_type="learned 7").lesson
    assert bench.recover("another's", rover="r2", task_type="new").lesson


@pytest.mark.parametrize("field", ["goal", "position"])
def test_a_place_that_is_on_no_map_is_refused(bench, field):
    with pytest.raises(RefusedError, match=r"over 1e\+08"):
        bench.request(**{field: (1e308, 0.0)})
