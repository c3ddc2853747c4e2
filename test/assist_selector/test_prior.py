import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from assist_common import records as r
from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.settings import parse
from assist_data.table import read_table, write_table
from assist_selector.lessons import lessons_of_run
from assist_selector.prior import lessons_from, recovery_rows, starting_lessons
from assist_server.runs.log import read_run
from support.samples import SAMPLES
from support.scripted_runs import scripted_run

NAMES = st.sampled_from(["Dock", "dock", " dock", "1,5", "score", "e\u0301", "\r", "'=", "NA"])
OFFERS = st.tuples(
    st.sampled_from(["Ann", "ann"]),
    NAMES | st.text(min_size=1, max_size=5),
    st.dictionaries(
        NAMES | st.text(max_size=5), st.sampled_from([1.234, 999.0, 1e300]), max_size=3
    ),
    st.sampled_from(["recovered", "incomplete", "declined", "timeout", "lost"]),
    st.booleans(),
)


def offer(number, operator, task_type, indicators, ending, lesson):
    known = {"indicator_names": (*indicators,), "indicator_values": (*indicators.values(),)}
    candidates = (r.Candidate(operator="Bo", **known), r.Candidate(operator=operator, **known))
    asked = {"operator": operator, "task_type": task_type}
    result = {"ending": ending, "score": 0.125, "duration_s": 2.125, "charged_s": 150.0 + number}
    return (
        r.Decision(id=number, candidates=candidates, **asked),
        r.Outcome(decision_id=number, lesson=lesson, **asked, **result),
    )


@settings(max_examples=40)
@given(st.lists(OFFERS, max_size=6))
def test_any_run_and_its_table_teach_the_same(tmp_path_factory, drawn):
    drawn.insert(len(drawn) // 2, ("Ann", "dock", {}, "recovered", True))
    offers = [offer(n, *how, n * learned) for n, (*how, learned) in enumerate(drawn, 1)]
    path = tmp_path_factory.mktemp("run") / "t.csv"
    write_table(path, rows := recovery_rows([offers]))
    assert list(read_table(path).rows) == rows
    assert lessons_from(path) == list(lessons_of_run(entry for pair in offers for entry in pair))


def test_a_table_moved_from_its_run_keeps_declines_and_order(tmp_path):
    run = scripted_run(tmp_path / "run", 25, rovers=2, unruly=True)
    write_table(tmp_path / "t.csv", recovery_rows([read_run(run).offers()] * 2))
    lessons = lessons_from(tmp_path / "t.csv", pytest.fail)
    assert lessons == lessons_from(run) * 2
    assert any(lesson.score == 0 for lesson in lessons)
    text = (tmp_path / "t.csv").read_text()
    (tmp_path / "t.csv").write_text(text.replace("[]}", "[", 1))
    with pytest.raises(InputError, match=r"line \d+: .*damaged"):
        lessons_from(tmp_path / "t.csv")


def test_an_old_table_stands_for_its_journal_or_comes_with_a_warning(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "formats" / "v1", tmp_path / "run")
    table, warnings = run / "recoveries.csv", []
    assert lessons_from(table, pytest.fail) == lessons_from(run)
    table.write_text(table.read_text().replace("0.7595539133527766", "0.5"))
    assert lessons_from(table, warnings.append)[0].score == 0.5
    assert "gives up early" in warnings[0]


def test_a_mission_names_its_own_tables_columns_as_the_refusal_says():
    team = {"rovers": [{"id": "r", "external": True}], "operators": [{"id": "p1"}]}
    team["start_from"] = str(SAMPLES / "psychopy_trials.csv")
    with pytest.raises(InputError, match="no column operator") as refusal:
        starting_lessons(parse(Mission, team))
    team |= yaml.safe_load(str(refusal.value).partition("probably with ")[2])
    notes = []
    lessons = starting_lessons(parse(Mission, team), notes.append)
    assert len(lessons) == 48 and lessons[0].situation.candidates == {"p1": {}}
    assert "Indicators in use: none" in notes[-1]
    named = parse(Mission, team | {"start_from_indicators": ["trial.started"]})
    assert starting_lessons(named)[0].situation.candidates == {"p1": {"trial_started": 5}}
