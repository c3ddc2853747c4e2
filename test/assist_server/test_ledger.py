"""The row that each request becomes, and the store that follows the journal."""

import csv
import json
import random
import shutil
from contextlib import closing

import pytest

from assist_bringup.cli import main
from assist_common import records as r
from assist_selector import journal
from assist_selector.reward import MIN_DURATION_S
from assist_server.ledger import folding
from assist_server.ledger.earlier import earlier_of
from assist_server.ledger.ledger import Ledger
from assist_server.ledger.reading import read_requests
from assist_server.ledger.selection import EVERY, Selection
from assist_server.ledger.store import FILE_NAME, discard
from assist_server.period import Period
from assist_server.runs.log import read_run
from support.past_requests import START_S, fleet_bench, work
from support.samples import sample
from support.selector_bench import release


def rows_of(folder):
    with read_requests(folder) as found:
        return [*found.requests]


def stored_rows(ledger, homes=None):
    assert ledger.update(homes or {})
    with ledger.opened() as store:
        return [*store.select(EVERY)]


def say(bench, answer, **fields):
    offer = bench.decisions[-1]
    reply = r.Reply(operator=offer.operator, lease_id=offer.id, answer=answer, **fields)
    bench.selector.hear_reply(reply)
    bench.selector.dispatch()


def test_every_request_has_a_row_with_its_times_however_it_ended(tmp_path):
    bench = fleet_bench(tmp_path)
    bench.ask("driven", "cart", position=(1.0, 2.0), reason="blocked")
    bench.wait(2)
    say(bench, "accept")
    bench.wait(10)
    say(bench, "passed", note="too\ntight")
    first = bench.decisions[0].operator
    bench.wait(3)
    say(bench, "accept")
    bench.wait(20)
    say(bench, "finish")
    bench.wait(1)
    bench.score(0.5)
    bench.ask("asked", "tug", choices=("Wait", "Go"), score_within_s=50)
    bench.wait(4)
    say(bench, "answered", choice="Go")
    bench.wait(60)
    bench.ask("called", "cart")
    bench.wait(1)
    say(bench, "accept")
    bench.wait(5)
    say(bench, "on_site", note="a strap")
    bench.wait(100)
    release(bench.selector)
    bench.present = dict.fromkeys(bench.present, False)
    bench.wait(0)
    bench.ask("ignored", "tug")
    bench.wait(900)
    bench.ask("waiting", "cart")
    rows = rows_of(tmp_path)
    assert [(w.id, w.site, w.ending, w.wait_s, w.human_s, w.downtime_s) for w in rows] == [
        ("driven", "north", "recovered", 2, 35, 36),
        ("asked", "south", "unscored", 4, 4, 4),
        ("called", "north", "on_site", 1, 6, 106),
        ("ignored", "south", "expired", 900, 0, 900),
        ("waiting", "north", "open", 0, 0, 0),
    ]
    driven, asked = rows[:2]
    assert (driven.notes, driven.offers, driven.score) == (f"{first}: too tight", 2, 0.5)
    assert (driven.helpers.split()[0], driven.x_m, driven.mode) == (first, 1.0, "drive")
    assert (asked.done, asked.score, asked.mode) == ("Answered: Go", None, "choice")


@pytest.mark.parametrize("seed", range(3))
def test_a_ledger_that_followed_the_journal_is_the_one_that_is_built_at_once(tmp_path, seed):
    bench, rng = fleet_bench(tmp_path), random.Random(seed)
    with closing(Ledger(tmp_path)) as ledger, closing(Ledger(tmp_path)) as other:
        for _ in work(bench, rng, 300):
            rng.choice([ledger, other]).update({}, rng.choice([0.0, 1.0]))
        followed = stored_rows(ledger)
        with ledger.opened() as store:
            totals = store.totals()
            for wanted in ({"robot": "tug"}, {"ending": "open"}, {"ending": "on_site"}):
                ((key, value),) = wanted.items()
                expected = [row for row in followed if getattr(row, key) == value]
                assert [*store.select(Selection(**wanted))] == expected
        discard(tmp_path)
        assert stored_rows(other) == followed and len(followed) > 30
    closed = [row for row in followed if row.closed]
    assert sum(total.requests for total in totals) == len(closed)
    assert sum(t.downtime_s for t in totals) == pytest.approx(sum(w.downtime_s for w in closed))


def test_a_period_is_read_from_a_mark_just_as_from_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(folding, "MARK_EVERY", 10)
    bench = fleet_bench(tmp_path)
    times_s = [bench.now_s for _ in work(bench, random.Random(5), 400)]
    periods = [Period(since_s, since_s + 900) for since_s in times_s[100::60]]
    periods.append(Period(times_s[-1] + 1))
    slow = [read_run(tmp_path, period) for period in periods]
    with closing(Ledger(tmp_path)) as ledger:
        ledger.update({})
    monkeypatch.setattr(journal, "check", None)
    for expected, period in zip(slow, periods, strict=True):
        log = read_run(tmp_path, period)
        assert log == expected
        assert (log.stops.held, log.stops.lifted) == (expected.stops.held, expected.stops.lifted)


@pytest.mark.parametrize("harm", ["another journal", "garbage"])
def test_a_ledger_that_is_stale_or_damaged_is_not_believed(tmp_path, harm):
    for name, seed in (("a", 1), ("b", 2)):
        (tmp_path / name).mkdir()
        bench = fleet_bench(tmp_path / name)
        [*work(bench, random.Random(seed), 60)]
        bench.selector.journal.close()
    expected = rows_of(tmp_path / "b")
    homes = {"cart": "north", "tug": "south"}
    with closing(Ledger(tmp_path / "a")) as ledger:
        ledger.update({})
    shutil.copy(tmp_path / "a" / FILE_NAME, tmp_path / "b")
    if harm == "garbage":
        (tmp_path / "b" / FILE_NAME).write_bytes(b"garbage" * 1000)
    assert rows_of(tmp_path / "b") == expected
    with closing(Ledger(tmp_path / "b")) as ledger:
        assert stored_rows(ledger, homes) == expected


@pytest.mark.parametrize("name", ["v1", "v2", "v3_run", "v3_service"])
def test_an_earlier_release_has_its_whole_history(tmp_path, name):
    folder = sample(name, tmp_path / name)
    log, rows = read_run(folder), rows_of(folder)
    assert [row.key for row in rows] == [*log.requests]
    scored = {outcome.request_id: outcome for _, outcome in log.recoveries()}
    assert {row.id: row.score for row in rows if row.score is not None} == {
        key: outcome.score for key, outcome in scored.items()
    }
    helped = [row for row in rows if row.id in scored]
    assert all(0 < row.human_s <= max(row.downtime_s, MIN_DURATION_S) for row in helped)
    assert not (folder / FILE_NAME).exists()


def test_requests_from_before_sites_go_to_the_robots_first_site_and_stay_there(tmp_path):
    with closing(Ledger(sample("v3_service", tmp_path / "s"))) as ledger:
        stored_rows(ledger, {"cart": "north"})
        rows = stored_rows(ledger, {"cart": "south"})
        with ledger.opened() as store:
            own = [*store.select(Selection(sites=["north"]))]
    assert own and own == [row for row in rows if row.robot == "cart"]


def test_an_offer_comes_with_what_was_done_for_that_robot_at_that_place(tmp_path):
    bench = fleet_bench(tmp_path)
    for name, robot, x_m in (("a", "cart", 1.0), ("b", "cart", 9.0), ("c", "tug", 1.0)):
        bench.ask(name, robot, position=(x_m, 0.0), reason=name)
        say(bench, "on_site", note=f"note {name}")
        release(bench.selector)
    bench.ask("now", "cart", position=(2.0, 1.0))
    with read_requests(tmp_path) as found:
        earlier = earlier_of(found.store, bench.decisions[-1])
    (one,) = earlier.requests
    assert (earlier.request_id, earlier.count, one.reason) == ("now", 1, "a")
    assert (one.done, one.notes) == ("Needs someone on site", (f"{one.operator}: note a",))


def test_the_command_writes_each_request_with_its_sites_date(tmp_path, capsys):
    bench = fleet_bench(tmp_path)
    bench.ask("a", "cart", reason="=1+1\rx")
    bench.ask("b", "tug")

    def export(*options):
        (out := tmp_path / "out.csv").unlink(missing_ok=True)
        command = ["export", str(tmp_path), "--format", "requests", "--out", str(out), "--json"]
        assert main([*command, *options]) == 0
        with out.open(newline="") as file:
            rows = [*csv.DictReader(file)]
        assert json.loads(capsys.readouterr().out)["rows"] == len(rows)
        return rows

    assert [(w["robot"], w["date"], w["time"], w["time_zone"]) for w in export()] == [
        ("cart", "2027-01-15", "17:00:00", "Asia/Tokyo"),
        ("tug", "2027-01-15", "00:00:00", "America/Los_Angeles"),
    ]
    (row,) = export("--since", "2027-01-15T12:00")
    assert (row["reason"], float(row["asked_s"])) == ("'=1+1\rx", START_S)
    assert [row["robot"] for row in export("--site", "south")] == ["tug"]
    assert main(["export", str(tmp_path), "--format", "requests", "--site", "nort"]) == 2
    assert "did you mean north?" in capsys.readouterr().err
