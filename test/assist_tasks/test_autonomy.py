"""Autonomy fails because of what it cannot perceive, and more often on harder subtasks."""

from dataclasses import replace

import numpy as np
import pytest

from assist_sim.rover.itinerary import lap_subtasks
from assist_sim.site import site_for
from support.attempts import succeeds
from support.mission_rig import default_mission

MISSION = default_mission()
SITE, ROVER = site_for(MISSION), MISSION.rovers[0]


@pytest.mark.parametrize("task_type", ["navigation", "grasping", "sample_handling"])
def test_autonomy_fails_sometimes_and_more_often_on_the_hardest(task_type):
    easy, hard = (
        np.mean([succeeds(SITE, task_type, d, seed) for seed in range(40)]) for d in (1, 3)
    )
    assert 0.1 < hard < easy - 0.1


@pytest.mark.parametrize("task_type", ["grasping", "sample_handling"])
def test_each_difficulty_of_the_arm_is_harder_than_the_one_before(task_type):
    easy, middle, hard = (
        np.mean([succeeds(SITE, task_type, d, seed) for seed in range(200)]) for d in (1, 2, 3)
    )
    assert easy - 0.04 > middle > hard + 0.04


@pytest.mark.parametrize(
    ("task_type", "difficulty"), [("navigation", 3), ("grasping", 3), ("sample_handling", 1)]
)
def test_with_perfect_perception_it_does_not_fail(monkeypatch, task_type, difficulty):
    for name, value in {
        "grasping.task.CORNER_ERROR_M": 0.0,
        "grasping.task.OBJECT_ERROR_M": 0.0,
        "sample_handling.task.ANEMOMETER_ERROR_MPS": 0.0,
        "navigation.autonomy.HAZARD_RECALL": 1.0,
        "navigation.autonomy.SAND_RECALL": 1.0,
    }.items():
        monkeypatch.setattr(f"assist_tasks.{name}", value)
    assert all(succeeds(SITE, task_type, difficulty, seed) for seed in range(10))


def test_three_laps_hold_each_task_at_each_difficulty_and_a_seed_repeats_them():
    laps = [lap_subtasks(MISSION, SITE, ROVER, lap, (0, 0)) for lap in (1, 2, 3)]
    for index in (0, 2, 3):
        assert sorted(lap[index].difficulty for lap in laps) == [1, 2, 3]
    assert len({subtask.id for lap in laps for subtask in lap}) == 15
    assert lap_subtasks(MISSION, SITE, ROVER, 1, (0, 0)) == laps[0]
    assert lap_subtasks(replace(MISSION, seed=9), SITE, ROVER, 1, (0, 0)) != laps[0]
