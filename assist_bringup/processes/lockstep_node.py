"""The two processes of a run in lockstep: the `simulator` with the bases, and all other `nodes`.

They work side by side for one tick of mission time, then swap what their nodes published.
"""

import marshal
import os
import socket
import sys
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

from rclpy.executors import Executor

from assist_bringup.processes.lockstep import HOSTED, SIDE_VARIABLE
from assist_bringup.processes.nodes import NODES
from assist_bringup.processes.process_list import Process, Stage, process_list
from assist_common import steady
from assist_common.ros.batches import run_ready
from assist_common.ros.lockstep import Host, Letter
from assist_common.ros.node import AssistNode, run_node
from assist_data.output import writing_run
from assist_sim.simulator import CAMERA_HZ_HEADLESS, prepare_simulator
from assist_sim.world.motion import SENSOR_HZ

TICK_NS = 10**9 // SENSOR_HZ
_WAIT_S = 0.05
_LISTEN_S = 0.02  # On the machine's clock: how long a stop from a panel may wait to be heard.


class _Side(AssistNode, ABC):
    """Itself an ordinary node, which has the pulse."""

    def __init__(self, side: str) -> None:
        super().__init__(f"lockstep_{side}")
        self._address = "\0" + self.setting("link", "", "The name of the socket between the two.")
        self._side = side
        self._link: Connection | None = None
        self._host = Host(0)
        self._nodes: list[tuple[Stage, AssistNode]] = []
        self._listened_s = 0.0
        steady.follow(lambda: self._host.now_ns * 1e-9)

    def step(self, executor: Executor) -> None:
        try:
            letters = self._swap()
        except (EOFError, ConnectionError):  # The runner starts it again, or ends the run.
            self._link = letters = None
        due = time.monotonic() - self._listened_s > _LISTEN_S
        if due:
            self._listened_s = time.monotonic()
            run_ready(executor, _LISTEN_S)
        if letters is not None:
            self._host.flush()
            self._host.post(letters)
            if due:
                self._host.listen()
            self._tick()

    def close(self) -> None:
        for _, node in sorted(self._nodes, key=lambda entry: entry[0]):
            node.close()
            self._host.flush()

    @abstractmethod
    def _swap(self) -> list[Letter] | None:
        """The other side's letters, or None if it is not ready."""

    def _tick(self) -> None:
        self._host.run_until(self._host.now_ns + TICK_NS)

    def _start_nodes(self) -> None:
        for process in process_list(self.mission, self.out):
            if HOSTED.get(process.node) == self._side:
                self._nodes.append((process.stage, self._hosted(process)))
                self.pulse.beat()  # A large fleet takes a while.

    def _hosted(self, process: Process) -> AssistNode:
        module = import_module(NODES[process.node])
        (kind,) = (k for k in AssistNode.__subclasses__() if k.__module__ == module.__name__)
        rover = {"rover": str(process.parameters["rover"])} if process.ros_name else {}
        node: AssistNode = self._host.add(kind, process.ros_name, rover)
        return node


class _Simulator(_Side):
    def __init__(self) -> None:
        from gz.transport import Node as GzNode

        # Gazebo loads no world until 2 s after a process's first node, so all else goes between.
        self._first_node = GzNode()
        from assist_sim.bridges.stepped import SteppedBridge

        super().__init__("simulator")
        self._speed = self.setting("speed", 0.0, "The most times real time; 0 for no limit.")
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
        self._bridge = self._host.add(SteppedBridge, "", {})
        self._nodes.append((Stage.SIMULATOR, self._bridge))
        self._recorded = not self.mission.record.bag
        self._due_s = 0.0
        self._door = socket.socket(socket.AF_UNIX)
        self._door.bind(self._address)
        self._door.listen()
        self._door.settimeout(_WAIT_S)

    def _swap(self) -> list[Letter] | None:
        if not self._recorded:  # The first request can come within a second.
            listeners = self.get_subscriptions_info_by_topic("/clock")
            self._recorded = any(listener.node_name == "recorder" for listener in listeners)
            time.sleep(_WAIT_S)
        elif self._link is None:
            with suppress(TimeoutError):
                self._link = Connection(self._door.accept()[0].detach())
        elif (early_s := self._due_s - time.monotonic()) > 0:
            time.sleep(min(early_s, _WAIT_S))
        elif self._link.poll(_WAIT_S):
            letters: list[Letter] = marshal.loads(self._link.recv_bytes())
            self._link.send_bytes(marshal.dumps((self._host.now_ns, self._host.letters)))
            return letters
        return None

    def _tick(self) -> None:
        if self._speed:
            period_s = TICK_NS * 1e-9 / self._speed
            self._due_s = max(self._due_s, time.monotonic() - _WAIT_S) + period_s
        super()._tick()
        self._bridge.advance(self._host.now_ns)


class _Nodes(_Side):
    def __init__(self) -> None:
        super().__init__("nodes")
        self._sent = False
        for node, side in HOSTED.items():  # While the simulator loads.
            if side == self._side:
                import_module(NODES[node])

    def _swap(self) -> list[Letter] | None:
        if self._link is None:
            with socket.socket(socket.AF_UNIX) as end:
                if end.connect_ex(self._address):
                    time.sleep(_WAIT_S)
                    return None
                self._link = Connection(end.detach())
        if not self._sent:
            self._link.send_bytes(marshal.dumps(self._host.letters))
        self._sent = not self._link.poll(_WAIT_S)
        if self._sent:
            return None
        news: tuple[int, list[Letter]] = marshal.loads(self._link.recv_bytes())
        self._host.now_ns, letters = news
        return letters

    def _tick(self) -> None:
        if not self._nodes:  # Only now is the time known, which after a restart is not 0.
            self._start_nodes()
        super()._tick()
        endings = (node.exit_status for _, node in self._nodes if node.exit_status is not None)
        self.exit_status = next(endings, None)


def main() -> int:
    return run_node(_Simulator if os.environ[SIDE_VARIABLE] == "simulator" else _Nodes)


if __name__ == "__main__":
    sys.exit(main())
