"""A cart in a drawn warehouse, with every sensor that a panel shows, under names of its own.

Use `ScriptedRobot(node)` in a test, or run this file as a process. `ENTRY` is its mission entry.
"""

import array
import cmath
import io
import math
import time

import numpy as np
from PIL import Image as Picture

from assist_common import topics

ENTRY = {
    "id": "cart",
    "external": True,
    "max_speed_mps": 1.0,
    "operator_speed_mps": 0.5,
    "max_side_mps": 0.3,
    "operator_acceleration_mps2": 1.0,
    "cmd_vel_topic": "base/cmd_vel",
    "odom_topic": "base/odom",
    "scan_topic": "scan",
    "map_topic": "map",
    "pose_topic": "amcl_pose",
    "battery_topic": "battery_state",
    "cameras": [
        {"topic": "front/image_raw/compressed", "name": "front"},
        {"topic": "rear/image_raw", "name": "rear"},
    ],
}
CELL_M, CORNER, STEP_S = 0.1, complex(-2, -2), 0.1
START, HEADING = complex(3.0, 5.0), 0.1  # In the map. Odometry starts at zero.
MAP = np.full((140, 240), 100, np.int8)
MAP[2:-2, 2:-2] = 0
for row in (20, 48, 86, 114):
    MAP[row : row + 8, 40:120] = MAP[row : row + 8, 140:210] = 100
    MAP[row + 1 : row + 7, 41:119] = MAP[row + 1 : row + 7, 141:209] = -1
WORLD = MAP.copy()
WORLD[68:80, 82:92] = 50  # A pallet that is not on the map.


class ScriptedRobot:
    def __init__(self, node):
        from geometry_msgs.msg import Twist

        from support import wire

        def publisher(name, kind, delivery):
            return wire.publisher(node, topics.Topic(name, kind, delivery))

        self.place, self.heading = START, HEADING
        self._node = node
        self._twist, self._heard_s, self._fixed = Twist(), 0.0, math.inf
        lossy, latched, stream = (topics.Delivery[name] for name in ("LOSSY", "STATE", "STREAM"))
        self._send = {
            name: publisher(name, kind, delivery)
            for name, kind, delivery in (
                ("base/odom", "nav_msgs/msg/Odometry", stream),
                ("scan", "sensor_msgs/msg/LaserScan", lossy),
                ("map", "nav_msgs/msg/OccupancyGrid", latched),
                ("amcl_pose", "geometry_msgs/msg/PoseWithCovarianceStamped", latched),
                ("battery_state", "sensor_msgs/msg/BatteryState", lossy),
                ("front/image_raw/compressed", "sensor_msgs/msg/CompressedImage", stream),
                ("rear/image_raw", "sensor_msgs/msg/Image", lossy),
            )
        }
        node.create_subscription(Twist, "base/cmd_vel", self._drive, 1)
        self._send_map()
        wire.every(node, STEP_S, self._step)

    def _drive(self, twist):
        self._twist, self._heard_s = twist, time.monotonic()

    def _send_map(self):
        from nav_msgs.msg import OccupancyGrid

        grid = OccupancyGrid(data=array.array("b", MAP.tobytes()))
        grid.info.height, grid.info.width = MAP.shape
        grid.info.resolution = CELL_M
        _put(grid.info.origin, CORNER, 0.0)
        self._send["map"](grid)

    def _step(self):
        from geometry_msgs.msg import PoseWithCovarianceStamped, Twist
        from nav_msgs.msg import Odometry
        from sensor_msgs.msg import BatteryState, CompressedImage, Image, LaserScan

        twist = self._twist if time.monotonic() - self._heard_s < 0.5 else Twist()
        self.heading += twist.angular.z * STEP_S
        self.place += complex(twist.linear.x, twist.linear.y) * cmath.rect(STEP_S, self.heading)
        odometry, fix = Odometry(), PoseWithCovarianceStamped()
        odometry.twist.twist = twist
        _put(
            odometry.pose.pose,
            (self.place - START) * cmath.rect(1, -HEADING),
            self.heading - HEADING,
        )
        _put(fix.pose.pose, self.place, self.heading)
        ranges, _ = _cast(self.place, self.heading + np.linspace(-2.3, 2.3, 231))
        rear = view(self.place, self.heading + math.pi, 160)
        news = {
            "base/odom": odometry,
            "scan": LaserScan(
                angle_min=-2.3, angle_increment=0.02, range_max=8.0, ranges=ranges.tolist()
            ),
            "battery_state": BatteryState(percentage=0.64, voltage=25.1),
            "front/image_raw/compressed": CompressedImage(
                format="jpeg", data=array.array("B", jpeg(view(self.place, self.heading)))
            ),
            "rear/image_raw": Image(
                width=160,
                height=120,
                step=480,
                encoding="rgb8",
                data=array.array("B", rear.tobytes()),
            ),
        }
        if abs(self.place - self._fixed) > 1:  # As seldom as a localiser speaks.
            self._fixed, news["amcl_pose"] = self.place, fix
        news["scan"].header.frame_id = "base_link"
        for name, message in news.items():
            message.header.stamp = self._node.get_clock().now().to_msg()
            self._send[name](message)


def _put(pose, place, heading):
    pose.position.x, pose.position.y = place.real, place.imag
    pose.orientation.z, pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)


def _cast(place, angles):
    """The range along each angle, and what is hit."""
    steps = np.arange(0.05, 26, 0.05)
    cells = (place - CORNER + np.exp(1j * angles)[:, None] * steps) / CELL_M
    rows, columns = cells.imag.astype(int).clip(0, 139), cells.real.astype(int).clip(0, 239)
    seen = WORLD[rows, columns]
    first = (seen > 0).argmax(axis=1)
    return steps[first], seen[np.arange(len(angles)), first]


def view(place, heading, width=400):
    """What a camera sees of the walls and the pallet."""
    height, offsets = width * 3 // 4, np.arctan(np.linspace(0.8, -0.8, width))
    ranges, hit = _cast(place, heading + offsets)
    depth, below = ranges * np.cos(offsets), np.linspace(-0.6, 0.6, height)[:, None]
    colours = (
        np.where((hit == 50)[:, None], (214, 150, 70), (70, 110, 170)) / (1 + depth / 14)[:, None]
    )
    solid = (below * depth < 0.5) & (below * depth > np.where(hit == 50, -0.4, -1.8))
    empty = np.where(below > 0, 110 + 120 * below, 215)[..., None]
    return Picture.fromarray(np.where(solid[..., None], colours, empty).astype(np.uint8))


def jpeg(picture):
    picture.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


if __name__ == "__main__":
    import rclpy

    rclpy.init()
    ScriptedRobot(node := rclpy.create_node("cart"))
    rclpy.spin(node)
