"""A path frees its operator, and comes back to them if it fails."""

import math

import pytest

from assist_common.errors import RefusedError
from assist_common.records import DrawnPath, Reply
from assist_selector.client.asker import Asker
from support.selector_bench import Bench, release, stop

MODES = ("path", "drive")


@pytest.fixture
def bench(tmp_path):
    """The one operator has taken 2 s to accept, and 6 s more to send a path."""
    bench = Bench(tmp_path, operators=["a"], rovers=["r1", "r2"])
    bench.ask("q", modes=MODES)
    bench.wait(2)
    bench.reply("accept")
    bench.wait(6)
    bench.send_path()
    return bench


def states(bench):
    return {ticket.request.id: ticket.state for ticket in bench.board.tickets}


def test_the_operator_takes_the_next_request_and_is_charged_only_their_own_time(bench):
    first = bench.decisions[0]
    bench.ask("next", "r2")
    assert states(bench) == {"q": "following", "next": "offered"}
    bench.reply("accept")
    bench.follow(40, first)
    bench.score(offer=first)
    (outcome,) = bench.outcomes
    assert (outcome.duration_s, outcome.free_s, outcome.charged_s) == (48, 40, 8)
    assert (outcome.mode, outcome.lesson) == ("path", 1)
    assert states(bench) == {"next": "leased"}


def test_a_failed_path_waits_for_its_busy_operator_and_then_comes_before_the_queue(bench):
    first = bench.decisions[0]
    bench.ask("next", "r2")
    bench.reply("accept")
    bench.follow(10, first, "failed", reason="a rock is in the way")
    bench.ask("third", "r2")
    bench.wait(4)
    assert states(bench) == {"q": "returned", "next": "leased", "third": "queued"}
    bench.score()
    assert states(bench) == {"q": "leased", "third": "queued"}
    ticket = bench.board.tickets[0]
    assert (ticket.lease_id, ticket.note) == (first.id, "a rock is in the way")
    assert ticket.path.points and ticket.deadline_s == bench.now_s + 150 - 6
    bench.wait(3)
    bench.send_path(first, number=2)
    bench.follow(5, first, number=2)
    bench.score(offer=first)
    assert (bench.outcomes[-1].charged_s, bench.outcomes[-1].free_s) == (11, 19)


def test_late_repeats_of_a_path_and_its_reports_change_nothing(bench):
    bench.reply("cancel_path", number=1)
    assert states(bench) == {"q": "leased"}
    bench.send_path(number=1)
    assert states(bench) == {"q": "leased"}
    bench.send_path(number=2)
    bench.reply("cancel_path", number=1)
    bench.reply("accept")
    bench.follow(1, state="failed", number=1)
    bench.follow(1, state="failed", number=2, rover="r2")
    assert states(bench) == {"q": "following"}


def test_the_end_of_a_path_hands_back_or_returns_as_the_operator_chose(bench):
    bench.follow(5, state="arrived")
    assert states(bench) == {"q": "leased"}
    bench.send_path(number=2, hand_back=True)
    bench.follow(5, state="arrived", number=2)
    bench.ask("next", "r2")
    assert states(bench) == {"q": "scoring", "next": "offered"}
    bench.wait(3)
    bench.score(offer=bench.decisions[0])
    assert (bench.outcomes[-1].duration_s, bench.outcomes[-1].charged_s) == (18, 8)


def test_a_path_outlasts_the_leases_limit_and_its_operators_console(bench):
    bench.present.clear()
    bench.follow(200)
    assert states(bench) == {"q": "following"}
    bench.follow(1, state="failed")
    assert [(o.ending, o.final, o.lesson) for o in bench.outcomes] == [("lost", False, 0)]


def test_a_path_of_which_the_robot_says_nothing_comes_back_and_teaches_nothing(bench):
    for _ in range(7):
        bench.wait(1)
    (ticket,) = bench.board.tickets
    assert (ticket.state, ticket.note) == ("leased", "the robot has sent no word of the path")
    bench.score()
    assert bench.outcomes[-1].lesson == 0


def test_stop_all_revokes_a_path(bench):
    stop(bench.selector)
    assert bench.outcomes[-1].ending == "revoked"
    release(bench.selector)
    bench.wait(11)
    (ticket,) = bench.board.tickets
    assert (ticket.state, ticket.number, ticket.path) == ("offered", 0, DrawnPath())


def test_a_restart_keeps_a_running_path_and_its_times(bench):
    bench.follow(4)
    before = bench.board.tickets
    bench.selector.pulse()
    bench.restart()
    assert bench.board.tickets == before
    bench.restart(after_s=60)
    bench.follow(3)
    bench.score()
    assert bench.outcomes[-1].charged_s == pytest.approx(8)


def test_the_latest_patches_reach_a_robot_that_scores_later(tmp_path):
    bench = Bench(tmp_path)
    bench.ask(modes=MODES, scores_later=True)
    asker = Asker(bench.board.tickets[0].request, lambda record: None)
    bench.send_path(keep_out=(1.0, 2.0, 0.5))
    bench.follow(1, state="failed")
    bench.reply("retry", keep_out=(4.0, 4.0, 1.0))
    (reply,) = (entry for entry in bench.heard if isinstance(entry, Reply))
    asker.hear(reply)
    assert reply.keep_out == (4, 4, 1) and asker.result.ending == "finished"


def test_a_paths_patches_are_on_the_outcome_when_the_robot_ends_the_lease(tmp_path):
    bench = Bench(tmp_path)
    bench.ask(modes=MODES)
    bench.send_path(keep_out=(1.0, 2.0, 0.5))
    bench.score()
    assert bench.outcomes[0].reply.keep_out == (1, 2, 0.5)


def test_a_retry_closes_the_request_unscored(bench):
    bench.reply("retry")
    (outcome,) = bench.outcomes
    assert (outcome.ending, outcome.final, outcome.lesson) == ("unscored", True, 0)
    assert outcome.reply.answer == "retry"


@pytest.mark.parametrize(
    "fields",
    [
        {"path": DrawnPath(points=(0.0,) * 66)},
        {"path": DrawnPath(points=(math.nan, 0.0))},
        {"path": DrawnPath(points=(1.0, 0.0), heading=(math.inf,))},
        {"keep_out": (1.0, 2.0)},
    ],
)
def test_a_bad_path_is_refused_and_the_lease_stays(bench, fields):
    bench.reply("cancel_path", number=1)
    with pytest.raises(RefusedError):
        bench.reply("path", number=2, **fields)
    assert states(bench) == {"q": "leased"}
