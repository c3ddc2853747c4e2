"""Nothing stays of those who refuse, never answer or withdraw."""

import io

import pytest

from assist_bringup.cli import main
from assist_common.records import Event, Score
from assist_study.export import gather
from assist_study.protocol import folder
from assist_study.protocol.enrolment import open_study
from assist_study.protocol.events import append_event
from assist_study.protocol.forms import ERASE, KEEP, STAY
from assist_study.protocol.model import RAW_NOTICE
from physio_bridge.consent import objection
from support.study_rig import Sitting, short_study

CONSENT = "task_types: [grasping]\nconsent: We record your heart rate.\n"


def left_of(study, name):
    return [path.name for path in (study / name).rglob("*")]


def test_a_refusal_is_erased_before_it_is_acknowledged(tmp_path):
    study, protocol = short_study(tmp_path, CONSENT)
    sitting = Sitting(study, protocol, "a", lambda *_: 1)
    sitting.step()
    assert "nothing is kept" in sitting.conductor.briefing("a").text
    assert left_of(study, "a") == ["erased"]
    sitting.order("note", text="they did not want to")
    assert not sitting.run().starts
    assert left_of(study, "a") == ["erased"]


@pytest.mark.parametrize("killed", ["reading", "after a stored refusal", "erasing"])
def test_what_a_kill_left_is_not_exported_and_goes_at_the_next_start(tmp_path, killed):
    study, protocol = short_study(tmp_path, CONSENT)
    Sitting(study, protocol, "agrees").step()
    out = Sitting(study, protocol, "a").out
    if killed == "after a stored refusal":
        append_event(out, Event(operator="a", kind="consent", value=0.0))
    elif killed == "erasing":
        (study / "a" / folder.ERASED).touch()
    for paths in ([study], [study / "agrees", out]):
        export = gather(paths)
        assert {*export.missing, *(event[0] for event in export.events)} == {"agrees"}
    with folder.locked(study / "a", wait=False):  # Still sitting, in another terminal.
        open_study(study, None)
    assert out.exists()
    open_study(study, None)
    assert left_of(study, "a") == ["erased"]
    assert "events.jsonl" in left_of(study, "agrees")


def test_a_lost_record_of_consent_erases_nobody(tmp_path):
    study, protocol = short_study(tmp_path, CONSENT)
    out = Sitting(study, protocol, "a").run(trials=1).out
    (out / "events.jsonl").unlink()
    open_study(study, None)
    assert len(gather([study]).rows) == 1


@pytest.mark.parametrize("raw", [True, False])
def test_raw_signals_are_kept_only_if_the_study_asks_and_then_consent_says_so(tmp_path, raw):
    asks = "record: {raw_physiology: true}" if raw else ""
    sitting = Sitting(*short_study(tmp_path, CONSENT + asks), "a")
    assert sitting.mission.record.raw_physiology == raw
    assert (RAW_NOTICE in sitting.conductor.briefing("a").text) == raw


def test_erasing_asks_on_a_terminal_and_never_suggests_somebody_else(tmp_path, monkeypatch, capsys):
    study, protocol = short_study(tmp_path, CONSENT)
    for name in ("s003", "s004"):
        Sitting(study, protocol, name).step()
    monkeypatch.setattr("sys.stdin", typed := io.StringIO("\ny\n"))
    typed.isatty = lambda: True
    assert main(["erase", str(study), "s003"]) == 2
    assert "subject.yaml" in left_of(study, "s003")
    assert [main(["erase", str(study), name]) for name in ("s003", "s003", "s005")] == [0, 0, 2]
    said = "".join(capsys.readouterr())
    assert "s003 was already erased" in said
    assert "s004" not in said
    assert left_of(study, "s003") == ["erased"]


def leave(tmp_path, choice):
    """In the middle of the third trial."""
    study, protocol = short_study(tmp_path, CONSENT)
    sitting = Sitting(study, protocol, "a").run(trials=2)
    while not any(case.state == "leased" for case in sitting.selector.state.cases.values()):
        sitting.step()
    asked = sitting.conductor.plan("rover_1").subtasks[0]
    sitting.conductor.hear_event(Event(operator="a", kind="leave"))
    planned = sitting.conductor.plan("rover_1").subtasks[0]
    assert (planned.attempt, planned.status) == (asked.attempt + 1, "queued")
    sitting.selector.hear_score(Score(request_id="trial_3.1", rover="rover_1", withdrawn=True))
    sitting.restart()
    assert objection(sitting.conductor.briefing("a"), "free")
    sitting.pick = lambda briefing: briefing.options.index(choice)
    sitting.step()
    return study, sitting


def test_a_subject_who_leaves_can_have_everything_erased(tmp_path):
    study, sitting = leave(tmp_path, ERASE)
    assert "all has been erased" in sitting.conductor.briefing("a").text
    assert left_of(study, "a") == ["erased"]


def test_or_leave_their_data(tmp_path):
    study, sitting = leave(tmp_path, KEEP)
    assert objection(sitting.conductor.briefing("a"), "free") and len(sitting.run().starts) == 3
    export = gather([study])
    assert len(export.rows) == 2 and "left the study" in export.notes[-1]


def test_or_go_on_with_that_trial_from_its_start(tmp_path):
    study, sitting = leave(tmp_path, STAY)
    assert list(sitting.run().starts)[2:4] == ["trial_3.1", "trial_3.2"]
    assert gather([study]).rows[2].details["incidents"] == "leave restart discarded"
