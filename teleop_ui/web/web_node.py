"""The web server as a ROS node. ROS and asyncio take turns on one thread."""

import asyncio
import sys

from aiohttp import web
from rclpy.executors import Executor

from assist_common.mission.model import Mission
from assist_common.ros import wire
from assist_common.ros.batches import run_ready
from assist_common.ros.node import AssistNode, run_node
from teleop_ui.ros.feeds import OverviewFeed
from teleop_ui.web.access import DEFAULT_ADDRESS, listen_on
from teleop_ui.web.metrics import Metrics
from teleop_ui.web.server import make_application

WEB_TURN_S = 0.2
ROS_TURN_S = 0.05


class WebNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("web")
        listener = listen_on(self.setting("address", DEFAULT_ADDRESS, "HOST:PORT to listen on."))
        overview = OverviewFeed(self).overview
        metrics, started_s = Metrics(overview), self.now_s()
        wire.every(self, 1.0, lambda: metrics.follow(started_s))
        self._loop = asyncio.new_event_loop()
        self._server = web.AppRunner(make_application(overview, metrics, self.out), access_log=None)
        self._loop.run_until_complete(self._server.setup())
        self._loop.run_until_complete(web.SockSite(self._server, listener).start())

    def step(self, executor: Executor) -> None:
        done = run_ready(executor, ROS_TURN_S)
        self._loop.run_until_complete(asyncio.sleep(WEB_TURN_S if done else 0.001))

    def reload(self, mission: Mission) -> None:
        """The overview follows the selector's roster."""

    def close(self) -> None:
        self._loop.run_until_complete(self._server.cleanup())
        self._loop.close()


def main() -> int:
    return run_node(WebNode)


if __name__ == "__main__":
    sys.exit(main())
