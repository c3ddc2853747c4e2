"""The rover's arm in whichever Gazebo is installed, driven through its topics alone."""

import math
from dataclasses import replace

import numpy as np
import pytest

from assist_common.mission.site import SiteSettings
from assist_common.states import Mode
from assist_sim.site.generate import generate
from assist_sim.site.model import SAMPLES, SIZE_M, coordinates
from assist_sim.site.store import write_site
from assist_sim.world.cameras import wrist_camera
from assist_tasks.mars_arm import FINGER_GAP_M, FINGERTIP_M, READY_M
from assist_tasks.sample_pickup.layout import SAMPLES as BODIES
from support.bare_simulator import available_gazebo, bare_simulator
from support.hand import MISSION, OVER_BIN, ROVER, Hand

pytestmark = pytest.mark.skipif(not available_gazebo(), reason="needs ROS 2 and Gazebo")
SLOPE_RAD = 0.3


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulator")
    x, y = coordinates(SIZE_M, SAMPLES)
    write_site(
        replace(generate(0, math.tan(SLOPE_RAD) * (0.6 * x + 0.8 * y)), rocks=()), folder, {}
    )
    mission = replace(MISSION, site=SiteSettings(path=folder))
    with bare_simulator(mission, folder, speed=3, camera_hz=0.5) as driver:
        driver.pose()
        yield driver


@pytest.fixture(scope="module")
def hand(driver):
    return Hand(driver.bus, driver.pose)


def test_on_a_slope_a_sample_is_held_through_silence_and_falls_into_the_bin(hand):
    hand.begin(difficulty=2, seed=1)
    assert hand.tool == pytest.approx(READY_M, abs=0.015)
    hand.pick()
    hand.wait(2)
    assert hand.state.finger_gap_m == pytest.approx(BODIES[1].size_m[1], abs=0.005)
    hand.go(OVER_BIN)
    assert hand.sample == pytest.approx(hand.tool, abs=0.015)
    hand.grip(closed=False)
    hand.until(lambda: hand.binned, 5)


def test_the_wrist_camera_sees_the_sample_which_fingers_beside_it_miss(driver, hand):
    hand.begin(difficulty=1, seed=2)
    lay = hand.sample
    hand.go(lay + np.array((0, 0, 0.12)))

    def green_share():
        image = driver.once(wrist_camera(ROVER).image)
        red, green, _ = np.reshape(image.data, (-1, 3)).astype(int).T
        return np.mean(green > red + 30)

    shares = [green_share() for _ in range(3)]  # Classic's renderer runs behind its physics.
    assert 0.003 < shares[-1] < 0.1, shares
    hand.pick(off_m=(0, 0, 0.045))
    assert hand.state.finger_gap_m < 0.003
    assert hand.sample == pytest.approx(lay, abs=0.005)


def test_the_ground_blocks_the_arm_which_folds_when_the_task_ends_unless_it_is_stopped(
    driver, hand
):
    hand.begin(difficulty=1, seed=3)
    ground_m = hand.sample[2] - BODIES[0].size_m[2] / 2
    hand.go((1.0, 0.28, ground_m + 0.06))
    hand.jog((0, 0, -0.2), duration_s=3)
    assert hand.state.commanded_mps == pytest.approx(0.2)
    assert hand.tool[2] == pytest.approx(ground_m + FINGERTIP_M, abs=0.008)
    assert math.dist(hand.tool[:2], (1.0, 0.28)) < 0.035  # The fingers give sideways.
    hand.grip(closed=True)
    hand.set_mode(Mode.HALTED)
    hand.wait(0.5)
    hand.plan("navigation")
    before = dict(hand.joints)
    hand.wait(2)
    assert hand.joints["arm_2"] == pytest.approx(before["arm_2"], abs=0.03)
    hand.set_mode(Mode.AUTONOMY)
    driver.drive(0.5, 0.3, 6)
    assert [hand.joints[f"arm_{n}"] for n in range(1, 7)] == pytest.approx([0] * 6, abs=0.04)
    assert hand.joints["finger_left"] == pytest.approx(FINGER_GAP_M / 2, abs=0.005)
