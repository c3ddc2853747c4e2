"""Starts the processes of a run, a service or a launch, keeps them alive and ends them in order."""

import json
import math
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from assist_bringup.processes import alarms, liveness, logs
from assist_bringup.processes.child import Child
from assist_bringup.processes.process_list import Life, Process
from assist_bringup.processes.restarts import HOPELESS, Reaction, RestartRules, world_fault
from assist_bringup.processes.route import Route
from assist_bringup.processes.tree import ProcessTree
from assist_common.errors import AssistError
from assist_common.pulse import FRESH_S, RELOAD_STATUS, Report, Sign
from assist_common.terminal import say

Reload = Callable[[], Sequence[Process] | None]
STEP_S = 0.05
_LAST_ALARM_S = 1.0  # For an alarm to be published before its fault ends the run.
_CLEAN_EXITS = (0, -signal.SIGTERM, RELOAD_STATUS)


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


class Overseer:
    """Logs go to `out`/logs, and the current process ids to `out`/pids.json.

    With `reload`, which gives a new list, gives None or raises, it is a service and never ends.
    """

    def __init__(
        self,
        processes: Sequence[Process],
        route: Route,
        out: Path | None,
        tell: Callable[[str], None],
        *,
        hang_limit_s: float = liveness.HANG_LIMIT_S,
        reload: Reload | None = None,
        tree: ProcessTree | None = None,
    ) -> None:
        self.ending: Reaction | None = None
        self.service = reload is not None
        self.children: dict[str, Child] = {}
        self._wanted = {process.name: process for process in processes}
        self._route, self._out, self._teller, self._reload = route, out, tell, reload
        self._hang_limit_s = hang_limit_s
        self._tree = tree or ProcessTree()
        self._rules = RestartRules(service=self.service)
        self._alarms = alarms.Alarms()
        self._starts_s = dict.fromkeys(self._wanted, 0.0)
        self._heard_s: dict[str, float] = {}
        self._greeted: set[str] = set()
        self._looked_s = time.monotonic()
        if out:
            with suppress(OSError):
                (out / "logs").mkdir(0o700, exist_ok=True)

    def run(self, stops: Sequence[int]) -> int:
        """Returns the exit status, once nothing of the run is left. `stops` are signals."""
        try:
            while not (self.ending or stops):
                self.step()
                time.sleep(STEP_S)
            if self.ending and self.ending.message:
                self._tell(self.ending.message)
        finally:
            clean = self.close()
        status = self.ending.status if self.ending else 0 if self.service else 128 + stops[0]
        return status or (0 if clean else 1)

    def step(self) -> None:
        """Call this every `STEP_S` until there is an `ending`, and then `close`."""
        now_s = time.monotonic()
        for name, child in list(self.children.items()):
            if (code := child.popen.poll()) is not None:
                del self.children[name]
                child.signal(signal.SIGKILL)  # Its own children would double up with the next.
                child.close()
                self._react(child.process, code, child.fault, retired=child.retired)
        for name in [name for name, start_s in self._starts_s.items() if start_s <= now_s]:
            if not self.ending:
                self._start(self._wanted[name])
        if (passed_s := now_s - self._looked_s) >= liveness.LOOK_S:
            self._looked_s = now_s
            self._listen(passed_s, now_s)
            for child in self.children.values():
                self._examine(child, now_s)
            if self._reload:
                self._change(self._reload, now_s)

    def close(self) -> bool:
        """End every process, stage by stage. False if the bag may not have been closed."""
        killed, clean = self._tree.end(), True
        for name, child in self.children.items():
            child.close()
            if child.popen.wait() not in _CLEAN_EXITS and child.process.node == "recorder":
                self._tell(f"the recorder failed to close the bag{logs.last_words(child.log)}")
                clean = False
            if child.popen.pid in killed:
                self._tell(f"{name} did not stop when asked, and was killed")
        if self._out:
            with suppress(OSError):
                for name in ("pids.json", "pids.tmp"):
                    (self._out / name).unlink(missing_ok=True)
        return clean

    def _start(self, process: Process) -> None:
        del self._starts_s[process.name]
        log, timer = self._log(process), liveness.HangTimer(self._hang_limit_s)
        try:
            self.children[process.name] = Child(process, self._route, self._tree, log, timer)
        except OSError as error:
            self._react(process, HOPELESS, f"cannot start {process.name}: {error}")
        self._write_pids()

    def _react(self, process: Process, code: int, fault: str, *, retired: bool = False) -> None:
        """`code` is the exit status, or minus the signal that ended it."""
        name, now_s = process.name, time.monotonic()
        reaction = Reaction(restart=name in self._wanted)
        if not retired:
            reaction = self._rules.after_exit(process, code, now_s, fault)
        words = logs.last_words(self._log(process)) if reaction.status or reaction.delay_s else ""
        if reaction.status is not None:
            self.ending = self.ending or replace(reaction, message=reaction.message + words)
            return
        if reaction.message:
            self._tell(reaction.message + words)
        if reaction.restart:
            self._starts_s[name] = now_s + reaction.delay_s
            if reaction.message:
                self._heard_s.pop(name, None)
                self._alarms.sound(name, alarms.ERROR, reaction.message)
            if process.life is Life.VITAL:  # The mission clock will start again.
                for other in self.children.values():
                    other.retire(now_s)
        if not reaction.restart or reaction.delay_s:
            self._write_pids()

    def _listen(self, passed_s: float, now_s: float) -> None:
        heard = [(child, child.signs()) for child in self.children.values()]
        alive = [child for child, signs in heard if Sign.ALIVE in signs]
        witnesses = [child for child, signs in heard if Sign.SIMULATOR_ALIVE in signs]
        for child in alive:
            self._greet(child.process)
        for witness in witnesses:
            witness.has_seen_simulator = True
        for child, signs in heard:
            own = [sign for sign in signs if sign != Sign.SIMULATOR_ALIVE]
            process, pid = child.process, child.popen.pid
            simulator = process.life is Life.VITAL
            if own or (simulator and witnesses):
                child.timer.hear(*own[-1:])
                self._heard_s[process.name] = now_s
                if not child.fault:
                    self._alarms.recovered(process.name, now_s)
            elif process.node:  # A simulator waits for its renderer.
                read = liveness.program_activity if simulator else liveness.main_thread_activity
                child.timer.wait(passed_s, read(pid))
            else:
                self._wait_for_program(child, passed_s, now_s, alive)
        down = tuple(self._down(now_s)[:10])
        for child in sorted(alive, key=lambda child: -child.process.stage):
            child.answer(Report(now_s, down, self._alarms.due(now_s)))

    def _greet(self, process: Process) -> None:
        """On the terminal alone: others can read a launch's log."""
        if process.name not in self._greeted:
            self._greeted.add(process.name)
            for line in process.greeting:
                with suppress(OSError):
                    say(line)

    def _wait_for_program(
        self, child: Child, passed_s: float, now_s: float, alive: Sequence[Child]
    ) -> None:
        """One that has no pulse of its own: the simulator, or its window."""
        activity = liveness.program_activity(child.popen.pid)
        if child.process.life is not Life.VITAL:
            child.timer.wait(passed_s, activity, expected=False)
            if not child.fault:
                self._alarms.recovered(child.process.name, now_s)
        elif activity.state == liveness.STOPPED or any(c.has_seen_simulator for c in alive):
            child.timer.wait(passed_s, activity)
        elif alive:  # Its bridge is down or new, and may be the one that is deaf.
            child.timer.wait(passed_s, liveness.Activity(liveness.ON_DISK))

    def _down(self, now_s: float) -> list[str]:
        """The nodes and the simulator that have given no sign of life just now."""
        return [
            name
            for name, process in self._wanted.items()
            if (process.life is Life.VITAL or process.node not in ("", "console"))
            and now_s - self._heard_s.get(name, -math.inf) > FRESH_S
        ]

    def _examine(self, child: Child, now_s: float) -> None:
        """Kill one that hangs, and a simulator with a broken world."""
        name, vital = child.process.name, child.process.life is Life.VITAL
        if not child.fault and not child.retired:
            if child.timer.hung:
                spinning = child.timer.spinning
                how = f"for {self._hang_limit_s:g} s" if spinning else "as it started or ended"
                child.fault = f"{name} hung, with no sign of life {how}, and was killed"
            elif vital and child.log:
                child.fault = world_fault(logs.log_tail(child.log, 8192, child.log_start))
            if child.fault:
                self._alarms.sound(name, alarms.ERROR, child.fault)
                child.kill_s = now_s + (_LAST_ALARM_S if vital else 0.0)
        if now_s >= child.kill_s:
            child.signal(signal.SIGKILL)
        if child.log:
            logs.bound_log(child.log)

    def _change(self, reload: Reload, now_s: float) -> None:
        try:
            processes = reload()
        except AssistError as error:
            message = f"the new mission is REFUSED, and the old one stays: {error}"
            self._tell(message)
            self._alarms.sound("mission", alarms.WARN, message)
            return
        if processes is None:
            return
        wanted = {process.name: process for process in processes}
        for name in {"mission", *self._wanted} - wanted.keys():
            self._alarms.clear(name, now_s)
        self._wanted = wanted
        self._starts_s = {name: now_s for name in wanted if name not in self.children}
        for name, child in self.children.items():
            if wanted.get(name) != child.process:
                child.retire(now_s)

    def _log(self, process: Process) -> Path | None:
        return self._out / "logs" / f"{process.name}.log" if self._out else None

    def _tell(self, message: str) -> None:
        with suppress(OSError):  # A closed terminal or a full disk must not end the run.
            self._teller(message)

    def _write_pids(self) -> None:
        if self._out:
            pids = {name: child.popen.pid for name, child in self.children.items()}
            with suppress(OSError):
                draft = self._out / "pids.tmp"
                draft.write_text(json.dumps(pids, indent=1), encoding="utf-8")
                draft.replace(self._out / "pids.json")
