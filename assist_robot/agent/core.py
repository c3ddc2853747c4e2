"""The parts of one agent, on one thread: the robot's router, its link and its video."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from assist_common.bus.base import Bus
from assist_common.bus.loop import LoopBus, LoopNetwork, Mailbox
from assist_common.bus.part import Host
from assist_common.bus.services import Services
from assist_common.errors import InputError
from assist_common.mission.file import write_mission
from assist_common.mission.model import Mission
from assist_common.mission.team import Operator, Rover
from assist_common.video.sender import Sender
from assist_robot.agent.connection import Connection
from assist_robot.agent.dialler import Dialler
from assist_robot.agent.uplink import Uplink
from assist_robot.router_node import RouterNode

ROUTER, BASE = "control_router", "base"
ROUTER_FILE = "router.yaml"
LOOK_S = 0.25


class Nodes:
    """Buses on the running loop, each with the name that the router's survey knows it by."""

    def __init__(self) -> None:
        self.network = LoopNetwork()
        self._mailboxes: list[Mailbox] = []

    def mailbox(self, name: str) -> Mailbox:
        self._mailboxes.append(mailbox := Mailbox(f"/{name}"))
        mailbox.loop.close()
        mailbox.loop = asyncio.get_running_loop()
        return mailbox

    def bus(self, name: str) -> LoopBus:
        return LoopBus(self.network, self.mailbox(name))

    def check(self) -> None:
        """Raises what any callback has."""
        for mailbox in self._mailboxes:
            if mailbox.failure:
                raise mailbox.failure

    def close(self) -> None:
        """The base still hears the router's last zero. The router hears no more commands."""
        for mailbox in self._mailboxes:
            if mailbox.node == f"/{BASE}":
                mailbox.catch_up()
            mailbox.ended = lambda: True


def start_router(
    bus: Bus, folder: Path, rover: Rover, services: Services | None = None
) -> RouterNode:
    try:
        write_mission(_mission_of(rover), path := folder / ROUTER_FILE)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; check the folder and its disk") from None
    settings = {"mission": str(path), "out": str(folder), "rover": rover.id}
    host = Host(ROUTER, bus, settings)
    host.services = services
    return RouterNode(host)


class Agent:
    """`widen` gives a bus that also reaches the robot's programs, whose `services` these are."""

    def __init__(
        self,
        nodes: Nodes,
        dialler: Dialler,
        rover: Rover,
        log: Callable[[str], object],
        widen: Callable[[Bus], Bus] = lambda bus: bus,
        services: Services | None = None,
    ) -> None:
        self._nodes, bus = nodes, nodes.bus("agent")
        self._graph = widen(bus.branch())
        self.uplink = Uplink(bus, self._graph, rover, log)
        self.connection = Connection(dialler, self.uplink, log)
        self._film = partial(Sender, bus, self._graph, ready=self.uplink.video.ready)
        self._video = self._film(rover)
        self._router = start_router(widen(nodes.bus(ROUTER)), dialler.folder, rover, services)

    def describe(self, rover: Rover) -> None:
        self._router.reload(_mission_of(rover))
        self.uplink.describe(rover)
        self._video.close()
        self._video = self._film(rover)

    async def run(self, ended: Callable[[], object]) -> None:
        """Until `ended`, which is asked often. The robot is left at rest, however it ends."""
        connection = asyncio.create_task(self.connection.run())
        try:
            while not ended():
                self._nodes.check()
                if (await asyncio.wait([connection], timeout=LOOK_S))[0]:
                    connection.result()
        finally:
            self._router.close()
            self._nodes.close()
            connection.cancel()
            await asyncio.wait([connection])


def _mission_of(rover: Rover) -> Mission:
    """The router of a remote robot takes its operators from the board."""
    return Mission(rovers=(rover,), operators=(Operator(id="nobody"),))
