import json
import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assist_bringup.cli import main
from assist_common.errors import InputError
from assist_common.resources import resource
from assist_common.yaml_file import read_settings
from assist_data.table import read_table
from assist_server.runs.log import read_run
from assist_study.protocol import folder
from assist_study.protocol.drawing import draw_protocol, draw_subject
from assist_study.protocol.enrolment import enrol, open_study
from assist_study.protocol.model import Block, Study
from support.study_rig import Sitting, short_study


def test_the_papers_protocol():
    study = read_settings(Study, resource("config", "study.yaml"))
    trials = draw_protocol(study).trials
    assert trials == draw_protocol(study).trials
    assert len(trials) == 150
    for counts in (Counter(t.task_type for t in trials), Counter(t.difficulty for t in trials)):
        assert len(counts) == 3
        assert min(counts.values()) > 35
    for trial in (trial for trial in trials if trial.task_type == "navigation"):
        assert math.dist(trial.start[:2], trial.goal) == pytest.approx(
            2 + 6 * trial.difficulty, 0.01
        )
    first, second = (draw_subject(study, name, simulated=False).blocks for name in "ab")
    assert len(first) == 30
    assert first[0] == second[0] == Block()
    assert not set(first[1:]) & set(second[1:])
    rates = [rate for block in first[1:] for rate in (block.lambda_a, block.lambda_w)]
    assert 0 <= min(rates) < 0.02 < 0.08 < max(rates) <= 0.1


def test_three_levels_are_balanced():
    study = read_settings(Study, resource("config", "study_three_levels.yaml"))
    pairs = Counter(draw_subject(study, "a", simulated=False).blocks[1:])
    assert len(pairs) == 9
    assert set(pairs.values()) == {3, 4}


def test_a_sitting_goes_through_its_phases(tmp_path):
    sitting = Sitting(*short_study(tmp_path), "a").run()
    phases = list(dict.fromkeys((b.phase, b.trials_done) for b in sitting.briefings))
    trials = [("trial", n) for n in range(6)]
    opening = [("instructions", 0), ("baseline", 0)]
    assert phases == [*opening, *trials[:4], ("break", 4), *trials[4:], ("done", 6)]
    for briefing in sitting.briefings:
        at_work = briefing.phase == "trial"
        block = sitting.team.members[0].blocks[briefing.trials_done // 2] if at_work else Block()
        assert (briefing.lambda_a, briefing.lambda_w) == (block.lambda_a, block.lambda_w)


@settings(max_examples=12)
@given(
    st.lists(st.sampled_from(["work"] * 3 + ["decline", "stop", "restart", "crash"]), max_size=25)
)
def test_every_trial_is_finished_once_from_its_start_whatever_happens(tmp_path_factory, acts):
    study, protocol = short_study(tmp_path_factory.mktemp("fuzz"))
    sittings = [Sitting(study, protocol, "a")]
    for act in acts:
        if act == "restart":
            sittings[-1].restart()
        elif act == "crash":
            sittings.append(Sitting(study, protocol, "a"))
        for _ in range(3):
            sittings[-1].step(act)
    sittings[-1].run()
    logs = [read_run(sitting.out) for sitting in sittings]
    counted = [d.request_id for log in logs for d, outcome in log.recoveries() if outcome.lesson]
    assert [name.partition(".")[0] for name in counted] == [f"trial_{n + 1}" for n in range(6)]
    for name, start in (item for sitting in sittings for item in sitting.starts.items()):
        assert start == protocol.trials[int(name[6]) - 1].start


def test_the_export_has_the_controls_and_names_incomplete_subjects(tmp_path, capsys):
    study, protocol = short_study(tmp_path)
    Sitting(study, protocol, "a").run(trials=2)
    whole = Sitting(study, protocol, "a").run()
    Sitting(study, protocol, "b").run(trials=4)
    enrol(study, protocol, "c", simulated=False)
    assert "go on with trial 3" in whole.briefings[0].text

    assert main(["export", str(study), "--out", str(tmp_path / "all.csv"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["incomplete"] == {
        "b": [5, 6],
        "c": [1, 2, 3, 4, 5, 6],
    }
    rows = read_table(tmp_path / "all.csv").rows
    assert Counter(row.operator for row in rows) == {"a": 6, "b": 4}
    for index, row in enumerate(row for row in rows if row.operator == "a"):
        block = whole.team.members[0].blocks[index // 2]
        assert (row.event, row.task_type) == (str(index + 1), protocol.trials[index].task_type)
        assert row.indicators == {
            "attention": block.lambda_a / 0.04,
            "workload": block.lambda_w / 0.04,
            "workload_measured": 0.7,
            "gsr_us": 3.0,
        }
    assert main(["export", str(study), "--out", str(tmp_path / "some.csv"), "--complete-only"]) == 0
    assert "b is incomplete, lacking trials 5-6; left out" in capsys.readouterr().out
    assert read_table(tmp_path / "some.csv").operators == ("a",)
    assert main(["analyze", str(study)]) == 2
    assert "assist export" in capsys.readouterr().err


def test_a_studys_folder_keeps_its_protocol_and_its_kind_of_subject(tmp_path):
    study, protocol = short_study(tmp_path)
    assert open_study(study, None) == open_study(study, tmp_path / "short.yaml") == protocol
    with pytest.raises(InputError, match="differs"):
        open_study(study, resource("config", "study.yaml"))
    with pytest.raises(InputError, match="other files"):
        open_study(tmp_path, None)
    names = [enrol(study, protocol, name, simulated=False).id for name in (None, None, "S001")]
    assert names == ["s001", "s002", "s001"]
    with pytest.raises(InputError, match="must not mix"):
        enrol(study, protocol, "sim_001", simulated=True)
    with pytest.raises(InputError, match="--subject"):
        enrol(study, protocol, "../away", simulated=False)


def test_a_subject_cannot_sit_twice_at_once(tmp_path, monkeypatch, capsys):
    study, _ = short_study(tmp_path)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    with folder.locked(study / "a", wait=False):
        assert main(["study", "--out", str(study), "--subject", "a"]) == 2
    assert "is sitting now" in capsys.readouterr().err
