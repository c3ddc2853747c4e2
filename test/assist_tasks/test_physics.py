"""The arm's planar physics against closed forms."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate

from assist_common.records import Subtask, ToolCommand
from assist_tasks.arm import scene
from assist_tasks.arm.scene import ToolPose
from assist_tasks.grasping.physics import best_grip, centroid, close_jaws, make_object
from assist_tasks.grasping.task import GraspScene
from assist_tasks.sample_handling.physics import (
    FUNNEL_RADIUS_M,
    WEATHER,
    Plume,
    Wind,
    captured,
    release,
)

BOX = np.array([(0.03, -0.05), (0.03, 0.05), (-0.03, 0.05), (-0.03, -0.05)])
GRASP = Subtask(id="s", attempt=1, task_type="grasping", difficulty=2, seed=5)
seeds, difficulties = st.integers(0, 2**32 - 1), st.integers(1, 3)


@given(st.floats(-0.3, 0.3), st.floats(-0.02, 0.02))
def test_jaws_meet_a_box_at_the_angle_that_they_are_turned(angle_rad, aside_m):
    grip = close_jaws(BOX, ToolPose(0, aside_m, angle_rad))
    assert grip.contact_rad == pytest.approx((abs(angle_rad),) * 2, abs=1e-9)
    assert grip.offset_m == pytest.approx(abs(aside_m) * math.cos(angle_rad), abs=1e-9)


def test_jaws_meet_a_wedge_flat_on_one_side_and_at_its_angle_on_the_other():
    wedge = np.array([(-0.02, -0.05), (0.04, -0.05), (-0.02, 0.1)])
    assert centroid(wedge) == pytest.approx(wedge.mean(axis=0))
    assert close_jaws(wedge, ToolPose(0, 0)).contact_rad == pytest.approx((0, math.atan(0.4)))


@pytest.mark.parametrize(
    ("x", "y", "holds"), [(0.049, 0, True), (0.051, 0, False), (0, 0.064, True), (0, 0.066, False)]
)
def test_jaws_miss_when_they_land_on_the_object_or_beside_it(x, y, holds):
    assert bool(close_jaws(BOX, ToolPose(x, y)).contact_rad) == holds


@given(seeds, difficulties)
def test_every_object_is_convex_and_has_a_perfect_grip_within_reach(seed, difficulty):
    outline = make_object(difficulty, np.random.default_rng(seed))
    edges = np.diff(outline @ (1, 1j), append=outline[0] @ (1, 1j))
    assert ((np.roll(edges, -1) / edges).imag > 0).all()
    pose = best_grip(outline)
    grip = close_jaws(outline, pose)
    assert (*grip.contact_rad, grip.offset_m) == pytest.approx((0, 0, 0), abs=1e-9)
    assert max(abs(pose.x), abs(pose.y)) < scene.REACH_M


@given(st.floats(0.01, 0.1))
def test_a_centred_plume_is_caught_by_rayleighs_law(sigma_m):
    expected = 1 - math.exp(-(FUNNEL_RADIUS_M**2) / (2 * sigma_m**2))
    assert captured(Plume(0, 0, sigma_m)) == pytest.approx(expected)


@pytest.mark.parametrize("plume", [Plume(0.03, -0.04, 0.02), Plume(-0.09, 0.01, 0.03)])
def test_a_plume_off_centre_is_caught_by_the_integral_over_the_funnel(plume):
    def density(r, angle):
        miss = math.hypot(r * math.cos(angle) - plume.x, r * math.sin(angle) - plume.y)
        return r * math.exp(-((miss / plume.sigma_m) ** 2) / 2) / (math.tau * plume.sigma_m**2)

    expected, _ = integrate.dblquad(density, 0, math.tau, 0, FUNNEL_RADIUS_M)
    assert captured(plume) == pytest.approx(expected, abs=1e-6)


def test_a_plume_lands_downwind_and_spreads_with_the_wind():
    calm, blown = release(0.1, 0.2, np.zeros(2)), release(0.1, 0.2, np.array([3.0, -4.0]))
    assert (calm.x, calm.y, blown.x, blown.y) == pytest.approx((0.1, 0.2, 0.22, 0.04))
    assert blown.sigma_m > calm.sigma_m


@pytest.mark.parametrize("difficulty", [1, 2, 3])
def test_the_wind_has_its_difficultys_speed_gusts_and_observation_rate(difficulty):
    weather, wind = WEATHER[difficulty], Wind(difficulty, np.random.default_rng(1))
    winds = np.array([wind.at(time_s) for time_s in np.random.default_rng(0).uniform(0, 1e7, 5000)])
    assert math.hypot(*winds.mean(axis=0)) == pytest.approx(weather.speed_mps, rel=0.02)
    assert winds.std(axis=0) == pytest.approx([weather.gust_mps] * 2, rel=0.05)
    period_s = weather.observation_period_s
    seen, age_s = wind.observed(3.9 * period_s)
    assert (*seen, age_s) == pytest.approx((*wind.at(3 * period_s), 0.9 * period_s))


@given(st.floats(), st.floats(), st.floats(), st.floats(0, 100))
def test_the_tool_keeps_to_its_speed_and_reach_whatever_it_is_told(x, y, turn, duration_s):
    grasp = GraspScene(GRASP, 0)
    grasp.advance(ToolCommand(x=x, y=y, turn=turn), duration_s)
    tool = grasp.state()
    assert max(abs(tool.x), abs(tool.y)) <= scene.REACH_M and abs(tool.angle_rad) <= math.pi
    assert abs(tool.x - scene.STOWED.x) <= scene.SPEED_MPS * duration_s + 1e-9
