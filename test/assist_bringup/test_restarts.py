import signal

import pytest

from assist_bringup.processes.process_list import Life, Process
from assist_bringup.processes.restarts import (
    HOPELESS,
    MAX_CRASHES,
    WINDOW_S,
    RestartRules,
    judge_world,
)


def node(life=Life.RESTARTED):
    return Process(name="one", part="part", node="selector", life=life)


@pytest.mark.parametrize(
    ("life", "code", "restart", "status"),
    [
        (Life.RESTARTED, 0, True, None),
        (Life.RESTARTED, 1, True, None),
        (Life.RESTARTED, 2, False, 2),
        (Life.RESTARTED, HOPELESS, False, 1),
        (Life.VITAL, 0, False, 1),
        (Life.JUDGE, 0, False, 0),
        (Life.JUDGE, 1, False, 1),
        (Life.JUDGE, -signal.SIGKILL, False, 1),
        (Life.WINDOW, 0, False, 0),
        (Life.WINDOW, -signal.SIGSEGV, True, None),
        (Life.OPTIONAL, 1, False, None),
    ],
)
def test_what_an_exit_means(life, code, restart, status):
    response = RestartRules().judge(node(life), code, 0.0)
    assert (response.restart, response.status) == (restart, status)


def test_a_crash_loop_ends_the_run_but_rare_crashes_do_not():
    rules = RestartRules()
    assert all(rules.judge(node(), 1, n * WINDOW_S).restart for n in range(50))
    statuses = [rules.judge(node(), 1, 1e6 + n).status for n in range(MAX_CRASHES)]
    assert statuses == [None] * (MAX_CRASHES - 1) + [1]


def test_a_hundred_kills_are_forgiven_but_not_endless_ones():
    rules = RestartRules()
    restarts = [rules.judge(node(), -signal.SIGKILL, 0.0).restart for _ in range(200)]
    assert all(restarts[:100])
    assert not restarts[-1]


def test_a_world_that_did_not_load_ends_the_run():
    assert judge_world("[Err] [Server.cc:472] Falling back on worlds/empty.world\n").status == 1
    assert judge_world("[Msg] Loading world file\n").status is None
