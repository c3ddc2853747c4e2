"""From a mission file and a folder to a service's processes, at its start and at each SIGHUP."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from assist_bringup.processes import loading
from assist_bringup.processes.process_list import (
    Process,
    check_parts,
    needs_ros,
    once_listening,
    service_list,
    with_bus,
)
from assist_bringup.service import changes
from assist_bringup.service.folder import claim_folder
from assist_bringup.service.systemd import Watchdog
from assist_common.durable import replace_file
from assist_common.errors import AssistError, InputError
from assist_common.mission.enrolled import read_enrolled, unenrol, with_enrolled
from assist_common.mission.file import read_mission, write_mission
from assist_common.mission.model import Mission
from assist_common.mission.safety import refuse_unsafe
from assist_selector.policies.registry import without_revision
from assist_server.accounts.access import DEFAULT_ADDRESS, Endpoint
from assist_server.accounts.provider import client_secret
from assist_server.accounts.users import read_users
from assist_server.cluster.broker import KEY_FILE, Broker
from assist_sim.simulator import CAMERA_HZ_PANELS, Gazebo, Simulator, prepare_simulator


def _check_live(mission: Mission) -> None:
    """Those of a mission's checks that concern what a reload can change."""
    refuse_unsafe(mission)
    if mission.sign_in:
        client_secret(mission.sign_in)


class Service:
    """Checks everything, then holds the folder. `check_sources` raises, or gives notices.

    It is `on_ros` if that is asked for, or if the mission needs it.
    """

    def __init__(
        self,
        source: Path,
        folder: Path,
        *,
        check_sources: Callable[[Mission], Sequence[str]],
        tell: Callable[[str], None],
        web: Endpoint | None = None,
        bus: str = "",
        only: Sequence[str] = (),
        gazebo: Gazebo = "jetty",
        on_ros: bool = True,
    ) -> None:
        self._reload_asked = False
        signal.signal(signal.SIGHUP, lambda *_: setattr(self, "_reload_asked", True))
        self.folder = folder.resolve()
        self._source = source.absolute()  # Not resolved: a link may be pointed at a new file.
        self._stored = self.folder / "mission.yaml"
        self._given = self.folder / "mission.given"  # The user's file, as it was last accepted.
        self._text = b""
        self._check_sources, self._tell = check_sources, tell
        self._only, self._gazebo = only, gazebo
        self._simulator: Simulator | None = None
        self._watchdog = Watchdog()
        if self._source.resolve() == self._stored:
            raise InputError(f"{source}: the service rewrites this file; keep yours elsewhere")
        if bus and only and "selector" not in only:
            raise InputError("bus: belongs on the host that runs the selector")
        self.mission = self._read(loading.check_mission)
        self.on_ros = on_ros or needs_ros(self.mission)
        robots = (*self.mission.rovers, *read_enrolled(self.folder))
        if not (web or only) and (not self.on_ros or any(robot.remote for robot in robots)):
            web = Endpoint(DEFAULT_ADDRESS)  # Agents have no other way in.
        self._web = web
        self.marker = claim_folder(self.folder)
        if self._stored.exists() and any(self.folder.glob("journal.*")):
            old = read_mission(self._stored)
            old = replace(old, policy_settings=without_revision(old.policy, old.policy_settings))
            self._check_change(changes.check_restart, old, self.mission)
            tell(f"carrying on from the stored mission: {changes.describe(old, self.mission)}")
        self._greeting = []
        self._broker = Broker(bus) if bus else None
        if self._broker:
            self._nats = self._broker.prepare(self.folder)
            where = bus if ":" in bus else self._broker.address
            self._greeting.append(f"gateways join at {where}, with a copy of {folder / KEY_FILE}")
        if web:
            self._greeting.append(f"the console, /healthz and /metrics are at {web.url()}")
            if not read_users(self.folder):
                add = f"assist user add NAME --role supervisor --state {folder}"
                self._greeting.append(f"nobody can sign in yet; run: {add}")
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
        new = self._read(_check_live)
        self._check_change(changes.check_reload, self.mission, new)
        if needs_ros(new) and not self.on_ros:
            raise InputError(
                f"{self._source}: now needs ROS, which this service runs without; restart the "
                "service, or mark a robot that comes by agent with `remote: true`"
            )
        self._store(new)
        self._tell(f"the mission was reloaded: {changes.describe(self.mission, new)}")
        self.mission = new
        return self._processes()

    def _read(self, check: Callable[[Mission], None]) -> Mission:
        mission = read_mission(self._source)
        with self._blaming_the_file():
            self._text = self._source.read_bytes()
            changes.check_servable(mission)
            check(mission)
            enrolled = [r for r in read_enrolled(self.folder) if r.id not in mission.removed]
            with_enrolled(mission, tuple(enrolled))
            check_parts(mission, self._only)
            notices = [*loading.mission_warnings(mission), *self._check_sources(mission)]
        for notice in notices:
            self._tell(notice)
        return mission

    def _check_change(
        self, check: Callable[[Mission, Mission], None], old: Mission, new: Mission
    ) -> None:
        with self._blaming_the_file():
            check(old, new)
            if new != old and self._given.exists():
                changes.check_whole(self._given.read_bytes(), self._text)

    @contextmanager
    def _blaming_the_file(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            raise InputError(f"{self._source}: {error}") from None

    def _store(self, mission: Mission) -> None:
        with suppress(OSError):
            replace_file(self._given, self._text, 0o600)
        if self._stored.exists() and mission.removed:  # Else its agent's entry would keep it.
            listed = {rover.id for rover in read_mission(self._stored).rovers}
            unenrol(self.folder, *listed.intersection(mission.removed))
        try:
            write_mission(mission, self._stored)
        except OSError as error:
            raise AssistError(
                f"{self._stored}: {error.strerror}; mend that, and try again"
            ) from None

    def _processes(self) -> list[Process]:
        processes = service_list(
            self.mission,
            self.folder,
            gazebo=self._gazebo,
            simulator=self._simulator,
            web=self._web,
            wanted=self._only,
        )
        if self._broker:
            processes = with_bus(processes, self._nats, self._broker.address)
        return once_listening(processes, *self._greeting)
