"""Start a list of processes, keep them going, and end them in order."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from assist_bringup.processes.nodes import NODES
from assist_bringup.processes.process_list import Life, Parameters, Process
from assist_bringup.processes.restarts import (
    Response,
    RestartRules,
    judge_world,
    last_words,
    log_tail,
)
from assist_bringup.processes.tree import ProcessTree
from assist_common.errors import AssistError
from assist_common.terminal import say

_POLL_S = 0.05
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
NODE_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # A node's arrays are small, and idle BLAS threads spin.
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONIOENCODING": ":backslashreplace",
}


def node_command(python: Path, node: str, parameters: Parameters, name: str = "") -> list[str]:
    command = [str(python), "-P", "-m", NODES[node], "--ros-args", "--disable-external-lib-logs"]
    for key, value in parameters.items():  # ROS reads each value as YAML, of which JSON is a part.
        command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    return [*command, "-r", f"__node:={name}"] if name else command


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Collects Ctrl-C, SIGTERM and SIGHUP, so that none can cut a shutdown short."""
    received: list[int] = []
    wanted = [
        n for n in _STOP_SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN
    ]
    before = {n: signal.signal(n, lambda number, _: received.append(number)) for n in wanted}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class ProcessRunner:
    """Logs go to `out`/logs, and the current process ids to `out`/pids.json."""

    def __init__(self, out: Path, python: Path, environment: Mapping[str, str]) -> None:
        self._out = out
        self._python = python
        self._environment = environment
        self._rules = RestartRules()
        self._tree = ProcessTree()
        self._children: dict[str, tuple[Process, subprocess.Popen[bytes]]] = {}

    def run(self, processes: Sequence[Process], stops: Sequence[int]) -> int:
        """Returns the run's exit status, once nothing of it is left. `stops` are signals."""
        try:
            for process in processes:
                self._start(process)
            status = None
            while status is None:
                time.sleep(_POLL_S)
                status = 128 + stops[0] if stops else self._check()
        finally:
            clean = self._stop()
        return status or int(not clean)

    def _log(self, process: Process) -> Path:
        return self._out / "logs" / f"{process.name}.log"

    def _start(self, process: Process) -> None:
        environment = {**self._environment, **process.environment}
        command = process.command
        if process.node:
            environment |= NODE_ENVIRONMENT
            name = process.ros_name
            command = tuple(node_command(self._python, process.node, process.parameters, name))
        try:
            self._log(process).parent.mkdir(exist_ok=True)
            with self._log(process).open("ab") as log:
                child = subprocess.Popen(
                    command,
                    env=environment | self._tree.mark(process.stage),
                    stdin=subprocess.DEVNULL,
                    stdout=None if process.life is Life.JUDGE else log,
                    stderr=log,
                    start_new_session=True,  # Ctrl-C reaches us alone, and we keep the order.
                )
        except OSError as error:
            raise AssistError(f"cannot start {process.name}: {error}") from None
        self._children[process.name] = process, child
        with suppress(OSError):  # A full disk must not end the run.
            pids = {name: child.pid for name, (_, child) in self._children.items()}
            draft = self._out / "pids.tmp"
            draft.write_text(json.dumps(pids, indent=1), encoding="utf-8")
            draft.replace(self._out / "pids.json")

    def _check(self) -> int | None:
        for process, child in list(self._children.values()):
            response = self._judge(process, child)
            if response.message:
                say(response.message + (last_words(self._log(process)) if response.status else ""))
            if response.status is not None:
                return response.status
            if response.restart:
                self._start(process)
        return None

    def _judge(self, process: Process, child: subprocess.Popen[bytes]) -> Response:
        if child.poll() is None:
            vital = process.life is Life.VITAL
            return judge_world(log_tail(self._log(process), 8192)) if vital else Response()
        del self._children[process.name]
        with suppress(ProcessLookupError):  # Its own children would double up with the next.
            os.killpg(child.pid, signal.SIGKILL)
        return self._rules.judge(process, child.returncode, time.monotonic())

    def _stop(self) -> bool:
        """False if the bag may not have been closed."""
        killed = self._tree.end()
        clean = True
        for process, child in self._children.values():
            child.wait()
            if child.pid in killed:
                say(f"{process.name} did not stop when asked, and was killed")
            if process.node == "recorder" and child.returncode not in (0, -signal.SIGTERM):
                say(f"the recorder failed to close the bag{last_words(self._log(process))}")
                clean = False
        for name in ("pids.json", "pids.tmp"):
            (self._out / name).unlink(missing_ok=True)
        return clean
