from pathlib import Path

from assist_bringup.processes.watch import UNATTENDED_S, Watch
from assist_common.records import Board, HelpRequest, Outcome, Plan, Stop, Stops
from assist_common.states import Cause
from support.selector_bench import Bench, make_mission


def test_a_line_for_the_failure_the_choice_and_the_outcome_each_once(tmp_path):
    bench = Bench(tmp_path, operators=[{"id": "a", "simulated": {}}], recoveries=1)
    watch = Watch(bench.mission, tmp_path)
    request = HelpRequest(id="q", rover="r1", task_type="navigation", reason="stuck\x1b[2J\nok")
    outcome = bench.recover("q")
    lines = []
    for _ in range(2):
        lines += watch.hear_request(request) + watch.hear_decision(bench.decisions[0])
        lines += watch.hear_outcome(outcome)
    failure, choice, result = lines
    assert failure.endswith("FAILED navigation (difficulty 0): stuck [2J ok")
    assert f"asks a (simulated), chance 100%: {bench.decisions[0].why}" in choice
    assert "RECOVERED by a (simulated): score 1.00 in 10.0 s, reward 0.1000 [1 of 1]" in result
    assert (watch.over, watch.fault) == (True, "")


def test_a_path_of_the_apprentices_is_told_as_followed_to_its_end():
    outcome = Outcome(id=1, rover="r1", operator="apprentice", ending="unscored")
    (line,) = Watch(make_mission(), Path("out")).hear_outcome(outcome)
    assert line.endswith("the robot followed the apprentice's path to its end, and tries again")


def test_the_run_ends_with_the_last_rover_and_a_fault_is_a_failure():
    watch = Watch(make_mission(rovers=["r1", "r2"]), Path("out"))
    watch.hear_plan(Plan(rover="r1", fault="overturned"))
    assert not watch.over
    watch.hear_plan(Plan(rover="r2", finished=True))
    assert (watch.over, watch.fault) == (True, "r1: overturned")


def test_a_held_robot_is_told_of_and_ends_a_run_in_which_nothing_else_can_happen():
    watch = Watch(make_mission(rovers=["r1", "r2"], recoveries=5), Path("my out"))
    held = Stops(stops=(Stop(rover="r1", cause=Cause.EXPIRED, reason="Nobody came."),))
    (line,) = watch.hear_stops(held) + watch.hear_stops(held)
    assert line.endswith("r1 HELD: Nobody came. To release it: assist release r1 --state 'my out'")

    def ends(since_s, attended=False):
        for step in range(3):
            watch.look(since_s + step * UNATTENDED_S / 2, attended=attended)
        return watch.over

    assert not ends(0)
    watch.hear_plan(Plan(rover="r2", finished=True))
    assert not ends(100, attended=True)
    assert "No robot can go on" in watch.look(200, attended=False)[0]
    assert watch.hear_stops(Stops())[0].endswith("r1 released")
    watch.hear_stops(Stops(stops=(Stop(owner="ana", cause=Cause.PRESSED),)))
    assert not ends(300)
    watch.hear_stops(held)
    assert ends(400)
    assert watch.fault == "r1: held, and nobody released it (Nobody came)"


def test_a_question_is_no_failure_and_an_unstamped_request_has_the_boards_time():
    watch = Watch(make_mission(rovers=["r1"]), Path("out"))
    watch.hear_board(Board(stamp_s=61.0))
    asked = HelpRequest(id="q", rover="r1", task_type="path", kind="choice", choices=("a", "b"))
    assert watch.hear_request(asked) == ["00:01:01 r1 ASKS about path (difficulty 0)"]
