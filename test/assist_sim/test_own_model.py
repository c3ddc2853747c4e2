"""A lab's own robot, from its file to the model that the simulators get."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from assist_bringup.cli import main
from assist_common.errors import InputError
from assist_common.mission.file import read_mission, write_mission
from assist_sim.simulator import prepare_simulator
from assist_sim.world.build import build_of
from assist_sim.world.description import Description

MISSION = read_mission(Path(__file__).parents[2] / "examples/two_wheels/mission.yaml")
(ROVER,) = MISSION.rovers
URDF = ROVER.model.file.read_text()
MASS = "<inertial><mass>2</mass></inertial>"
WHEEL = """
<link name="{side}"><pose relative_to="{side}_wheel_joint"/>{mass}
  <collision name="c"><geometry><cylinder><radius>0.2</radius></cylinder></geometry></collision>
</link>
<joint name="{side}_wheel_joint" type="revolute"><parent>body</parent><child>{side}</child>
  <pose relative_to="axle" degrees="true">0 {y} 0 90 0 0</pose><axis><xyz>0 0 1</xyz></axis>
</joint>"""
SDF = f"""<sdf version="1.9"><model name="m">
<link name="body"><pose>5 5 1 0 0 0</pose>{MASS}<sensor name="s" type="camera"/>
  <visual name="v"><pose>0.1 0 0 0 0 0</pose><geometry><mesh><uri>model://m/a.stl</uri></mesh></geometry>
  </visual></link>
<frame name="axle" attached_to="body"><pose>0.1 0 -0.1 0 0 0</pose></frame>
{WHEEL.format(side="left", y=0.28, mass=MASS)}{WHEEL.format(side="right", y=-0.28, mass=MASS)}
<plugin name="drive" filename="their_drive.so"/></model></sdf>"""


def with_file(path, text, **changes):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return replace(ROVER, model=replace(ROVER.model, file=path, **changes))


def numbers(element, path):
    return [float(word) for word in element.findtext(path).split()]


def model_in_world(rover, folder, gazebo="jetty"):
    mission = replace(MISSION, rovers=(rover,))
    world = prepare_simulator(mission, folder, gazebo=gazebo, speed=1, camera_hz=0).world
    root = fromstring(world.read_text())
    assert root.findtext("world/gravity") == "0 0 -1.62"
    return root.find("world/model[@name='model_scout']")


@pytest.mark.parametrize("gazebo", ["jetty", "classic"])
def test_the_example_stands_on_the_ground_with_our_drive(gazebo, tmp_path):
    model = model_in_world(ROVER, tmp_path, gazebo)
    assert [link.get("name") for link in model.iter("link")] == [
        "base_link",
        "left_wheel",
        "right_wheel",
    ]
    assert numbers(model, "link[@name='right_wheel']/pose") == [0, -0.28, 0.2, 0, 0, 0]
    assert numbers(model, "link[@name='base_link']/inertial/pose")[:3] == [-0.1, 0, 0.12]
    assert [axis.text for axis in model.iterfind("joint/axis/xyz")] == ["0 1 0"] * 2
    assert model.findtext("link/collision/surface/friction/ode/mu") == "0"
    assert model.findtext("plugin/left_joint") == "left_wheel_joint"
    assert numbers(model, "plugin/wheel_separation") == [pytest.approx(0.56)]


def test_an_sdf_loses_its_plugins_and_sensors_and_keeps_its_mesh(tmp_path):
    rover = with_file(tmp_path / "m/model.sdf", SDF)
    (mesh := tmp_path / "m/a.stl").touch()
    model = model_in_world(rover, tmp_path)
    assert "their_drive.so" not in [plugin.get("filename") for plugin in model.iter("plugin")]
    assert [sensor.get("name") for sensor in model.iter("sensor")] == ["imu"]
    assert numbers(model, "link/visual/pose") == [0, 0, 0.3, 0, 0, 0]
    urdf = fromstring(Description("scout", build_of(rover)).urdf)
    assert urdf.find("link/visual/geometry/mesh").get("filename") == f"file://{mesh}"
    links = [link.get("name") for link in urdf.iter("link")]
    assert len(links) == len(set(links)) == len(urdf.findall("joint")) + 1


def test_a_xacro_gives_the_robot_of_its_urdf(tmp_path):
    pytest.importorskip("xacro")
    opening = '<robot name="r" xmlns:xacro="http://ros.org/wiki/xacro">'
    opening += '<xacro:property name="t" value="0.56"/>'
    text = URDF.replace('<robot name="two_wheels">', opening).replace("0.28", "${t / 2}")
    assert build_of(with_file(tmp_path / "r.urdf.xacro", text)) == build_of(ROVER)


@pytest.mark.parametrize("seed", range(10))
def test_a_part_lies_where_its_chain_of_origins_puts_it(seed, tmp_path):
    shifts, turns = np.random.default_rng(seed).uniform(-1.5, 1.5, (2, 2, 3))
    joint, visual = (
        f'<origin xyz="{" ".join(map(str, shift))}" rpy="{" ".join(map(str, turn))}"/>'
        for shift, turn in zip(shifts, turns, strict=True)
    )
    more = f"""<joint name="j" type="fixed"><parent link="base_link"/><child link="flag"/>{joint}
    </joint><link name="flag"><visual>{visual}<geometry><box size="1 2 3"/></geometry></visual>
    </link></robot>"""
    base = build_of(with_file(tmp_path / "r.urdf", URDF.replace("</robot>", more))).own.base
    pose = numbers(fromstring(f"<link>{base}</link>")[-1], "pose")
    outer, inner = (Rotation.from_euler("xyz", turn).as_matrix() for turn in turns)
    assert pose[:3] == pytest.approx(shifts[0] + outer @ shifts[1] + [0, 0, 0.2])
    assert Rotation.from_euler("xyz", pose[3:]).as_matrix() == pytest.approx(
        outer @ inner, abs=1e-6
    )


@pytest.mark.parametrize(
    ("old", "new", "lack"),
    [
        ('name="left_wheel_joint"', 'name="left_wheel_jont"', "did you mean left_wheel_jont"),
        (
            '<mass value="3"/>',
            "",
            "left_wheel needs an <inertial>.*right_wheel needs an <inertial>",
        ),
        ('rpy="1.5708 0 0"', "", "right_wheel_joint must turn about the robot's y axis"),
        ('<sphere radius="0.2"/>', '<box size="1 1 1"/>', "set wheel_radius_m"),
        ('<collision><geometry><sphere radius="0.2"/></geometry></collision>', "", "a <collision>"),
        ('"continuous"', '"floating"', "is of type floating"),
        ("0 0.28 0", "0 -0.4 0", "left wheels are not to the left"),
        ("0 0.28 0", "0 0,28 0", "where 6 numbers belong"),
        ('<child link="left_wheel"/>', '<child link="right_wheel"/>', "into one tree"),
        ('<parent link="base_footprint"/>', '<parent link="left_wheel"/>', "into one tree"),
        (
            '<box size="0.8 0.44 0.16"/>',
            '<mesh filename="package://p/a.dae"/>',
            "a.dae is not near",
        ),
        ("</robot>", "", "give an SDF, URDF or xacro"),
    ],
)
def test_what_a_model_lacks_is_named(old, new, lack, tmp_path):
    with pytest.raises(InputError, match=f"rovers: scout: model: .*r.urdf: .*{lack}"):
        build_of(with_file(tmp_path / "r.urdf", URDF.replace(old, new)))


def test_check_refuses_a_robot_that_cannot_turn_on_the_site(tmp_path, capsys):
    write_mission(replace(MISSION, rovers=(replace(ROVER, length_m=2),)), tmp_path / "m.yaml")
    assert main(["check", str(tmp_path / "m.yaml")]) == 2
    assert "it needs 2.11 m to turn" in capsys.readouterr().err
