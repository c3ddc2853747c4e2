"""A gateway as a program of its own. It takes agents, serves no page, and stores nothing."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from socket import gethostname

from aiohttp import web

from assist_common.bus.loop import LoopBus, Mailbox
from assist_server.accounts.access import Endpoint
from assist_server.cluster.far_bus import FarNetwork
from assist_server.cluster.far_folder import FarFolder
from assist_server.cluster.passage import CALL_S
from assist_server.gateway.routes import Gateway
from assist_server.http.door import Door

MAX_BODY_BYTES = 8192
PATIENCE_S = 2.0  # A fault that passes sooner, as at the start, is not told.
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def run_gateway(
    endpoint: Endpoint, bus: str, key: Path, tell: Callable[[str], None], feed: Callable[[], None]
) -> None:
    """Until SIGINT or SIGTERM. `feed` is called several times a second."""
    url, door = endpoint.url(), Door(endpoint)
    asyncio.set_event_loop(loop := door.loop)
    network = FarNetwork(bus, key, f"{gethostname()}, {endpoint.address},")
    mailbox = Mailbox("/gateway")
    mailbox.move_to(loop)
    gateway = Gateway(
        LoopBus(network, mailbox), FarFolder(network.trunk), door.admit, door.address_of
    )
    network.on_lost = gateway.switchboard.close  # Its agents dial again, and say all afresh.
    door.serve(_application(gateway, network))

    async def keep() -> None:
        asked, told, since_s = asyncio.Event(), None, loop.time()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, asked.set)
        while not (asked.is_set() or mailbox.failure):
            network.tick()
            feed()
            since_s = since_s if (fault := network.fault) else loop.time()
            if fault != told and (not fault or loop.time() - since_s > PATIENCE_S):
                told = fault
                tell(f"taking no agents: {fault}" if fault else f"taking agents at {url}")
            await asyncio.sleep(CALL_S)
        loop.remove_reader(door.listener)
        door.listener.close()
        gateway.close()
        await network.trunk.close()

    loop.run_until_complete(keep())
    if mailbox.failure:
        raise mailbox.failure


def _application(gateway: Gateway, network: FarNetwork) -> web.Application:
    @web.middleware
    async def while_joined(request: web.Request, handler: Handler) -> web.StreamResponse:
        if network.fault:
            raise web.HTTPServiceUnavailable(text="failing\n")
        return await handler(request)

    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers["Server"] = "assist"
        if not isinstance(response, web.WebSocketResponse):
            response.headers["Connection"] = "close"
            request.protocol.close()

    application = web.Application(client_max_size=MAX_BODY_BYTES, middlewares=[while_joined])
    application.add_routes([web.get("/healthz", healthz), *gateway.routes()])
    application.on_response_prepare.append(add_headers)
    return application
