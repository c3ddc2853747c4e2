"""What a release stored opens in every later one. Add a folder for a new version; change none.

Each had a scripted robot and scripted operators. v1 is from `assist run`. v2 is from `assist serve`
and `assist export`, with a decline, an incomplete recovery, a lifted stop and one still in force.
"""

import json
import shutil
from pathlib import Path

import pytest

from assist_bringup.cli import main
from assist_common.mission.file import read_mission
from assist_common.stops.file import read_book
from assist_data.table import read_table
from assist_selector.prior import lessons_from


@pytest.fixture(params=["v1", "v2"])
def run(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "run")


def test_the_mission_file_opens(run):
    assert read_mission(run / "mission.yaml").rovers[0].id == "r1"


def test_the_journal_and_the_table_hold_the_same_scores(run):
    journal, table = lessons_from(run), read_table(run).rows
    assert len(table) >= 3
    assert [each.score for each in journal if each.score] == [row.score for row in table]


def test_the_bag_gives_the_stored_table(run, tmp_path):
    pytest.importorskip("rosbags", reason="reading bags needs rosbags")
    (bag,) = (path.parent for path in run.rglob("metadata.yaml"))
    assert main(["export", str(bag), "--out", str(tmp_path / "table.csv")]) == 0
    assert lessons_from(tmp_path / "table.csv") == lessons_from(run)
    stored = (run / "recoveries.csv").read_text().splitlines()
    for old, new in zip(stored, (tmp_path / "table.csv").read_text().splitlines(), strict=True):
        assert new.startswith(old)


def test_every_decision_replays(run, capsys):
    assert main(["replay", str(run), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["reproduced"] == result["decisions"] >= 4


@pytest.mark.parametrize("run", ["v2"], indirect=True)
def test_the_stops_are_still_known(run):
    assert [stop.owner for stop in read_book(run / "stops_fleet.json").holding("r1")] == [
        "supervisor"
    ]
    assert main(["report", str(run)]) == 0
    stops = (run / "report_files" / "table_2.csv").read_text()
    assert "scripted_a,r1,supervisor," in stops and "supervisor,every rover,still in force" in stops
