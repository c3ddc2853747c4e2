"""The researcher's tutorial. Its `bash` blocks are offline, and its `sh` block needs Gazebo."""

import shlex

import pytest

from assist_bringup.cli import main
from support.tutorial import Tutorial


def test_the_offline_commands_run_as_they_are_written(tmp_path, monkeypatch, capsys):
    pytest.importorskip("statsmodels", reason="the analysis needs statsmodels")
    monkeypatch.chdir(tmp_path)
    for line in Tutorial("researcher", tmp_path).commands:
        assert main(shlex.split(line.removeprefix("./assist "))) == 0, line
    assert "Does physiology predict performance?" in capsys.readouterr().out
    reports = list(tmp_path.glob("*/report.html"))
    assert {report.parent.name for report in reports} == {"power", "analysis", "comparison"}
    assert all(path.stat().st_mode & 0o077 == 0 for path in (*reports, tmp_path / "cohort.csv"))
