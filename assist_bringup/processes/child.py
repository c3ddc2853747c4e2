"""One process that the overseer has started."""

import math
import os
import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

from assist_bringup.processes.liveness import HangTimer
from assist_bringup.processes.logs import log_size
from assist_bringup.processes.process_list import Life, Process
from assist_bringup.processes.route import NODE_ENVIRONMENT, Route
from assist_bringup.processes.tree import GRACE_S, ProcessTree
from assist_common.pulse import PULSE_VARIABLE, Report, Sign, listening_socket


class Child:
    """Raises OSError if it cannot start. With no `log`, it writes to our terminal."""

    def __init__(
        self, process: Process, route: Route, tree: ProcessTree, log: Path | None, timer: HangTimer
    ) -> None:
        self.process, self.log, self.timer = process, log, timer
        self.log_start = log_size(log) if log else 0
        self.fault = ""  # Why we kill it, if we do.
        self.retired = self.has_seen_simulator = False
        self.kill_s = math.inf
        self._socket, self._sender = listening_socket(), b""
        self.address: str = self._socket.getsockname()[1:].decode()
        environment = {**route.environment, **process.environment, PULSE_VARIABLE: self.address}
        environment |= NODE_ENVIRONMENT if process.node else {}
        environment |= tree.mark(process.stage, signal.SIGTERM if process.node else route.stop)
        with ExitStack() as files:
            output = None
            with suppress(OSError):  # On a full disk, its words go to the terminal.
                output = files.enter_context(log.open("ab")) if log else None
            self.popen = subprocess.Popen(
                route.command_of(process) if process.node else process.command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=None if process.life is Life.DECISIVE else output,
                stderr=output,
                start_new_session=True,  # Ctrl-C reaches us alone, and we keep the order.
            )

    def signs(self) -> list[bytes]:
        """Those that its `Pulse` has sent since the last call, oldest first."""
        signs = []
        with suppress(BlockingIOError):
            for _ in range(1000):
                sign, sender = self._socket.recvfrom(1)
                signs.append(sign)
                if sign == Sign.ALIVE:
                    self._sender = sender
        return signs

    def answer(self, report: Report) -> None:
        with suppress(OSError):
            self._socket.sendto(report.encode(), self._sender or b"")

    def retire(self, now_s: float) -> None:
        """End it in good order. It is started again if it is still wanted."""
        self.retired, self.kill_s = True, min(self.kill_s, now_s + GRACE_S)
        self.signal(signal.SIGTERM)

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def close(self) -> None:
        self._socket.close()
