"""How a process shows its runner that it is alive, and hears the runner's alarms in return.

Both go as datagrams over a socket that has no file, so neither needs ROS or room on the disk.
"""

import json
import os
import socket
import time
from contextlib import suppress
from enum import Enum

PULSE_VARIABLE = "ASSIST_PULSE"
RUNNER = "runner"  # The name on /diagnostics under which its alarms go.
RELOAD_STATUS = 75  # The exit status of a node that wants a restart, to read a new mission.
MAX_BYTES = 65_536
_PERIOD_S = 0.15


class Sign(bytes, Enum):
    ALIVE = b"a"
    SIMULATOR_ALIVE = b"s"  # Gazebo is not ours to change, so its bridge speaks for it.
    ENDING = b"e"  # The last, and an exit will follow.
    RESTING = b"r"  # No more will come, and that is no fault.


class Pulse:
    """Does nothing in a process that no runner started. Never blocks."""

    def __init__(self) -> None:
        self._socket: socket.socket | None = None
        self._sent_s: dict[Sign, float] = {}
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

    def alarms(self) -> list[tuple[str, int, str]]:
        """The process, diagnostic level and text of each alarm that we are asked to pass on."""
        newest = b"[]"
        with suppress(OSError):
            while self._socket:
                newest = self._socket.recv(MAX_BYTES)
        return [(name, level, text) for name, level, text in json.loads(newest)]

    def close(self) -> None:
        self.send(Sign.RESTING)
        if self._socket:
            self._socket.close()


def listening_socket() -> socket.socket:
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
    listener.bind("")  # The kernel chooses a free name.
    return listener
