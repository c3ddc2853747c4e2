"""From a mission file and a folder to a service's processes, at its start and at each SIGHUP."""

import signal
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from assist_bringup.processes import plan
from assist_bringup.processes.process_list import Process, check_parts, service_list
from assist_bringup.service import changes
from assist_bringup.service.folder import claim_folder
from assist_bringup.service.systemd import Watchdog
from assist_common.durable import replace_file
from assist_common.errors import AssistError, InputError
from assist_common.mission.file import read_mission
from assist_common.mission.model import Mission
from assist_common.settings import unparse
from assist_sim.simulator import CAMERA_HZ_PANELS, Gazebo, Simulator, prepare_simulator
from teleop_ui.web.access import Endpoint
from teleop_ui.web.users import read_users


class Service:
    """Checks everything, then holds the folder. `check_sources` raises, or gives notices."""

    def __init__(
        self,
        source: Path,
        folder: Path,
        *,
        check_sources: Callable[[Mission], Sequence[str]],
        tell: Callable[[str], None],
        web: Endpoint | None = None,
        only: Sequence[str] = (),
        gazebo: Gazebo = "jetty",
    ) -> None:
        self._reload_asked = False
        signal.signal(signal.SIGHUP, lambda *_: setattr(self, "_reload_asked", True))
        self.folder = folder.resolve()
        self._source = source.absolute()  # Not resolved: a link may be pointed at a new file.
        self._stored = self.folder / "mission.yaml"
        self._check_sources, self._tell = check_sources, tell
        self._web, self._only, self._gazebo = web, only, gazebo
        self._simulator: Simulator | None = None
        self._watchdog = Watchdog()
        if self._source.resolve() == self._stored:
            raise InputError(f"{source}: the service rewrites this file; keep yours elsewhere")
        self.mission = self._checked(read_mission(self._source), plan.check_mission)
        self.marker = claim_folder(self.folder)
        if (self.folder / "journal.sqlite").exists() and self._stored.exists():
            try:
                changes.check_restart(read_mission(self._stored), self.mission)
            except InputError as error:
                raise InputError(f"{source}: {error}") from None
        if web:
            tell(f"the console, /healthz and /metrics are at {web.url()}")
            if not read_users(self.folder):
                add = f"assist user add NAME --role supervisor --state {folder}"
                tell(f"nobody can sign in yet; run: {add}")
        self._store(self.mission)

    def prepare(self, environment: dict[str, str], namespace: str = "") -> list[Process]:
        """The first processes. `environment` is for the simulator, if the mission has one."""
        if self.mission.simulated_rovers:
            try:
                simulator = prepare_simulator(
                    self.mission,
                    self.folder,
                    gazebo=self._gazebo,
                    speed=1.0,
                    camera_hz=CAMERA_HZ_PANELS,
                    namespace=namespace,
                )
            except OSError as error:
                raise AssistError(f"{self.folder}: {error.strerror}; make room") from None
            self._simulator = replace(simulator, environment=environment | simulator.environment)
        return self._processes()

    def poll(self) -> list[Process] | None:
        """The new processes after a SIGHUP. If this raises, nothing has changed."""
        self._watchdog.feed()
        if not self._reload_asked:
            return None
        self._reload_asked = False
        new = read_mission(self._source)
        self._store(self._checked(new, lambda _: changes.check_reload(self.mission, new)))
        self.mission = new
        return self._processes()

    def _checked(self, mission: Mission, check: Callable[[Mission], None]) -> Mission:
        try:
            changes.check_servable(mission)
            check(mission)
            check_parts(mission, self._only)
            notices = [*plan.mission_warnings(mission), *self._check_sources(mission)]
        except InputError as error:
            raise InputError(f"{self._source}: {error}") from None
        for notice in notices:
            self._tell(notice)
        return mission

    def _store(self, mission: Mission) -> None:
        """An unchanged file is left alone, so that a service can start on a full disk."""
        text = yaml.safe_dump(unparse(mission), sort_keys=False, allow_unicode=True).encode()
        try:
            if not (self._stored.exists() and self._stored.read_bytes() == text):
                replace_file(self._stored, text)
        except OSError as error:
            raise AssistError(
                f"{self._stored}: {error.strerror}; mend that, and try again"
            ) from None

    def _processes(self) -> list[Process]:
        return service_list(
            self.mission,
            self.folder,
            gazebo=self._gazebo,
            simulator=self._simulator,
            web=self._web,
            wanted=self._only,
        )
