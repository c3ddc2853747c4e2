"""A sensor's reading crosses the link, and is the same standard message at the service."""

import math

import numpy as np
import pytest

from assist_common import sensors
from assist_common.link import readings
from assist_common.link.codec import decode, encode
from assist_common.mounts import mount_of
from assist_common.pose import Pose


def crossed(reading):
    return decode(type(reading), encode(readings.compact(reading)))


def on_ros(topic, reading):
    pytest.importorskip("rclpy", reason="needs ROS")
    from rclpy.serialization import deserialize_message

    from assist_common.ros.cdr import serialize
    from assist_common.ros.messages import message_type

    return deserialize_message(serialize(topic, crossed(reading)), message_type(topic.type_name))


def test_a_scan_is_placed_on_the_robot():
    turned = mount_of([0.5, 0, 0.2, 0, 0, math.pi / 2])
    scan = sensors.Scan(0.0, math.pi / 2, 0.1, 9.0, np.float32([0.5, 2.5, 20]), "laser", turned)
    there = crossed(scan)
    assert there.frame == "base_link" and np.isfinite(there.ranges_m).sum() == 2
    assert there.ranges_m[[45, 180]] == pytest.approx([math.hypot(0.5, 0.5), 2.0])
    lost = crossed(sensors.Scan(0.0, 1.0, 0.1, 9.0, np.float32([1]), "laser", None))
    assert lost.frame == "laser" and not np.isfinite(lost.ranges_m).any()
    assert sensors.scan_of(on_ros(readings.SCAN, scan)).ranges_m[180] == pytest.approx(2.0)


def test_the_small_readings():
    battery, place = sensors.Battery(0.5, 24.0, True), sensors.GeoFix(48.1, 11.6)
    assert sensors.battery_of(on_ros(readings.BATTERY, battery)) == battery
    assert sensors.geo_fix_of(on_ros(readings.GEO_FIX, place)) == place
    pose = sensors.fix_of(on_ros(readings.POSE, sensors.Fix(Pose(x_m=3.0, yaw_rad=1.0)))).pose
    assert (pose.x_m, pose.yaw_rad) == pytest.approx((3.0, 1.0))


def test_a_map_keeps_its_cells():
    grid = pytest.importorskip("nav_msgs.msg", reason="needs ROS").OccupancyGrid()
    grid.data, grid.info.width, grid.info.height = [0, 100, -1, 50, 0, 7], 3, 2
    grid.info.resolution, grid.info.origin.position.x = 0.5, -4.0
    there = on_ros(readings.MAP, sensors.map_of(grid))
    assert (there.data, there.info) == (grid.data, grid.info)
