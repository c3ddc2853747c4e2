"""The stack's real parts on the memory bus, so that a test needs no ROS, process or waiting."""

import pytest

from assist_bringup.processes.nodes import load_node
from assist_common.bus.memory import MemoryBus, Network
from assist_common.bus.part import Host
from assist_common.mission.file import write_mission

STEP_NS = 10**7


class _Branching(MemoryBus):
    """Its `close` ends its branches too, as the death of a process would."""

    def branch(self):
        self._closers.append((branch := _Branching(self._network, self._node)).close)
        return branch


class MemoryRig:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.network = Network(1000 * 10**9)
        self.bus = MemoryBus(self.network, "test")
        self.publisher = self.bus.publisher

    def start_node(self, name, mission, services=None, **settings):
        """Returns the part. `part.bus.close()` kills it."""
        self.out.mkdir(exist_ok=True)
        write_mission(mission, file := self.out / "mission.yaml")
        settings = {"mission": str(file), "out": str(self.out), **settings}
        host = Host(name, self.node_bus(name), settings)
        host.services = services
        return load_node(name)(host)

    def node_bus(self, name):
        return _Branching(self.network, name)

    def listen(self, topic):
        heard = []
        self.bus.subscribe(topic, heard.append)
        return heard

    def wait(self, seconds):
        self.network.run_until(self.network.now_ns + round(seconds * 1e9))

    def wait_until(self, condition, what="the condition", timeout_s=30):
        """Returns the condition's first true value."""
        for _ in range(round(timeout_s * 1e9 / STEP_NS)):
            if value := condition():
                return value
            self.network.run_until(self.network.now_ns + STEP_NS)
        pytest.fail(f"waited {timeout_s:g} s of simulated time for {what}")
