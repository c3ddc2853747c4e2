"""What every part of the stack has: a bus, the mission, settings, diagnostics and a pulse."""

import asyncio
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from assist_common.bus.base import Bus
from assist_common.bus.pulse import NodePulse
from assist_common.bus.services import Services
from assist_common.bus.wire import Wire
from assist_common.errors import AssistError
from assist_common.mission.enrolled import fleet_version, read_fleet
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.model import Mission
from assist_common.pulse import RELOAD_STATUS
from assist_common.settings import Range
from assist_common.standard import ERROR, OK, WARN, Status

T = TypeVar("T")
Number = TypeVar("Number", int, float)
COMPLAINT_S = 10.0
SWITCH_S = 0.001  # How long one thread's computing may keep another from running.


class Host:
    """Gives a part its name, bus and settings. On ROS, the settings are the node's parameters."""

    wire: Wire | None = None  # Only ROS has one of its own.
    services: Services | None = None  # Likewise.

    def __init__(self, name: str, bus: Bus, settings: Mapping[str, Any]) -> None:
        self.name, self.bus = bus.resolve(name), bus
        self._settings = settings

    def setting(self, name: str, default: T, description: str) -> T:
        """One that is read once, at start."""
        value: T = self._settings.get(name, default)
        return value

    def tunable(
        self,
        name: str,
        default: Number,
        limits: Range,
        description: str,
        take: Callable[[Number], None],
    ) -> None:
        """A setting that may change. `take` gets each value, the first too."""
        take(self._settings.get(name, default))

    def show(self, name: str, value: float) -> None:
        """The part itself has changed a tunable setting."""

    def run_on(self, loop: asyncio.AbstractEventLoop) -> None:
        """A `LoopPart` has made a loop of its own. Call this before the bus is used."""

    def pulse(self) -> NodePulse:
        return NodePulse(self.bus)

    def log(self, text: str) -> None:
        print(f"{self.name}: {text}", file=sys.stderr, flush=True)


class Part:
    """It has the settings `mission`, `out` and `service`, and a status on /diagnostics."""

    def __init__(self, host: Host) -> None:
        self.host, self.bus = host, host.bus
        path = host.setting("mission", "", "The mission file; empty for the default mission.")
        self._mission_file = Path(path) if path else default_mission_path()
        self.service = host.setting("service", False, "Never end, and follow the mission file.")
        self._mission_version = fleet_version(self._mission_file)
        self.mission: Mission = (read_fleet if self.service else read_mission)(self._mission_file)
        self._out = host.setting("out", "", "The run's folder; empty for the current folder.")
        self.has_folder = bool(self._out)
        self.exit_status: int | None = None
        self._statuses: dict[str, Status] = {}
        self._complaints_s: dict[str, float] = {}
        self.pulse = host.pulse()
        self.diagnose("", OK, "running")
        self.bus.every(1.0, self._publish_diagnostics)
        if self.service:
            self.bus.every(0.5, self._follow_mission)

    @cached_property
    def out(self) -> Path:
        return Path(self._out).resolve()

    def now_s(self) -> float:
        return self.bus.now_s()

    def diagnose(
        self, part: str, level: int, message: str, rover: str = "", event: str = ""
    ) -> None:
        """Set the status of one of its concerns. A new problem is also logged."""
        before = self._statuses.get(part)
        if level != OK and (before is None or before.level != level):
            self.host.log(f"{part}: {message}" if part else message)
        name = f"{self.host.name}: {part}".removesuffix(": ")
        self._statuses[part] = Status(
            name=name, level=level, message=message, rover=rover, event=event
        )

    def complain(self, part: str, message: str) -> None:
        """A warning about one event, which clears by itself when no more like it come."""
        self.diagnose(part, WARN, message)
        self._complaints_s[part] = self.bus.steady_s()

    def forget(self, part: str) -> None:
        """Drop the status of a part that is gone."""
        self._statuses.pop(part, None)
        self._complaints_s.pop(part, None)

    def reload(self, mission: Mission) -> None:
        """A service has a new mission. `self.mission` is the old one until this returns.

        A node that cannot change in place leaves this as it is, and is started afresh.
        """
        self.exit_status = RELOAD_STATUS

    def close(self) -> None:
        """Runs once before the node ends, while it can still publish."""

    def _publish_diagnostics(self) -> None:
        for part, since_s in list(self._complaints_s.items()):
            if self.bus.steady_s() - since_s > COMPLAINT_S:
                del self._complaints_s[part]
                self.diagnose(part, OK, "no recent problem")
        self.pulse.publish(self._statuses.values())

    def _follow_mission(self) -> None:
        version = fleet_version(self._mission_file)
        if version == self._mission_version:
            return
        self._mission_version = version
        try:
            mission = read_fleet(self._mission_file)
            if mission != self.mission:
                self.reload(mission)
                self.mission = mission
        except AssistError as error:
            self.diagnose("mission", ERROR, f"the old mission stays: {error}")
        else:
            self.diagnose("mission", OK, "reloaded")


class LoopPart(Part):
    """One that serves sockets. Its host runs the bus's callbacks on the thread of its `loop`."""

    def __init__(self, host: Host, loop: asyncio.AbstractEventLoop) -> None:
        asyncio.set_event_loop(loop)
        host.run_on(loop)
        super().__init__(host)
        self.loop = loop

    def turn(self) -> float:
        """Do what is due. Returns how long the loop may run before the next turn."""
        return 0.02
