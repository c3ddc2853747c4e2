from dataclasses import replace

import pytest

from assist_common.records import Briefing, Command, Member, Presence, Reply, Roster, ToolState
from assist_common.stops.sender import SILENCE_S
from support.panel_rig import ConsoleRig, frame
from teleop_ui.operator.situation import RESULT_S
from teleop_ui.operator.status import status_of


@pytest.fixture
def rig():
    return ConsoleRig()


@pytest.fixture
def driving(rig):
    rig.lease()
    rig.console.press("key", "up")
    assert rig.command.drive == 1
    return rig


def test_an_offer_names_rover_task_and_reason_and_counts_down(rig):
    rig.offer("sample_handling")
    rig.wait(5)
    status = status_of(rig.console)
    assert status.title == "r1 needs your help: sample handling"
    assert "No progress for 8 s." in status.detail
    assert (status.seconds, status.actions) == (15, ("accept", "decline"))
    rig.tap("confirm")
    assert [(reply.answer, reply.lease_id) for reply in rig.of(Reply)] == [("accept", 7)]


def test_a_held_key_is_repeated_and_its_release_is_sent_at_once(driving):
    driving.sent.clear()
    driving.wait(1)
    assert [command.drive for command in driving.of(Command)] == [1] * 20
    driving.console.release("key")
    assert driving.command.drive == 0


def test_a_key_held_from_before_the_lease_moves_nothing(rig):
    rig.offer()
    rig.console.press("key", "up")
    assert not rig.of(Command)
    rig.lease()
    assert {command.drive for command in rig.of(Command)} == {0}


@pytest.mark.parametrize(
    ("task_type", "expected"),
    [("navigation", (-1, 0, False)), ("docking", (-1, 0, False)), ("grasping", (0, 1, True))],
)
def test_the_task_decides_between_wheels_and_tool(rig, task_type, expected):
    rig.lease(task_type)
    rig.console.press("a", "right")
    rig.tap("trigger")
    assert (rig.command.turn, rig.command.tool_x, rig.command.trigger) == expected


def test_a_lost_connection_is_said_and_lets_go_for_good(driving):
    driving.connected = False
    driving.wait(SILENCE_S + 0.2)
    assert status_of(driving.console).title == "CONNECTION LOST"
    assert driving.command.drive == 0
    driving.connected = True
    driving.wait(0.2)
    assert status_of(driving.console).title == "YOU have control of r1"
    assert driving.command.drive == 0


def test_a_gamepad_command_carries_the_age_of_its_input(rig):
    rig.lease()
    rig.console.on_pad([0.0, 0.0], [])
    rig.console.on_pad([0.0, 1.0], [])
    rig.wait(0.3)
    assert (rig.command.drive, rig.command.input_age_s) == (1, pytest.approx(0.3))


def test_a_double_press_that_accepts_does_not_close_the_jaws(rig):
    def press_a():
        rig.console.on_pad([], [0])
        rig.console.on_pad([], [1])

    rig.offer("grasping")
    rig.settle()
    press_a()
    rig.lease("grasping")
    press_a()
    assert not rig.command.trigger
    rig.settle()
    press_a()
    assert rig.command.trigger


def test_going_away_declines_the_offer_but_cannot_abandon_a_lease(rig):
    rig.offer()
    rig.console.press("v", "away")
    rig.wait(0.6)
    assert rig.of(Reply)[0].answer == "decline"
    assert not rig.of(Presence)[-1].available
    rig.console.press("v", "away")
    rig.lease(lease_id=8)
    rig.console.press("v", "away")
    assert rig.seat.available


def test_the_score_and_the_finished_scene_stay_up_for_a_while(rig):
    rig.lease("sample_handling")
    landed = ToolState(task_type="sample_handling", lease_id=7, done=True)
    rig.seat.hear(landed, "r1")
    rig.end()
    rig.seat.hear(ToolState(), "r1")
    assert status_of(rig.console).title == "Recovered: score 90% in 12 s"
    assert rig.console.tool == landed
    rig.wait(RESULT_S)
    assert (status_of(rig.console).title, rig.console.tool) == ("r1: autonomy has control", None)


def test_a_simulated_operator_in_control_is_named_as_simulated(rig):
    rig.control = replace(rig.control, mode="operator", operator="sim_a")
    rig.wait()
    assert status_of(rig.console).title == "r1: sim_a (simulated) has control"


def test_video_crosses_the_link_and_another_rovers_is_not_kept():
    rig = ConsoleRig(link_delay_s=1.0)
    rig.console.on_frame(frame())
    rig.wait(0.9)
    assert rig.console.video.frame is None
    rig.wait(0.2)
    assert rig.console.video.frame is not None
    rig.lease(rover="r2")
    assert rig.console.video.frame is None


def test_distractors_run_at_the_operators_rates_until_a_briefing_sets_others():
    rig = ConsoleRig(lambda_a=0.5)
    rig.wait(20)
    assert {sample.signal for sample in rig.samples} == {"attention"}
    assert rig.samples[-1].values[0] > 0.2
    rig.seat.hear(Briefing(phase="trial", lambda_w=0.5))
    rig.wait(20)
    assert rig.console.distractors.inbox is None
    attention, workload = rig.samples[-2:]
    assert (attention.signal, workload.signal) == ("attention", "workload")
    assert workload.values[0] > 0.2


def test_continue_is_offered_only_once_the_seat_is_held(rig):
    rig.seat.hear(Briefing(phase="instructions", can_continue=True))
    assert rig.part("confirm").enabled
    rig.seat.held = False
    assert not rig.part("confirm").enabled


def test_an_offer_that_times_out_marks_the_operator_away_once(rig):
    rig.offer()
    rig.end("timeout")
    rig.wait(0.6)
    assert not rig.of(Presence)[-1].available
    assert "did not answer r1 in time. Nobody asks you until you are available" in (
        status_of(rig.console).detail
    )
    rig.console.press("v", "away")
    rig.seat.hear(rig.seat.outcome)  # A restarted selector replays its history.
    rig.seat.hear(replace(rig.seat.outcome, id=9, decision_id=3))
    assert rig.seat.available


def test_an_answer_that_came_too_late_is_no_absence(rig):
    rig.offer()
    rig.tap("confirm")
    rig.end("timeout")
    assert rig.seat.available


def test_a_new_run_whose_ids_and_clock_start_again_is_followed(rig):
    rig.lease()
    rig.end(score=0.9)
    rig.now_s = 1.0
    rig.lease()
    rig.end(score=0.4)
    assert "40%" in status_of(rig.console).title
    rig.seat.hear(Roster(operators=(Member(id="kim"),), rovers=("cart",)))
    rig.sent.clear()
    rig.wait(1)
    assert (rig.seat.rover, status_of(rig.console).title, rig.sent) == ("cart", "No seat", [])


def test_a_paused_simulator_is_not_taken_for_a_lost_connection():
    rig = ConsoleRig(link_delay_s=1.0)
    rig.wait(SILENCE_S + 0.2, speed=0)
    assert status_of(rig.console).title == "r1: autonomy has control"
