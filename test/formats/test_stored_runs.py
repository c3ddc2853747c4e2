"""What a release stored opens in every later one. Add a folder for a new version; change none.

Each had a scripted robot and scripted operators. v1 is from `assist run`. v2 is from `assist serve`
and `assist export`, with a decline, an incomplete recovery, a lifted stop and one still in force.

v3_run is a default headless run, whose bag has requests and boards with spare bytes at their end.
v3_service has an answered question, a call for someone on site, four other stops in force, an open
request and events that the webhook has not taken. Its users' password is "a sample password".
"""

import json
import sqlite3
from contextlib import closing

import pytest

from assist_bringup.cli import main
from assist_common import topics
from assist_common.mission.file import read_mission
from assist_common.stops.file import read_book
from assist_data.bag.reader import BagReader
from assist_data.table import read_table
from assist_selector.prior import lessons_from
from support.samples import all_records, sample

RECOVERIES = {"v1": 6, "v2": 3, "v3_run": 5, "v3_service": 3}
with_a_table = pytest.mark.parametrize("run", ["v1", "v2", "v3_run"], indirect=True)


@pytest.fixture(params=RECOVERIES)
def run(request, tmp_path):
    return sample(request.param, tmp_path / request.param)


@pytest.fixture
def bag(run):
    pytest.importorskip("rosbags", reason="reading bags needs rosbags")
    (found,) = (path.parent for path in run.rglob("metadata.yaml"))
    return found


def output_of(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_mission_file_opens(run):
    assert read_mission(run / "mission.yaml").rovers[0].id in ("r1", "rover_1", "cart")


@with_a_table
def test_the_journal_and_the_table_hold_the_same_scores(run):
    journal, table = lessons_from(run), read_table(run).rows
    assert len(table) >= 3
    assert [each.score for each in journal if each.score] == [row.score for row in table]


@with_a_table
def test_the_bag_gives_the_stored_table(run, bag, tmp_path):
    assert main(["export", str(bag), "--out", str(tmp_path / "table.csv")]) == 0
    assert lessons_from(tmp_path / "table.csv") == lessons_from(run)
    stored = (run / "recoveries.csv").read_text().splitlines()
    for old, new in zip(stored, (tmp_path / "table.csv").read_text().splitlines(), strict=True):
        assert new.startswith(old)


def test_the_bag_and_the_journal_open_whole(run, bag, capsys):
    for source in (run, bag):
        report = output_of(capsys, "report", source, "--out", run.parent / f"of_{source.name}")
        assert (report["recoveries"], report["notes"]) == (RECOVERIES[run.name], [])
        replay = output_of(capsys, "replay", source)
        assert replay["not_recomputed"] == replay["decisions"] >= 4


def test_a_bag_without_definitions_is_read_by_those_of_its_format(bag):
    expected = repr(all_records(bag))
    decisions = [*BagReader(bag, [topics.DECISIONS, topics.OUTCOMES]).records()]
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as db:
        db.executescript("DROP TABLE message_definitions;")
        assert repr(all_records(bag)) == expected
        db.executescript("DELETE FROM topics WHERE name = '/assist/run';")
    assert repr([*BagReader(bag, [topics.DECISIONS, topics.OUTCOMES]).records()]) == repr(decisions)


@pytest.mark.parametrize("run", ["v3_service"], indirect=True)
def test_a_services_bag_has_its_answers_stops_and_indicators(bag):
    responses = BagReader(bag, [topics.RESPONSES]).records()
    assert [(each.answer, each.choice, each.note) for each in responses] == [
        ("answered", "Wait", ""),
        ("on_site", "", "A strap is wound round the left wheel"),
    ]
    orders = BagReader(bag, [topics.INSTRUCTIONS]).records()
    actions = ["reassign", "pause", "unpause", "stop", "resume", "stop"]
    assert [order.action for order in orders] == actions
    *_, last = BagReader(bag, [topics.STOPS]).records()
    assert {(stop.rover, stop.owner) for stop in last.stops} == {
        ("lift", "scripted_a"),
        ("mule", "supervisor"),
        ("tug", "scripted_b"),
        ("tug", "sam"),
    }
    beats = [each for each in all_records(bag) if isinstance(each, topics.INDICATORS.record)]
    assert any(70 < each.indicators[0].value < 80 for each in beats)


@pytest.mark.parametrize("run", ["v2"], indirect=True)
def test_the_stops_are_still_known(run):
    assert [stop.owner for stop in read_book(run / "stops_fleet.json").holding("r1")] == [
        "supervisor"
    ]
    assert main(["report", str(run)]) == 0
    stops = (run / "report_files" / "table_2.csv").read_text()
    assert "scripted_a,r1,supervisor," in stops and "supervisor,every robot,still in force" in stops
