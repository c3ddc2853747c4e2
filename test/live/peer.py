"""peer.py NAME [NETWORK]: says its name on a topic, and prints each name that it hears there.

With NETWORK, true or false, it has the variables that a launch gives its processes.
"""

import os
import sys

import rclpy
from std_msgs.msg import String

from assist_bringup.launching.dds import dds_environment

name, *network = sys.argv[1:]
if network:
    os.environ.update(dds_environment({"network": network[0]}))
rclpy.init()
node = rclpy.create_node(name)
publisher = node.create_publisher(String, "names", 10)
node.create_subscription(String, "names", lambda heard: print("heard", heard.data, flush=True), 10)
node.create_timer(0.2, lambda: publisher.publish(String(data=name)))
rclpy.spin(node)
