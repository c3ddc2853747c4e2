"""The routes. They run on the thread that feeds the seats, so nothing needs a lock."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from aiohttp import WSMsgType, web
from prometheus_client import CollectorRegistry, generate_latest

import teleop_ui.web
from assist_server.accounts.access import bears_token
from assist_server.health import Health
from assist_server.history import History
from assist_server.http.door import Door
from assist_server.http.history_routes import HistoryRoutes
from assist_server.http.login_routes import LoginRoutes, refusal
from assist_server.http.viewer import Viewer, image
from assist_server.metrics import Metrics
from assist_server.pages.open_pages import OpenPages
from assist_server.pages.page import Page
from assist_server.pages.state import state_of
from teleop_ui.web import intent

STATIC = Path(teleop_ui.web.__file__).with_name("static")
MAX_BODY_BYTES = 8192
CLOSE_S = 1.0
_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Server": "assist",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class _Outbox:
    """A page's socket. What waits here is bounded, as a page that does not answer gets no more."""

    def __init__(self, socket: web.WebSocketResponse, request: web.Request) -> None:
        self._socket, self._transport = socket, request.transport
        self._queue: asyncio.Queue[str | bytes | tuple[int, str]] = asyncio.Queue()

    def send(self, message: str | bytes) -> None:
        self._queue.put_nowait(message)

    def close(self, code: int, reason: str) -> None:
        self._queue.put_nowait((code, reason))
        if self._transport:  # A peer that reads nothing would keep it open for ever.
            asyncio.get_event_loop().call_later(CLOSE_S, self._transport.abort)

    async def drain(self) -> None:
        with suppress(ConnectionError):
            while not isinstance(message := await self._queue.get(), tuple):
                if isinstance(message, str):
                    await self._socket.send_str(message)
                else:
                    await self._socket.send_bytes(message)
            await self._socket.close(code=message[0], message=message[1].encode())


class _Routes:
    def __init__(self, pages: OpenPages, login: LoginRoutes) -> None:
        self._pages, self._login = pages, login
        self._files = {p.name: p.read_bytes() for p in STATIC.iterdir() if p.suffix in _TYPES}

    def all(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._file),
            web.get("/static/{name}", self._file),
            web.get("/api/state", self._state),
            web.get("/api/socket", self._socket),
            web.get("/api/pictures/{name}", self._picture),
        ]

    def admit(self, request: web.Request) -> Viewer:
        you = self._login.admit(request)
        return Viewer(you, self._pages.outlooks.of(you.sites))

    async def _file(self, request: web.Request) -> web.Response:
        if (name := request.match_info.get("name", "index.html")) not in self._files:
            raise web.HTTPNotFound
        kind = _TYPES[Path(name).suffix]
        return web.Response(body=self._files[name], content_type=kind, charset="utf-8")

    async def _state(self, request: web.Request) -> web.Response:
        viewer = self.admit(request)
        name, role = viewer.you.name, viewer.you.role
        state = state_of(viewer.outlook.overview(), name, role)
        return viewer.json(_own_part(state, name) if role == "operator" else state)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        you = self._login.admit(request)
        socket = web.WebSocketResponse(
            timeout=CLOSE_S, compress=False, max_msg_size=intent.MAX_BYTES
        )
        await socket.prepare(request)
        outbox, tab = _Outbox(socket, request), request.query.get("tab", "")[:64]
        page = Page(you, self._login.cookie(request), tab, outbox, time.monotonic)
        writer = asyncio.create_task(outbox.drain())
        try:
            self._pages.join(page, wants_seat=request.query.get("seat") != "0")
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    self._pages.hear(page, message.data)
                else:
                    self._pages.hear(page, "")
        finally:
            self._pages.part(page)
            outbox.close(1000, "")
        await asyncio.wait([writer], timeout=CLOSE_S)
        return socket

    async def _picture(self, request: web.Request) -> web.Response:
        stored = self.admit(request).outlook.pictures.stored
        if (picture := stored.get(request.match_info["name"])) is None:
            raise web.HTTPNotFound
        return image(picture)


def _own_part(state: dict[str, Any], operator: str) -> dict[str, Any]:
    """An operator sees themselves, the request that they hold or are offered, and its robot."""
    requests = [each for each in state["requests"] if each["operator"] == operator]
    robots = {each["robot"] for each in requests}
    return {
        "you": state["you"],
        "connected": state["connected"],
        "robots": [each for each in state["robots"] if each["id"] in robots],
        "requests": requests,
        "operators": [each for each in state["operators"] if each["id"] == operator],
    }


def serve(
    door: Door,
    pages: OpenPages,
    history: History,
    metrics: Metrics,
    health: Health,
    more_routes: Sequence[web.RouteDef] = (),
) -> web.Application:
    """Open the door. Requests are answered while its loop runs."""
    asyncio.set_event_loop(door.loop)
    login = LoginRoutes(door.endpoint, pages.logins, pages.audit)
    routes = _Routes(pages, login)
    past = HistoryRoutes(routes.admit, history)
    registry = CollectorRegistry()
    registry.register(metrics)
    registry.register(health)

    async def healthz(_: web.Request) -> web.Response:
        healthy = health.ok
        return web.Response(status=200 if healthy else 503, text="ok\n" if healthy else "failing\n")

    async def scrape(request: web.Request) -> web.Response:
        if not bears_token(request.headers.get("Authorization", ""), pages.logins.folder):
            raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
        text = generate_latest(registry) + await past.counters(pages.outlooks.of(()).roster)
        return web.Response(body=text, headers={"Content-Type": _PROMETHEUS})

    @web.middleware
    async def welcome(request: web.Request, handler: Handler) -> web.StreamResponse:
        if login.identify(request):
            door.admit(request)
        return await handler(request)

    @web.middleware
    async def check_origin(request: web.Request, handler: Handler) -> web.StreamResponse:
        """A browser names the origin of every post and socket. Other programs need not."""
        origin = request.headers.get("Origin")
        if origin is not None and not door.endpoint.admits(origin, request.host):
            raise refusal(web.HTTPForbidden, "Open the console at the address that it was given.")
        return await handler(request)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update({**_HEADERS, "Cache-Control": "no-store"})
        # A proxy may send a stranger's request down a connection that was welcomed.
        if not (isinstance(response, web.WebSocketResponse) or login.identify(request)):
            response.headers["Connection"] = "close"
            request.protocol.close()

    middlewares = [welcome, check_origin]
    application = web.Application(client_max_size=MAX_BODY_BYTES, middlewares=middlewares)
    application.add_routes([web.get("/healthz", healthz), web.get("/metrics", scrape)])
    application.add_routes([*login.routes(), *routes.all()])
    application.add_routes(past.routes())
    application.add_routes(more_routes)
    application.on_response_prepare.append(add_headers)
    door.serve(application)
    return application
