"""The selector's part in stops and pauses, case by case."""

import pytest

from assist_common.errors import RefusedError
from assist_common.records import Order, Release, Safety, Stop
from assist_selector.journal import FILE_NAME, read_journal
from support.selector_bench import Bench

STOP = Stop(stamp_s=1.0, owner="a", rover="r1", origin="panel", number=1)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, rovers=("r1", "r2", "r3"))


def order(bench, action, **fields):
    bench.selector.hear_order(Order(action=action, **fields))


def releases(bench):
    return [e for e in read_journal(bench.folder / FILE_NAME) if isinstance(e, Release)]


def test_a_routers_start_is_answered_once_the_selector_has_had_time_to_hear_of_stops(bench):
    orders = bench.selector.orders
    orders.hear_safety(Safety(rover="r1", start_id="new"))
    assert (orders.answer_due, orders.stops().answered) == (False, ())
    bench.wait(1.6)
    orders.hear_safety(Safety(rover="r2", start_id="old", knows_stops=True))
    assert not orders.answer_due
    orders.hear_safety(Safety(rover="r1", start_id="new"))
    assert (orders.answer_due, orders.stops().answered, orders.answer_due) == (
        True,
        ("new",),
        False,
    )


def test_a_stop_and_a_release_that_only_a_router_heard_are_stored_once(bench):
    bench.selector.orders.hear_safety(Safety(rover="r1", stops=(STOP,)))
    bench.restart()
    assert bench.board.halted == ("r1",)
    bench.selector.orders.hear_safety(Safety(rover="r1", lifted=(STOP,)))
    bench.restart()
    assert bench.board.halted == ()
    bench.selector.orders.hear_release(Release(sender="a", stops=(STOP,)))
    assert len(releases(bench)) == 1


def test_resuming_one_rover_leaves_the_others_stopped(bench):
    order(bench, "stop")
    order(bench, "stop", rover="r2")
    order(bench, "resume", rover="r1")
    bench.restart()
    assert bench.board.halted == ("r2", "r3")
    order(bench, "resume", rover="r3")
    assert bench.board.halted == ("r2",)
    order(bench, "resume")
    assert bench.board.halted == ()
    assert {release.sender for release in releases(bench)} == {"supervisor"}


def test_unpausing_lifts_no_stop_and_resuming_one_rover_no_pause(bench):
    order(bench, "pause")
    order(bench, "stop", rover="r1")
    order(bench, "resume", rover="r2")
    assert bench.board.paused
    assert [type(e) for e in bench.selector.journal.latest(2)] == [Order, Stop]
    order(bench, "unpause")
    assert (bench.board.paused, bench.board.halted) == (False, ("r1",))


@pytest.mark.parametrize(
    ("fields", "objection"),
    [
        ({"sender": "b"}, "unpause by b: an operator cannot"),
        ({"stamp_s": 99.0}, "unpause by supervisor: it was made before"),
        ({"sender": "a"}, ""),
        ({"sender": "supervisor", "stamp_s": 101.0}, ""),
    ],
)
def test_a_pause_is_lifted_by_its_owner_or_the_supervisor_afterwards(bench, fields, objection):
    order(bench, "pause", sender="a", stamp_s=100.0)
    if objection:
        with pytest.raises(RefusedError, match=objection):
            order(bench, "unpause", **fields)
    else:
        order(bench, "unpause", **fields)
    assert bench.board.paused == bool(objection)


def test_time_under_a_stop_does_not_run_out_that_rovers_request_alone(bench):
    bench.present = {}
    bench.wait(10)
    bench.ask("held", "r1")
    bench.ask("free", "r2")
    order(bench, "stop", rover="r1")
    bench.wait(800)
    order(bench, "resume", rover="r1")
    bench.wait(101)
    (outcome,) = bench.outcomes
    assert (outcome.id, outcome.request_id, outcome.score) == (1, "free", 0)
    assert (outcome.ending, outcome.duration_s) == ("expired", 901)


def test_stop_all_leaves_a_finished_recovery_to_be_scored(bench):
    bench.ask()
    bench.reply("accept")
    bench.reply("finish")
    order(bench, "stop")
    with pytest.raises(RefusedError, match="it has ended"):
        order(bench, "reassign", request_id="q", operator="b")
    bench.score(0.0, complete=False)
    (outcome,) = bench.outcomes
    assert (outcome.ending, outcome.pickup_s) == ("incomplete", 0)
    assert bench.selector.state.team[outcome.operator].recoveries == 1


def test_a_request_is_reassigned_only_to_a_free_operator_and_a_rover_with_no_helper(tmp_path):
    bench = Bench(tmp_path, operators=("a", "b", "c"), rovers=("r1", "r2"))
    bench.ask("one", "r1")
    bench.ask("two", "r2")
    bench.ask("three", "r2")
    first, second = (decision.operator for decision in bench.decisions)
    (free,) = {"a", "b", "c"} - {first, second}
    for name, operator, why in (
        ("one", second, "busy"),
        ("three", free, "being helped"),
        ("gone", free, "it has ended"),
    ):
        with pytest.raises(RefusedError, match=why):
            order(bench, "reassign", request_id=name, operator=operator)
    order(bench, "reassign", request_id="one", operator=free)
    assert (bench.decisions[-1].operator, bench.decisions[-1].why) == (
        free,
        "reassigned by hand by the supervisor",
    )


def test_a_welcome_that_was_taken_back_is_given_again(tmp_path):
    bench = Bench(tmp_path, operators=("you", {"id": "sim", "simulated": {}}))
    bench.ask("first")
    bench.selector.hear_order(Order(action="reassign", request_id="first", operator="sim"))
    bench.reply("accept")
    bench.score()
    bench.ask("second")
    assert [d.method for d in bench.decisions] == ["welcome", "override", "welcome"]
