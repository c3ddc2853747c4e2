"""Unfinished studies as each release stored them. The subjects were scripted."""

import shutil
from pathlib import Path

import pytest

from assist_common.errors import InputError
from assist_study.export import gather
from assist_study.protocol.enrolment import open_study
from support.study_rig import SHORT, Sitting


@pytest.mark.parametrize(
    ("sample", "done", "trials", "tlx"), [("study_v1", 4, 6, None), ("team_study_v1", 2, 4, "10")]
)
def test_a_stored_study_is_exported_and_goes_on(tmp_path, sample, done, trials, tlx):
    study = shutil.copytree(Path(__file__).with_name(sample), tmp_path / "study")
    before = gather([study])
    assert (len(before.rows), before.notes) == (done, [])
    assert before.rows[0].details.get("questionnaire_nasa_tlx") == tlx
    mission = Sitting(study, open_study(study, None), "scripted").run().mission
    assert (mission.help.look_ahead, mission.rovers[0].on_expiry) == (False, "resume")
    assert mission.record.raw_physiology
    after = gather([study]).rows
    assert (after[:done], len(after)) == (before.rows, trials)


def test_a_stored_study_goes_on_with_the_file_that_began_it(tmp_path):
    study = shutil.copytree(Path(__file__).with_name("study_v1"), tmp_path / "study")
    (file := tmp_path / "study.yaml").write_text(SHORT)
    assert open_study(study, file).study.record.raw_physiology
    assert study.stat().st_mode & 0o777 == 0o700
    file.write_text(SHORT + "record: {raw_physiology: false}")
    with pytest.raises(InputError, match="record: differs"):
        open_study(study, file)


def test_a_stored_study_goes_on_in_its_order_of_conditions(tmp_path):
    study = shutil.copytree(Path(__file__).with_name("conditions_study_v1"), tmp_path / "study")
    Sitting(study, open_study(study, None), "scripted").run()
    assert [row.details["condition_delay"] for row in gather([study]).rows] == ["none", "0.5"]
