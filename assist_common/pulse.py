"""How a process shows its overseer that it is alive, and hears the overseer's report in return.

Both go as datagrams over a socket that has no file, so neither needs ROS or room on the disk.
"""

import json
import math
import os
import socket
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import Enum

PULSE_VARIABLE = "ASSIST_PULSE"
RUNNER = "runner"  # The name on /diagnostics under which its alarms go.
RELOAD_STATUS = 75  # The exit status of a node that wants a restart, to read a new mission.
FRESH_S = 3.0  # An older sign of life vouches for nothing.
MAX_BYTES = 65_536
_PERIOD_S = 0.15


class Sign(bytes, Enum):
    ALIVE = b"a"
    SIMULATOR_ALIVE = b"s"  # Gazebo is not ours to change, so its bridge speaks for it.
    ENDING = b"e"  # The last, and an exit will follow.
    RESTING = b"r"  # No more will come, and that is no fault.


@dataclass(frozen=True)
class Alarm:
    name: str
    level: int  # As in DiagnosticStatus.
    text: str


@dataclass(frozen=True)
class Report:
    """The overseer's own sign of life. It speaks no ROS, so one node is given its `alarms`."""

    sent_s: float  # On the machine's steady clock.
    down: tuple[str, ...] = ()
    alarms: tuple[Alarm, ...] = ()

    def encode(self) -> bytes:
        return json.dumps(asdict(self), ensure_ascii=False).encode(errors="replace")


class Pulse:
    """Does nothing in a process that no overseer started. Never blocks."""

    def __init__(self) -> None:
        self._socket: socket.socket | None = None
        self._sent_s: dict[Sign, float] = {}
        self._report = Report(-math.inf)
        if address := os.environ.get(PULSE_VARIABLE):
            self._socket = listening_socket()
            with suppress(OSError):
                self._socket.connect(f"\0{address}")

    def send(self, sign: Sign) -> bool:
        """False if it was not yet time to repeat the sign."""
        now_s = time.monotonic()
        if not self._socket or now_s - self._sent_s.get(sign, 0.0) < _PERIOD_S:
            return False
        self._sent_s[sign] = now_s
        with suppress(OSError):
            self._socket.send(sign.value)
        return True

    def listen(self) -> list[Alarm]:
        """Take the overseer's reports. Returns the alarms that we are asked to pass on."""
        alarms: list[Alarm] = []
        with suppress(OSError):
            while self._socket:
                fields = json.loads(self._socket.recv(MAX_BYTES))
                self._report = Report(fields["sent_s"], tuple(fields["down"]))
                alarms += [Alarm(**alarm) for alarm in fields["alarms"]]
        return alarms

    def trouble(self) -> str:
        """Empty if the overseer has just vouched for every process, or if there is no overseer."""
        if self._socket and time.monotonic() - self._report.sent_s > FRESH_S:
            return "no sign of life from the runner"
        return f"no sign of life from {', '.join(self._report.down)}" if self._report.down else ""

    def close(self) -> None:
        self.send(Sign.RESTING)
        if self._socket:
            self._socket.close()


def listening_socket() -> socket.socket:
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
    listener.bind("")  # The kernel chooses a free name.
    return listener
