"""Stops, pauses and absences leave an event, and never a trial that passes for an ordinary one."""

from functools import partial

import pytest

from assist_bringup.cli import main
from assist_common import records as r
from assist_data.table import read_table
from assist_study.export import gather
from support.selector_bench import release, stop
from support.study_rig import Sitting, short_study

ARM = "task_types: [grasping]\n"
TEAM = ARM + "team: {size: 2, policies: [adaptive, random]}\n"
TEAM_BASE = "trials: 4\nblock_size: 2\nbaseline_s: 1\ngap_s: 1\n"


def kinds(study):
    return [event[6] for event in gather([study]).events]


def wait(sitting, seconds=20):
    for _ in range(seconds):
        sitting.step()
    return sitting.briefings[-1]


def until(sitting, state):
    while not (cases := [c for c in sitting.selector.state.cases.values() if c.state == state]):
        sitting.step()
    return cases[0]


@pytest.mark.parametrize(
    ("hindered", "clear", "kind"),
    [
        (r.Board(paused=True), r.Board(), "offers_paused"),
        (r.Roster(operators=(r.Member(id="a", state="absent"),)), r.Roster(), "absent"),
    ],
)
def test_paused_offers_and_a_closed_page_pause_the_study(tmp_path, hindered, clear, kind):
    study, protocol = short_study(tmp_path, ARM)
    sitting = Sitting(study, protocol, "a").run(trials=3)
    sitting.conductor.hear_state(hindered)
    shown = wait(sitting)
    assert (shown.phase, shown.lambda_a, shown.lambda_w, len(sitting.starts)) == ("break", 0, 0, 3)
    assert sitting.conductor.sitting().log[-1].kind == kind
    sitting.conductor.hear_state(clear)
    sitting.run()
    assert [each for each in kinds(study) if each in (kind, "cleared")] == [kind, "cleared"]


@pytest.mark.parametrize("state", ["offered", "leased"])
@pytest.mark.parametrize("owner", ["a", "supervisor"])
def test_a_trial_with_a_stop_in_it_is_recorded_and_done_again(tmp_path, state, owner):
    study, protocol = short_study(tmp_path, ARM)
    sitting = Sitting(study, protocol, "a")
    until(sitting, state)
    for act in (partial(stop, rover="rover_1", owner=owner), release):
        act(sitting.selector)
        sitting.selector.expire()
        sitting.conductor.hear_state(sitting.selector.stops.listing())
    assert list(sitting.run().starts)[:3] == ["trial_1.1", "trial_1.2", "trial_2.1"]
    assert any("is done again" in briefing.text for briefing in sitting.briefings)
    assert kinds(study)[1:6] == ["stop", "cleared", "interrupted", "discarded", "trial"]
    assert [row.details["rehearsals"] for row in gather([study]).rows] == list("100000")


def test_a_missed_offer_is_told_to_the_experimenter_and_the_next_scene_waits(tmp_path):
    sitting = Sitting(*short_study(tmp_path, ARM), "a").run(trials=1)
    sitting.conductor.hear_state(r.Roster(operators=(r.Member(id="a", state="away"),)))
    wait(sitting)
    assert len(sitting.starts) == 1
    assert "missed a request" in sitting.conductor.sitting().log[-1].text


def test_a_page_that_is_closed_on_the_last_screen_lets_the_sitting_end(tmp_path):
    sitting = Sitting(*short_study(tmp_path, ARM), "a").run(trials=6)
    sitting.conductor.hear_state(r.Roster(operators=(r.Member(id="a", state="absent"),)))
    sitting.conductor.advance(sitting.now_s + 21, None)
    assert sitting.conductor.plan("rover_1").finished


def test_a_pause_outlives_its_sitting(tmp_path):
    study, protocol = short_study(tmp_path, TEAM, TEAM_BASE)
    Sitting(study, protocol, "t").run(trials=2).order("pause")
    second = Sitting(study, protocol, "t")
    wait(second)
    assert (second.conductor.sitting().paused, second.starts) == (True, {})
    second.order("resume")
    assert len(second.run().starts) == 2


def test_a_teams_trial_that_was_given_by_hand_is_done_again(tmp_path):
    study, protocol = short_study(tmp_path, TEAM, TEAM_BASE)
    sitting = Sitting(study, protocol, "t")
    case = until(sitting, "offered")
    other = {"t_1": "t_2", "t_2": "t_1"}[case.operator]
    sitting.selector.hear_instruction(
        r.Instruction(action="reassign", request_id=case.request.id, operator=other)
    )
    assert list(sitting.run().starts) == ["trial_1.1", "trial_1.2", "trial_2.1"]
    assert [row.details["rehearsals"] for row in gather([study]).rows] == ["1", "0"]
    assert {"interrupted", "override", "discarded"} <= set(kinds(study))
    assert marked(study) == [("3", "override discarded"), ("1", "")]


def test_the_export_names_those_who_left_questions_unanswered(tmp_path, capsys):
    study, protocol = short_study(tmp_path, ARM + "questionnaires: [{name: nasa_tlx}]")
    Sitting(study, protocol, "a").run()
    Sitting(study, protocol, "b").run(trials=6).step()
    assert main(["export", str(study), "--out", str(tmp_path / "t.csv"), "--complete-only"]) == 0
    assert "b is incomplete, with 5 questions unanswered; left out" in capsys.readouterr().out
    assert read_table(tmp_path / "t.csv").operators == ("a",)


def marked(study):
    return [(row.details["attempts"], row.details["incidents"]) for row in gather([study]).rows]


def test_whatever_befell_a_trial_is_marked_in_its_row_and_no_other(tmp_path):
    study, protocol = short_study(tmp_path, ARM)
    sitting = Sitting(study, protocol, "a").run(trials=1)
    sitting.step()
    sitting.order("pause")
    sitting.order("resume")
    sitting.run(trials=3)
    until(sitting, "leased")
    for act in (partial(stop, rover="rover_1", owner="a"), release):
        act(sitting.selector)
        sitting.conductor.hear_state(sitting.selector.stops.listing())
    while sitting.conductor.sitting().trials_done < 5:
        sitting.step()
    until(sitting, "leased")
    Sitting(study, protocol, "a").run()
    assert marked(study) == [
        ("1", ""),
        ("1", "pause"),
        ("1", ""),
        ("2", "stop discarded"),
        ("1", ""),
        ("2", "restart discarded"),
    ]
    export = gather([study])
    assert [event.text[:34] for event in export.events if event.kind == "discarded"] == [
        "trial_4: incomplete, score 0.50 in",
        "trial_6: the sitting ended first",
    ]
    assert "a: 2 attempts were set aside" in export.notes[-1]


def test_a_pause_of_offers_is_the_studys_own_and_holds(tmp_path):
    study, protocol = short_study(tmp_path, ARM)
    Sitting(study, protocol, "a").run(trials=2).conductor.hear_state(r.Board(paused=True))
    second = Sitting(study, protocol, "a")
    second.conductor.hear_state(r.Board())
    assert wait(second).text.startswith("The study is paused") and not second.starts


@pytest.mark.parametrize("ended_by", ["end", "closing the page"])
def test_the_sitting_waits_for_an_experimenter_whose_page_is_open(tmp_path, ended_by):
    study, protocol = short_study(tmp_path, ARM)
    sitting = Sitting(study, protocol, "a").run(trials=5)
    for _ in range(100):
        sitting.order("watching")
        assert not sitting.step()
    assert sitting.briefings[-1].phase == "done"
    sitting.order("note", text="They seemed tired")
    if ended_by == "end":
        sitting.order("end")
    else:
        wait(sitting, 6)
    assert sitting.conductor.plan("rover_1").finished
    assert kinds(study)[-1] == "note" and "watching" not in kinds(study)
