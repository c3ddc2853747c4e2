"""The web server as a part."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from assist_common import topics
from assist_common.bus.part import Host, LoopPart
from assist_common.bus.wire import Wire
from assist_common.durable import replace_file
from assist_common.mission.model import Mission
from assist_common.packed import Packed
from assist_common.standard import ERROR, OK
from assist_data.output import disk_trouble
from assist_data.wire import wire_of
from assist_server.accounts.access import DEFAULT_ADDRESS, Endpoint
from assist_server.accounts.logins import Logins
from assist_server.audit.log import audit_of
from assist_server.gateway.credentials import ADDRESS_FILE
from assist_server.gateway.registry import Registry
from assist_server.gateway.routes import Gateway
from assist_server.health import Health
from assist_server.history import History
from assist_server.http.door import Door
from assist_server.http.server import serve
from assist_server.metrics import Metrics
from assist_server.pages.open_pages import Clocks, OpenPages
from teleop_ui.feeds.panels import Consoles, OverviewFeed

BUSY_TURN_S, IDLE_TURN_S, EMPTY_TURN_S = 0.006, 0.02, 0.1
CLOSE_S = 0.3


class WebNode(LoopPart):
    def __init__(self, host: Host) -> None:
        endpoint = Endpoint(
            host.setting("address", DEFAULT_ADDRESS, "HOST:PORT to listen on."),
            host.setting("cert", "", "A PEM certificate, to serve with TLS."),
            host.setting("key", "", "Its key, unless that is in the same file."),
            host.setting("proxy", "", "The https address of a proxy before the server."),
        )
        url = endpoint.url()
        super().__init__(host, (door := Door(endpoint)).loop)
        audit, self._gateway = audit_of(self), None
        if self.service:  # Only a service follows the robots that are added to it.
            registry = Registry(self.out, audit)
            self._gateway = Gateway(self.bus, registry, door.admit, door.address_of)
            with suppress(OSError):
                replace_file(self.out / ADDRESS_FILE, url.encode())
        overview = OverviewFeed(self.bus, played=False).overview
        metrics, started_s = Metrics(overview), self.now_s()
        self.bus.every(1.0, lambda: metrics.follow(started_s))
        self._pages = OpenPages(
            overview,
            Consoles(self.bus),
            Logins(self.out, time.time, partial(self.complain, "logins")),
            audit,
            Clocks(time.monotonic, self.now_s),
        )
        history = History(self.out, partial(_decode, wire_of(host)))
        disk = partial(disk_trouble, self.out)
        health = Health(overview, self.pulse.trouble, self._pages.logins.trouble, disk)
        agents = self._gateway.routes() if self._gateway else []
        serve(door, self._pages, history, metrics, health, agents)
        self.bus.every(0.5, self._report_users)
        self.reload(self.mission)

    def turn(self) -> float:
        pages = self._pages
        pages.tick()
        used = pages.all or (self._gateway and self._gateway.switchboard.sessions)
        return BUSY_TURN_S if pages.busy else IDLE_TURN_S if used else EMPTY_TURN_S

    def reload(self, mission: Mission) -> None:
        """The overview and the seats follow the selector's roster."""
        self._pages.logins.sign_in = mission.sign_in

    def close(self) -> None:
        self._pages.close()
        if self._gateway:
            self._gateway.close()
        self.loop.run_until_complete(asyncio.sleep(CLOSE_S))  # For the pages to be told why.

    def _report_users(self) -> None:
        fault = self._pages.logins.trouble()
        self.diagnose("users", ERROR if fault else OK, fault or "readable")


def _decode(wire: Wire, type_name: str, data: bytes) -> object:
    if (image := wire.unpack(type_name, data)) is None:
        return Packed(0.0, b"")
    kinds = topics.CAMERA, topics.COMPRESSED_CAMERA, topics.VIDEO
    return next(kind for kind in kinds if kind.type_name == type_name).read(image)
