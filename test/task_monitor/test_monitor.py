"""The monitor and its detectors, fed with what a rover senses."""

import math
from dataclasses import replace

import pytest

from assist_common.pose import Pose
from assist_common.records import (
    Board,
    ControlState,
    HelpRequest,
    Outcome,
    Plan,
    Score,
    Subtask,
    Ticket,
    ToolState,
)
from support.mission_rig import Client
from task_monitor.monitor import Monitor

DRIVE = Subtask(
    id="s",
    task_type="navigation",
    difficulty=2,
    status="running",
    attempt=1,
    goal=(101.0, 0.0),
    tolerance_m=1,
    timeout_s=600,
)


class Bench:
    def __init__(self, subtask=DRIVE):
        self.sent, self.verdicts = [], []
        self.pose, self.steady_s = Pose(stamp_s=1000.0), 0.0
        self.monitor = Monitor("rover_1", self._connect, self.verdicts.append)
        self.monitor.on_plan(Plan(subtasks=(subtask,)))
        self.monitor.on_tool(ToolState())
        self.mode("autonomy")
        self.go(0.1)

    def _connect(self, **callbacks):
        self.client = Client(self.sent.append, lambda: self.pose.stamp_s, **callbacks)
        return self.client

    def mode(self, mode):
        self.monitor.on_control(ControlState(mode=mode))

    def go(self, duration_s, command_mps=0.0, speed_mps=0.0, turn_rps=0.0, command_rps=0.0):
        """No command is heard at all if `command_mps` is None."""
        for _ in range(round(duration_s / 0.1)):
            self.steady_s += 0.1
            if command_mps is not None:
                self.monitor.senses.on_velocity(command_mps, command_rps, self.steady_s)
            self.pose = Pose(
                stamp_s=self.pose.stamp_s + 0.1,
                x_m=self.pose.x_m + 0.1 * speed_mps * math.cos(self.pose.yaw_rad),
                y_m=self.pose.y_m + 0.1 * speed_mps * math.sin(self.pose.yaw_rad),
                yaw_rad=self.pose.yaw_rad + 0.1 * turn_rps,
            )
            self.monitor.on_pose(self.pose, self.steady_s)

    def post(self, state, lease_id=7):
        ticket = Ticket(request=self.sent[0], state=state, operator="a", lease_id=lease_id)
        self.client.requester.hear_board(Board(tickets=(ticket,)), self.pose.stamp_s)

    def end(self, ending):
        self.client.requester.hear_outcome(
            Outcome(request_id="s.1", rover="rover_1", ending=ending, final=True)
        )

    @property
    def failures(self):
        return [record.failure for record in self.sent if isinstance(record, HelpRequest)]

    @property
    def scores(self):
        return [record for record in self.sent if isinstance(record, Score)]

    @property
    def statuses(self):
        return [verdict.status for verdict in self.verdicts]


def tool_bench(task_type, **result):
    bench = Bench(replace(DRIVE, task_type=task_type, goal=()))
    bench.tool = ToolState(subtask_id="s", attempt=1, task_type=task_type, done=True, **result)
    bench.monitor.on_tool(bench.tool)
    bench.go(0.2)
    return bench


def blocked():
    bench = Bench()
    bench.go(4, 0.8)
    bench.mode("operator")
    return bench


@pytest.mark.parametrize("direction", [1, -1])
def test_a_rover_that_cannot_turn_is_wedged_but_one_that_turns_slowly_is_not(direction):
    bench = Bench()
    bench.go(60, turn_rps=0.3 * direction, command_rps=direction)
    assert not bench.failures
    bench.go(4, command_rps=direction)
    assert bench.failures == ["wedged"]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(("share", "failure"), [(0.0, "no_progress"), (0.1, "slip")])
def test_wheels_that_get_nowhere_raise_one_request(direction, share, failure):
    bench = Bench()
    bench.go(10, 0.8, 0.8)
    bench.go(6, 0.8 * direction, 0.8 * direction * share)
    assert bench.failures == [failure]
    bench.go(30, 0.8)
    assert bench.failures == [failure] and bench.statuses == ["failed"]
    request = bench.sent[0]
    assert (request.task_type, request.difficulty, request.goal) == ("navigation", 2, DRIVE.goal)


@pytest.mark.parametrize(
    "motion",
    [(0, 0, 0.8), (0, 0, 0), (0.8, 0.8, 0.5), (0.8, 0.3, 0), (-0.8, -0.8, 0), (0.02, 0.02, 0)],
    ids=["turning on the spot", "standing", "circling", "firm sand", "reversing", "creeping"],
)
def test_honest_motion_is_no_failure(motion):
    bench = Bench()
    bench.go(200, *motion)
    assert bench.sent == bench.verdicts == []


@pytest.mark.parametrize("mode", ["paused", "halted", "waiting", "operator"])
def test_nothing_fails_and_no_time_is_spent_unless_autonomy_drives(mode):
    bench = Bench(replace(DRIVE, timeout_s=10))
    bench.go(2.5, 0.8)
    bench.mode(mode)
    bench.monitor.senses.on_tilt(1.0)
    bench.go(100, 0.8)
    bench.monitor.senses.on_tilt(0.0)
    bench.mode("autonomy")
    bench.go(2.5, 0.8)
    bench.go(4.5)
    assert bench.failures == []
    bench.go(1)
    assert bench.failures == ["timeout"]


def test_a_command_that_the_watchdog_has_dropped_is_not_slip():
    bench = Bench()
    bench.go(1, 0.8, 0.8)
    bench.go(60, None)
    assert bench.failures == []


def test_a_lasting_tilt_fails_and_a_jolt_does_not():
    bench = Bench()
    for tilt_deg, duration_s in [(29, 5), (40, 0.3), (0, 0.1), (40, 0.3), (math.nan, 0.1)]:
        bench.monitor.senses.on_tilt(math.radians(tilt_deg))
        bench.go(duration_s)
    assert bench.failures == []
    bench.go(0.3)
    assert bench.failures == ["tilt"]


@pytest.mark.parametrize("jump_s", [-1000, 500])
def test_a_jump_of_the_clock_drops_the_history_and_the_detectors_still_work(jump_s):
    bench = Bench(replace(DRIVE, timeout_s=5))
    bench.go(2.8, 0.8)
    bench.pose = replace(bench.pose, stamp_s=bench.pose.stamp_s + jump_s)
    bench.go(2.8, 0.8)
    assert bench.failures == []
    bench.go(1, 0.8)
    assert bench.failures == ["no_progress"]


def test_a_pose_that_is_not_a_number_is_passed_over():
    bench = Bench()
    bench.monitor.on_pose(replace(bench.pose, x_m=math.nan), bench.steady_s)
    bench.go(4, 0.8)
    assert bench.failures == ["no_progress"]


def test_arrival_is_done():
    bench = Bench(replace(DRIVE, goal=(5.0, 0.0)))
    bench.go(4.9, 0.8, 0.8)
    assert bench.statuses == []
    bench.go(2, 0.8, 0.8)
    assert bench.statuses == ["done"] and bench.sent == []


@pytest.mark.parametrize(
    ("task_type", "result", "failures"),
    [
        ("grasping", {"contact_rad": (0.1, 0.1)}, []),
        ("grasping", {"contact_rad": (0.0, 0.3)}, ["poor_grasp"]),
        ("grasping", {}, ["poor_grasp"]),
        ("sample_handling", {"captured": 0.71}, []),
        ("sample_handling", {"captured": 0.69}, ["spill"]),
    ],
)
def test_a_tool_task_is_judged_by_its_result(task_type, result, failures):
    bench = tool_bench(task_type, **result)
    assert bench.failures == failures
    assert bench.statuses == ["failed" if failures else "done"]


def test_a_drive_handed_back_early_scores_the_distance_closed():
    bench = blocked()
    bench.post("leased")
    bench.go(25, 1.0, 1.0)
    assert bench.scores == []
    bench.post("scoring")
    (score,) = bench.scores
    assert (score.score, score.complete, score.lease_id) == (pytest.approx(0.25), False, 7)
    bench.end("incomplete")
    assert bench.statuses == ["failed", "unrecovered"]


def test_the_monitor_ends_the_lease_on_arrival():
    bench = blocked()
    bench.post("leased")
    bench.go(101, 1.0, 1.0)
    assert [(score.score, score.complete) for score in bench.scores] == [(1, True)]
    bench.end("recovered")
    assert bench.statuses == ["failed", "recovered"]


def test_an_operator_is_scored_only_on_the_scene_of_their_own_lease():
    bench = tool_bench("sample_handling", captured=0.6)
    bench.post("leased")
    bench.monitor.on_tool(replace(bench.tool, lease_id=6, captured=1.0))
    bench.go(1)
    assert bench.scores == []
    bench.monitor.on_tool(replace(bench.tool, lease_id=7, captured=0.9))
    bench.go(1)
    assert [(score.score, score.complete) for score in bench.scores] == [(0.9, True)]


def test_handing_back_at_once_does_not_earn_autonomys_score():
    bench = tool_bench("sample_handling", captured=0.6)
    bench.post("scoring")
    assert [(score.score, score.complete) for score in bench.scores] == [(0, False)]


def test_the_request_of_a_rover_that_cannot_go_on_is_withdrawn():
    bench = blocked()
    bench.post("queued", 0)
    bench.monitor.on_plan(Plan(subtasks=(DRIVE,), fault="overturned"))
    bench.go(1)
    assert [score.withdrawn for score in bench.scores] == [True]


def test_the_panels_are_warned_of_slip_and_tilt_even_under_teleoperation():
    bench = Bench()
    bench.mode("operator")
    bench.monitor.senses.on_tilt(0.4)
    bench.go(3, 0.8, 0.2)
    mobility = bench.monitor.senses.mobility()
    assert mobility.slip == pytest.approx(0.75) and mobility.slip_warning and mobility.tilt_warning
    bench.go(2)
    assert not bench.monitor.senses.mobility().slip_warning
