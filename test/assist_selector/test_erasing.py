"""Physiology in a service's journal and snapshot, and in what `start_from` carries over."""

import shutil
import struct
import time
from pathlib import Path

import pytest

from assist_common.mission.file import write_mission
from assist_common.records import Decision, Indicator, Indicators
from assist_selector import snapshot
from assist_selector.journal import FILE_NAME, read_journal
from assist_selector.lessons import prior_lessons, readings_withheld, withholding_readings
from assist_selector.physiology import DAY_S, erase
from assist_selector.policies.base import Situation
from assist_selector.prior import lessons_from
from assist_selector.salvage import salvage
from assist_selector.startup import open_selector
from assist_selector.upkeep import Upkeep
from assist_server.care import erase as leaving
from assist_server.ledger.ledger import Ledger
from assist_server.runs.log import read_run
from assist_study.replay.report import reproduction_lines
from assist_study.replay.reproduce import reproduce
from support.selector_bench import Bench, make_mission

OLD, RECENT = 71.2345678, 93.8765432
PROBE = Situation("navigation", 0.0, {"a": {}, "b": {}})


def work(bench, days_ago, pulse, count):
    bench.wait(max(time.time() - days_ago * DAY_S - bench.now_s, 0))
    for number in range(count):
        readings = (Indicator(name="pulse", value=pulse),)
        for name in bench.present:
            bench.selector.hear_indicators(
                name, Indicators(stamp_s=bench.now_s, indicators=readings)
            )
        bench.recover(f"{days_ago}/{number}", seconds=1 + number % 3)


def holding(folder, value):
    forms = str(value).encode(), struct.pack("<d", value), struct.pack(">d", value)
    return {path.name for path in folder.iterdir() if any(map(path.read_bytes().count, forms))}


def keep_up(bench):
    erased = []
    upkeep = Upkeep(
        bench.selector, service=True, complain=pytest.fail, on_erased=lambda: erased.append(True)
    )
    upkeep.each_second()
    for _ in range(20_000):
        upkeep.step()
    upkeep.checker.join()
    return bool(erased)


@pytest.mark.parametrize(("policy", "team"), [("adaptive", 2), ("linucb", 30)])
def test_old_values_leave_every_file_and_their_results_are_still_learned(tmp_path, policy, team):
    bench = Bench(
        tmp_path, policy=policy, operators=["a", "b", *(f"c{n}" for n in range(team - 2))]
    )
    work(bench, 40, OLD, 30)
    snapshot.write_snapshot(tmp_path, bench.selector.state, bench.selector.journal.mark())
    assert (snapshot.FILE_NAME in holding(tmp_path, OLD)) == (policy == "adaptive")
    work(bench, 20, RECENT, 30)
    before = lessons_from(tmp_path)
    assert keep_up(bench)
    assert (holding(tmp_path, OLD), FILE_NAME in holding(tmp_path, RECENT)) == (set(), True)
    after = lessons_from(tmp_path)
    assert [x.productivity for x in after] == [x.productivity for x in before]
    assert after[30:] == before[30:]
    assert not keep_up(bench)

    work(bench, 19, RECENT, 3)
    log = read_run(tmp_path)
    again = reproduce(log)
    assert (again.not_recomputed, again.reproduced, again.different) == (60, 3, {})
    assert "were erased after their period" in reproduction_lines(log, again)[1]
    bench.selector.reload(make_mission(policy=policy, record={"keep_physiology_days": 1}))
    assert keep_up(bench)
    assert holding(tmp_path, RECENT) == set()


def test_work_goes_on_while_it_erases_and_a_kill_only_delays_it(tmp_path):
    bench = Bench(tmp_path)
    work(bench, 40, OLD, 25)
    snapshot.write_snapshot(tmp_path, bench.selector.state, bench.selector.journal.mark())
    steps = erase(bench.selector, time.time())
    for _ in range(5):
        next(steps)
    steps.close()
    assert reproduce(read_run(tmp_path)).not_recomputed == 25
    bench.restart(service=True)
    assert keep_up(bench)
    assert holding(tmp_path, OLD) == set()
    for number, _ in enumerate(erase(bench.selector, 0)):
        if number % 30 == 0:
            bench.recover(f"meanwhile{number}")
    live = bench.selector.state.policy.appraise(PROBE)
    bench.restart()
    assert bench.selector.state.policy.appraise(PROBE) == live


def test_a_restart_does_not_announce_old_values_again(tmp_path):
    bench = Bench(tmp_path)
    work(bench, 40, OLD, 1)
    work(bench, 20, RECENT, 1)
    bench.restart(service=True)
    assert [d.candidates[0].indicator_values for d in bench.decisions[2:]] == [(), (RECENT,)]


def test_a_journal_of_version_2_is_closed_to_others_and_erased_too(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[1] / "formats/adaptive_2" / FILE_NAME, tmp_path))
    path.chmod(0o644)
    mission = make_mission(["sim_a"], policy="adaptive", seed=7, record={"keep_physiology_days": 1})
    values = [
        candidate.indicator_values[0]
        for entry in read_journal(path)
        if isinstance(entry, Decision)
        for candidate in entry.candidates
    ]
    selector = open_selector(mission, tmp_path, lambda _: None, service=True)
    snapshot.write_snapshot(tmp_path, selector.state, selector.journal.mark())
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}
    list(erase(selector, time.time() + 1))
    assert values and not any(holding(tmp_path, value) for value in values)


def test_start_from_carries_nothing_of_those_who_left_nor_any_value_past_its_period(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
    old = Bench(tmp_path / "old", policy="longest_idle", operators=["a", "departed"])
    work(old, 40, OLD, 4)
    work(old, 20, RECENT, 4)
    mission, warnings = make_mission(["a", "b"]), []
    selector = open_selector(
        mission,
        tmp_path / "new",
        print,
        lambda: lessons_from(old.folder),
        service=True,
        warn=warnings.append,
    )
    info = selector.state.info
    assert "departed" not in info.prior_lessons and "4 of 8 lessons" in warnings[0]
    seen = [lesson.situation.candidates for lesson in prior_lessons(info)]
    assert seen == [{"a": {}}] * 2 + [{"a": {"pulse": RECENT}}] * 2
    published = withholding_readings(info)
    assert "pulse" not in published.prior_lessons and readings_withheld(published)
    assert selector.journal.oldest_reading_s() == pytest.approx(time.time() - 20 * DAY_S, abs=60)
    list(erase(selector, time.time() - 19 * DAY_S))
    assert holding(tmp_path / "new", RECENT) == set()
    assert len(prior_lessons(selector.state.info)) == 4


@pytest.mark.parametrize("policy", ["adaptive", "linucb"])
def test_old_requests_expire_and_all_that_was_learned_stays(tmp_path, policy):
    def learned():
        state = bench.selector.state
        counts = state.decisions, state.outcomes, state.lessons, state.recoveries
        return counts, list(state.policy.appraise(PROBE).estimates), lessons_from(tmp_path)

    def rows():
        assert ledger.update({})
        with ledger.opened() as store:
            return [row.id for row in store.where("1")]

    bench = Bench(tmp_path, policy=policy, rovers=["r1", "r2"], record={"keep_journal_days": 60})
    work(bench, 90, OLD, 8)
    bench.ask("passed", reason="a telling reason")
    bench.reply("decline")
    bench.reply("accept")
    bench.score(0.5)
    work(bench, 50, OLD, 3)
    assert keep_up(bench)  # Physiology goes first.
    before, ledger = learned(), Ledger(tmp_path)
    assert len(rows()) == 12

    assert keep_up(bench)
    assert rows() == ["50/0", "50/1", "50/2"]
    ledger.close()
    (tmp_path / snapshot.FILE_NAME).unlink()
    bench.restart(service=True)
    assert learned() == before
    assert b"a telling reason" not in b"".join(map(Path.read_bytes, tmp_path.iterdir()))
    assert not salvage(tmp_path / FILE_NAME, "is suspect").incomplete

    work(bench, 1, RECENT, 4)
    log = read_run(tmp_path)
    assert len(log.requests) == 7 and "have expired" in log.notes[0]
    again = reproduce(log)
    assert (again.not_recomputed, again.reproduced, again.different) == (3, 4, {})


def test_a_leaver_is_erased_from_requests_that_have_expired(tmp_path):
    bench = Bench(tmp_path, operators=["leaver", "other"], record={"keep_journal_days": 60})
    work(bench, 90, OLD, 8)
    assert keep_up(bench) and keep_up(bench)
    bench.selector.journal.close()
    assert not any(isinstance(each, Decision) for each in read_journal(tmp_path / FILE_NAME))
    write_mission(make_mission(["other"]), tmp_path / "mission.yaml")

    leaving.erase(tmp_path, leaving.find_leaver(tmp_path, "leaver"))
    assert not any(b"leaver" in path.read_bytes() for path in tmp_path.iterdir())
    lessons = lessons_from(tmp_path)
    assert [each.situation.candidates["former_1"] for each in lessons] == [{}] * 8
