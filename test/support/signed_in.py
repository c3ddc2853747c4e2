"""Signs in as a page does, opens its socket, and prints /api/state.

Run as `signed_in.py URL CA NAME PASSWORD`.
"""

import asyncio
import ssl
import sys

import aiohttp


async def main(url, ca, name, password):
    connector = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=ca))
    options = {"cookie_jar": aiohttp.CookieJar(unsafe=True), "headers": {"Origin": url}}
    async with aiohttp.ClientSession(url, connector=connector, **options) as session:
        given = {"name": name, "password": password}
        (await session.post("/api/login", json=given)).raise_for_status()
        async with session.ws_connect("/api/socket") as socket:
            assert (await socket.receive(10)).type is aiohttp.WSMsgType.TEXT
        print(await (await session.get("/api/state")).text())


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
