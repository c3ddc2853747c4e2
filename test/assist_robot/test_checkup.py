from dataclasses import replace

import pytest

from assist_common.mission.camera import Camera
from assist_common.mission.team import Rover
from assist_robot.checkup.findings import LATCHED, Endpoint, Seen, examine, mission_warnings

TWIST, STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
IMAGE = "sensor_msgs/msg/Image"
ROVER = Rover(
    id="cart", external=True, autonomy_topic="nav", map_topic="/map", cameras=(Camera(topic="eye"),)
)


def end(type_name, node="driver", publishes=True, **more):
    return Endpoint(node=node, type_name=type_name, publishes=publishes, **more)


BASE, ROUTER = end(TWIST, "base", False), end(TWIST, "control_router")
GOOD = {
    "/cart/cmd_vel": Seen([BASE, ROUTER, end(TWIST, "recorder", False)]),
    "/nav": Seen([end(STAMPED)]),
    "/cart/odom": Seen([end("nav_msgs/msg/Odometry")], [0.01] * 30),
    "/eye": Seen([end(IMAGE)], [None] * 15),
    "/map": Seen([end("nav_msgs/msg/OccupancyGrid", policies=[LATCHED])]),
}


def test_a_good_robot_has_only_good_findings():
    found = list(examine(ROVER, GOOD, 3))
    assert {each.state for each in found} == {"ok"}
    assert [each.name for each in found] == ["cmd_vel", "autonomy", "odom", "camera", "map"]
    assert found[3].detail == "driver publishes /eye, at 5.0 Hz"


@pytest.mark.parametrize(
    ("change", "state", "words"),
    [
        ({"/cart/cmd_vel": Seen([ROUTER]), "/go": Seen([BASE])}, "missing", "/go, name that as"),
        ({"/cart/cmd_vel": Seen([end(STAMPED, "base", False)])}, "wrong", "cmd_vel_stamped: true"),
        ({"/cart/cmd_vel": Seen([end(TWIST, "b", False, policies=["x"])])}, "wrong", "b cannot"),
        ({"/eye": Seen(), "/cam": Seen([end(IMAGE)])}, "missing", "if it is /cam"),
        ({"/eye": Seen([end("sensor_msgs/msg/CompressedImage")])}, "wrong", "compressed: true"),
        ({"/eye": Seen([end(IMAGE)])}, "missing", "nothing came in 3 s"),
        ({"/eye": Seen([end(IMAGE)], [0.0], "Cannot show 32FC1")}, "wrong", "32FC1"),
        ({"/eye": Seen([end(IMAGE)], [-40.0])}, "wrong", "40.0 s ahead"),
        ({"/cart/odom": Seen()}, "note", "moves under a stop"),
        ({"/map": Seen([end("nav_msgs/msg/OccupancyGrid")])}, "note", "not latched"),
    ],
)
def test_each_fault_is_named_alone(change, state, words):
    (found,) = [each for each in examine(ROVER, GOOD | change, 3) if each.state != "ok"]
    assert found.state == state
    assert words in found.detail


def test_a_stamped_base_needs_the_robots_clock():
    def stamps(change):
        found = examine(replace(ROVER, cmd_vel_stamped=True), GOOD | change, 3)
        return next(each for each in found if each.name == "stamps")

    ahead = {"/eye": Seen([end(IMAGE)], [-0.8] * 15)}
    odom = {"/cart/odom": Seen([end("nav_msgs/msg/Odometry")], [-0.8] * 30)}
    assert stamps(ahead | odom).state == "ok"
    assert "0.80 s ahead" in stamps(ahead | odom).detail
    assert stamps(ahead | {"/cart/odom": Seen()}).state == "wrong"
    assert stamps({"/cart/odom": Seen()}).state == "note"


def test_odometry_is_no_pose_on_a_map_in_another_frame():
    frames = {"/map": "map", "/cart/odom": "odom"}
    graph = GOOD | {topic: replace(GOOD[topic], frame=frame) for topic, frame in frames.items()}
    (found,) = [each for each in examine(ROVER, graph, 3) if each.state != "ok"]
    assert (found.state, found.detail.endswith("name a pose_topic in map")) == ("wrong", True)


def test_the_mission_alone_shows_a_topic_inside_nav2_and_a_laser_with_no_place():
    assert not list(mission_warnings(ROVER))
    inside, laser = mission_warnings(replace(ROVER, autonomy_topic="/cmd_vel_nav", scan_topic="s"))
    assert "inside stock Nav2" in inside
    assert "scan_pose" in laser
