"""What a release stored opens in every later one. Add a folder for a new version; change none.

Each folder is a run of `assist run` with a scripted robot and scripted operators.
"""

import shutil
from pathlib import Path

import pytest

from assist_bringup.cli import main
from assist_common.mission.file import read_mission
from assist_data.table import read_table
from assist_selector.prior import lessons_from


@pytest.fixture(params=["v1"])
def run(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "run")


def test_the_mission_file_opens(run):
    assert read_mission(run / "mission.yaml").recoveries == 6


def test_the_journal_and_the_table_hold_the_same_scores(run):
    journal, table = lessons_from(run), read_table(run).rows
    assert len(table) == 6
    assert [each.score for each in journal] == pytest.approx([e.score for e in table], abs=1e-4)


def test_the_bag_gives_the_stored_table(run, tmp_path):
    pytest.importorskip("rosbags", reason="reading bags needs rosbags")
    assert main(["export", str(run / "bag"), "--out", str(tmp_path / "table.csv")]) == 0
    assert lessons_from(tmp_path / "table.csv") == lessons_from(run)
    stored = (run / "recoveries.csv").read_text().splitlines()
    for old, new in zip(stored, (tmp_path / "table.csv").read_text().splitlines(), strict=True):
        assert new.startswith(old)
