"""How a robot asks for help. docs/own_robot.md describes `HelpClient`."""

from collections.abc import Callable
from typing import Any

from assist_common.records import Outcome
from assist_selector.client.bus_client import BusClient
from assist_selector.client.requester import Judge


class HelpClient(BusClient):
    """The client on a robot's own rclpy node."""

    def __init__(
        self, node: Any, rover: str, *, judge: Judge, on_end: Callable[[Outcome], object]
    ) -> None:
        from assist_common.ros.bus import RosBus  # The rest of this folder needs no ROS.

        def log(text: str) -> None:
            node.get_logger().error(text, throttle_duration_sec=5.0)

        super().__init__(RosBus(node), rover, judge=judge, on_end=on_end, log=log)
