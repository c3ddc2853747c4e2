"""Unfinished studies as each release stored them. The subjects were scripted."""

import shutil
from pathlib import Path

import pytest

from assist_study.export import gather
from assist_study.protocol.enrolment import open_study
from support.study_rig import Sitting


@pytest.mark.parametrize(
    ("sample", "done", "trials", "tlx"), [("study_v1", 4, 6, None), ("team_study_v1", 2, 4, "10")]
)
def test_a_stored_study_is_exported_and_goes_on(tmp_path, sample, done, trials, tlx):
    study = shutil.copytree(Path(__file__).with_name(sample), tmp_path / "study")
    before = gather([study])
    assert (len(before.rows), before.notes) == (done, [])
    assert before.rows[0].details.get("questionnaire_nasa_tlx") == tlx
    Sitting(study, open_study(study, None), "scripted").run()
    after = gather([study]).rows
    assert (after[:done], len(after)) == (before.rows, trials)
