"""What to do when one of a run's processes exits."""

import re
import signal
from collections import defaultdict, deque
from dataclasses import dataclass

from assist_bringup.processes.process_list import Life, Process
from assist_common.errors import InputError
from assist_common.pulse import RELOAD_STATUS
from assist_common.terminal import printable

WINDOW_S = 300.0
MAX_CRASHES = 5
MAX_KILLS = 120  # Being killed says little about a process, so it is forgiven far more often.
MAX_DELAY_S = 30.0
HOPELESS = 3  # The status of a node that knows that a restart would not help.
# Either Gazebo carries on after these, with an empty world or a rover that cannot move.
_BROKEN_WORLD = re.compile(r"(Failed to load (system )?plugin|Falling back on worlds/empty).*")
_FROM_OUTSIDE = (0, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT)


@dataclass(frozen=True)
class Reaction:
    """Start it again after `delay_s`, or end the run with `status`, or neither."""

    message: str = ""
    restart: bool = False
    delay_s: float = 0.0
    status: int | None = None


class RestartRules:
    """A run gives up on a process that keeps failing. A `service` only waits longer."""

    def __init__(self, *, service: bool = False) -> None:
        self._service = service
        self._exits_s: dict[tuple[str, bool], deque[float]] = defaultdict(deque)

    def after_exit(self, process: Process, code: int, now_s: float, fault: str = "") -> Reaction:
        """`code` is the exit status, or minus the signal. `fault` is why we killed it, if so."""
        what = fault or f"{process.name} {describe_exit(code)}"
        if process.node and code == RELOAD_STATUS:
            return Reaction(restart=True)
        if process.life is Life.OPTIONAL and not fault:
            return Reaction(what if code else "")
        if not self._service and (ending := _ending(process, code, what)):
            return ending
        killed = code in _FROM_OUTSIDE and process.life is not Life.VITAL
        recent = self._exits_s[process.name, killed]
        recent.append(now_s)
        while recent[0] < now_s - WINDOW_S:
            recent.popleft()
        if self._service and not killed and len(recent) > 1:
            delay_s = min(2 ** (len(recent) - 2), MAX_DELAY_S)
            return Reaction(f"{what}; starting it again in {delay_s:g} s", True, delay_s)
        if not self._service and len(recent) >= (MAX_KILLS if killed else MAX_CRASHES):
            return Reaction(
                f"{what}, {len(recent)} times in a row, so the run has failed", status=1
            )
        return Reaction(f"{what}; starting it again", restart=True)


def _ending(process: Process, code: int, what: str) -> Reaction | None:
    if process.life is Life.WINDOW and code == 0:
        return Reaction("the window was closed", status=0)
    if process.life is Life.DECISIVE and code == 0:
        return Reaction(status=0)
    if process.node and code == InputError.exit_status:
        return Reaction(f"{process.name} refused its input", status=code)
    decided = process.life is Life.DECISIVE and code > 0
    if process.life is Life.VITAL or decided or code == HOPELESS:
        return Reaction(f"{what}, so the run has failed", status=1)
    return None


def world_fault(output: str) -> str:
    """From what the simulator has printed; empty if there is none."""
    found = _BROKEN_WORLD.search(output)
    return f"the simulator did not load the world: {printable(found[0])}" if found else ""


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exited with status {code}"
    return f"was ended by signal {-code} ({signal.strsignal(-code)})"
