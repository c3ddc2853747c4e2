"""What to do when one of a run's processes exits."""

import re
import signal
from collections import defaultdict, deque
from dataclasses import dataclass
from pathlib import Path

from assist_bringup.processes.process_list import Life, Process
from assist_common.errors import InputError
from assist_common.terminal import printable

WINDOW_S = 300.0
MAX_CRASHES = 5
MAX_KILLS = 120  # Being killed says little about a process, so it is forgiven far more often.
HOPELESS = 3  # The status of a node that knows that a restart would not help.
# Either Gazebo carries on after these, with an empty world or a rover that cannot move.
_BROKEN_WORLD = re.compile(r"(Failed to load (system )?plugin|Falling back on worlds/empty).*")
_FROM_OUTSIDE = (0, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT)


@dataclass(frozen=True)
class Response:
    """Start it again, or end the run with `status`, or neither."""

    message: str = ""
    restart: bool = False
    status: int | None = None


class RestartRules:
    def __init__(self) -> None:
        self._exits_s: dict[tuple[str, bool], deque[float]] = defaultdict(deque)

    def judge(self, process: Process, code: int, now_s: float) -> Response:
        """`code` is the exit status, or minus the signal that ended it."""
        what = f"{process.name} {describe_exit(code)}"
        if process.life is Life.OPTIONAL:
            return Response(what if code else "")
        if process.life is Life.WINDOW and code == 0:
            return Response("the window was closed", status=0)
        if process.life is Life.JUDGE and code == 0:
            return Response(status=0)
        if process.node and code == InputError.exit_status:
            return Response(f"{process.name} refused its input", status=code)
        if process.life in (Life.VITAL, Life.JUDGE) or code == HOPELESS:
            return Response(f"{what}, so the run has failed", status=1)
        killed = code in _FROM_OUTSIDE
        recent = self._exits_s[process.name, killed]
        recent.append(now_s)
        while recent[0] < now_s - WINDOW_S:
            recent.popleft()
        if len(recent) >= (MAX_KILLS if killed else MAX_CRASHES):
            return Response(
                f"{what}, {len(recent)} times in a row, so the run has failed", status=1
            )
        return Response(f"{what}; starting it again", restart=True)


def judge_world(output: str) -> Response:
    """From what the simulator has printed."""
    if found := _BROKEN_WORLD.search(output):
        return Response(f"the simulator did not load the world: {printable(found[0])}", status=1)
    return Response()


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exited with status {code}"
    return f"was ended by signal {-code} ({signal.strsignal(-code)})"


def log_tail(log: Path, size: int) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - size))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def last_words(log: Path) -> str:
    """The end of a process's log, indented, for the message that ends a run."""
    lines = log_tail(log, 1500).splitlines()[-4:]
    return "".join(f"\n    {printable(line)}" for line in lines) + f"\n    (log: {log})"
