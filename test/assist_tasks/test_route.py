import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assist_tasks.navigation.route import Follower, Hazard, distance_to_leg, plan_route

GOAL = (20.0, 0.0)
rocks = st.lists(
    st.builds(Hazard, st.floats(4, 16), st.floats(-3, 3), st.floats(0.5, 1.5), st.just(100.0)),
    max_size=6,
)


def length(route):
    return sum(math.dist(a, b) for a, b in pairwise(route))


@pytest.mark.parametrize(("point", "distance"), [((1, 2), 2), ((-3, 4), 5), ((5, 0), 1)])
def test_distance_to_a_leg(point, distance):
    assert distance_to_leg(point, (0, 0), (4, 0)) == distance
    assert distance_to_leg(point, (0, 0), (0, 0)) == math.hypot(*point)


def test_the_way_round_a_disc_is_close_to_two_tangents_and_an_arc():
    shortest = 2 * math.sqrt(10**2 - 3**2) + 2 * 3 * math.asin(3 / 10)
    assert shortest <= length(plan_route((0, 0), GOAL, [Hazard(10, 0, 3, 100)])) < 1.01 * shortest


def test_a_mild_hazard_is_crossed():
    assert plan_route((0, 0), GOAL, [Hazard(10, 0, 3, 0.05)]) == [(0, 0), GOAL]


def test_there_is_a_route_from_inside_a_hazard_and_to_where_the_rover_is():
    assert plan_route((0, 0), GOAL, [Hazard(0.2, 0, 1, 100)])[-1] == GOAL
    assert Follower(plan_route(GOAL, GOAL, [])).steer(*GOAL, 0) == (0, 0)


@settings(max_examples=40)
@given(rocks, st.floats(-math.pi, math.pi))
def test_a_follower_reaches_the_goal_clear_of_the_hazards(hazards, yaw):
    follower, x, y = Follower(plan_route((0, 0), GOAL, hazards)), 0.0, 0.0
    for _ in range(600):
        pace, turn_rps = follower.steer(x, y, yaw)
        yaw += 0.1 * max(-0.8, min(0.8, turn_rps))
        x, y = x + 0.08 * pace * math.cos(yaw), y + 0.08 * pace * math.sin(yaw)
        assert all(math.hypot(x - h.x, y - h.y) > h.radius_m - 0.2 for h in hazards)
    assert math.dist((x, y), GOAL) < 0.25
