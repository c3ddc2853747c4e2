"""An operator answers for what they did, and for nothing that the stack or a robot did."""

import pytest

from assist_common.errors import RefusedError
from assist_common.records import Safety, Score, Stop
from assist_selector.journal import JournalWriteError
from assist_selector.roster import AWAY_S
from support.selector_bench import Bench, release, stop


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path, operators=["a"])
    bench.ask()
    return bench


def work(bench, seconds, safety=None):
    for _ in range(seconds * 2):
        if safety:
            bench.selector.stops.hear_safety(safety)
        bench.wait(0.5)
        bench.selector.pulse()


def stall(bench, seconds):
    """On waking, the heartbeats that waited are read after the first tick."""
    bench.selector.wake(seconds)
    bench.now_s += seconds
    bench.steady_s += seconds
    bench.selector.set_time(bench.now_s, bench.steady_s)
    bench.selector.expire()


def fill_disk(bench, seconds):
    database = bench.selector.journal._database
    database.execute("PRAGMA query_only = 1")
    with pytest.raises(JournalWriteError):
        bench.selector.pulse()
    bench.wait(seconds)
    database.execute("PRAGMA query_only = 0")
    bench.selector.thaw()


@pytest.mark.parametrize("outage", [stall, fill_disk, Bench.restart])
@pytest.mark.parametrize("seconds", [8, 2000])
def test_an_outage_of_the_selector_is_neither_charged_nor_learned(bench, outage, seconds):
    bench.reply("accept")
    work(bench, 4)
    outage(bench, seconds)
    bench.wait(0)
    work(bench, 5)
    bench.restart()
    work(bench, 1)
    bench.score()
    (outcome,) = bench.outcomes
    assert (outcome.ending, outcome.lesson, outcome.charged_s) == ("recovered", 0, 10)
    assert bench.recover("next").lesson == 1


def test_a_simulated_clock_that_jumps_just_after_a_stall_is_an_outage_too(bench):
    bench.reply("accept")
    bench.selector.wake(0)
    bench.wait(0)
    bench.now_s += 500
    bench.wait(0.125)
    work(bench, 2)
    bench.score()
    assert [(o.ending, o.charged_s) for o in bench.outcomes] == [("recovered", 2)]


def test_an_outage_runs_out_neither_an_offer_nor_a_wait(bench):
    bench.ask("waits")
    bench.restart(after_s=5000)
    work(bench, 1)
    assert [t.state for t in bench.board.tickets] == ["offered", "queued"]


def test_an_outage_after_the_hand_back_does_not_matter(bench):
    bench.reply("accept")
    work(bench, 4)
    bench.reply("finish")
    bench.restart(after_s=100)
    work(bench, 1)
    bench.score()
    assert [(o.lesson, o.charged_s) for o in bench.outcomes] == [(1, 4)]


WORKING = Safety(rover="r1", knows_stops=True)


@pytest.mark.parametrize(
    ("safety", "charged_s"),
    [
        (WORKING, 12),
        (Safety(rover="r1"), 2),
        (Safety(rover="r1", knows_stops=True, silent_s=4.0), 2),
        (None, 3),
    ],
)
def test_a_router_or_robot_that_is_out_is_not_charged(bench, safety, charged_s):
    bench.reply("accept")
    work(bench, 2, WORKING)
    work(bench, 10, safety)
    bench.score()
    assert [(o.charged_s, o.lesson) for o in bench.outcomes] == [(charged_s, charged_s == 12)]


@pytest.mark.parametrize(("owner", "charged_s"), [("supervisor", 2), ("a", 2)])
def test_time_under_anybodys_stop_is_not_charged(bench, owner, charged_s):
    bench.reply("accept")
    work(bench, 2)
    bench.selector.stops.hear_stop(Stop(owner=owner, rover="r1", number=1))
    work(bench, 10)
    bench.score()
    assert [o.charged_s for o in bench.outcomes] == [charged_s]


def test_a_robot_that_stays_out_does_not_hold_its_operator_for_ever(bench):
    bench.reply("accept")
    work(bench, 299, Safety(rover="r1"))
    assert bench.board.tickets[0].state == "leased"
    work(bench, 2, Safety(rover="r1"))
    assert bench.board.tickets[0].state == "scoring"


def test_one_absence_is_one_lesson_and_they_are_away_until_they_are_back(bench):
    work(bench, 20 + int(AWAY_S) - 1)
    assert len(bench.decisions) == 1
    work(bench, 21)
    assert [(o.ending, o.lesson) for o in bench.outcomes] == [("timeout", 1), ("timeout", 0)]
    for bench.present["a"] in (False, True):
        work(bench, 6)
    work(bench, 20)
    assert [o.lesson for o in bench.outcomes] == [1, 0, 2]


def test_a_restart_does_not_make_one_absence_two(bench):
    work(bench, 20)
    bench.restart()
    work(bench, 31)
    assert [o.lesson for o in bench.outcomes[-1:]] == [0]


@pytest.mark.parametrize("declining", [False, True])
def test_asking_and_withdrawing_in_a_loop_makes_few_offers_and_is_then_refused(bench, declining):
    def withdraw(name):
        if declining:
            bench.reply("decline")
        bench.selector.hear_score(Score(request_id=name, rover="r1", withdrawn=True))

    withdraw("q")
    with pytest.raises(RefusedError, match="50 requests within 5 s"):
        for number in range(100):
            bench.ask(f"loop{number}")
            bench.wait(0.06)
            withdraw(f"loop{number}")
    assert len(bench.decisions) == 3
    bench.wait(5)
    bench.ask("real")
    assert "keeps withdrawing" in bench.board.tickets[0].note
    bench.wait(25)
    assert bench.decisions[-1].request_id == "real"


def test_a_score_for_an_earlier_lease_is_not_given_to_the_next(bench):
    bench.reply("accept")
    first = bench.decisions[0]
    stop(bench.selector)
    release(bench.selector)
    bench.wait(10)
    bench.reply("accept")
    bench.score(offer=first)
    assert [o.ending for o in bench.outcomes] == ["revoked"]
    assert bench.board.tickets[0].state == "leased"


def test_a_stall_does_not_lose_an_operator_whose_heartbeats_are_still_unread(bench):
    bench.present = {}
    bench.selector.wake(8)
    bench.wait(8)
    bench.wait(0.5)
    bench.wait(0.5)
    assert not bench.outcomes


@pytest.mark.parametrize("score", [0.0, 1.0])
def test_a_frozen_selector_takes_no_score(bench, score):
    bench.reply("accept")
    bench.selector.frozen = True
    bench.score(score)
    assert not bench.outcomes


def test_a_frozen_selector_takes_no_request_and_makes_no_offer(tmp_path):
    bench = Bench(tmp_path, rovers=["r1", "r2"])
    bench.request("early", "r1")
    bench.selector.frozen = True
    bench.ask("late", "r2")
    assert [(t.request.id, t.state) for t in bench.board.tickets] == [("early", "queued")]


def test_a_stop_holds_the_clock_of_a_lease_and_of_an_offer(tmp_path):
    bench = Bench(tmp_path, rovers=["r1", "r2"])
    bench.ask("offered", "r1")
    bench.ask("leased", "r2")
    bench.reply("accept")
    before = [ticket.deadline_s for ticket in bench.board.tickets]
    for rover in ("r1", "r2"):
        stop(bench.selector, rover)
    work(bench, 4)
    after = [ticket.deadline_s for ticket in bench.board.tickets]
    assert after == [before[0] + 4, before[1] + 4]
