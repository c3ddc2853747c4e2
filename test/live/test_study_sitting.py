import os
import signal

import pytest

from assist_bringup.cli import main
from assist_data.table import read_table
from assist_server.runs.log import read_run
from assist_study.protocol import folder

STUDY = """
seed: 2
trials: 3
difficulties: [1]
block_size: 1
baseline_s: 2
gap_s: 1
break_every_blocks: 2
break_s: 1
consent: A dry run.
questionnaires: [{name: ease, questions: [{text: Was it easy}]}]
"""


def test_a_simulated_subject_resumes_after_a_crash_in_gazebo(ros):
    pytest.importorskip("gz.transport", reason="needs the private runtime's Gazebo")
    (ros.folder / "study.yaml").write_text(STUDY)
    study, table = ros.folder / "study", ros.folder / "table.csv"
    home = study / "sim_001"
    command = ("study", "study.yaml", "--simulated", "1", "--out", study)

    first = ros.assist(*command, out=home / "sitting_001")
    ros.wait_until(lambda: "score" in first.output, "the first trial", 300)
    os.kill(first.pids()["simulator"], signal.SIGKILL)
    assert ros.wait_for_exit(first) != 0
    kept = folder.progress_in(folder.sittings(home)).finished
    assert "trial_1" in kept

    second = ros.assist(*command, out=home / "sitting_002")
    assert ros.wait_for_exit(second, 400) == 0, second.output
    assert f"resumes after {len(kept)} of 3" in second.output
    assert main(["export", str(study), "--out", str(table)]) == 0
    rows = read_table(table).rows
    assert [row.event for row in rows] == ["1", "2", "3"]
    assert rows[0].duration_s == pytest.approx(kept["trial_1"][1].duration_s)
    assert all(row.simulated for row in rows)
    assert all({"clock_time", "questionnaire_ease"} <= row.details.keys() for row in rows)

    (home / "sitting_002" / "journal.sqlite").rename(ros.folder / "lost.sqlite")
    assert len(folder.progress_in(folder.sittings(home)).finished) == 3  # From the bag.

    trials = folder.read_protocol(study).trials
    assert "navigation" in [trial.task_type for trial in trials[1:]]
    for request in read_run(home / "sitting_002").requests.values():
        start = trials[int(request.subtask_id.removeprefix("trial_")) - 1].start
        assert request.position == pytest.approx(start[:2], abs=0.6)
