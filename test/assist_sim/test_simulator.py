import math
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.team import Rover
from assist_sim.ros_gz import add_command
from assist_sim.simulator import prepare_simulator
from assist_sim.site import CHASSIS, Pose, site_for
from assist_sim.site.model import coordinates
from assist_sim.world.build import build_of
from assist_sim.world.description import Description
from assist_sim.world.motion import Wheels, placement, to_body

MISSION = replace(
    read_mission(default_mission_path()), rovers=(Rover(id="rover_1"), Rover(id="site"))
)
SITE = site_for(MISSION)
angles = st.floats(-3.1, 3.1)


def world_of(folder, gazebo, camera_hz=0):
    simulator = prepare_simulator(MISSION, folder, gazebo=gazebo, speed=1, camera_hz=camera_hz)
    return ElementTree.parse(simulator.world).getroot()


def test_the_simulators_share_everything_but_plugins_and_sensor_wiring(tmp_path):
    wiring = ("plugin", "topic", "imu", "gui", "gz_frame_id")

    def shared(gazebo):
        world = world_of(tmp_path, gazebo)
        for visual in world.iterfind("world/model[@name='site']/link/visual[material]"):
            visual.remove(visual.find("material"))  # Jetty is told again what the mesh says.
        for parent in list(world.iter()):
            for child in [c for c in parent if c.tag in wiring]:
                parent.remove(child)
        return [(e.tag, e.attrib, (e.text or "").strip()) for e in world.iter()]

    assert shared("jetty") == shared("classic")


def test_the_world_holds_the_site_and_the_rovers(tmp_path):
    world = world_of(tmp_path / "R&D <1>", "jetty", camera_hz=1)
    assert world.findtext("world/gravity") == "0 0 -3.71"
    assert len({model.get("name") for model in world.iter("model")}) == 3
    assert sum(c.get("name") == "tyre" for c in world.iter("collision")) == 12
    assert all(Path(uri.text).is_file() for uri in world.iter("uri"))
    ground = Path(world.findtext(".//collision[@name='ground']//uri"))
    lines = [line.split()[1:] for line in ground.read_text().splitlines() if line[:2] == "v "]
    x, y, z = np.array(lines, float).T
    assert z == pytest.approx(SITE.heights_at(x, y), abs=1e-4)


def test_ros_gz_relays_each_topic_of_the_world_once_into_the_namespace(tmp_path):
    simulator = prepare_simulator(
        MISSION, tmp_path, gazebo="ros_gz", speed=1, camera_hz=1, namespace="lab"
    )
    relays = yaml.safe_load(simulator.world.with_name("ros_gz.yaml").read_text())
    sources = [relay["gz_topic_name"] for relay in relays]
    world = ElementTree.parse(simulator.world)
    assert {e.text for e in world.iter() if e.tag in ("topic", "odom_topic")} < set(sources)
    assert len(set(sources)) == len(sources)
    assert all(relay["ros_topic_name"].startswith("/lab/") for relay in relays)


def test_the_urdf_has_the_mass_wheels_and_camera_of_the_model(tmp_path):
    robot = ElementTree.fromstring(Description("r", build_of(Rover(id="r"))).urdf)
    model = world_of(tmp_path, "jetty").find("world/model[@name='model_rover_1']")
    assert sum(float(m.get("value")) for m in robot.iter("mass")) == sum(
        float(m.text) for m in model.iter("mass")
    )

    def frame(link):
        joint = robot.find(f"joint/child[@link='{link}']/..")
        if joint is None:
            return np.zeros(3), Rotation.identity()
        place, turn = frame(joint.find("parent").get("link"))
        xyz, rpy = (np.array(joint.find("origin").get(k).split(), float) for k in ("xyz", "rpy"))
        return place + turn.apply(xyz), turn * Rotation.from_euler("xyz", rpy)

    wheel = (CHASSIS.axle_spacing_m, -CHASSIS.track_m / 2, CHASSIS.wheel_radius_m)
    assert frame("r/front_right_wheel")[0] == pytest.approx(wheel)
    right, _, ahead = frame("r/camera_optical_frame")[1].as_matrix().T
    pitch_rad = CHASSIS.camera_pitch_rad
    assert ahead == pytest.approx((math.cos(pitch_rad), 0, -math.sin(pitch_rad)), abs=1e-6)
    assert right == pytest.approx((0, -1, 0), abs=1e-6)


@given(angles)
def test_a_placed_rover_lies_along_the_slope(heading):
    x, y = coordinates(SITE.size_m, len(SITE.heights))
    where = placement(replace(SITE, heights=0.3 * x - 0.2 * y), Pose(1, 2, heading))
    forward, _, up = Rotation.from_quat(where.quaternion).as_matrix().T
    assert up == pytest.approx(np.array([-0.3, 0.2, 1]) / math.sqrt(1.13))
    assert math.atan2(forward[1], forward[0]) == pytest.approx(heading)


def test_a_rover_is_never_placed_in_a_rock_or_past_the_fence():
    for x, y in [(1e9, -1e9), *((thing.x, thing.y) for thing in SITE.obstacles)]:
        where = placement(SITE, Pose(x, y, 0))
        assert SITE.clearance_at(where.x, where.y) > CHASSIS.radius_m - 1e-6


@given(angles, angles, angles)
def test_velocities_turn_into_the_body_frame(a, b, c):
    rotation = Rotation.from_euler("xyz", (a, b, c))
    assert to_body((1, 2, 3), rotation.as_quat()) == pytest.approx(
        rotation.inv().apply((1, 2, 3)), abs=1e-9
    )


def test_wheels_are_limited_and_notice_silence():
    wheels = Wheels()
    assert wheels.silent(0)
    assert wheels.command(99, -0.2, 10) == (CHASSIS.max_speed_mps, -0.2)
    assert wheels.command(0.5, math.nan, 10) == (0, 0)
    assert not wheels.silent(10.4) and wheels.silent(10.6)


def test_gazebos_command_line_is_given_a_model_whole():
    factory = pytest.importorskip("gz.msgs.entity_factory_pb2", reason="needs Gazebo Jetty")
    text_format = pytest.importorskip("google.protobuf.text_format")
    sdf = '<?xml version="1.0"?>\n<uri>/home/Zoë\\R&amp;D/slab.obj</uri>'
    assert text_format.Parse(add_command(sdf)[-1], factory.EntityFactory()).sdf == sdf
