import signal

import pytest

from assist_bringup.processes.process_list import Life, Process
from assist_bringup.processes.restarts import (
    HOPELESS,
    MAX_CRASHES,
    MAX_DELAY_S,
    WINDOW_S,
    RestartRules,
    world_fault,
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
        (Life.DECISIVE, 0, False, 0),
        (Life.DECISIVE, 1, False, 1),
        (Life.DECISIVE, -signal.SIGKILL, True, None),
        (Life.WINDOW, 0, False, 0),
        (Life.WINDOW, -signal.SIGSEGV, True, None),
        (Life.OPTIONAL, 1, False, None),
    ],
)
def test_what_an_exit_means(life, code, restart, status):
    reaction = RestartRules().after_exit(node(life), code, 0.0)
    assert (reaction.restart, reaction.status) == (restart, status)


def test_a_crash_loop_ends_the_run_but_rare_crashes_do_not():
    rules = RestartRules()
    assert all(rules.after_exit(node(), 1, n * WINDOW_S).restart for n in range(50))
    statuses = [rules.after_exit(node(), 1, 1e6 + n).status for n in range(MAX_CRASHES)]
    assert statuses == [None] * (MAX_CRASHES - 1) + [1]


def test_a_hundred_kills_are_forgiven_but_not_endless_ones():
    rules = RestartRules()
    restarts = [rules.after_exit(node(), -signal.SIGKILL, 0.0).restart for _ in range(200)]
    assert all(restarts[:100])
    assert not restarts[-1]


@pytest.mark.parametrize("life", [Life.RESTARTED, Life.VITAL, Life.DECISIVE])
@pytest.mark.parametrize("code", [1, 2, HOPELESS, -signal.SIGSEGV])
def test_a_service_backs_off_and_never_gives_up(life, code):
    rules = RestartRules(service=True)
    reactions = [rules.after_exit(node(life), code, 0.0) for _ in range(2000)]
    assert all(reaction.restart and reaction.status is None for reaction in reactions)
    assert [r.delay_s for r in reactions[:4]] == [0, 1, 2, 4]
    assert reactions[-1].delay_s == MAX_DELAY_S
    assert rules.after_exit(node(life), code, 2 * WINDOW_S).delay_s == 0


def test_a_world_that_did_not_load_ends_the_run():
    assert world_fault("[Err] [Server.cc:472] Falling back on worlds/empty.world\n")
    assert not world_fault("[Msg] Loading world file\n")
