"""The selector's part in stops and pauses, case by case."""

from dataclasses import replace

import pytest

from assist_common.errors import RefusedError
from assist_common.records import Instruction, Release, Reply, Safety, Stop
from assist_selector.journal import FILE_NAME, JournalWriteError, read_journal
from assist_selector.stored_stops import carry_over
from support.selector_bench import Bench, release, stop

STOP = Stop(stamp_s=1.0, owner="a", rover="r1", origin="panel", number=1)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, rovers=("r1", "r2", "r3"))


def order(bench, action, **fields):
    bench.selector.hear_instruction(Instruction(action=action, **fields))


def releases(bench):
    return [e for e in read_journal(bench.folder / FILE_NAME) if isinstance(e, Release)]


def held(bench):
    return [(s.rover, s.cause, s.reason) for s in bench.selector.stops.listing().stops]


def test_a_routers_start_is_answered_once_the_selector_has_had_time_to_hear_of_stops(bench):
    keeper = bench.selector.stops
    keeper.hear_safety(Safety(rover="r1", nonce="new"))
    assert (keeper.answer_due, keeper.listing().answered) == (False, ())
    keeper.hear_safety(Safety(rover="r2", nonce="old", knows_stops=True, selector_id="the last"))
    assert (keeper.answer_due, keeper.listing().answered) == (True, ("old",))
    bench.wait(1.6)
    keeper.hear_safety(Safety(rover="r2", knows_stops=True, selector_id=keeper.selector_id))
    assert not keeper.answer_due
    keeper.hear_safety(Safety(rover="r1", nonce="new"))
    assert (keeper.answer_due, keeper.listing().answered) == (True, ("new",))


def test_a_stop_that_only_a_router_heard_is_stored_and_lifted_once(bench):
    bench.selector.stops.hear_safety(Safety(rover="r1", stops=(STOP,)))
    bench.restart()
    assert bench.board.halted == ("r1",)
    for _ in range(2):
        bench.selector.stops.hear_release(Release(sender="a", stops=(STOP,)))
        bench.restart()
        bench.selector.stops.hear_safety(Safety(rover="r1", stops=(STOP,)))
        assert (bench.board.halted, bench.selector.stops.listing().lifted) == ((), (STOP,))
    assert len(releases(bench)) == 1


def test_the_plainest_stop_and_release_work_every_time(bench):
    plain = Stop(rover="r1")
    for _ in range(3):
        for _ in range(2):  # Once reliably, and once best effort.
            bench.selector.stops.hear_stop(plain)
        assert bench.board.halted == ("r1",)
        bench.selector.stops.hear_release(Release(stops=(plain,)))
        assert bench.board.halted == ()
    assert sum(isinstance(e, Stop) for e in read_journal(bench.folder / FILE_NAME)) == 3


def test_a_plain_release_that_a_later_stop_overtook_does_not_lift_it(bench):
    plain = Stop(owner="plc", rover="r1")
    bench.selector.stops.hear_stop(plain)
    bench.wait(60)
    bench.selector.stops.hear_stop(plain)
    with pytest.raises(RefusedError, match="so it stays"):
        bench.selector.stops.hear_release(Release(sender="plc", stops=(plain,)))
    bench.wait(0.5)
    bench.selector.stops.hear_release(Release(sender="plc", stops=(plain,)))
    assert bench.board.halted == ()


@pytest.mark.parametrize(
    ("message", "why"),
    [
        (Stop(rover="r11"), "no robot 'r11'; did you mean r1"),
        (replace(STOP, origin="spent"), "has been lifted. To stop again"),
        (Release(), "must name"),
        (Release(sender="b", stops=(STOP,)), "'b' cannot lift a stop by 'a'"),
        (Release(stops=(STOP,)), "'' cannot lift"),
        (Instruction(action="resume"), "publish a Stop"),
    ],
)
def test_what_is_refused_says_why_and_changes_nothing(bench, message, why):
    keeper = bench.selector.stops
    keeper.hear_stop(STOP)
    keeper.hear_release(Release(sender="a", stops=(replace(STOP, origin="spent"),)))
    hear = {Stop: keeper.hear_stop, Release: keeper.hear_release}
    with pytest.raises(RefusedError, match=why):
        hear.get(type(message), bench.selector.hear_instruction)(message)
    assert held(bench) == [("r1", "pressed", "")]


def test_lifting_stop_all_or_a_pause_leaves_every_other_stop(bench):
    stop(bench.selector, "r2")
    stop(bench.selector)
    order(bench, "pause")
    release(bench.selector, "")
    assert (bench.board.paused, bench.board.halted) == (True, ("r2",))
    order(bench, "unpause")
    bench.restart()
    assert (bench.board.paused, bench.board.halted) == (False, ("r2",))


def test_a_call_for_someone_on_site_keeps_its_note_through_a_restart_and_a_move(bench, tmp_path):
    bench.ask()
    offer = bench.decisions[0]
    call = Reply(operator=offer.operator, lease_id=offer.id, answer="on_site", note="a strap")
    bench.selector.hear_reply(call)
    for number in range(140):
        bench.recover(f"q{number}", rover="r2")
    bench.restart()
    assert held(bench) == [("r1", "on_site", "a strap")]
    (new := tmp_path / "new").mkdir()
    mission = replace(bench.mission, policy="random", start_from=bench.folder)
    carry_over(mission, new)
    assert held(Bench(new, mission)) == [("r1", "on_site", "a strap")]


def test_a_stop_that_the_journal_could_not_take_outlives_the_selector(bench):
    bench.selector.journal._database.execute("PRAGMA query_only = 1")
    with pytest.raises(JournalWriteError):
        bench.selector.stops.hear_stop(Stop(rover="r3", reason="smoke"))
    bench.restart()
    assert held(bench) == [("r3", "pressed", "smoke")]
    assert [e.reason for e in bench.selector.journal.latest(1)] == ["smoke"]


def test_a_robot_whose_request_expired_is_held_unless_it_opted_out(tmp_path):
    bench = Bench(tmp_path, rovers=["r1", {"id": "r2", "on_expiry": "resume"}])
    bench.present = {}
    bench.wait(10)
    bench.ask("one", "r1", reason="blocked")
    bench.ask("two", "r2")
    bench.wait(900)
    assert held(bench) == [("r1", "expired", "Nobody took its request in time: blocked")]


@pytest.mark.parametrize(
    ("fields", "objection"),
    [
        ({"sender": "b"}, "b cannot end a pause"),
        ({"stamp_s": 99.0}, "was made before the pause"),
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
    stop(bench.selector, "r1")
    bench.wait(800)
    release(bench.selector, "r1")
    bench.wait(101)
    (outcome,) = bench.outcomes
    assert (outcome.id, outcome.request_id, outcome.score) == (1, "free", 0)
    assert (outcome.ending, outcome.duration_s) == ("expired", 901)


def test_stop_all_leaves_a_finished_recovery_to_be_scored(bench):
    bench.ask()
    bench.reply("accept")
    bench.reply("finish")
    stop(bench.selector)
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
    bench.selector.hear_instruction(
        Instruction(action="reassign", request_id="first", operator="sim")
    )
    bench.reply("accept")
    bench.score()
    bench.ask("second")
    assert [d.method for d in bench.decisions] == ["welcome", "override", "welcome"]
