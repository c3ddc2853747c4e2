"""The two-wheeled example on the Moon, in whichever Gazebo is installed."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from assist_common.mission.file import read_mission
from support.bare_simulator import available_gazebo, bare_simulator

pytestmark = pytest.mark.skipif(not available_gazebo(), reason="needs ROS 2 and Gazebo")
MISSION = read_mission(Path(__file__).parents[2] / "examples/two_wheels/mission.yaml")


def test_it_drives_and_turns_as_it_is_told_under_the_moons_gravity(tmp_path):
    mission = replace(MISSION, rovers=(replace(MISSION.rovers[0], id="rover_1"),))
    with bare_simulator(mission, tmp_path, speed=4, camera_hz=0) as driver:
        driver.drive(0, 0, 3)
        forces = [driver.next("rover_1/imu").linear_acceleration for _ in range(30)]
        mean = np.mean([(each.x, each.y, each.z) for each in forces], axis=0)  # Classic's trembles.
        assert math.hypot(*mean) == pytest.approx(1.62, abs=0.2)
        poses = driver.drive(0, 0.5, 5)
        yaws, times = np.unwrap([p.yaw_rad for p in poses]), [p.stamp_s for p in poses]
        assert np.percentile(np.diff(yaws) / np.diff(times), 75) == pytest.approx(0.5, rel=0.2)
        speeds = [pose.speed_mps for pose in driver.drive(0.4, 0, 5)]
        assert np.percentile(speeds, 75) == pytest.approx(0.4, rel=0.15)
