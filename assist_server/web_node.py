"""The web server as a ROS node. ROS and asyncio take turns on one thread."""

import asyncio
import time
from functools import partial

from rclpy.executors import Executor
from rclpy.serialization import deserialize_message

from assist_common import topics
from assist_common.frame import Frame
from assist_common.mission.model import Mission
from assist_common.packed import Packed
from assist_common.ros.batches import run_ready
from assist_common.ros.messages import message_type
from assist_common.ros.node import RosHost, RosPart
from assist_common.standard import ERROR, OK, frame_of, packed_of
from assist_data.output import disk_trouble
from assist_server.accounts.access import DEFAULT_ADDRESS, Endpoint
from assist_server.accounts.logins import Logins
from assist_server.audit.log import audit_of
from assist_server.health import Health
from assist_server.history import History
from assist_server.http.door import Door
from assist_server.http.server import serve
from assist_server.metrics import Metrics
from assist_server.pages.open_pages import Clocks, OpenPages
from teleop_ui.feeds.panels import Consoles, OverviewFeed

ROS_TURN_S = 0.004  # The longest that a flood of messages may keep a key press waiting.
BUSY_TURN_S, IDLE_TURN_S, EMPTY_TURN_S = 0.006, 0.02, 0.1
CLOSE_S = 0.3


class WebNode(RosPart):
    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        endpoint = Endpoint(
            self.host.setting("address", DEFAULT_ADDRESS, "HOST:PORT to listen on."),
            self.host.setting("cert", "", "A PEM certificate, to serve with TLS."),
            self.host.setting("key", "", "Its key, unless that is in the same file."),
            self.host.setting("proxy", "", "The https address of a proxy before the server."),
        )
        overview = OverviewFeed(self.bus, played=False).overview
        metrics, started_s = Metrics(overview), self.now_s()
        self.bus.every(1.0, lambda: metrics.follow(started_s))
        self._pages = OpenPages(
            overview,
            Consoles(self.bus),
            Logins(self.out, time.time, partial(self.complain, "logins")),
            audit_of(self),
            Clocks(time.monotonic, self.now_s),
        )
        history = History(self.out, _decode)
        self._loop = (door := Door(endpoint)).loop
        disk = partial(disk_trouble, self.out)
        health = Health(overview, self.pulse.trouble, self._pages.logins.trouble, disk)
        serve(door, self._pages, history, metrics, health)
        self.bus.every(0.5, self._report_users)

    def step(self, executor: Executor) -> None:
        pages = self._pages
        done = run_ready(executor, ROS_TURN_S)
        pages.tick()
        turn_s = BUSY_TURN_S if pages.busy else IDLE_TURN_S if pages.all else EMPTY_TURN_S
        self._loop.run_until_complete(asyncio.sleep(turn_s if done else 0.001))

    def reload(self, mission: Mission) -> None:
        """The overview and the seats follow the selector's roster."""

    def close(self) -> None:
        self._pages.close()
        self._loop.run_until_complete(asyncio.sleep(CLOSE_S))  # For the pages to be told why.

    def _report_users(self) -> None:
        fault = self._pages.logins.trouble()
        self.diagnose("users", ERROR if fault else OK, fault or "readable")


def _decode(type_name: str, data: bytes) -> Frame | Packed:
    try:
        image = deserialize_message(data, message_type(type_name))
    except RuntimeError:
        return Packed(0.0, b"")
    return frame_of(image) if type_name == topics.CAMERA.type_name else packed_of(image)
