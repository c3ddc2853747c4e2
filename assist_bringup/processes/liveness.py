"""Tell a process that hangs from one that is only slow.

A process has a store of patience, which its pulse refills. Silence uses it up, but only silence
that the runner saw pass, and that was the process's own doing.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from assist_common.pulse import Sign, listening_socket

HANG_LIMIT_S = 10.0
MIN_HANG_LIMIT_S, MAX_HANG_LIMIT_S = 1.0, 86_400.0
SLOW_S = 120.0  # For a start or an end, a wait on the disk, or a simulator that is hard at work.
LOOK_S = 0.25
_LONGEST_LOOK_S = 0.5  # Any more means that the runner, or the whole machine, was held up.


@dataclass(frozen=True)
class Activity:
    """What the kernel says: a state such as R (wants a core), D (disk) or T (stopped)."""

    state: str = "S"
    cpu_s: float = 0.0


class Patience:
    def __init__(self, limit_s: float) -> None:
        self.spinning = False
        self._limit_s = limit_s
        self._resting = False
        self._used = 0.0
        self._cpu_s: float | None = None

    @property
    def exhausted(self) -> bool:
        return self._used >= 1.0

    def hear(self, sign: bytes = Sign.ALIVE) -> None:
        self.spinning, self._resting = sign != Sign.ENDING, sign == Sign.RESTING
        self._used, self._cpu_s = 0.0, None

    def wait(self, passed_s: float, activity: Activity, *, expected: bool = True) -> None:
        """Time has passed with no pulse. If none was `expected`, only being stopped counts."""
        passed_s = min(passed_s, _LONGEST_LOOK_S)
        worked_s = 0.0 if self._cpu_s is None else activity.cpu_s - self._cpu_s
        self._cpu_s = activity.cpu_s
        if activity.state == "R":  # Waiting for a core is the machine's doing.
            passed_s = min(passed_s, worked_s)
        if activity.state == "T":
            self._used += passed_s / self._limit_s
        elif not expected or self._resting:
            self._used = 0.0
        elif activity.state == "D" or not self.spinning:
            self._used += passed_s / max(self._limit_s, SLOW_S)
        else:
            self._used += passed_s / self._limit_s


class PulseListener:
    """The runner's end of one process's `Pulse`."""

    def __init__(self) -> None:
        self._socket = listening_socket()
        self._sender = b""
        self.address: str = self._socket.getsockname()[1:].decode()

    def signs(self) -> list[bytes]:
        """Those that came since the last call, oldest first."""
        signs = []
        with suppress(BlockingIOError):
            for _ in range(1000):
                sign, sender = self._socket.recvfrom(1)
                signs.append(sign)
                if sign == Sign.ALIVE:
                    self._sender = sender
        return signs

    def answer(self, data: bytes) -> None:
        with suppress(OSError):
            self._socket.sendto(data, self._sender or b"")

    def close(self) -> None:
        self._socket.close()


def main_thread_activity(pid: int) -> Activity:
    """A node's callbacks run on its main thread, so the others say nothing of a hang."""
    if not (fields := _stat(Path(f"/proc/{pid}/task/{pid}"))):
        return Activity()
    return Activity(fields[0], (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"))


def session_activity(leader: int) -> Activity:
    """For a program of many threads and processes. Work in any of them is a slow step, as is D."""
    states = {fields[0] for thread in _threads(leader) if (fields := _stat(thread))}
    return Activity("T" if "T" in states else "D" if states & {"R", "D"} else "S")


def _threads(leader: int) -> Iterator[Path]:
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if os.getsid(int(name)) == leader:
                yield from Path("/proc", name, "task").iterdir()


def _stat(thread: Path) -> list[str]:
    """The fields that follow the thread's name; none if it is gone."""
    try:
        return (thread / "stat").read_bytes().rpartition(b")")[2].decode().split()
    except OSError:
        return []
