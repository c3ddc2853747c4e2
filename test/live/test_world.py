"""The world and the rover in whichever Gazebo is installed, with nothing else of the stack."""

import io
import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from assist_common import topics
from assist_common.convert import stamp_s
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.site import SiteSettings
from assist_common.mission.team import Operator, Rover
from assist_common.records import ControlState
from assist_common.standard import imu_of
from assist_sim.simulator import CAMERA_HZ_PANELS
from assist_sim.site import CHASSIS, Obstacle
from assist_sim.site.generate import generate
from assist_sim.site.model import SAMPLES, SIZE_M, coordinates
from assist_sim.site.store import write_site
from support.bare_simulator import available_gazebo, bare_simulator

pytestmark = pytest.mark.skipif(not available_gazebo(), reason="needs ROS 2 and Gazebo")
MISSION = read_mission(default_mission_path())
ROCK = Obstacle(x=5, y=-20, radius_m=0.4, height_m=0.5, mapped=False)


def height_m(x, y):
    """No flip, turn or swap of the axes leaves it the same."""
    return 0.1 * x - 0.04 * y + 0.002 * x * y + 0.001 * y**2


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulator")
    site = generate(0, height_m(*coordinates(SIZE_M, SAMPLES)))
    write_site(replace(site, rocks=(ROCK,)), folder, {})
    mission = replace(MISSION, site=SiteSettings(path=folder))
    with bare_simulator(mission, folder, speed=4, camera_hz=0.5) as driver:
        yield driver


@pytest.mark.parametrize(("x", "y"), [(25, 10), (-25, 10), (10, -25), (-20, -30)])
def test_a_dropped_rover_lands_at_the_mapped_height_and_slope(driver, x, y):
    pose = driver.place(x, y, yaw_rad=1.0)
    x, y = pose.x_m, pose.y_m
    z = driver.last["rover_1/sim/truth"].pose.pose.position.z
    assert z == pytest.approx(height_m(x, y), abs=0.02)
    slope = math.atan(math.hypot(0.1 + 0.002 * y, -0.04 + 0.002 * x + 0.002 * y))
    imu = driver.next("rover_1/imu")
    assert imu_of(imu).tilt_rad == pytest.approx(slope, abs=0.02)
    force = imu.linear_acceleration
    assert math.hypot(force.x, force.y, force.z) == pytest.approx(3.71, abs=0.3)


def test_the_rover_drives_and_turns_as_it_is_told(driver):
    driver.place(0, 20)
    speeds = [pose.speed_mps for pose in driver.drive(0.6, 0, 6)]
    assert np.percentile(speeds, 75) == pytest.approx(0.6, rel=0.1)
    poses = driver.drive(0, 0.5, 6)
    rates = np.diff(np.unwrap([p.yaw_rad for p in poses])) / np.diff([p.stamp_s for p in poses])
    assert np.percentile(rates, 75) == pytest.approx(0.5, rel=0.2)


def test_a_rock_stops_the_rover_and_does_not_tip_it(driver):
    driver.place(ROCK.x - 2, ROCK.y)
    pose = driver.drive(0.8, 0, 6)[-1]
    assert ROCK.x - pose.x_m == pytest.approx(ROCK.radius_m + CHASSIS.length_m / 2, abs=0.1)
    assert imu_of(driver.next("rover_1/imu")).tilt_rad < 0.2


def test_the_camera_sees_red_ground_under_a_tan_sky(driver):
    driver.place(0, 20, yaw_rad=math.pi / 2)
    image = driver.next("rover_1/camera/image_raw")
    pixels = np.reshape(image.data, (image.height, image.width, 3)).astype(float)
    for part in (pixels[:20], pixels[110:170]):
        red, green, blue = part.mean(axis=(0, 1))
        assert 240 > red > 1.1 * green > 1.2 * blue > 30
    assert pixels[110:170, :, 0].std() > 2, "the ground has no texture"


def test_the_camera_has_its_calibration_and_a_jpeg_twin(driver):
    info, jpeg = (driver.once(topic.of("rover_1")) for topic in (topics.CAMERA_INFO, topics.JPEG))
    assert info.header.frame_id == jpeg.header.frame_id == "rover_1/camera_optical_frame"
    assert 2 * math.atan(info.width / 2 / info.k[0]) == pytest.approx(CHASSIS.camera_fov_rad, 0.01)
    assert Image.open(io.BytesIO(bytes(jpeg.data))).size == (info.width, info.height)


def test_the_described_joints_turn_as_the_rover_rolls(driver):
    urdf = ElementTree.fromstring(driver.once(topics.DESCRIPTION.of("rover_1")).data)
    start = driver.place(0, 20)
    before = driver.once(topics.JOINT_STATES.of("rover_1"))
    driver.drive(0.1, 0, 4)
    end = driver.drive(0, 0, 1)[-1]
    after = driver.once(topics.JOINT_STATES.of("rover_1"))
    assert set(after.name) == {
        j.get("name") for j in urdf.iter("joint") if j.get("type") != "fixed"
    }
    wheel = after.name.index("middle_left")
    turned_rad = (after.position[wheel] - before.position[wheel]) % math.tau
    assert turned_rad * CHASSIS.wheel_radius_m == pytest.approx(end.x_m - start.x_m, abs=0.1)


def test_the_largest_fleet_stands_on_the_ground_and_one_rover_stops_another(tmp_path):
    mission = replace(MISSION, rovers=tuple(Rover(id=f"rover_{n}") for n in range(1, 16)))
    with bare_simulator(mission, tmp_path, speed=2, camera_hz=0) as driver:
        behind = "rover_6"  # Parked 2 m behind the first.
        driver.wait(lambda: driver.drive(0.3, 0, 0.5, (behind,))[-1].x_m > -1.3)
        pushing = driver.drive(0.3, 0, 3, (behind,))[-1]
        assert driver.pose().x_m - pushing.x_m == pytest.approx(CHASSIS.length_m, abs=0.15)
        for rover in driver.rovers:
            at = driver.next(f"{rover}/sim/truth").pose.pose.position
            assert at.z == pytest.approx(driver.site.height_at(at.x, at.y), abs=0.05)


@pytest.mark.skipif(available_gazebo() != "jetty", reason="Classic renders every frame")
def test_in_a_fleet_only_a_person_in_control_gets_every_frame(tmp_path):
    rovers = (Rover(id="rover_1"), Rover(id="rover_2"))
    mission = replace(MISSION, rovers=rovers, operators=(Operator(id="person"),))

    def period_s(operator):
        """The shortest of a few, since a slow listener may miss a frame."""
        stamps_s = []
        for _ in range(5):
            driver.send("rover_1/control", ControlState(rover="rover_1", operator=operator))
            driver.send("rover_2/control", ControlState(rover="rover_2"))
            stamps_s.append(stamp_s(driver.next("rover_1/camera/image_raw").header.stamp))
        return np.diff(stamps_s).min()

    with bare_simulator(mission, tmp_path, speed=1, camera_hz=CAMERA_HZ_PANELS) as driver:
        driver.wait(lambda: period_s("") > 0.45)
        driver.wait(lambda: period_s("person") < 0.15)
