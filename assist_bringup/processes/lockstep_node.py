"""The two processes of a run in lockstep: the `simulator` with the bases, and all other `nodes`.

They work side by side for one tick of mission time, then swap what their nodes published.
"""

import marshal
import os
import socket
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from multiprocessing.connection import Connection

from assist_bringup.processes.lockstep import HOSTED, SIDE_VARIABLE
from assist_bringup.processes.nodes import load_node
from assist_bringup.processes.process_list import Parameters, Stage, process_list
from assist_common import topics
from assist_common.bus.memory import MemoryBus
from assist_common.bus.part import Host, Part
from assist_common.bus.shortcut import ShortcutSender
from assist_common.ros.executor import Executor
from assist_common.ros.mirror import Letter, MirroredNetwork
from assist_common.ros.node import RosHost, RosPart, run_node
from assist_data.bag.recorded import recorded_topics
from assist_data.output import writing_run
from assist_sim.simulator import CAMERA_HZ_HEADLESS, prepare_simulator
from assist_sim.world.motion import SENSOR_HZ

TICK_NS = 10**9 // SENSOR_HZ
_WAIT_S = 0.05
_LISTEN_S = 0.02  # On the machine's clock: how long a stop from a panel may wait to be heard.


class _Side(RosPart, ABC):
    """Itself an ordinary node, which has the pulse."""

    def __init__(self, host: RosHost, side: str) -> None:
        super().__init__(host)
        link = self.host.setting("link", "", "The name of the socket between the two.")
        self._address, self._side = f"\0{link}", side
        self._link: Connection | None = None
        sides = {self.bus.resolve(f"lockstep_{each}") for each in HOSTED.values()}
        recorded = recorded_topics(self.mission)
        self._network = MirroredNetwork(self.ros, sides, recorded, ShortcutSender(link))
        self._nodes: list[tuple[Stage, Part]] = []
        self._listened_s = 0.0

    def step(self, executor: Executor) -> None:
        try:
            letters = self._swap()
        except (EOFError, ConnectionError):  # The overseer starts it again, or ends the run.
            self._link = letters = None
        due = time.monotonic() - self._listened_s > _LISTEN_S
        if due:
            self._listened_s = time.monotonic()
            executor.run_ready(_LISTEN_S)
        if letters is not None:
            self._network.flush()
            self._network.post(letters)
            if due:
                self._network.listen()
            self._tick()

    def close(self) -> None:
        for _, node in sorted(self._nodes, key=lambda entry: entry[0]):
            node.close()
            self._network.flush()

    @abstractmethod
    def _swap(self) -> list[Letter] | None:
        """The other side's letters, or None if it is not ready."""

    def _tick(self) -> None:
        self._network.run_until(self._network.now_ns + TICK_NS)

    def _start_nodes(self) -> None:
        for process in process_list(self.mission, self.out):
            if HOSTED.get(process.node) == self._side:
                host = self._host_for(process.ros_name or process.node, process.parameters)
                self._nodes.append((process.stage, load_node(process.node)(host)))
                self.pulse.beat()  # A large fleet takes a while.

    def _host_for(self, name: str, settings: Parameters) -> Host:
        shared = {"mission": str(self.out / "mission.yaml"), "out": str(self.out)}
        return Host(name, MemoryBus(self._network, name), {**shared, **settings})

    def _send(self, link: Connection) -> None:
        link.send_bytes(marshal.dumps((self._network.now_ns, [*map(tuple, self._network.outbox)])))


def _receive(link: Connection) -> tuple[int, list[Letter]]:
    """The other side's time and letters."""
    now_ns, letters = marshal.loads(link.recv_bytes())
    return now_ns, [Letter(*letter) for letter in letters]


class _Simulator(_Side):
    def __init__(self, host: RosHost) -> None:
        from gz.transport import Node as GzNode

        # Gazebo loads no world until 2 s after a process's first node, so all else goes between.
        self._first_node = GzNode()
        from assist_sim.bridges.stepped import SteppedBridge

        super().__init__(host, "simulator")
        self._speed = self.host.setting("speed", 0.0, "The most times real time; 0 for no limit.")
        with writing_run(self.out):
            prepare_simulator(
                self.mission,
                self.out,
                gazebo="jetty",
                speed=0.0,
                camera_hz=CAMERA_HZ_HEADLESS,
                stepped=True,
            )
        self._start_nodes()
        self._bridge = SteppedBridge(self._host_for("gz_bridge", {}), self.ros)
        self._nodes.append((Stage.SIMULATOR, self._bridge))
        self._recorded = not self.mission.record.bag
        self._due_s = 0.0
        self._door = socket.socket(socket.AF_UNIX)
        self._door.bind(self._address)
        self._door.listen()
        self._door.settimeout(_WAIT_S)

    def _swap(self) -> list[Letter] | None:
        if not self._recorded:  # The first request can come within a second.
            listeners = self.bus.listeners(topics.CLOCK.name)
            self._recorded = any(listener.node.endswith("/recorder") for listener in listeners)
            time.sleep(_WAIT_S)
        elif self._link is None:
            with suppress(TimeoutError):
                self._link = Connection(self._door.accept()[0].detach())
        elif (early_s := self._due_s - time.monotonic()) > 0:
            time.sleep(min(early_s, _WAIT_S))
        elif self._link.poll(_WAIT_S):
            _, letters = _receive(self._link)
            self._send(self._link)
            return letters
        return None

    def _tick(self) -> None:
        if self._speed:
            period_s = TICK_NS * 1e-9 / self._speed
            self._due_s = max(self._due_s, time.monotonic() - _WAIT_S) + period_s
        super()._tick()
        self._bridge.advance(self._network.now_ns)


class _Nodes(_Side):
    def __init__(self, host: RosHost) -> None:
        super().__init__(host, "nodes")
        self._sent = False
        for node, side in HOSTED.items():  # While the simulator loads.
            if side == self._side:
                load_node(node)

    def _swap(self) -> list[Letter] | None:
        if self._link is None:
            with socket.socket(socket.AF_UNIX) as end:
                if end.connect_ex(self._address):
                    time.sleep(_WAIT_S)
                    return None
                self._link = Connection(end.detach())
        if not self._sent:
            self._send(self._link)
        self._sent = not self._link.poll(_WAIT_S)
        if self._sent:
            return None
        self._network.now_ns, letters = _receive(self._link)
        return letters

    def _tick(self) -> None:
        if not self._nodes:  # Only now is the time known, which after a restart is not 0.
            self._start_nodes()
        super()._tick()
        endings = (node.exit_status for _, node in self._nodes if node.exit_status is not None)
        self.exit_status = next(endings, None)


def main() -> int:
    side = os.environ[SIDE_VARIABLE]
    return run_node(f"lockstep_{side}", _Simulator if side == "simulator" else _Nodes)
