"""Runs parts of a service in one process, with no ROS: `python -m assist_bringup.hub SETTINGS`.

Each part has a thread, so one that waits for the disk holds up no other. One that fails is made
afresh. One that hangs cannot be, so the process ends, and the overseer starts it again.
"""

import asyncio
import gc
import json
import math
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from assist_bringup.processes import alarms, liveness
from assist_bringup.processes.nodes import load_node
from assist_bringup.processes.process_list import Process, Stage
from assist_bringup.processes.restarts import RestartRules
from assist_common.bus.loop import LoopBus, LoopNetwork, Mailbox
from assist_common.bus.part import SWITCH_S, Host, LoopPart, Part
from assist_common.bus.pulse import NodePulse
from assist_common.errors import AssistError
from assist_common.pulse import FRESH_S, PULSE_VARIABLE, Sign
from assist_common.terminal import printable

LOOK_S = 0.1
GC_OBJECTS = 20_000  # At Python's 700, a large fleet's records set off pauses of the whole process.
_PACES_S = {"web": 0.0, "bus_bridge": 0.0, "selector": 0.01}  # The others are in no hurry.
_LISTENERS = ("mission_watch", "recorder")


class _Pulse(NodePulse):
    """The hub speaks to the overseer for all its parts."""

    def __init__(self, host: Host, hub: "Hub") -> None:
        super().__init__(host.bus)
        self._hub = hub

    def trouble(self) -> str:
        return self._hub.trouble()


class _Host(Host):
    def __init__(self, hub: "Hub", mailbox: Mailbox) -> None:
        super().__init__(mailbox.node, LoopBus(hub.network, mailbox), hub.settings)
        self._hub, self._mailbox = hub, mailbox

    def run_on(self, loop: asyncio.AbstractEventLoop) -> None:
        self._mailbox.move_to(loop)

    def pulse(self) -> NodePulse:
        return _Pulse(self, self._hub)


class _Thread(threading.Thread):
    """One life of one part."""

    def __init__(self, hub: "Hub", name: str, make: Callable[[Host], Part]) -> None:
        super().__init__(name=name, daemon=True)
        self.timer = liveness.HangTimer(hub.hang_limit_s)
        self.heard_s = -math.inf
        self.leaving = self.vital = False
        self.status, self.words = 0, ""
        self._hub, self._make = hub, make
        self.start()

    def run(self) -> None:
        mailbox = Mailbox(f"/{self.name}", _PACES_S.get(self.name, LOOK_S))
        try:
            self.status = self._live(mailbox)
        except AssistError as error:
            self.status, self.words = error.exit_status, str(error)
            print(f"/{self.name}: {error}", file=sys.stderr, flush=True)
        except Exception as error:
            self.status, self.words = 1, repr(error)
            traceback.print_exc()
        finally:
            mailbox.close()

    def _live(self, mailbox: Mailbox) -> int:
        part = self._make(_Host(self._hub, mailbox))
        mailbox.ended = lambda: part.exit_status is not None

        def look() -> None:
            self.heard_s = time.monotonic()
            if self.leaving or mailbox.failure or mailbox.ended():
                mailbox.loop.stop()
            else:
                mailbox.loop.call_later(LOOK_S, look)

        def turn(serving: LoopPart) -> None:
            mailbox.loop.call_later(serving.turn(), mailbox.call, turn, serving)

        if isinstance(part, LoopPart):
            self.vital = True  # Only the end of the process closes all its sockets.
            mailbox.call(turn, part)
        try:
            mailbox.loop.call_soon(look)
            mailbox.loop.run_forever()
            mailbox.catch_up()
        finally:
            part.close()
        if mailbox.failure:
            raise mailbox.failure
        return part.exit_status or 0


class Hub:
    def __init__(
        self,
        parts: Mapping[str, Callable[[Host], Part]],
        settings: Mapping[str, Any],
        network: LoopNetwork,
    ) -> None:
        self.settings, self.network = settings, network
        self.hang_limit_s = settings.get("hang_limit_s", liveness.HANG_LIMIT_S)
        self._parts = parts
        self._pulse = NodePulse(LoopBus(network, Mailbox("/hub")))
        os.environ.pop(PULSE_VARIABLE, None)
        self._threads: dict[str, _Thread] = {}
        self._starts_s = dict.fromkeys(parts, 0.0)
        self._rules, self._alarms = RestartRules(service=True), alarms.Alarms()
        self._looked_s = time.monotonic()

    def trouble(self) -> str:
        now_s = time.monotonic()
        down = [name for name, each in [*self._threads.items()] if now_s - each.heard_s > FRESH_S]
        return self._pulse.trouble() or (f"no sign of life from {', '.join(down)}" if down else "")

    def step(self) -> str:
        """Call this every `LOOK_S`. Returns why the process must end, once it must."""
        before_s, now_s = self._looked_s, time.monotonic()
        self._looked_s = now_s
        for name in [name for name, start_s in self._starts_s.items() if start_s <= now_s]:
            del self._starts_s[name]
            self._threads[name] = _Thread(self, name, self._parts[name])
        for name, thread in self._threads.items():
            if name in self._starts_s:
                continue
            if not thread.is_alive():
                if thread.vital:
                    return f"{name} has ended: {thread.words}"
                self._restart(thread, now_s)
            elif thread.heard_s > before_s:
                thread.timer.hear()
                self._alarms.recovered(name, now_s)
            elif now_s - thread.heard_s > 2 * LOOK_S and thread.native_id:
                thread.timer.wait(now_s - before_s, liveness.main_thread_activity(thread.native_id))
                if thread.timer.hung:
                    return f"{name} hung, with no sign of life for {self.hang_limit_s:g} s"
        if not ((web := self._threads.get("web")) and web.heard_s == -math.inf):  # It listens.
            self._pulse.beat()
        self._pulse.sound(self._alarms.due(now_s))
        return ""

    def close(self) -> bool:
        """The listeners end last, to hear the others out. False if one did not end well."""
        self._pulse.send(Sign.ENDING)
        threads = sorted(self._threads.values(), key=_stage)
        for _, stage in groupby(threads, _stage):
            living = [thread for thread in stage if thread.is_alive() and not thread.timer.hung]
            for thread in living:
                thread.leaving = True
            for thread in living:
                thread.join(self.hang_limit_s)
        return not any(each.leaving and (each.is_alive() or each.status) for each in threads)

    def _restart(self, thread: _Thread, now_s: float) -> None:
        name, fault = thread.name, f"{thread.name} failed ({thread.words})" if thread.words else ""
        process = Process(name=name, part=name, node=name)
        reaction = self._rules.after_exit(process, thread.status, now_s, fault)
        self._starts_s[name] = now_s + reaction.delay_s
        if reaction.message:
            thread.heard_s = -math.inf
            self._alarms.sound(name, alarms.ERROR, reaction.message)
            _tell(reaction.message)


def _stage(thread: _Thread) -> Stage:
    return Stage.LISTENERS if thread.name in _LISTENERS else Stage.COMMANDERS


def _tell(message: str) -> None:
    with suppress(OSError):
        print(f"assist: {printable(message)}", flush=True)


def main(settings: Mapping[str, Any]) -> int:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    sys.setswitchinterval(SWITCH_S)
    gc.set_threshold(GC_OBJECTS)
    parts = {name: load_node(name) for name in settings["parts"].split(",")}
    hub, fault = Hub(parts, settings, LoopNetwork()), ""
    while not (signals or (fault := hub.step())):
        time.sleep(LOOK_S)
    if fault:
        _tell(fault)
    return 0 if hub.close() and not fault else 1


if __name__ == "__main__":
    os._exit(main(json.loads(sys.argv[1])))  # A thread that hangs must not keep the process.
