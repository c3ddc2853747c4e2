"""What a service costs with a fleet of idle robots, and how soon they all confirm STOP ALL.

It measures 1,000 robots that come by agent, and then the baseline: 100 robots on ROS.

The agents are stand-ins in this process, since 1,000 real ones would not fit beside the service.
Each has its own connection and credential, and sends what an agent sends for a robot that drives
by itself: a beat and a new pose each second, and its battery every two.
"""

import argparse
import asyncio
import json
import random
import resource
import secrets
import time
from dataclasses import replace

import aiohttp

from assist_common import topics
from assist_common.link import readings, wire
from assist_common.link.codec import decode, encode
from assist_common.link.wire import Beat, Item, items_of
from assist_common.mission.camera import Camera
from assist_common.mission.enrolled import enrol
from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import ControlState, Safety, Stop, Stops
from assist_common.sensors import Battery
from assist_common.states import Mode
from assist_common.stops.book import StopBook
from assist_robot.agent.connection import Backoff
from assist_server.accounts.users import User, digest, editing_users, hash_password
from assist_server.gateway.credentials import Entry, editing_credentials
from assist_server.gateway.vetting import entry_at_service
from live_bench import cpu_s, make_mission, resident_mb, rig, wait
from support import wire as ros_wire
from support.browser import spare_port

PASSWORD, STOPS = "correct horse", 5


def item(name, record):
    return Item(time.monotonic(), name, encode(record)).packed()


class StandIn:
    def __init__(self, name):
        self.name, self.credential = name, secrets.token_urlsafe()
        cameras = (Camera(topic="camera"),)
        self.entry = Rover(id=name, remote=True, battery_topic="battery", cameras=cameras)
        self.book, self.connections, self.stopped_s = StopBook(), 0, 0.0
        self.safety = Safety(rover=name, nonce=secrets.token_hex(16), has_odometry=True)

    async def live(self, session):
        headers = {wire.VERSION_HEADER: str(wire.VERSION), wire.AGENT_HEADER: self.name}
        headers["Authorization"] = f"Bearer {self.credential}"
        backoff = Backoff()
        while True:
            began_s = time.monotonic()
            try:
                async with session.ws_connect(wire.CONTROL_ROUTE, headers=headers) as socket:
                    self.connections += 1
                    await self.talk(socket)
            except (aiohttp.ClientError, OSError):
                began_s = time.monotonic()
            await asyncio.sleep(backoff.wait_s(time.monotonic() - began_s))

    async def talk(self, socket):
        first = item(wire.BEAT, Beat()) + item(wire.ENTRY, self.entry)
        await socket.send_bytes(first + self.state())
        beating = asyncio.create_task(self.beat(socket))
        try:
            async for message in socket:
                before = self.safety
                for each in items_of(message.data):
                    self.hear(each)
                if self.safety != before:
                    await socket.send_bytes(self.state())
        finally:
            beating.cancel()

    async def beat(self, socket):
        due_s, (x_m, y_m) = time.monotonic() + random.random(), random.sample(range(200), 2)
        for count in range(10**9):
            await asyncio.sleep(due_s + count - time.monotonic())
            x_m += 0.0 if self.safety.stops else 0.3
            pose = Pose(stamp_s=time.time(), x_m=x_m, y_m=y_m, yaw_rad=0.1, speed_mps=0.3)
            charge = Battery(0.9 - count / 1e4, 24.0, False)
            battery = item(readings.BATTERY.name, charge) if count % 2 else b""
            beat = item(wire.BEAT, Beat(round_trip_s=0.04, jitter_s=0.002))
            await socket.send_bytes(item(topics.ODOM.name, pose) + battery + beat)

    def hear(self, heard):
        if heard.name == topics.STOP.name:
            self.book.add(decode(Stop, heard.data))
        elif heard.name == topics.STOPS.name:
            stops = decode(Stops, heard.data)
            self.book.merge(StopBook(stops.stops, stops.lifted))
            if self.safety.nonce in stops.answered:
                known = {"selector_id": stops.selector_id, "knows_stops": True}
                self.safety = replace(self.safety, nonce=secrets.token_hex(16), **known)
        else:
            return
        held = tuple(self.book.holding(self.name))
        self.stopped_s = self.stopped_s if self.safety.stops else time.monotonic()
        self.safety = replace(self.safety, stops=held)

    def state(self):
        mode = Mode.HALTED if self.safety.stops else Mode.AUTONOMY
        control = ControlState(rover=self.name, mode=mode)
        return item(topics.SAFETY.name, self.safety) + item(topics.CONTROL.name, control)


class Supervisor:
    """A page with the Fleet tab on show. `said` is the latest text of its banner."""

    def __init__(self, socket):
        self.socket, self.said, self.tick = socket, "", 0
        self.reading = asyncio.create_task(self.read())

    async def read(self):
        await self.socket.send_json({"do": "look", "action": "fleet"})
        async for message in self.socket:
            view = json.loads(message.data)
            self.tick = view["tick"]
            await self.socket.send_json({"do": "echo", "tick": self.tick})
            for place, value in view.get("changes", ()):
                if place[:1] == ["headline"] and "STOP" in (text := json.dumps(value)):
                    self.said = text if "STOPPED:" in text or "NOT CONF" in text else self.said

    async def stop_all(self):
        """Returns when it was pressed, and when the banner said that all had confirmed."""
        self.said, pressed_s = "", time.monotonic()
        await self.socket.send_json({"do": "stop", "action": "fleet", "tick": self.tick})
        await until(lambda: "STOPPED:" in self.said, 0.002)
        return pressed_s, time.monotonic()


async def until(condition, step_s=0.1):
    async def looking():
        while not condition():
            await asyncio.sleep(step_s)

    await asyncio.wait_for(looking(), 120)


class Meter:
    def __init__(self, service):
        self.pids = {"runner": service.process.pid, **service.pids()}
        self.before = {name: cpu_s(pid) for name, pid in self.pids.items()}
        self.since_s = time.monotonic()

    def show(self, title):
        took_s = time.monotonic() - self.since_s
        costs = {
            name: ((cpu_s(pid) - self.before[name]) / took_s, resident_mb(pid))
            for name, pid in self.pids.items()
        }
        costs["all"] = tuple(map(sum, zip(*costs.values(), strict=True)))
        print(title)
        for name, (share, size_mb) in costs.items():
            print(f"  {name:16}{share:6.1%} of a core {size_mb:6.0f} MB", flush=True)


async def by_agent(ros, count, duration_s):
    robots, port = [StandIn(f"r{number}") for number in range(count)], spare_port()
    ros.out.mkdir()
    with editing_credentials(ros.out) as entries:
        entries |= {robot.name: Entry(credential=digest(robot.credential)) for robot in robots}
    enrol(ros.out, *(entry_at_service(robot.entry, robot.name) for robot in robots))
    with editing_users(ros.out) as users:
        users["boss"] = User(role="supervisor", password=hash_password(PASSWORD))
    mission = ros.mission_file("rovers: []\noperators: [{id: ana}]\n")
    service = ros.assist("serve", mission, "--state", ros.out, "--web", port)
    await until(lambda: "the console" in service.output)
    options = {
        "connector": aiohttp.TCPConnector(limit=0),
        "cookie_jar": aiohttp.CookieJar(unsafe=True),
    }
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", **options) as session:
        began_s = time.monotonic()
        tasks = [asyncio.create_task(robot.live(session)) for robot in robots]
        await until(lambda: all(robot.safety.knows_stops for robot in robots))
        print(f"{count} robots dialled at once: served in {time.monotonic() - began_s:.1f} s")
        await asyncio.sleep(10)
        meter, connections = Meter(service), sum(robot.connections for robot in robots)
        await asyncio.sleep(duration_s)
        meter.show(f"{count} robots by agent")
        await session.post("/api/login", json={"name": "boss", "password": PASSWORD})
        page = Supervisor(await session.ws_connect("/api/socket", max_msg_size=0))
        await asyncio.sleep(3)
        meter = Meter(service)
        await asyncio.sleep(duration_s)
        meter.show("and a supervisor's Fleet page")
        for _ in range(STOPS):
            before_s = cpu_s(meter.pids["hub"])
            pressed_s, confirmed_s = await page.stop_all()
            used_s = cpu_s(meter.pids["hub"]) - before_s
            assert all(robot.safety.stops for robot in robots)
            heard_s = max(robot.stopped_s for robot in robots) - pressed_s
            shown_s = confirmed_s - pressed_s
            times = f"{heard_s:.2f} s to the last robot, {shown_s:.2f} s to the page"
            print(f"STOP ALL: {times}; the hub computed for {used_s:.2f} s of that")
            await asyncio.sleep(2)
            ros.assist("release", "--state", ros.out)
            await until(lambda: not any(robot.safety.stops for robot in robots))
            await asyncio.sleep(2 + random.random())
        print(f"links lost: {sum(robot.connections for robot in robots) - connections}")
        for task in (*tasks, page.reading):
            task.cancel()
    assert "Traceback" not in ros.logs(), ros.logs()


def on_ros(ros, count, duration_s):
    """Each robot publishes odometry at 10 Hz."""
    from nav_msgs.msg import Odometry

    names = [f"r{n}" for n in range(count)]
    mission = ros.mission_file(make_mission(rovers=names))
    service = ros.assist("serve", mission, "--state", ros.out, "--domain", ros.domain)
    publishers = [ros.publisher(topics.ODOM.of(name)) for name in names]
    ros_wire.every(ros.node, 0.1, lambda: [publish(Odometry()) for publish in publishers])
    last = ros.listen(topics.CONTROL.of(names[-1]))
    ros.wait_until(lambda: last and last[-1].mode == "autonomy", "the router")
    wait(ros, 15)
    meter = Meter(service)
    wait(ros, duration_s)
    meter.show(f"{count} robots on ROS")
    assert last[-1].mode == "autonomy"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--robots", type=int, default=100, help="on ROS")
    parser.add_argument("--seconds", type=float, default=10)
    given = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
    if given.agents:
        with rig() as started:
            asyncio.run(by_agent(started, given.agents, given.seconds))
        print("target: 50% of a core, 400 MB, and STOP ALL confirmed in 1 s")
    if given.robots:
        with rig() as started:
            on_ros(started, given.robots, given.seconds)
