"""The task's logic, on a tool that goes where it is told. test/live has it in Gazebo."""

import math
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from assist_common.mission.arm import mars_arm
from assist_common.mission.team import Rover
from assist_common.pose import Pose, axes_of
from assist_common.records import HelpRequest, Subtask, Ticket, ToolState
from assist_tasks import mars_arm as places
from assist_tasks.base import Form, Step
from assist_tasks.registry import task_for
from assist_tasks.sample_pickup.layout import SAMPLES
from assist_tasks.sample_pickup.senses import sight

TASK, ROVER, ARM = task_for("sample_pickup"), Rover(id="rover_1"), mars_arm("rover_1")
STEP_S = 0.05
CAREFUL = Form(reaction_s=0.5, error=0.3, pace=1.0, lapses_per_s=0.0)


class Bench:
    """The fingers hold the sample if they close within `reach_m` of it."""

    def __init__(self, seed, difficulty=2, reach_m=0.1, floor_m=0.0, lost_above_m=math.inf):
        self.subtask = Subtask(difficulty=difficulty, seed=seed, attempt=1)
        prop = TASK.props(self.subtask)[0]
        self.sample = np.array([prop.x_m, prop.y_m, prop.body.size_m[2] / 2])
        self.lie = Rotation.from_euler("z", prop.yaw_rad)
        self.place = np.array(places.READY_M)
        self.turn = Rotation.from_euler("y", 0.1) * Rotation.from_quat(places.READY_ORIENTATION)
        self.reach_m, self.floor_m, self.lost_above_m = reach_m, floor_m, lost_above_m
        self.gripping = self.holds = False
        self.commanded_mps, self.closed_turn = 0.0, None

    @property
    def tool(self):
        return ToolState(
            tool_pose=(*self.place, *self.turn.as_quat()),
            props=(*self.sample, *self.lie.as_quat()),
            gripping=self.gripping,
            finger_gap_m=0.05 if self.holds else 0.0 if self.gripping else 0.1,
            commanded_mps=self.commanded_mps,
        )

    def obey(self, command):
        jog = np.array(command.jog or [0.0] * 6)
        assert max(np.linalg.norm(jog.reshape(2, 3), axis=1)) < 1 + 1e-9
        self.commanded_mps = np.linalg.norm(jog[:3]) * ARM.speed_mps
        self.place = self.place + jog[:3] * ARM.speed_mps * STEP_S
        self.place[2] = max(self.place[2], self.floor_m)
        self.turn = Rotation.from_rotvec(jog[3:] * ARM.turn_rps * STEP_S) * self.turn
        if command.grip and self.gripping != (command.grip == "close"):
            self.gripping = not self.gripping
            self.closed_turn = self.turn if self.gripping else self.closed_turn
        near = math.dist(self.place, self.sample) < self.reach_m
        held, self.holds = self.holds, self.gripping and near and self.place[2] < self.lost_above_m
        if self.holds:
            self.sample = self.place.copy()
        elif held:
            self.sample[2] = 0.02 if self.sample[0] > 0.6 else places.BIN_M[2] + 0.02

    @property
    def result(self):
        return TASK.judge(self.subtask, (), (0, 0), self.tool)

    def by_autonomy(self):
        skill, detectors = TASK.autonomy(self.subtask, None, ROVER), TASK.detectors()
        for now_s in np.arange(0, TASK.timeout_s, STEP_S):
            self.obey(skill.step(Pose(), self.tool, now_s))
            step = Step(duration_s=STEP_S, tool=self.tool)
            if alarm := next((each.name for each in detectors if each.check(step)), None):
                return alarm
            if self.result.over:
                return "done"
        return "timeout"

    def by_operator(self):
        ticket = Ticket(request=HelpRequest(difficulty=self.subtask.difficulty))
        work = TASK.simulated(ticket, 0.0, None, ROVER, np.random.default_rng(0))
        for now_s in np.arange(0, 150, STEP_S):
            self.obey(work.step(SimpleNamespace(tool=self.tool), CAREFUL, now_s))
            if work.given_up or self.result.over:
                return "given up" if work.given_up else "done"
        return "timeout"


@pytest.mark.parametrize(
    ("bench", "ending"),
    [
        ({}, "done"),
        ({"reach_m": 0.0}, "miss"),
        ({"lost_above_m": 0.2}, "drop"),
        ({"floor_m": 0.06}, "stall"),
    ],
)
def test_each_way_that_autonomy_can_end_gets_its_name(bench, ending):
    bench = Bench(1, **bench)
    assert bench.by_autonomy() == ending
    assert bench.result.score == (ending == "done")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fault", [{"reach_m": 0.0}, {"lost_above_m": 0.2}, {"floor_m": 0.06}])
def test_a_simulated_operator_goes_on_from_where_autonomy_left_off(seed, fault):
    bench = Bench(seed, difficulty=3, **fault)  # A slab, which must be held across.
    bench.by_autonomy()
    bench.reach_m, bench.floor_m, bench.lost_above_m = 0.015, 0.0, math.inf
    assert bench.by_operator() == "done"
    across, out = bench.closed_turn.apply([(0, 1, 0), (0, 0, 1)])
    assert abs(across @ bench.lie.apply((0, 1, 0))) > math.cos(0.2)
    assert out[2] < -math.cos(0.1)


def test_a_simulated_operator_gives_up_a_sample_that_will_not_come():
    assert Bench(1, reach_m=0.0).by_operator() == "given up"


def test_a_sample_that_is_still_held_in_the_bin_scores_nothing():
    bench = Bench(1)
    bench.sample = np.add(places.BIN_M, (0, 0, 0.03))
    assert bench.result.complete
    bench.gripping = bench.holds = True
    assert not bench.result.over


def test_a_sample_that_has_fallen_on_its_side_is_gripped_across_what_is_narrow_now():
    on_edge = Rotation.from_euler("xz", (math.pi / 2, 0.4)).as_quat()
    seen = sight(replace(Bench(1).tool, props=(1.2, 0, 0.0325, *on_edge)), SAMPLES[2], np.zeros(4))
    assert (*seen.place_m, seen.yaw_rad) == pytest.approx((1.2, 0, 0.0325, 0.4))
    assert axes_of(on_edge) == pytest.approx(Rotation.from_quat(on_edge).as_matrix().T)


@pytest.mark.parametrize("difficulty", [1, 2, 3])
def test_no_rock_touches_another_or_the_place_of_an_open_finger(difficulty):
    for seed in range(100):
        sample, *rocks = TASK.props(Subtask(difficulty=difficulty, seed=seed))
        assert len(rocks) == difficulty
        radius_m = math.hypot(*rocks[0].body.size_m[:2]) / 2
        centres = [complex(rock.x_m, rock.y_m) for rock in rocks]
        assert all(abs(a - b) > 2 * radius_m for a, b in combinations(centres, 2))
        corners = np.array([x + 1j * y for x in (-0.012, 0.012) for y in (-0.062, 0.062)])
        corners = corners * np.exp(1j * sample.yaw_rad) + complex(sample.x_m, sample.y_m)
        assert abs(corners[:, None] - centres).min() > radius_m
