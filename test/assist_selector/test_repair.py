"""A journal that is damaged, cut short or gone, as the selector and the readers meet it."""

import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rosbags", reason="reading bags needs rosbags")

from assist_common.records import Decision, Instruction, Outcome, RunInfo
from assist_selector import repair, snapshot, startup
from assist_selector.journal import FILE_NAME, JournalDamagedError, read_journal
from assist_selector.lessons import lessons_of_run
from assist_selector.policies.base import Situation
from assist_selector.prior import lessons_from
from assist_selector.upkeep import Upkeep
from assist_server.runs.log import read_run
from assist_study.replay.reproduce import reproduce
from support.foreign_bags import published, write_bag
from support.samples import sample
from support.scripted_runs import scripted_run
from support.selector_bench import Bench, stop

NOTHING_LEARNED_IS_LOST = "Lost: 0 offers, 0 outcomes|Nothing is lost"
PROBE = Situation("navigation", 0.0, {"a": {}, "b": {}})


def upkeep_of(bench):
    upkeep = Upkeep(bench.selector, service=True, complain=pytest.fail)
    upkeep.each_second()
    upkeep.checker.join()
    return upkeep


def record(folder):
    (folder / "bags").mkdir()
    write_bag(folder / "bags" / "000001", published(folder))


@pytest.fixture
def used(tmp_path):
    """Twelve recoveries, with a snapshot, a mark and a bag."""
    bench = Bench(tmp_path)
    for number in range(12):
        bench.recover(f"q{number}", seconds=5 + number)
    upkeep_of(bench)
    snapshot.write_snapshot(tmp_path, bench.selector.state, bench.selector.journal.mark())
    record(tmp_path)
    return bench


def flip_a_bit(path):
    content = path.read_bytes()
    assert b'"duration_s":6.0' in content
    path.write_bytes(content.replace(b'"duration_s":6.0', b'"duration_s":7.0'))


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-4096]),
    "overwritten": lambda path: path.write_text("not a database, " * 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_lost_journal_is_rebuilt_from_the_bags_with_an_alarm_that_stays(used, damage):
    estimates, lessons = used.selector.state.policy.appraise(PROBE), lessons_from(used.folder)
    used.selector.journal.close()
    DAMAGE[damage](used.folder / FILE_NAME)
    warnings = []
    assert lessons_from(used.folder, warnings.append) == lessons
    assert re.search(NOTHING_LEARNED_IS_LOST, warnings[0])
    for _ in range(2):
        used.restart()
        assert re.search(NOTHING_LEARNED_IS_LOST, used.board.damage)
    assert (used.board.recoveries, used.selector.state.policy.appraise(PROBE)) == (12, estimates)
    assert used.recover("next").id > 12
    assert "had to rebuild" in read_run(used.folder).notes[0]
    (aside,) = used.folder.glob(f"{repair.ASIDE}*")
    shutil.rmtree(aside)
    upkeep_of(used)
    assert used.board.damage == ""


def test_without_bags_the_loss_is_counted_and_ids_a_pause_and_stops_go_on(used):
    used.selector.stops.read_files()
    stop(used.selector, "r1")
    used.selector.hear_instruction(Instruction(action="pause"))
    upkeep_of(used)
    used.selector.journal.close()
    shutil.rmtree(used.folder / "bags")
    (used.folder / FILE_NAME).unlink()
    used.restart()
    used.selector.stops.read_files()
    assert "Lost: 12 offers, 12 outcomes" in used.board.damage
    assert (used.board.paused, used.board.halted) == (True, ("r1",))
    assert min(used.selector.state.decisions, used.selector.state.outcomes) > 12


def test_a_flipped_bit_behind_the_snapshot_is_found_in_the_background(used, monkeypatch):
    monkeypatch.setattr(startup, "REPEATED", 8)
    used.selector.journal.close()
    flip_a_bit(path := used.folder / FILE_NAME)
    damaged = path.read_bytes()
    log = read_run(used.folder)
    assert (len(log.recoveries()), log.incomplete) == (12, False)
    assert "and 1 outcome. Nothing is lost" in log.notes[0]
    used.restart()
    assert used.board.damage == ""
    upkeep = upkeep_of(used)
    with pytest.raises(JournalDamagedError, match="checksum") as found:
        upkeep.each_second()
    upkeep.give_up(found.value)
    used.restart()
    assert "Nothing is lost" in used.board.damage
    assert next(used.folder.glob(f"{repair.ASIDE}*/{FILE_NAME}")).read_bytes() == damaged
    assert used.recover("next").id == 13
    assert reproduce(read_run(used.folder)).reproduced == 13


def test_a_lost_outcome_costs_one_lesson_and_its_request_is_not_offered_again(used):
    used.selector.journal.close()
    shutil.rmtree(used.folder / "bags")
    (used.folder / snapshot.FILE_NAME).unlink()
    flip_a_bit(used.folder / FILE_NAME)
    assert read_run(used.folder).incomplete
    used.restart()
    assert "Lost: 0 offers, 1 outcome and 0 of the other" in used.board.damage
    assert (used.board.recoveries, used.board.tickets) == (11, ())
    used.recover("next")
    again = reproduce(read_run(used.folder))
    assert (again.not_recomputed, again.reproduced) == (12, 1)


def test_a_journal_deleted_while_in_use_loses_nothing(used):
    shutil.rmtree(used.folder / "bags")
    upkeep = upkeep_of(used)
    used.recover("last")
    (used.folder / FILE_NAME).unlink()
    with pytest.raises(JournalDamagedError, match="deleted") as found:
        upkeep.each_second()
    upkeep.give_up(found.value)
    used.restart()
    assert (used.board.recoveries, "Nothing is lost" in used.board.damage) == (13, True)


def test_damage_that_only_use_shows_is_repaired_at_the_next_start(used):
    used.selector.journal._database.execute("ALTER TABLE pulse RENAME now_s TO nov_s")
    with pytest.raises(JournalDamagedError) as found:
        used.selector.journal.pulse_s()
    Upkeep(used.selector, service=True, complain=pytest.fail).give_up(found.value)
    used.restart()
    assert used.selector.journal.pulse_s() == 0
    used.restart()
    assert len(list(used.folder.glob(f"{repair.ASIDE}*"))) == 1


def test_an_old_copy_put_back_is_brought_up_to_date(tmp_path):
    bench = Bench(tmp_path)
    bench.recover("first")
    upkeep_of(bench)
    old = (tmp_path / FILE_NAME).read_bytes()
    bench.recover("second")
    upkeep_of(bench)
    record(tmp_path)
    bench.selector.journal.close()
    (tmp_path / FILE_NAME).write_bytes(old)
    bench.restart()
    assert (bench.board.recoveries, "after 5 of its 9" in bench.board.damage) == (2, True)


def test_a_live_journal_copied_alone_is_whole_or_says_that_it_is_not(tmp_path):
    (copy := tmp_path / "copy").mkdir()
    bench = Bench(tmp_path)
    bench.recover("q")
    shutil.copy(tmp_path / FILE_NAME, copy)
    log = read_run(copy)
    assert log.incomplete and "without its -wal file" in log.notes[0]
    upkeep_of(bench)
    shutil.copy(tmp_path / FILE_NAME, copy)
    assert (len(read_run(copy).recoveries()), read_run(copy).notes) == (1, [])


def test_the_last_releases_service_is_recovered_from_its_own_bags(tmp_path):
    folder = sample("v3_service", tmp_path / "service")
    whole = read_run(folder)
    (folder / FILE_NAME).unlink()
    found = read_run(folder)
    assert found.requests.keys() == whole.requests.keys() - {
        ("cart", "r5")
    }  # It was never offered.
    assert found.accepted_s.keys() == whole.accepted_s.keys()
    for before, after in zip(whole.outcomes.values(), found.outcomes.values(), strict=True):
        assert replace(after, stamp_s=before.stamp_s) == before
    assert found.incomplete and "lost uncounted" in found.notes[0]


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_missing_from_journal_and_bag_the_rest_is_kept_in_order(tmp_path, seed):
    rng, run = np.random.default_rng(seed), tmp_path / "run"
    settings = {"rovers": 3, "unruly": True, "policy": "random", "seed": seed}
    entries = list(read_journal(scripted_run(run, 15, **settings) / FILE_NAME))
    messages = published(run)
    in_bag = rng.random(len(messages)) >= seed % 2 * 0.3
    write_bag(run / "bag", [each for each, kept in zip(messages, in_bag, strict=True) if kept])
    lost = np.flatnonzero(rng.random(len(entries)) < rng.uniform(0.1, 0.9)) + 1
    with closing(sqlite3.connect(run / FILE_NAME)) as database, database:
        database.executemany("UPDATE entries SET crc = 0 WHERE number = ?", zip(lost.tolist()))
    sent = [e for e in entries if isinstance(e, RunInfo | Decision | Outcome)]
    left = [e for n, e in enumerate(entries, 1) if n not in lost]
    left += [entry for entry, kept in zip(sent, in_bag, strict=True) if kept]
    rebuilt = list(read_journal(scripted_run(run, 17, **settings) / FILE_NAME))
    for kind in (Decision, Outcome):
        ids = [entry.id for entry in rebuilt if isinstance(entry, kind)]
        assert ids == sorted(set(ids))
        assert set(ids) >= {entry.id for entry in left if isinstance(entry, kind)}
    if in_bag.all():
        lessons = list(lessons_of_run(entries))
        assert list(lessons_of_run(rebuilt))[: len(lessons)] == lessons
