"""A key press to cmd_vel through an agent, beside the link's own round trip; and an idle agent.

Chromium, the service, the agent and the robot all run on this machine. The robot's link has TLS,
and a relay that delays it. Name parts to run only those: idle, keys. `brief` is quicker.
"""

import array
import socket
import subprocess
import sys
import threading
import time

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, Image, LaserScan

from assist_common import topics
from assist_common.records import HelpRequest, Score
from assist_server.accounts.users import User, editing_users, hash_password
from assist_server.gateway.credentials import add_robot
from live_bench import cpu_s, resident_mb, rig
from support import wire
from support.browser import LAPTOP, chromium, new_page, sign_in, spare_port
from support.scripted_fleet import Side
from support.slow_link import SlowLink

PASSWORD = "correct horse"
IDLE_S, KEYS_S = (6, 4) if "brief" in sys.argv else (12, 12)
ONE_WAY_S, STALL_S = (0.0, 0.025, 0.1), 0.3
MISSION = "{rovers: [], operators: [{id: pat}], help: {recovery_limit_s: 3000, modes: [drive]}}"
PROBE = """window.presses = [];
addEventListener("keydown", (key) => presses.push(performance.timeOrigin + key.timeStamp), true);"""


class Robot(Side):
    """It stands still, with odometry at 50 Hz, a camera and a laser at 10, and a battery at 1."""

    def __init__(self, domain):
        super().__init__("base", domain, 0)
        self.twists = []
        self.node.create_subscription(Twist, "/cmd_vel", self._hear, 10)
        picture = Image(width=640, height=480, step=1920, encoding="rgb8")
        picture.data = array.array("B", b"\x80" * 1920 * 480)
        for name, message, period_s in (
            ("/odom", Odometry(), 0.02),
            ("/camera/image_raw", picture, 0.1),
            ("/scan", LaserScan(ranges=[5.0] * 360, angle_increment=0.01745, range_max=9.0), 0.1),
            ("/battery_state", BatteryState(percentage=0.8), 1.0),
        ):
            publish = self.node.create_publisher(type(message), name, 1).publish
            self.node.create_timer(period_s, lambda p=publish, m=message: p(m))
        self.ask, self.score = (
            wire.publisher(self.node, t) for t in (topics.REQUESTS, topics.SCORES)
        )
        self.thread.start()

    def _hear(self, twist):
        self.twists.append((time.time(), twist.linear.x))

    def first_s(self, since_s, moving, patience_s=3.0):
        while True:
            for at_s, speed in self.twists[-100:]:
                if at_s > since_s and bool(speed) == moving:
                    return at_s - since_s
            if time.time() > since_s + patience_s:
                return patience_s
            time.sleep(0.005)


def bare_round_trips_s(one_way_s):
    """Of one byte, through the same kind of relay."""

    def echo(listener):
        with listener.accept()[0] as far:
            while far.recv(1):
                far.send(b"x")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=echo, args=[listener], daemon=True).start()
        relay, times_s = SlowLink(listener.getsockname()[1], one_way_s=one_way_s), []
        with socket.create_connection(("127.0.0.1", int(relay.url.rpartition(":")[2]))) as near:
            for _ in range(25):
                began_s = time.perf_counter()
                near.send(b"x")
                near.recv(1)
                times_s.append(time.perf_counter() - began_s)
        relay.close()
    return times_s


def idle(agent, relay, when):
    time.sleep(3)
    used_s, carried = cpu_s(agent.process.pid), relay.carried_bytes
    time.sleep(IDLE_S)
    share = (cpu_s(agent.process.pid) - used_s) / IDLE_S
    rate, size_mb = (relay.carried_bytes - carried) / IDLE_S, resident_mb(agent.process.pid)
    print(f"idle, {when}: {share:.1%} of a core (target 3%), {size_mb:.0f} MB,", end=" ")
    print(f"{rate:.0f} B/s both ways with TLS (target 1000)", flush=True)


def keys(page, robot, relay):
    for one_way_s in ONE_WAY_S:
        relay.one_way_s = one_way_s
        relay.cut()
        bare_s, delays_s = bare_round_trips_s(one_way_s), []
        time.sleep(3)
        end_s = time.time() + KEYS_S
        while time.time() < end_s:
            page.keyboard.down("w")
            pressed_s = page.evaluate("presses.at(-1)") / 1000
            if (delay_s := robot.first_s(pressed_s, True, STALL_S)) >= STALL_S:
                said = " ".join(page.locator(".banner").first.inner_text().split())
                delay_s = robot.first_s(pressed_s, True)
                print(f"  press {len(delays_s) + 1} took {delay_s:.1f} s; the page said: {said}")
            delays_s.append(delay_s)
            since_s = time.time()
            page.keyboard.up("w")
            robot.first_s(since_s, False)
            # Else a command that is still on its way could be taken for the next press's.
            time.sleep(one_way_s + np.random.uniform(0.0, 0.04))
        (p50, p99), bare = np.percentile(delays_s, [50, 99]) * 1e3, np.median(bare_s) * 1e3
        print(f"round trip {bare:5.1f} ms: key to cmd_vel p50 {p50:.1f}, p99 {p99:.1f} ms", end=" ")
        print(f"(targets {bare + 10:.0f} and {bare + 30:.0f}); n={len(delays_s)}", flush=True)
    relay.one_way_s = 0.0


def main(parts):
    with rig() as ros:
        port, cert, key = spare_port(), ros.folder / "cert", ros.folder / "key"
        make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
        files = "-out", cert, "-keyout", key
        subprocess.run(["openssl", *make.split(), *files], check=True, capture_output=True)
        with editing_users(ros.out) as users:
            users["pat"] = User(role="operator", password=hash_password(PASSWORD))
        web = "--web", port, "--web-cert", cert, "--web-key", key
        ros.assist("serve", ros.mission_file(MISSION), "--state", ros.out, *web)
        robot, relay = Robot(ros.domain), SlowLink(port)
        ros.wait_until((ros.out / "address.txt").exists, "the service")
        server = relay.url.replace("http://127.0.0.1", "https://localhost")
        given = "--server", server, "--ca", cert, "--code", add_robot(ros.out, "cart").code
        agent = ros.assist("agent", *given, "--state", ros.folder / "cart", "--domain", ros.domain)
        ros.wait_until(lambda: "connected" in agent.output, "the agent")
        if "idle" in parts:
            idle(agent, relay, "from its start")
        robot.ask(HelpRequest(id="q", rover="cart", task_type="docking"))
        with chromium() as browser:
            page = new_page(browser.new_context(**LAPTOP, ignore_https_errors=True), [])
            page.add_init_script(PROBE)
            sign_in(page, f"https://localhost:{port}", "pat", PASSWORD)
            page.get_by_role("button", name="Accept").click()
            page.get_by_role("heading", name="YOU have control").wait_for()
            if "keys" in parts:
                keys(page, robot, relay)
        robot.score(Score(request_id="q", rover="cart", withdrawn=True))
        if "idle" in parts:
            time.sleep(11)  # The recorder keeps the video of the next 10 s.
            idle(agent, relay, "after a request")
        robot.close()


if __name__ == "__main__":
    main({*sys.argv[1:]} - {"brief"} or {"idle", "keys"})
