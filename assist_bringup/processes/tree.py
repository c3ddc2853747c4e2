"""Find and end every process of one run, however deep, and even after its overseer was killed.

Each process inherits a variable that names its run, its stage of shutdown and the signal that
asks it to stop. Run as a script, this file waits for its standard input to close, then ends the
run. It imports nothing of ours.
"""

import os
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress

import psutil

MARK = "ASSIST_RUN"
GRACE_S = 15.0
_POLL_S = 0.05


class ProcessTree:
    """The processes started with `mark(...)` in their environment, and their descendants."""

    def __init__(self) -> None:
        self.id = uuid.uuid4().hex
        self._keeper = subprocess.Popen(
            [sys.executable, __file__, self.id],
            env={name: value for name, value in os.environ.items() if name != MARK},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def mark(self, stage: int, stop: int = signal.SIGTERM) -> dict[str, str]:
        return {MARK: f"{self.id}:{stage:d}:{stop:d}"}

    def end(self) -> list[int]:
        """End them, stage by stage. Returns the ids of those that had to be killed."""
        killed = end_tree(self.id)
        self._keeper.kill()
        self._keeper.wait()
        if self._keeper.stdin:
            self._keeper.stdin.close()
        return killed


def marked_processes() -> Iterator[tuple[int, dict[str, str]]]:
    """The id and environment of every living process of any run that we may inspect."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if MARK in (environment := process.environ()):
                yield process.pid, environment


def _of_tree(tree: str, stage: str = "") -> dict[int, list[str]]:
    """The stage and the stop signal of each, by process id."""
    marks = {pid: environment[MARK].split(":") for pid, environment in marked_processes()}
    return {pid: m[1:] for pid, m in marks.items() if m[0] == tree and stage in ("", m[1])}


def end_tree(tree: str) -> list[int]:
    killed: set[int] = set()
    while found := _of_tree(tree):
        stage, _ = min(found.values())
        asked: set[int] = set()
        deadline = time.monotonic() + GRACE_S
        while found := _of_tree(tree, stage):
            overdue = time.monotonic() > deadline
            for pid in found.keys() - (killed if overdue else asked):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL if overdue else int(found[pid][1]))
                    os.kill(pid, signal.SIGCONT)  # One that is stopped could not answer.
                (killed if overdue else asked).add(pid)
            time.sleep(_POLL_S)
    return sorted(killed)


if __name__ == "__main__":
    sys.stdin.read()
    end_tree(sys.argv[1])
