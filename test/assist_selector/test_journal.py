import sqlite3

import pytest

from assist_common.errors import InputError
from assist_common.records import Outcome
from assist_selector.journal import FILE_NAME, JournalWriteError, read_journal
from assist_selector.policies.base import Situation
from assist_selector.prior import lessons_from
from assist_selector.startup import open_selector
from support.selector_bench import Bench, make_mission, stop


@pytest.fixture
def run(tmp_path):
    bench = Bench(tmp_path)
    for number in range(5):
        bench.recover(f"q{number}", seconds=5 + number)
    return bench


def test_a_changed_digit_is_noticed_where_it_is_read(run):
    run.selector.journal.close()
    path = run.folder / FILE_NAME
    damaged = path.read_bytes().replace(b'"duration_s":8.0', b'"duration_s":2.0')
    path.write_bytes(damaged)
    outcomes = []
    with pytest.raises(InputError, match="damaged"):
        for entry in read_journal(path):
            outcomes += [entry] * isinstance(entry, Outcome)
    assert outcomes == run.outcomes[:3]


def test_another_kind_of_file_and_a_newer_format_are_refused(tmp_path):
    path = tmp_path / FILE_NAME
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(InputError, match="newer"):
        list(read_journal(path))
    path.write_text("not a database, " * 20)
    with pytest.raises(InputError, match="damaged"):
        list(read_journal(path))


def test_the_journal_of_another_mission_is_refused(run):
    for other in (make_mission(seed=5), make_mission(operators=["x"])):
        with pytest.raises(InputError, match="another mission"):
            open_selector(other, run.folder, print)


def test_on_a_full_disk_nothing_is_announced_but_a_stop_holds(run):
    database = run.selector.journal._database
    database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(JournalWriteError, match="full"):
        for number in range(100):
            run.recover(f"late{number}")
    stored = set(map(repr, read_journal(run.folder / FILE_NAME)))
    assert set(map(repr, run.heard)) <= stored
    assert run.board.halted == ("r1",)
    database.execute("PRAGMA query_only = 1")
    with pytest.raises(JournalWriteError):
        stop(run.selector, "r1")
    database.execute("PRAGMA query_only = 0")
    database.execute("PRAGMA max_page_count = 100000")
    run.selector.thaw()
    run.restart()
    assert (run.board.halted, run.board.paused) == (("r1",), False)


def test_a_run_can_start_from_an_earlier_one_which_may_then_go(run, tmp_path):
    later = tmp_path / "later"
    later.mkdir()
    open_selector(run.mission, later, print, lambda: lessons_from(run.folder)).journal.close()
    reopened = open_selector(run.mission, later, print)
    situation = Situation("navigation", 0.0, {"a": {}, "b": {}})
    expected = run.selector.state.policy.appraise(situation).estimates
    assert list(reopened.state.policy.appraise(situation).estimates) == list(expected)
    assert len(lessons_from(later)) == 5
