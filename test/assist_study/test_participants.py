"""Consent, practice, questionnaires, counterbalancing, the experimenter, teams and erasure."""

import csv
import json
from collections import Counter
from itertools import groupby, pairwise

import pytest

from assist_bringup.cli import main
from assist_common.errors import InputError
from assist_common.records import Event
from assist_common.settings import parse
from assist_data.table import read_table
from assist_study.protocol import folder
from assist_study.protocol.drawing import draw_team, williams
from assist_study.protocol.enrolment import enrol
from assist_study.protocol.forms import PAGE_CHARACTERS, pages_of
from assist_study.protocol.model import Study
from assist_study.protocol.schedule import next_part
from support.study_rig import SHORT, Sitting, short_study

ARM = SHORT + "task_types: [grasping, sample_handling]\n"
FORMS = f"""
consent: "{"We record your heart rate. " * 60}"
practice_trials: 2
questionnaires:
  - name: NASA_TLX
  - name: trust
    every_blocks: 2
    questions:
      - {{text: I trust it, first: 1, last: 5}}
      - {{text: I doubt it, first: 1, last: 5, reverse: true}}
      - {{text: Which hand, choices: ["=left", right]}}
"""
TEAM = "team: {size: 2, policies: [adaptive, random], rounds: 2}\n"


def export(study, name="table.csv"):
    assert main(["export", str(study), "--out", str(study.parent / name)]) == 0
    return read_table(study.parent / name)


def sheet(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def phases(sitting):
    return [phase for phase, _ in groupby(briefing.phase for briefing in sitting.briefings)]


def by_progress(briefing):
    return min(briefing.trials_done, len(briefing.options) - 1)


def test_a_sitting_with_everything_and_its_export(tmp_path):
    study, protocol = short_study(tmp_path, FORMS, ARM)
    first = Sitting(study, protocol, "a", by_progress).run(trials=4)
    first.step()
    first.step()
    first.conductor.hear_event(Event(operator="a", kind="message_right", text="CO2", value=1.25))
    with (first.out / "events.jsonl").open("a") as file:
        file.write('\n{"version": 1, "unix_s": 17')
    second = Sitting(study, protocol, "a", by_progress).run()
    opening, block = ["instructions", "baseline"], ["trial", "questionnaire"]
    practice = ["practice", "trial"] * 2
    assert phases(first) == ["consent", *opening, *practice, "practice", *block]
    assert phases(second) == ["questionnaire", *opening, *block, "break", *block, "done"]
    assert second.briefings[0].text.startswith("Question 3 of 6")

    table = export(study)
    assert [row.event for row in table.rows] == list("123456")
    assert set(table.indicators) == {"attention", "workload", "workload_measured", "gsr_us"}
    found = {name: [row.details.get(name) for row in table.rows] for name in table.rows[0].details}
    assert found["sitting"] == list("112222")
    assert found["questionnaire_nasa_tlx"] == ["10", "10", "20", "20", "30", "30"]
    assert found["questionnaire_trust"] == ["3"] * 6
    events = sheet(tmp_path / "table_events.csv")
    said = {event["text"]: event["value"] for event in events}
    assert (said["nasa_tlx/3/6"], said["trust/2/2"], said["trust/2/3"]) == ("30", "5", "right")
    assert said["CO2"] == "1.25"
    explained = {(row["file"], row["name"]) for row in sheet(tmp_path / "table_codebook.csv")}
    assert {("table", name) for name in sheet(tmp_path / "table.csv")[0]} <= explained
    assert {("events", name) for name in (*events[0], *(e["kind"] for e in events))} <= explained


def test_consent_is_paged_with_no_word_lost():
    text = "Short.\n\n" + "word " * 700 + "\n\nA list:\n- one\n- two"
    pages = pages_of(text)
    assert " ".join(pages).split() == text.split()
    assert max(map(len, pages)) <= PAGE_CHARACTERS


def test_the_experimenter_pauses_notes_and_has_an_earlier_sittings_trial_done_again(tmp_path):
    study, protocol = short_study(tmp_path, text=ARM)
    Sitting(study, protocol, "a").run(trials=2)
    sitting = Sitting(study, protocol, "a").run(trials=1)
    sitting.order("pause")
    sitting.order("note", text="the strap slipped")
    sitting.restart()
    for _ in range(20):
        sitting.step()
    shown = sitting.conductor.sitting()
    assert (shown.paused, shown.trials_done, shown.redoable) == (True, 3, (1, 2, 3))
    assert [event.kind for event in shown.log] == ["trial", "pause", "note"]
    sitting.order("redo", value=5.0)
    sitting.order("redo", value=2.0)
    sitting.order("consent", value=0.0)
    sitting.order("resume")
    sitting.run()
    assert [name[6] for name in sitting.starts] == list("32456")
    assert [row.details["sitting"] for row in export(study).rows] == list("122222")


def test_a_pause_in_the_baseline_starts_it_again(tmp_path):
    sitting = Sitting(*short_study(tmp_path, text=ARM), "a")
    for _ in range(4):
        sitting.step()
    sitting.order("pause")
    sitting.step()
    sitting.order("resume")
    sitting.step()
    assert sitting.briefings[-1].text.endswith("0:04")


@pytest.mark.parametrize("count", range(2, 10))
def test_each_condition_comes_equally_often_in_each_place_and_after_each_other(count):
    rows = williams(count)
    places = Counter(pair for row in rows for pair in enumerate(row))
    after = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(after)) == (count**2, count * (count - 1))
    assert len(set(places.values())) == len(set(after.values())) == 1


def test_counterbalanced_subjects_meet_each_pair_of_rates_once_in_each_block():
    study = Study(trials=10, block_size=2, levels=(0, 0.1), order="counterbalanced")
    teams = [draw_team(study, "a", simulated=False, order=order) for order in range(4)]
    blocks = zip(*(team.members[0].blocks[1:] for team in teams), strict=True)
    assert [len(set(block)) for block in blocks] == [4] * 4


def test_an_erased_subject_leaves_nothing_and_their_order_goes_to_the_next(tmp_path, capsys):
    study, protocol = short_study(tmp_path, "order: counterbalanced", ARM)
    for name in ("s001", "s002"):
        Sitting(study, protocol, name).run(trials=1)
    with folder.locked(study / "s001", wait=False):
        assert main(["erase", str(study), "s001"]) == 2
    assert main(["erase", str(study), "s01"]) == 2
    assert main(["erase", str(study), "S001"]) == 0
    assert "is sitting now" in capsys.readouterr().err
    assert [(path.name, path.stat().st_size) for path in study.glob("s001/*")] == [("erased", 0)]
    assert export(study).operators == ("s002",)
    new = enrol(study, protocol, None, simulated=False)
    assert (new.id, new.order) == ("s003", 0)
    with pytest.raises(InputError, match="was erased"):
        enrol(study, protocol, "s001", simulated=False)


def sit_team(study, protocol, name):
    sittings, team = [], enrol(study, protocol, name, simulated=False)
    while next_part(protocol, team, folder.progress_in(folder.sittings(study / name))):
        sittings.append(Sitting(study, protocol, name, by_progress).run())
    return sittings


def test_teams_work_under_each_policy_in_turn_and_are_compared(tmp_path, capsys):
    more = TEAM + "practice_trials: 1\nquestionnaires: [{name: nasa_tlx}]"
    study, protocol = short_study(tmp_path, more, ARM.replace("trials: 6", "trials: 8"))
    first, second, _ = (sit_team(study, protocol, name) for name in ("t1", "t2", "t3"))
    assert [s.mission.policy[0] for s in first[2:] + second[2:]] == list("arra" + "raar")
    assert [s.mission.start_from for s in first[2:]] == [None, None, first[3].out, first[2].out]
    assert first[5].selector.state.info.prior_lessons
    practised = folder.progress_in(folder.sittings(study / "t1")).finished
    assert [practised[f"practice_t1_{n}_1"][0].operator for n in (1, 2)] == ["t1_1", "t1_2"]
    assert len(export(study).rows) == 24
    capsys.readouterr()
    report = tmp_path / "analysis"
    assert main(["analyze", str(tmp_path / "table.csv"), "--json", "--out", str(report)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["teams"] == 3
    assert found["differences"][-1]["outcome"] == "questionnaire_nasa_tlx"
    assert "Policies, compared live" in (report / "report.html").read_text()
    assert main(["erase", str(study), "t2_1"]) == 0
    assert "Erased t2_1, t2_2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"order": "counterbalanced"}, "give `levels`"),
        ({"trials": 25, "team": {"policies": ["a", "b"]}}, "a multiple of 10"),
        ({"team": {"policies": ["a", "A"]}}, "named twice"),
        ({"questionnaires": [{"name": "sus"}]}, "questions: missing"),
        (
            {"questionnaires": [{"name": "x", "questions": [{"text": "?", "last": 99}]}]},
            "21 points",
        ),
        (
            {
                "team": {"policies": ["a", "b"]},
                "questionnaires": [{"name": "nasa_tlx", "every_blocks": 2}],
            },
            "two policies at once",
        ),
    ],
)
def test_a_study_that_cannot_work_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        parse(Study, settings)
