"""Rovers keep clear of each other, on flat and empty ground."""

import cmath
import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import Subtask
from assist_sim.site import CHASSIS, Obstacle
from assist_sim.site.generate import generate
from assist_sim.site.stands import stands
from assist_tasks.registry import task_for

SITE = generate(0)
STEP_S = 0.1


def closest_approach_m(ways):
    """Each way is a start and a goal, as complex numbers. Every rover must arrive."""
    poses = {
        f"r{n}": Pose(x_m=a.real, y_m=a.imag, yaw_rad=cmath.phase(b - a))
        for n, (a, b) in enumerate(ways)
    }
    empty = replace(SITE, rocks=(), sand=(), habitat=Obstacle(99, 99, 1, 1, True), rovers=poses)
    goals = {name: (b.real, b.imag) for name, (_, b) in zip(poses, ways, strict=True)}
    skills = {
        name: task_for("navigation").autonomy(Subtask(goal=goal), empty, Rover(id=name))
        for name, goal in goals.items()
    }
    closest_m, rover = math.inf, Rover(id="any")
    for _ in range(1000):
        for name, pose in poses.items():
            command = skills[name].step(pose, None, 0.0)
            speed, turn = command.drive * rover.max_speed_mps, command.turn * rover.max_turn_rps
            poses[name] = Pose(
                x_m=pose.x_m + speed * STEP_S * math.cos(pose.yaw_rad),
                y_m=pose.y_m + speed * STEP_S * math.sin(pose.yaw_rad),
                yaw_rad=pose.yaw_rad + turn * STEP_S,
                speed_mps=speed,
                turn_rps=turn,
            )
        places = {name: (pose.x_m, pose.y_m) for name, pose in poses.items()}
        closest_m = min(closest_m, *(math.dist(*two) for two in combinations(places.values(), 2)))
        if all(math.dist(places[name], goal) < 1 for name, goal in goals.items()):
            return closest_m
    raise AssertionError(f"they jammed: {places}")


@pytest.mark.parametrize(
    "ways",
    [[(-8, 8), (8, -8)], [(-8, 8), (-8j, 8j)], [(0, 0.1), (-8, 8)], [(-8, 8), (0, 0.1)]],
    ids=["head on", "crossing", "the first stands", "the second stands"],
)
def test_two_rovers_on_one_line_pass_clear(ways):
    ways = [(complex(a), complex(b)) for a, b in ways]
    assert closest_approach_m(ways) > 2 * CHASSIS.radius_m


@pytest.mark.parametrize("seed", range(5))
def test_four_rovers_that_cross_in_the_middle_all_arrive_untouched(seed):
    bearings = np.arange(4) * math.tau / 4 + np.random.default_rng(seed).uniform(-0.4, 0.4, 4)
    ways = [(cmath.rect(9, bearing), cmath.rect(-13, bearing)) for bearing in bearings]
    assert closest_approach_m(ways) > CHASSIS.length_m


def test_each_rover_has_a_firm_stand_of_its_own_and_the_first_has_the_place():
    everyone = [stands(SITE, index) for index in range(15)]
    assert everyone[0] == SITE.places
    for name in SITE.places:
        spots = [own[name] for own in everyone]
        assert min(math.dist(*two) for two in combinations(spots, 2)) > 3
        assert all(SITE.clearance_at(*at) > 1 and not SITE.softness_at(*at) for at in spots[1:])
