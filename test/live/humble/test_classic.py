"""What only Gazebo Classic gets wrong. test_world.py also runs in it."""

import math
from dataclasses import replace

import pytest

from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.site import SiteSettings
from assist_common.standard import imu_of
from assist_sim.site import CHASSIS, Obstacle
from assist_sim.site.generate import generate
from assist_sim.site.model import SAMPLES, SIZE_M, coordinates
from assist_sim.site.store import write_site
from support.bare_simulator import bare_simulator

SLOPE_RAD = 0.35
ROCK = Obstacle(x=20, y=0, radius_m=0.4, height_m=0.5, mapped=False)


@pytest.mark.usefixtures("humble")
def test_the_rover_climbs_a_steep_slope_and_stays_on_its_wheels_at_a_rock(tmp_path):
    x, _ = coordinates(SIZE_M, SAMPLES)
    write_site(replace(generate(0, math.tan(SLOPE_RAD) * x), rocks=(ROCK,)), tmp_path, {})
    mission = replace(read_mission(default_mission_path()), site=SiteSettings(path=tmp_path))
    with bare_simulator(mission, tmp_path, speed=4, camera_hz=0) as driver:
        driver.place(ROCK.x - 4, ROCK.y)
        pose = driver.drive(CHASSIS.max_speed_mps, 0, 10)[-1]
        assert ROCK.x - pose.x_m < ROCK.radius_m + CHASSIS.length_m / 2
        assert imu_of(driver.next("rover_1/imu")).tilt_rad == pytest.approx(SLOPE_RAD, abs=0.05)
