"""A service without ROS and robots without ROS, in this process, on real sockets of loopback."""

import socket
import threading
import time
from collections import deque
from contextlib import ExitStack

import pytest

from assist_bringup.hub import LOOK_S, Hub
from assist_bringup.processes.nodes import load_node
from assist_common import topics
from assist_common.bus.loop import LoopBus, LoopNetwork, Mailbox
from assist_common.mission.file import write_mission
from assist_common.mission.model import Mission
from assist_common.records import Presence
from assist_common.settings import parse
from assist_robot.agent import Robot
from assist_server.gateway.credentials import add_robot


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what="the condition", timeout_s=20):
    """Returns the condition's first true value."""
    until_s = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > until_s:
            pytest.fail(f"waited {timeout_s:g} s for {what}")
        time.sleep(0.01)
    return value


class AgentRig(ExitStack):
    """`bus` is the service's. Its callbacks run on a thread of their own."""

    def __init__(self, folder, operators=("ann",), tls=None, parts=(), **mission):
        super().__init__()
        self.folder, self.out, self.port = folder, folder / "service", free_port()
        self.url = f"{'https' if tls else 'http'}://localhost:{self.port}"
        self.out.mkdir()
        team = {"rovers": [], "operators": [{"id": name} for name in operators]}
        write_mission(parse(Mission, team | mission), file := self.out / "mission.yaml")
        settings = {"mission": str(file), "out": str(self.out), "service": True}
        settings |= {"address": f"127.0.0.1:{self.port}", **(tls or {})}
        network, self.mailbox = LoopNetwork(), Mailbox("/people")
        self.bus = LoopBus(network, self.mailbox)
        self.boards, self.links = deque(maxlen=1), {}
        self.bus.subscribe(topics.BOARD, self.boards.append)
        self.bus.subscribe(topics.LINKS, lambda m: self.links.update({k.rover: k for k in m.links}))
        self._hub = Hub(
            {name: load_node(name) for name in ("selector", "web", *parts)}, settings, network
        )
        self._thread = threading.Thread(target=self.mailbox.loop.run_forever, daemon=True)
        self.bus.every(LOOK_S, self._hub.step)
        self._thread.start()
        self.callback(self._end)
        wait_until(lambda: self.boards and self._listens(), "the service")

    def call(self, action, *arguments):
        """On the thread of `bus`, as its timers need."""
        self.mailbox.loop.call_soon_threadsafe(self.mailbox.call, action, *arguments)

    def listen(self, topic):
        heard = []
        self.bus.subscribe(topic, heard.append)
        return heard

    def robot(self, name, *, server="", kind=Robot, **settings):
        """Add a robot, and join it. Its `speeds` are when each velocity came, and its speed."""
        speeds = []
        robot = kind(
            self.folder / name,
            drive=lambda velocity: speeds.append((time.monotonic(), velocity.speed_mps)),
            server=server or self.url,
            code=add_robot(self.out, name).code,
            **settings,
        )
        robot.speeds = speeds
        return self.enter_context(robot)

    def attend(self, *operators):
        """They are at their consoles from now on."""
        present = self.bus.publisher(topics.PRESENCE)
        presences = [Presence(operator=name, available=True) for name in operators]
        self.call(self.bus.every, 0.3, lambda: [*map(present, presences)])

    def _listens(self):
        with socket.socket() as probe:
            return (self.out / "address.txt").exists() and not probe.connect_ex(
                ("127.0.0.1", self.port)
            )

    def _end(self):
        self.mailbox.loop.call_soon_threadsafe(self.mailbox.loop.stop)
        self._thread.join()
        assert self._hub.close()
        if self.mailbox.failure:
            raise self.mailbox.failure
