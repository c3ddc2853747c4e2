"""How long a supervisor's STOP ALL takes while people who have not signed in crowd the server.

It starts a service on loopback. The time runs from the page's socket to the topic assist/stop.
With `tls`, the server has a certificate.
"""

import asyncio
import json
import os
import ssl
import sys
import time
from contextlib import suppress

import aiohttp
import numpy as np

from assist_common import topics
from assist_server.accounts.users import User, editing_users, hash_password
from live_bench import cpu_s, make_mission, rig
from support import wire
from support.browser import spare_port
from support.scripted_fleet import Side
from support.web_site import PASSWORD, with_certificate

CROWD, ADDRESSES, STOPS = 600, 20, 100
TLS = "tls" in sys.argv
GUESS = json.dumps({"name": "sam", "password": "wrong password"})
KINDS = (  # One in three is silent, one fetches files, and one guesses.
    "",
    "GET /static/main.js HTTP/1.1\r\nHost: a\r\n\r\n" * 20,
    f"POST /api/login HTTP/1.1\r\nHost: a\r\nContent-Length: {len(GUESS)}\r\n\r\n{GUESS}",
)


async def crowd(port):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE

    async def stranger(number):
        sent, address = KINDS[number % 3].encode(), f"127.0.1.{1 + number % ADDRESSES}"
        while True:
            with suppress(OSError):
                reader, writer = await asyncio.open_connection(
                    "127.0.0.1", port, local_addr=(address, 0), ssl=context if TLS else None
                )
                writer.write(sent)
                await reader.read(1)
                writer.transport.abort()
            await asyncio.sleep(0.1)

    await asyncio.gather(*map(stranger, range(CROWD)))


async def measure(url, heard_s):
    async def echo():
        async for message in page:
            await page.send_json({"do": "echo", "tick": json.loads(message.data)["tick"]})

    jar, connector = aiohttp.CookieJar(unsafe=True), aiohttp.TCPConnector(ssl=False)
    async with aiohttp.ClientSession(url, cookie_jar=jar, connector=connector) as session:
        since_s = time.monotonic()
        answer = await session.post("/api/login", json={"name": "sam", "password": PASSWORD})
        print(
            f"  signing in from a new browser: {answer.status}, {time.monotonic() - since_s:.2f} s"
        )
        page = await session.ws_connect("/api/socket")
        echoing, delays_s = asyncio.create_task(echo()), []
        for number in range(STOPS):
            await asyncio.sleep(np.random.uniform(0.02, 0.08))
            before, since_s = len(heard_s), time.monotonic()
            await page.send_json({"do": "stop", "action": "fleet", "number": number})
            while len(heard_s) == before and time.monotonic() < since_s + 5:
                await asyncio.sleep(0.002)
            delays_s.append([*heard_s.values(), since_s + 5][before] - since_s)
        echoing.cancel()
    p50, p99, worst = np.percentile(delays_s, [50, 99, 100]) * 1e3
    print(f"  STOP ALL: p50 {p50:.0f} ms  p99 {p99:.0f} ms  worst {worst:.0f} ms  n={STOPS}")


def main():
    with rig() as ros:
        port, options, heard_s = spare_port(), (), {}
        with editing_users(ros.out) as users:
            users["sam"] = User(role="supervisor", password=hash_password(PASSWORD))
        if TLS:
            files = with_certificate(ros.folder)
            options = "--web-cert", files.cert, "--web-key", files.key
        mission = ros.mission_file(make_mission(record={"bag": False}))
        given = "--state", ros.out, "--web", port, "--domain", ros.domain, *options
        service, tap = ros.assist("serve", mission, *given), Side("tap", ros.domain, 0)
        wire.subscribe(
            tap.node, topics.STOP, lambda s: heard_s.setdefault(s.number, time.monotonic())
        )
        tap.thread.start()
        ros.wait_until(lambda: "web" in service.pids() and tap.node.count_publishers("assist/stop"))
        for size in (0, CROWD):
            if size:
                ros.start([sys.executable, __file__, "--crowd", port, *sys.argv[1:]])
            time.sleep(4)
            print(f"== {size} strangers, at a load of {os.getloadavg()[0]:.1f}", flush=True)
            before_s, since_s = cpu_s(web := service.pids()["web"]), time.monotonic()
            asyncio.run(measure(f"{'https' if TLS else 'http'}://127.0.0.1:{port}", heard_s))
            print(
                f"  server: {(cpu_s(web) - before_s) / (time.monotonic() - since_s):.0%} of a core"
            )
        tap.close()


if __name__ == "__main__":
    asyncio.run(crowd(int(sys.argv[2]))) if sys.argv[1:2] == ["--crowd"] else main()
