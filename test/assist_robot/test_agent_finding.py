from dataclasses import replace

import pytest

from assist_common import topics
from assist_common.bus.memory import MemoryBus, Network
from assist_common.errors import InputError
from assist_robot.agent import finding
from assist_server.gateway.vetting import entry_at_service

IMAGE, PACKED = ["sensor_msgs/msg/Image"], ["sensor_msgs/msg/CompressedImage"]
GRAPH = {
    "/diff_drive_controller/odom": ["nav_msgs/msg/Odometry"],
    "/lidar/scan": ["sensor_msgs/msg/LaserScan"],
    "/goal_pose": ["geometry_msgs/msg/PoseStamped"],
    "/local_costmap/costmap": ["nav_msgs/msg/OccupancyGrid"],
    "/back/image_raw/compressed": PACKED,
    "/front/image_mono": IMAGE,
    "/front/image_raw": IMAGE,
    "/front/image_raw/compressed": PACKED,
    "/front/depth/image_raw": IMAGE,
    "/_hidden/image": IMAGE,
}


@pytest.fixture
def bus():
    return MemoryBus(Network(), "base")


def test_the_usual_topics_are_found_and_others_left(bus):
    bus.subscribe(replace(topics.CMD_VEL_STAMPED, name="/cmd_vel"), print)
    rover = finding.found(finding.plain_entry("cart"), GRAPH, bus)
    assert (rover.cmd_vel, rover.cmd_vel_stamped, rover.autonomy_topic) == ("/cmd_vel", True, None)
    assert (rover.odom_topic, rover.scan_topic) == ("/diff_drive_controller/odom", "/lidar/scan")
    assert rover.map_topic is rover.pose_topic is None
    assert [c.topic for c in rover.cameras] == ["/front/image_raw", "/back/image_raw/compressed"]
    there = entry_at_service(rover, "cart")
    assert (there.scan_topic, there.cameras[1].topic) == ("cart/scan", "cart/camera_1")


def test_a_camera_that_has_died_is_still_expected_after_a_restart(bus, tmp_path):
    rover = finding.found(finding.plain_entry("cart"), GRAPH, bus)
    (file := tmp_path / "found.yaml").write_text(finding.entry_text(rover))
    assert finding.found(finding.read_entry(file, "cart"), {}, bus) == rover
    assert "camera: /front/image_raw, which nothing publishes yet" in finding.account_of(rover, bus)


@pytest.mark.parametrize("text", ["{id: cart, external: true}", "- id: cart", "rovers: [{}]"])
def test_a_file_has_the_defaults_of_a_missions_entry(tmp_path, text):
    (file := tmp_path / "cart.yaml").write_text(text)
    rover = finding.read_entry(file, "cart")
    assert (rover.cmd_vel, rover.cameras[0].topic) == ("cart/cmd_vel", "cart/camera/image_raw")


def test_another_robots_file_is_refused():
    with pytest.raises(InputError, match="that of cart, not tug"):
        finding.entry_of({"id": "tug"}, "cart")
