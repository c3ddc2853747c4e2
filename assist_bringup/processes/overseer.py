"""Keeps a list of processes alive. A runner starts them its own way, and reports their exits."""

import json
import math
import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from assist_bringup.processes import alarms, liveness, logs
from assist_bringup.processes.process_list import Life, Process
from assist_bringup.processes.restarts import Reaction, RestartRules, world_fault
from assist_bringup.processes.tree import GRACE_S
from assist_common.errors import AssistError
from assist_common.pulse import FRESH_S, PULSE_VARIABLE, Report, Sign

Reload = Callable[[], Sequence[Process] | None]
_LAST_ALARM_S = 1.0  # For an alarm to be published before its fault ends the run.


@dataclass
class _Running:
    process: Process
    patience: liveness.Patience
    log_start: int
    listener: liveness.PulseListener = field(default_factory=liveness.PulseListener)
    pid: int = 0  # Also its group and its session. 0 until the runner knows.
    fault: str = ""
    retired: bool = False
    kill_s: float = math.inf
    has_seen_simulator: bool = False

    def signal(self, number: int) -> None:
        if self.pid:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, number)


class Overseer:
    """Logs go to `out`/logs, and the current process ids to `out`/pids.json.

    With `reload`, which gives a new list, gives None or raises, it is a service and never ends.
    """

    def __init__(
        self,
        processes: Sequence[Process],
        out: Path | None,
        tell: Callable[[str], None],
        *,
        hang_limit_s: float = liveness.HANG_LIMIT_S,
        reload: Reload | None = None,
    ) -> None:
        self.ending: Reaction | None = None
        self._wanted = {process.name: process for process in processes}
        self._out = out
        self._teller = tell
        self._hang_limit_s = hang_limit_s
        self._reload = reload
        self._rules = RestartRules(service=reload is not None)
        self._alarms = alarms.Alarms()
        self._starts_s = dict.fromkeys(self._wanted, 0.0)
        self._running: dict[str, _Running] = {}
        self._heard_s: dict[str, float] = {}
        self._looked_s = time.monotonic()
        if out:
            with suppress(OSError):
                (out / "logs").mkdir(exist_ok=True)

    @property
    def service(self) -> bool:
        return self._reload is not None

    def log(self, process: Process) -> Path | None:
        return self._out / "logs" / f"{process.name}.log" if self._out else None

    def due(self) -> list[Process]:
        """Those that the runner must start now, each with the variable for its pulse."""
        now_s, processes = time.monotonic(), []
        for name in [name for name, start_s in self._starts_s.items() if start_s <= now_s]:
            del self._starts_s[name]
            process = self._wanted[name]
            log = self.log(process)
            patience = liveness.Patience(self._hang_limit_s)
            self._running[name] = new = _Running(
                process, patience, logs.log_size(log) if log else 0
            )
            pulse = {PULSE_VARIABLE: new.listener.address}
            processes.append(replace(process, environment={**process.environment, **pulse}))
        return processes

    def started(self, name: str, pid: int) -> None:
        self._running[name].pid = pid
        self._write_pids()

    def exited(self, name: str, code: int, fault: str = "") -> None:
        """`code` is the exit status, or minus the signal that ended it."""
        gone, now_s = self._running.pop(name), time.monotonic()
        gone.signal(signal.SIGKILL)  # Its own children would double up with the next.
        gone.listener.close()
        reaction = Reaction(restart=name in self._wanted)
        if not gone.retired:
            reaction = self._rules.after_exit(gone.process, code, now_s, fault or gone.fault)
        words = (
            logs.last_words(self.log(gone.process)) if reaction.status or reaction.delay_s else ""
        )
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
            if gone.process.life is Life.VITAL:  # The mission clock will start again.
                for other in self._running.values():
                    self._retire(other, now_s)
        if not reaction.restart or reaction.delay_s:
            self._write_pids()

    def look(self) -> None:
        """Call this often. It kills what hangs, and the runner then reports the exit."""
        now_s = time.monotonic()
        passed_s = now_s - self._looked_s
        if passed_s < liveness.LOOK_S:
            return
        self._looked_s = now_s
        self._listen(passed_s, now_s)
        for running in self._running.values():
            self._examine(running, now_s)
        if self._reload:
            self._change(self._reload, now_s)

    def close(self) -> None:
        for running in self._running.values():
            running.listener.close()
        if self._out:
            with suppress(OSError):
                for name in ("pids.json", "pids.tmp"):
                    (self._out / name).unlink(missing_ok=True)

    def _listen(self, passed_s: float, now_s: float) -> None:
        heard = [(running, running.listener.signs()) for running in self._running.values()]
        alive = [running for running, signs in heard if Sign.ALIVE in signs]
        witnesses = [running for running, signs in heard if Sign.SIMULATOR_ALIVE in signs]
        for witness in witnesses:
            witness.has_seen_simulator = True
        for running, signs in heard:
            own = [sign for sign in signs if sign != Sign.SIMULATOR_ALIVE]
            simulator = running.process.life is Life.VITAL
            if own or (simulator and witnesses):
                running.patience.hear(*own[-1:])
                self._heard_s[running.process.name] = now_s
                if not running.fault:
                    self._alarms.recovered(running.process.name, now_s)
            elif running.pid and running.process.node:  # A simulator waits for its renderer.
                read = liveness.session_activity if simulator else liveness.main_thread_activity
                running.patience.wait(passed_s, read(running.pid))
            elif running.pid:
                self._wait_for_program(running, passed_s, now_s, alive)
        down = tuple(self._down(now_s)[:10])
        for running in sorted(alive, key=lambda running: -running.process.stage):
            running.listener.answer(Report(now_s, down, self._alarms.due(now_s)).encode())

    def _down(self, now_s: float) -> list[str]:
        """The nodes and the simulator that have given no sign of life just now."""
        return [
            name
            for name, process in self._wanted.items()
            if (process.life is Life.VITAL or process.node not in ("", "console"))
            and now_s - self._heard_s.get(name, -math.inf) > FRESH_S
        ]

    def _wait_for_program(
        self, running: _Running, passed_s: float, now_s: float, alive: Sequence[_Running]
    ) -> None:
        """One that has no pulse of its own: the simulator, or its window."""
        activity = liveness.session_activity(running.pid)
        if running.process.life is not Life.VITAL:
            running.patience.wait(passed_s, activity, expected=False)
            if not running.fault:
                self._alarms.recovered(running.process.name, now_s)
        elif activity.state == "T" or any(other.has_seen_simulator for other in alive):
            running.patience.wait(passed_s, activity)
        elif alive:  # Its bridge is down or new, and may be the one that is deaf.
            running.patience.wait(passed_s, liveness.Activity("D"))

    def _examine(self, running: _Running, now_s: float) -> None:
        name, log = running.process.name, self.log(running.process)
        vital = running.process.life is Life.VITAL
        if not running.fault and not running.retired:
            if running.patience.exhausted:
                spinning = running.patience.spinning
                how = f"for {self._hang_limit_s:g} s" if spinning else "as it started or ended"
                running.fault = f"{name} hung, with no sign of life {how}, and was killed"
            elif vital and log:
                running.fault = world_fault(logs.log_tail(log, 8192, running.log_start))
            if running.fault:
                self._alarms.sound(name, alarms.ERROR, running.fault)
                running.kill_s = now_s + (_LAST_ALARM_S if vital else 0.0)
        if now_s >= running.kill_s:
            running.signal(signal.SIGKILL)
        if self.service and log:
            logs.bound_log(log)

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
        self._starts_s = {name: now_s for name in wanted if name not in self._running}
        for name, running in self._running.items():
            if wanted.get(name) != running.process:
                self._retire(running, now_s)

    def _retire(self, running: _Running, now_s: float) -> None:
        """End it in good order. It is started again if it is still wanted."""
        running.retired, running.kill_s = True, min(running.kill_s, now_s + GRACE_S)
        running.signal(signal.SIGTERM)

    def _tell(self, message: str) -> None:
        with suppress(OSError):  # A closed terminal or a full disk must not end the run.
            self._teller(message)

    def _write_pids(self) -> None:
        if self._out:
            pids = {name: running.pid for name, running in self._running.items() if running.pid}
            with suppress(OSError):
                draft = self._out / "pids.tmp"
                draft.write_text(json.dumps(pids, indent=1), encoding="utf-8")
                draft.replace(self._out / "pids.json")
