"""The browser console: keys, video, ways of stopping, a slow link, and 50 people at once.

Chromium, the stack, the robot and the other people all run on this machine. Name parts to run
only those: keys, stops, slow, crowd. With `raw`, the camera is rgb8 instead of JPEG, and `brief`
takes a few samples of each.
"""

import array
import asyncio
import io
import json
import os
import struct
import sys
import time

import aiohttp
import numpy as np
import rclpy
from PIL import Image as Picture
from PIL import ImageFilter
from sensor_msgs.msg import CompressedImage, Image

from assist_common import topics
from assist_common.records import HelpRequest
from assist_server.accounts.users import User, editing_users, hash_password
from live_bench import cpu_s, make_mission, resident_mb, rig
from support import wire
from support.browser import LAPTOP, chromium, is_healthy, new_page, sign_in, spare_port
from support.scripted_fleet import Side
from support.slow_link import SlowLink

WIDTH, HEIGHT, RATE_HZ, BITS = 1280, 720, 15, 20
PASSWORD, OTHERS = "correct horse", [f"p{number}" for number in range(49)]
SUPERVISORS = OTHERS[:9]
KEYS_S, WATCH_S, TRIES = (8, 5, 2) if "brief" in sys.argv else (40, 10, 10)
# The top of each picture spells the millisecond at which it was published.
PROBE = f"""
window.presses = []; window.pictures = [];
addEventListener("keydown", (key) => presses.push(performance.timeOrigin + key.timeStamp), true);
const strip = new OffscreenCanvas({BITS}, 1).getContext("2d", {{willReadFrequently: true}});
strip.imageSmoothingEnabled = false;
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (picture, ...rest) {{
  draw.call(this, picture, ...rest);
  if (!this.canvas.parentNode?.matches(".screen")) return;
  picture = this.canvas;
  strip.drawImage(picture, 0, 0, picture.width, picture.height / 20, 0, 0, {BITS}, 1);
  const pixels = strip.getImageData(0, 0, {BITS}, 1).data;
  let sent = 0;
  for (let bit = 0; bit < {BITS}; bit++) sent += (pixels[4 * bit] > 128) << bit;
  pictures.push([(Date.now() - sent) % 2 ** {BITS}, picture.width]);
}};
"""


def camera(raw):
    """Blurred noise, which packs about as well as a photograph. The time counts its packing."""
    noise = np.random.default_rng(1).integers(0, 255, (HEIGHT // 4, WIDTH // 4, 3), np.uint8)
    scene = np.array(
        Picture.fromarray(noise).resize((WIDTH, HEIGHT)).filter(ImageFilter.GaussianBlur(3))
    )
    rclpy.init()
    node = rclpy.create_node("camera")
    send = wire.publisher(node, (topics.CAMERA if raw else topics.COMPRESSED_CAMERA).of("cart"))

    def shoot():
        now_s = time.time()
        bits = (round(now_s * 1000) >> np.arange(BITS)) & 1
        scene[: HEIGHT // 10] = 255 * np.repeat(bits, WIDTH // BITS)[:, None]
        if raw:
            image = Image(width=WIDTH, height=HEIGHT, step=3 * WIDTH, encoding="rgb8")
            image.data = array.array("B", scene.tobytes())
        else:
            Picture.fromarray(scene).save(file := io.BytesIO(), "JPEG")
            image = CompressedImage(format="jpeg", data=array.array("B", file.getvalue()))
        image.header.stamp = wire.stamp(now_s)
        send(image)

    wire.every(node, 1 / RATE_HZ, shoot)
    rclpy.spin(node)


async def person(url, name):
    """Answers as a page does, with its video, but draws nothing."""
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        await session.post(f"{url}/api/login", json={"name": name, "password": PASSWORD})
        async with session.ws_connect(f"{url}/api/socket") as link:
            await link.send_json(
                {"do": "look", "action": "fleet" if name in SUPERVISORS else "drive"}
            )
            print("joined", flush=True)
            async for message in link:
                if isinstance(message.data, bytes):
                    await link.send_json(
                        {"do": "drawn", "number": struct.unpack_from(">BI", message.data)[1]}
                    )
                else:
                    await link.send_json({"do": "echo", "tick": json.loads(message.data)["tick"]})
    print("dropped", flush=True)


async def crowd(url):
    await asyncio.gather(*(person(url, name) for name in OTHERS))


class Bench:
    def __init__(self, ros, browser, raw):
        self.ros, self.twists, port = ros, [], spare_port()
        cart = {
            "id": "cart",
            "cameras": [{"topic": "cart/camera/image_raw", "compressed": not raw}],
        }
        idle = [{"id": name, "qualifications": ["other"]} for name in OTHERS]
        limits = {"offer_timeout_s": 600, "recovery_limit_s": 3000}
        mission = make_mission(["pat", *idle], [cart], help=limits, record={"bag": False})
        with editing_users(ros.out) as users:
            password = hash_password(PASSWORD)
            for name in ("pat", *OTHERS):
                users[name] = User(
                    role="supervisor" if name in SUPERVISORS else "operator", password=password
                )
        given = "--state", ros.out, "--web", port, "--domain", ros.domain
        self.service = ros.assist("serve", ros.mission_file(mission), *given)
        ros.start([sys.executable, __file__, "--camera", *["raw"] * raw])
        self.tap = Side("tap", ros.domain, 0)
        wire.subscribe(self.tap.node, topics.CMD_VEL.of("cart"), self._hear)
        ask = wire.publisher(self.tap.node, topics.REQUESTS)
        wire.every(
            self.tap.node, 1.0, lambda: ask(HelpRequest(id="q", rover="cart", task_type="docking"))
        )
        self.tap.thread.start()
        ros.wait_until(lambda: is_healthy(port))
        self.url, self.link = f"http://127.0.0.1:{port}", SlowLink(port)
        self.page = new_page(browser.new_context(**LAPTOP), [])
        self.page.add_init_script(PROBE)
        sign_in(self.page, self.url, "pat", PASSWORD)
        self.page.get_by_role("button", name="Accept").click()
        self.open(self.url)

    def _hear(self, twist):
        self.twists.append((time.time(), twist.linear.x))

    def open(self, url):
        self.page.goto(url)
        self.page.get_by_role("heading", name="YOU have control").wait_for()
        time.sleep(4)  # For the picture's size to settle.

    def first_s(self, since_s, moving, patience_s=3.0):
        """The time from `since_s` to the first such cmd_vel."""
        while time.time() < since_s + patience_s:
            for at_s, speed in self.twists[-200:]:
                if at_s > since_s and bool(speed) == moving:
                    return at_s - since_s
            time.sleep(0.005)
        return np.inf

    def keys(self):
        delays_s, end_s = [], time.time() + KEYS_S
        while time.time() < end_s:
            self.page.keyboard.down("w")
            delays_s.append(self.first_s(self.page.evaluate("presses.at(-1)") / 1000, True))
            if delays_s[-1] == np.inf:
                print(f"  no motion: {self.page.locator('.banner p').inner_text()}")
            since_s = time.time()
            self.page.keyboard.up("w")
            self.first_s(since_s, False)
            time.sleep(np.random.uniform(0.0, 0.04))
        report("key press to cmd_vel", delays_s)

    def video(self):
        """While a key is held."""
        web = self.service.pids()["web"]
        self.page.keyboard.down("w")
        since_s = time.time() + self.first_s(time.time(), True)
        self.page.evaluate("pictures.length = 0")
        before_s = cpu_s(web)
        time.sleep(WATCH_S)
        ages_ms, widths = np.array(self.page.evaluate("pictures")).T
        speeds = [speed for at_s, speed in self.twists if at_s > since_s]
        self.page.keyboard.up("w")
        report("publisher to page", ages_ms / 1000)
        print(f"  {len(ages_ms) / WATCH_S:.1f} pictures/s, {np.median(widths):.0f} px wide")
        slowed, share = sum(np.less(speeds, max(speeds))), (cpu_s(web) - before_s) / WATCH_S
        print(f"  {slowed} of {len(speeds)} commands slowed or zero")
        print(f"  server: {share:.0%} of a core, {resident_mb(web):.0f} MB")

    def stops(self):
        page, link = self.page, self.link
        freeze = "setTimeout(() => { for (const t = Date.now(); Date.now() < t + 900; ); })"
        blur = "document.body.appendChild(document.createElement('iframe')).focus()"
        back = "document.querySelector('iframe')?.remove(); focus()"
        self.open(link.url)
        for name, begin in (
            ("blur", lambda: page.evaluate(blur)),
            ("closed socket", link.cut),
            ("frozen page", lambda: page.evaluate(freeze)),
            ("stalled network", link.flowing.clear),
        ):
            delays_s = []
            for _ in range(TRIES):
                for _ in range(40):
                    if self.twists[-1][1]:
                        break
                    page.keyboard.up("w")
                    page.keyboard.down("w")
                    time.sleep(0.5)
                assert self.twists[-1][1], "the robot could not be driven"
                since_s = time.time()
                begin()
                delays_s.append(self.first_s(since_s, False))
                link.flowing.set()
                page.evaluate(back)
            print(f"{name + ' to a zero':28} worst of {TRIES}: {1000 * max(delays_s):.0f} ms")
        page.keyboard.up("w")


def report(name, delays_s):
    p50, p99 = np.percentile(np.minimum(delays_s, 9.999), [50, 99]) * 1e3
    print(f"{name:28} p50 {p50:.0f} ms  p99 {p99:.0f} ms  n={len(delays_s)}")


def main(given):
    parts = [part for part in given if part not in ("raw", "brief")] or [
        "keys",
        "stops",
        "slow",
        "crowd",
    ]
    with rig() as ros, chromium() as browser:
        bench = Bench(ros, browser, "raw" in given)
        for part in parts:
            print(f"== {part}, at a load of {os.getloadavg()[0]:.1f}", flush=True)
            if part == "stops":
                bench.stops()
                continue
            if part == "slow":
                bench.link.one_way_s, bench.link.bits_per_s = 0.1, 2e6
            if part == "crowd":
                others = ros.start([sys.executable, __file__, "--crowd", bench.url])
                ros.wait_until(lambda others=others: others.output.count("joined") == len(OTHERS))
            bench.open(bench.link.url if part == "slow" else bench.url)
            bench.keys()
            bench.video()
            bench.link.one_way_s, bench.link.bits_per_s = 0.0, np.inf
            if part == "crowd":
                print(f"  {others.output.count('dropped')} of {len(OTHERS)} others were dropped")
        bench.tap.close()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--camera"]:
        camera("raw" in sys.argv)
    elif sys.argv[1:2] == ["--crowd"]:
        asyncio.run(crowd(sys.argv[2]))
    else:
        main(sys.argv[1:])
