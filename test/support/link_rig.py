"""Agents, gateways and the selector on memory buses, joined by links that a test can spoil."""

import math
from collections import deque
from dataclasses import replace

from assist_common import topics
from assist_common.bus.memory import MemoryBus, Network
from assist_common.link.wire import DeniedError, items_of
from assist_common.records import Presence, Reply
from assist_common.standard import Velocity
from assist_robot.agent.core import start_router
from assist_robot.agent.finding import entry_of
from assist_robot.agent.uplink import Uplink
from assist_server.gateway.switchboard import Switchboard
from support.memory_rig import STEP_NS, MemoryRig
from support.selector_bench import make_mission

AUTONOMY = replace(topics.CMD_VEL, name="nav")


class RobotBus(MemoryBus):
    """Its wall clock is `network.lead_s` ahead of the service's."""

    def now_s(self):
        return super().now_s() + self._network.lead_s

    def steady_s(self):
        return super().now_s() - 900

    def branch(self):
        return RobotBus(self._network, self._node)


class Pipe:
    """One way of one connection."""

    def __init__(self, robot, way):
        self.robot, self.way, self.closed = robot, way, ""
        self._queue, self._free_s = deque(), 0.0

    def send(self, data):
        robot = self.robot
        robot.carried[self.way] += items_of(data)
        self._free_s = max(self._free_s, robot.rig.bus.now_s()) + len(data) / robot.bytes_per_s
        self._queue.append((self._free_s + robot.delay_s, data))

    def close(self, reason):
        self.closed = reason

    def deliver(self, hear):
        flows = self.way not in self.robot.stalled
        while flows and self._queue and self._queue[0][0] <= self.robot.rig.bus.now_s():
            hear(self._queue.popleft()[1])


class RemoteRobot:
    """Its autonomy always wants 0.3 m/s. It dials `gateway` whenever that is set."""

    def __init__(self, rig, name, agent, lead_s, **entry):
        self.rig, self.name, self.agent, self.gateway = rig, name, agent, rig.gateway
        self.delay_s, self.bytes_per_s, self.stalled = 0.0, math.inf, ""
        self.carried, self.denials, self.said = {"up": [], "down": []}, [], []
        self.network = Network(rig.network.now_ns)
        self.network.lead_s = lead_s
        self.bus = RobotBus(self.network, "base")
        self.rover = entry_of({"autonomy_topic": "nav", "cameras": [], **entry}, name)
        bus = RobotBus(self.network, "agent")
        self.uplink = Uplink(bus, bus, self.rover, self.said.append)
        (folder := rig.folder / f"{name} {agent}").mkdir()
        self.router = start_router(RobotBus(self.network, "control_router"), folder, self.rover)
        self.speeds = []
        self.bus.subscribe(topics.CMD_VEL.of(name), lambda v: self.speeds.append(v.speed_mps))
        self.send_pose, want = (
            self.bus.publisher(topics.ODOM.of(name)),
            self.bus.publisher(AUTONOMY),
        )
        self.bus.every(0.1, lambda: want(Velocity(speed_mps=0.3)))
        self.session = self.up = self.down = None

    @property
    def speed(self):
        return round(self.speeds[-1], 6) if self.speeds else 0

    def listen(self, topic):
        heard = []
        self.bus.subscribe(topic, heard.append)
        return heard

    def cut(self):
        self.up.close("cut")

    def step(self):
        if self.session and (self.up.closed or self.down.closed):
            self._board.drop(self.session, "ended")
            self.uplink.disconnect()
            self.session = None
        if self.session is None and self.gateway and not self.stalled:
            self._dial()
        if self.session:
            self.up.deliver(self.session.hear)
            self.down.deliver(self.uplink.hear)
        self.network.run_until(self.rig.network.now_ns)

    def _dial(self):
        self.up, self.down, self._board = Pipe(self, "up"), Pipe(self, "down"), self.gateway
        try:
            self.session = self.gateway.open(self.name, self.agent, f"at {self.agent}", self.down)
            self.uplink.connect(self.up, 2 * self.delay_s)
        except DeniedError as error:
            self.denials.append(error.code)


class LinkRig(MemoryRig):
    def __init__(self, folder, **mission):
        super().__init__(folder)
        rovers = [{"id": name, "remote": True} for name in ("cart", "tug")]
        self.mission = make_mission(["ann"], rovers, **mission)
        self.selector = self.start_node("selector", self.mission)
        self.gateway, self.robots, self.links = self.add_gateway(), [], {}
        self.boards, self.stops = self.listen(topics.BOARD), self.listen(topics.STOPS)
        self.bus.subscribe(topics.LINKS, lambda m: self.links.update({k.rover: k for k in m.links}))
        self.reply, present = self.publisher(topics.REPLIES), self.publisher(topics.PRESENCE)
        self.bus.every(0.5, lambda: present(Presence(operator="ann", available=True)))
        self.bus.every(STEP_NS * 1e-9, lambda: [robot.step() for robot in self.robots])

    def add_gateway(self):
        return Switchboard(MemoryBus(self.network, "gateway"))

    def join(self, name="cart", *, agent="first", lead_s=0.0, **entry):
        self.robots.append(RemoteRobot(self, name, agent, lead_s, **entry))
        return self.robots[-1]

    def running(self, *arguments, **entry):
        robot = self.join(*arguments, **entry)
        self.wait_until(lambda: robot.speed == 0.3, "autonomy")
        return robot

    def ticket(self, state):
        def found():
            return next((t for t in self.boards[-1].tickets if t.state == state), None)

        return self.wait_until(found, f"a ticket that is {state}")

    def lease(self):
        number = self.ticket("offered").lease_id
        self.reply(Reply(operator="ann", lease_id=number, answer="accept"))
        return self.ticket("leased").lease_id
