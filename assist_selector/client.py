"""The client through which a robot's own ROS node asks for help. See docs/own_robot.md."""

from collections.abc import Callable

from rclpy.node import Node

from assist_common.client.help_client import BusClient
from assist_common.client.requester import Judge
from assist_common.records import Outcome
from assist_common.ros.bus import RosBus


class HelpClient(BusClient):
    def __init__(
        self, node: Node, rover: str, *, judge: Judge, on_end: Callable[[Outcome], object]
    ) -> None:
        def log(text: str) -> None:
            node.get_logger().error(text, throttle_duration_sec=5.0)

        super().__init__(RosBus(node), rover, judge=judge, on_end=on_end, log=log)
