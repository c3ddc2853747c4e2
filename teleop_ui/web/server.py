"""The routes. They run on the thread that feeds the overview, so nothing needs a lock."""

from pathlib import Path

from aiohttp import web
from prometheus_client import CollectorRegistry, generate_latest

from teleop_ui.supervisor.overview import Overview
from teleop_ui.web.access import bears_token
from teleop_ui.web.metrics import Metrics, is_healthy

_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"


def make_application(overview: Overview, metrics: Metrics, folder: Path) -> web.Application:
    registry = CollectorRegistry()
    registry.register(metrics)

    async def healthz(_: web.Request) -> web.Response:
        healthy = is_healthy(overview)
        return web.Response(status=200 if healthy else 503, text="ok\n" if healthy else "failing\n")

    async def scrape(request: web.Request) -> web.Response:
        if not bears_token(request.headers.get("Authorization", ""), folder):
            raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
        return web.Response(body=generate_latest(registry), headers={"Content-Type": _PROMETHEUS})

    async def reveal_nothing(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update({"Server": "assist", "Cache-Control": "no-store"})

    application = web.Application(client_max_size=64_000)
    application.add_routes([web.get("/healthz", healthz), web.get("/metrics", scrape)])
    application.on_response_prepare.append(reveal_nothing)
    return application
