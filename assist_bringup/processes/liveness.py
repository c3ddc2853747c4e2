"""Tell a process that hangs from one that is only slow.

Silence counts only if the overseer saw it pass, and if it was the process's own doing.
"""

from contextlib import suppress
from dataclasses import dataclass

import psutil

from assist_common.pulse import Sign

HANG_LIMIT_S = 10.0
MIN_HANG_LIMIT_S, MAX_HANG_LIMIT_S = 1.0, 86_400.0
SLOW_S = 120.0  # For a start or an end, a wait on the disk, or a simulator that is hard at work.
COMPUTING_S = 3600.0  # For a start that computes, as when the selector rebuilds a long journal.
LOOK_S = 0.25
RUNNING, ON_DISK, STOPPED = psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED
_LONGEST_LOOK_S = 0.5  # Any more means that the overseer, or the whole machine, was held up.


@dataclass(frozen=True)
class Activity:
    state: str = psutil.STATUS_SLEEPING
    cpu_s: float = 0.0


class HangTimer:
    def __init__(self, limit_s: float) -> None:
        self.spinning = False
        self._limit_s = limit_s
        self._heard = self._resting = False
        self._used = 0.0
        self._cpu_s: float | None = None

    @property
    def hung(self) -> bool:
        return self._used >= 1.0

    def hear(self, sign: bytes = Sign.ALIVE) -> None:
        self.spinning, self._resting = sign != Sign.ENDING, sign == Sign.RESTING
        self._heard, self._used, self._cpu_s = True, 0.0, None

    def wait(self, passed_s: float, activity: Activity, *, expected: bool = True) -> None:
        """Time has passed with no pulse. If none was `expected`, only being stopped counts."""
        passed_s = min(passed_s, _LONGEST_LOOK_S)
        worked_s = 0.0 if self._cpu_s is None else activity.cpu_s - self._cpu_s
        self._cpu_s = activity.cpu_s
        if activity.state == RUNNING:  # Waiting for a core is the machine's doing.
            passed_s = min(passed_s, worked_s)
        if activity.state == STOPPED:
            self._used += passed_s / self._limit_s
        elif not expected or self._resting:
            self._used = 0.0
        elif activity.state == RUNNING and not self._heard:
            self._used += passed_s / max(self._limit_s, COMPUTING_S)
        elif activity.state == ON_DISK or not self.spinning:
            self._used += passed_s / max(self._limit_s, SLOW_S)
        else:
            self._used += passed_s / self._limit_s


def main_thread_activity(pid: int) -> Activity:
    """A node's callbacks run on its main thread, so the others say nothing of a hang."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        cpu_s = sum(t.user_time + t.system_time for t in process.threads() if t.id == pid)
        return Activity(process.status(), cpu_s)
    return Activity()


def program_activity(pid: int) -> Activity:
    """For a program of many threads and processes. Work in any of them is a slow step."""
    states = set()
    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        for process in (leader, *leader.children(recursive=True)):
            for thread in process.threads():
                with suppress(psutil.Error):
                    states.add(psutil.Process(thread.id).status())
    if STOPPED in states:
        return Activity(STOPPED)
    return Activity(ON_DISK) if states & {RUNNING, ON_DISK} else Activity()
