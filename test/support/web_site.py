"""The real web server on loopback, before a `WebRig`."""

import asyncio
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import pytest

from assist_common.packed import Packed
from assist_server import history
from assist_server.accounts.access import Endpoint
from assist_server.accounts.users import hash_password
from assist_server.http.door import Door
from support.browser import spare_port
from support.web_rig import WebRig

aiohttp = pytest.importorskip("aiohttp")
pytest.importorskip("prometheus_client")
pytest.importorskip("argon2")
PASSWORD = "correct horse"
PLAIN = Endpoint("")


class Browser:
    """Each call is made as the last one left the cookies. `address` is one of loopback's."""

    def __init__(self, site, address="127.0.0.1"):
        async def start():
            connector = aiohttp.TCPConnector(local_addr=(address, 0), ssl=False, limit=0)
            jar = aiohttp.CookieJar(unsafe=True)
            return aiohttp.ClientSession(site.origin, connector=connector, cookie_jar=jar)

        self.run, self.client = site.run, site.run(start())
        site.browsers.append(self)

    def call(self, method, path, **options):
        async def call():
            response = await self.client.request(method, path, **options)
            response.bytes = await response.read()
            is_json = response.content_type == "application/json"
            response.value = await response.json() if is_json else None
            return response

        return self.run(call())

    def get(self, path, authorization=""):
        response = self.call("GET", path, headers={"Authorization": authorization})
        return response.status, response.bytes.decode(errors="replace")

    def json(self, path):
        return self.call("GET", path).value

    def login(self, name, password=PASSWORD, **headers):
        given = {"name": name, "password": password}
        return self.call("POST", "/api/login", json=given, headers=headers)

    def socket_status(self, **headers):
        async def connect():
            try:
                await (await self.client.ws_connect("/api/socket", headers=headers)).close()
            except aiohttp.WSServerHandshakeError as error:
                return error.status
            return 101

        return self.run(connect())


class Site(Browser):
    """The server, with a first browser."""

    def __init__(self, folder, endpoint):
        from assist_server.health import Health
        from assist_server.http.server import serve
        from assist_server.metrics import Metrics

        self.rig = rig = WebRig(folder, hash_password(PASSWORD))
        self.overview, self.metrics = rig.overview, Metrics(rig.overview)
        self.port, past = spare_port(), history.History(folder, lambda _, data: Packed(0.0, data))
        self.door = Door(replace(endpoint, address=str(self.port)))
        health = Health(rig.overview, rig.pages.logins.trouble)
        self.application = serve(self.door, rig.pages, past, self.metrics, health)
        self.run, self.browsers = self.door.loop.run_until_complete, []
        self.origin = f"{'https' if endpoint.cert else 'http'}://127.0.0.1:{self.port}"
        self.cookie = f"assist_{self.port}"
        super().__init__(self)

    def wait(self, seconds):
        self.run(asyncio.sleep(seconds))


@contextmanager
def serving(folder, endpoint=PLAIN):
    site = Site(folder, endpoint)
    try:
        yield site
    finally:
        for browser in site.browsers:
            site.run(browser.client.close())
        site.wait(0.02)
        while tasks := asyncio.all_tasks(site.door.loop):
            for task in tasks:
                task.cancel()
            site.wait(0.01)
        site.door.loop.close()
        site.door.listener.close()
        asyncio.set_event_loop(None)


def with_certificate(folder):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    files = "-out", folder / "cert", "-keyout", folder / "key"
    subprocess.run(["openssl", *make.split(), *files], check=True, capture_output=True)
    return Endpoint(str(spare_port()), str(folder / "cert"), str(folder / "key"))
