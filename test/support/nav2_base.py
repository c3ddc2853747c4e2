"""A wheeled base on an empty 12 m floor, with all that Nav2 needs. Run it as a program.

Its laser is turned to the left. A Bool on `obstacle` puts a wall 0.4 m ahead, or takes it away.
"""

import cmath
import math
import time

import rclpy
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

STEP_S = 0.05
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Base(Node):
    def __init__(self):
        super().__init__("base")
        self.place, self.heading, self.twist, self.heard_s = 0j, 0.0, Twist(), 0.0
        self.range_m = math.inf
        self.create_subscription(Twist, "cmd_vel", self.drive, 1)
        self.create_subscription(Bool, "obstacle", self.block, LATCHED)
        self.odom = self.create_publisher(Odometry, "odom", 5)
        self.scan = self.create_publisher(LaserScan, "scan", 5)
        self.tf = self.create_publisher(TFMessage, "tf", 5)
        grid, fix = OccupancyGrid(data=[0] * 120**2), PoseWithCovarianceStamped()
        grid.header.frame_id = fix.header.frame_id = "map"
        grid.info.width, grid.info.height, grid.info.resolution = 120, 120, 0.1
        grid.info.origin.position.x = grid.info.origin.position.y = -6.0
        fixed = [self.joint("map", "odom"), self.joint("base_link", "laser", yaw=math.pi / 2)]
        self.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid)
        self.create_publisher(type(fix), "amcl_pose", LATCHED).publish(fix)
        self.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=fixed))
        self.create_timer(STEP_S, self.step)

    def drive(self, twist):
        self.twist, self.heard_s = twist, time.monotonic()

    def block(self, obstacle):
        self.range_m = 0.4 if obstacle.data else math.inf

    def joint(self, parent, child, place=0j, yaw=0.0):
        joint = TransformStamped(child_frame_id=child)
        joint.header.frame_id, joint.header.stamp = parent, self.get_clock().now().to_msg()
        shift, turn = joint.transform.translation, joint.transform.rotation
        shift.x, shift.y = place.real, place.imag
        turn.z, turn.w = math.sin(yaw / 2), math.cos(yaw / 2)
        return joint

    def step(self):
        twist = self.twist if time.monotonic() - self.heard_s < 0.5 else Twist()
        self.heading += twist.angular.z * STEP_S
        self.place += cmath.rect(twist.linear.x * STEP_S, self.heading)
        joint = self.joint("odom", "base_link", self.place, self.heading)
        odometry = Odometry(header=joint.header, child_frame_id="base_link")
        pose, odometry.twist.twist = odometry.pose.pose, twist
        pose.position.x, pose.position.y = self.place.real, self.place.imag
        pose.orientation = joint.transform.rotation
        scan = LaserScan(angle_min=-math.pi / 2 - 0.1, angle_increment=0.02, range_max=8.0)
        scan.header.frame_id, scan.header.stamp = "laser", joint.header.stamp
        scan.ranges = [self.range_m] * 11
        self.tf.publish(TFMessage(transforms=[joint]))
        self.odom.publish(odometry)
        self.scan.publish(scan)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(Base())
