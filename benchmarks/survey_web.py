"""The survey's pages and routes, on a real `assist serve`. Run as `survey_web.py SERVICE`.

The time is the service's CPU time until the answer; for a page, until it has sent all that the page
shows. No browser paints it, and the fleet is offline. The memory is the service's peak so far.
"""

import asyncio
import json
import re
import shutil
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest import mock

import aiohttp

from assist_robot.agent import Robot
from assist_server.accounts.access import TOKEN_FILE
from assist_server.gateway.credentials import add_robot
from assist_server.http.door import Door
from assist_server.http.server import STATIC
from support.agent_rig import AgentRig, wait_until
from survey_commands import PASSWORD, Cost, Service, serving

TRIES = 3
REST_S = 1.0  # Before a page, so that it gets no screen that was made for the last.
ROUTES = {  # The path that is asked for, and the status that it must give.
    "GET /": ("/", 200),
    "GET /static/{name}": ("/static/main.js", 200),
    "GET /healthz": ("/healthz", 200),
    "GET /metrics": ("/metrics", 200),
    "GET /api/login": ("/api/login", 200),
    "GET /api/state": ("/api/state", 200),
    "GET /api/history": ("/api/history?filter=pallet", 200),
    "GET /api/history/requests.csv": ("/api/history/requests.csv", 200),
    "GET /api/history/{number}": ("/api/history/2", 200),
    "GET /api/failures": ("/api/failures?since=30d", 200),
    "GET /api/failures/map": ("/api/failures/map?site=reno", 200),
    "GET /enter/{key}": ("/enter/expired", 303),
    "POST /api/login": ("/api/login", 200),
    "POST /api/logout": ("/api/logout", 200),
}
JOINING = ("POST /api/link/enrol", "GET /api/link")  # What a new agent calls.
PAGES = {  # A pattern that its view meets once it is whole, and what it then fetches.
    "drive": ('"seat"', ()),
    "fleet": (r'"fleet"(:|\],)\{', ()),
    "history": ("history", ("/api/history",)),
    "failures": ("failures", ("/api/failures", "/api/failures/map?site=reno")),
}


def served_routes(folder: Path) -> set[str]:
    """Those of a service that runs in this process."""
    with (
        mock.patch.object(Door, "serve", autospec=True, side_effect=Door.serve) as serve,
        AgentRig(folder),
    ):
        routes = serve.call_args.args[1].router.routes()
    return {f"{each.method} {each.resource.canonical}" for each in routes if each.method != "HEAD"}


def console_pages() -> list[str]:
    tabs = re.findall(r"const TABS = \{(.*?)\}", (STATIC / "main.js").read_text(), re.DOTALL)[0]
    return re.findall(r"(\w+):", tabs)


async def call(session: aiohttp.ClientSession, method: str, path: str, status: int = 200) -> None:
    body = {"name": "ana", "password": PASSWORD} if method == "POST" else None
    async with session.request(method, path, json=body, allow_redirects=False) as response:
        await response.read()
        if response.status != status:
            raise aiohttp.ClientError(f"{path} gave {response.status}")


async def open_page(session: aiohttp.ClientSession, name: str) -> None:
    sign, paths = PAGES[name]
    async with session.ws_connect("/api/socket") as socket:
        await socket.send_json({"do": "look", "action": name})
        while not re.search(sign, text := await socket.receive_str(timeout=30)):
            await socket.send_json({"do": "echo", "tick": json.loads(text)["tick"]})
        for path in paths:
            await call(session, "GET", path)


async def join(service: Service, folder: Path) -> None:
    name = f"new_{time.time_ns()}"
    given = {
        "server": f"http://127.0.0.1:{service.port}",
        "code": add_robot(folder, name, "reno").code,
    }
    with Robot(folder.with_name(name), drive=lambda _: None, **given) as robot:
        wait_until(lambda: robot.connected, "the robot")


async def report(
    service: Service, name: str, work: Callable[[], Awaitable[None]], rest_s: float = 0.0
) -> None:
    times_s, fault = [], ""
    for _ in range(TRIES):
        await asyncio.sleep(rest_s)
        start_s = service.cost().time_s
        try:
            await work()
        except aiohttp.ClientError as error:
            fault = f"FAILED: {error}"
        times_s.append(service.cost().time_s - start_s)
    print(json.dumps([name, Cost(median(times_s), service.cost().peak_mb, fault=fault)]))


async def survey(service: Service, folder: Path) -> None:
    token = (folder / TOKEN_FILE).read_text().strip()
    async with aiohttp.ClientSession(
        f"http://127.0.0.1:{service.port}",
        cookie_jar=aiohttp.CookieJar(unsafe=True),
        headers={"Authorization": f"Bearer {token}"},
    ) as session:
        await call(session, "POST", "/api/login")
        for name in PAGES:
            await report(service, f"the page {name}", partial(open_page, session, name), REST_S)
        for name, (path, status) in ROUTES.items():
            await report(service, name, partial(call, session, name.split()[0], path, status))
        await report(service, ", ".join(JOINING), partial(join, service, folder))


def main(source: Path) -> None:
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(source, Path(scratch, "copy"))
        with serving(folder) as service:
            asyncio.run(survey(service, folder))
        lacking = served_routes(Path(scratch)) - {*ROUTES, *JOINING, "GET /api/socket"}
    for name in (*lacking, *(f"the page {n}" for n in console_pages() if n not in PAGES)):
        print(json.dumps([name, None]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
