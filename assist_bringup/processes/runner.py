"""Start processes in the private runtime, and end them in order."""

import json
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from assist_bringup.processes.logs import last_words
from assist_bringup.processes.nodes import NODES
from assist_bringup.processes.overseer import Overseer
from assist_bringup.processes.process_list import Life, Parameters, Process
from assist_bringup.processes.tree import ProcessTree
from assist_common.errors import AssistError
from assist_common.pulse import RELOAD_STATUS
from assist_common.terminal import say

POLL_S = 0.05
_CLEAN_EXITS = (0, -signal.SIGTERM, RELOAD_STATUS)
NODE_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # A node's arrays are small, and idle BLAS threads spin.
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONIOENCODING": ":backslashreplace",
    "PYTHONSAFEPATH": "1",  # A module in the user's folder must not stand in for ours.
}


def node_command(python: Path, node: str, parameters: Parameters, name: str = "") -> list[str]:
    command = [str(python), "-m", NODES[node], "--ros-args", "--disable-external-lib-logs"]
    for key, value in parameters.items():  # ROS reads each value as YAML, of which JSON is a part.
        command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    return [*command, "-r", f"__node:={name}"] if name else command


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Collects Ctrl-C, SIGTERM and SIGHUP, so that none can cut a shutdown short."""
    received: list[int] = []
    wanted = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # Not under nohup, nor in a service.
        wanted.append(signal.SIGHUP)
    before = {n: signal.signal(n, lambda number, _: received.append(number)) for n in wanted}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class ProcessRunner:
    """Starts the overseer's processes as our own children."""

    def __init__(self, overseer: Overseer, python: Path, environment: Mapping[str, str]) -> None:
        self._overseer = overseer
        self._python = python
        self._environment = environment
        self._tree = ProcessTree()
        self._children: dict[str, tuple[Process, subprocess.Popen[bytes]]] = {}

    def run(self, stops: Sequence[int]) -> int:
        """Returns the run's exit status, once nothing of it is left. `stops` are signals."""
        try:
            status = self._keep_going(stops)
        finally:
            clean = self._stop()
        return status or int(not clean)

    def _keep_going(self, stops: Sequence[int]) -> int:
        while not (ending := self._overseer.ending):
            if stops:
                return 0 if self._overseer.service else 128 + stops[0]
            for process in self._overseer.due():
                self._start(process)
            time.sleep(POLL_S)
            for name, (_, child) in list(self._children.items()):
                if child.poll() is not None:
                    del self._children[name]
                    self._overseer.exited(name, child.returncode)
            self._overseer.look()
        if ending.message:
            say(ending.message)
        return ending.status or 0

    def _start(self, process: Process) -> None:
        environment = {**self._environment, **process.environment}
        command = process.command
        if process.node:
            environment |= NODE_ENVIRONMENT
            name = process.ros_name
            command = tuple(node_command(self._python, process.node, process.parameters, name))
        try:
            with ExitStack() as files:
                log = None
                with suppress(OSError):  # On a full disk, its words go to the terminal.
                    if path := self._overseer.log(process):
                        log = files.enter_context(path.open("ab"))
                child = subprocess.Popen(
                    command,
                    env=environment | self._tree.mark(process.stage),
                    stdin=subprocess.DEVNULL,
                    stdout=None if process.life is Life.DECISIVE else log,
                    stderr=log,
                    start_new_session=True,  # Ctrl-C reaches us alone, and we keep the order.
                )
        except OSError as error:
            if not self._overseer.service:
                raise AssistError(f"cannot start {process.name}: {error}") from None
            self._overseer.exited(process.name, 127, f"cannot start {process.name}: {error}")
            return
        self._children[process.name] = process, child
        self._overseer.started(process.name, child.pid)

    def _stop(self) -> bool:
        """False if the bag may not have been closed."""
        killed = self._tree.end()
        self._overseer.close()
        clean = True
        for process, child in self._children.values():
            child.wait()
            if child.pid in killed:
                say(f"{process.name} did not stop when asked, and was killed")
            if process.node == "recorder" and child.returncode not in _CLEAN_EXITS:
                words = last_words(self._overseer.log(process))
                say(f"the recorder failed to close the bag{words}")
                clean = False
        return clean
