"""A journal with modes, paths that failed, and control that was taken. Do not change it."""

from assist_selector.by_mode import costs_by_mode
from assist_server.runs.log import read_run
from assist_study.replay.reproduce import reproduce
from support.samples import sample
from support.selector_bench import Bench


def test_its_choices_of_operator_and_mode_are_made_again(tmp_path):
    log = read_run(sample("modes_1", tmp_path / "run"))
    assert reproduce(log).reproduced == 15
    path = costs_by_mode(log.offers())[-1]
    assert (path.mode, path.switched_to) == ("path", 1) and path.human_s < path.downtime_s / 2


def test_a_selector_takes_up_its_running_path(tmp_path):
    bench = Bench(
        sample("modes_1", tmp_path / "run"),
        policy="adaptive",
        sites=[{"id": "north"}],
        rovers=[{"id": name, "site": "north"} for name in ("r1", "r2")],
        start_s=1000.0,
    )
    (ticket,) = bench.board.tickets
    assert (ticket.state, ticket.request.opened_by, ticket.number) == ("following", "Ada", 1)
    assert ticket.path.points == (1, 0) and bench.selector.state.lessons == 14
