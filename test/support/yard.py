"""The selector, the apprentice, a router, a console and a robot that does as it is told."""

import math

import numpy as np

from assist_common import topics
from assist_common.paths import Stance
from assist_common.pose import Pose
from assist_common.records import HelpRequest, Instruction
from assist_common.sensors import Scan
from assist_common.standard import Velocity
from assist_learning.apprentice.policy import Apprentice, Precedent, write_apprentice
from support.selector_bench import make_mission
from teleop_ui.feeds.panels import open_console

STEP_S = 0.05
BEAMS = np.radians(np.arange(-180, 180, 2))
BOLD = Apprentice(
    weights=(1.0,) * 7, precedents=(Precedent(outline=(1.0,) * 14, back=1, onward=5),), familiar=99
)


class Yard:
    """The robot stands before a post, with its goal beyond."""

    def __init__(self, rig, apprentice=BOLD, *, allowed=False, others=(), **entry):
        self.rig, self.stance, self.velocity, self.fastest_mps = rig, Stance(), Velocity(), 0.0
        self.posts, self.stuck, self.beams = [1.5 + 0j], False, slice(None)
        if apprentice:
            write_apprentice(apprentice, rig.folder)
        rover = {"id": "r", "cameras": [], "scan_topic": "r/scan", "scan_pose": [0] * 6, **entry}
        settings = {"model": str(rig.folder)} if apprentice else {}
        mission = make_mission(["a"], [*others, rover], apprentice=settings)
        self.outcomes, self.decisions = rig.listen(topics.OUTCOMES), rig.listen(topics.DECISIONS)
        self.rosters, self.receipts = rig.listen(topics.ROSTER), rig.listen(topics.RECEIPTS)
        self.send_pose = rig.publisher(topics.ODOM.of("r"))
        laser = topics.Topic("r/scan", "sensor_msgs/msg/LaserScan", topics.Delivery.STREAM)
        self._send_scan = rig.publisher(laser)
        rig.bus.subscribe(topics.CMD_VEL.of("r"), lambda v: setattr(self, "velocity", v))
        rig.bus.every(STEP_S, self._step)
        self.selector = rig.start_node("selector", mission)
        self.apprentice = rig.start_node("apprentice", mission)
        rig.start_node("control_router", mission, rovers="*")
        self.console = open_console(rig.bus, "a")
        self.seat = self.console.seat
        rig.bus.every(STEP_S, self.console.tick)
        rig.wait(4)
        if allowed:
            self.order("allow_apprentice")

    def order(self, action, sender="supervisor"):
        order = Instruction(action=action, sender=sender, rover="r", task_type="aisle")
        self.rig.publisher(topics.INSTRUCTIONS)(order)
        self.rig.wait(0.2)

    def ask(self, name="q", **fields):
        place = self.stance.numbers[:2]
        fields = {"task_type": "aisle", "goal": (30.0, 0.0), "position": place, **fields}
        self.rig.publisher(topics.REQUESTS)(HelpRequest(id=name, rover="r", **fields))

    def person_is_asked(self, within_s=30):
        self.rig.wait_until(lambda: self.seat.ticket, "an offer to the person", within_s)
        self.rig.wait(1.5)
        return self.seat.ticket

    def tap(self, action):
        self.console.press("key", action)
        self.console.release("key")

    def closed(self):
        self.rig.wait_until(lambda: self.outcomes and self.outcomes[-1].final, "the end", 90)
        return self.outcomes[-1]

    @property
    def trust(self):
        self.rig.wait(1.1)
        (trust,) = self.rosters[-1].trust
        return trust.alone, trust.approved, trust.successes

    def _step(self):
        velocity = Velocity() if self.stuck else self.velocity
        self.fastest_mps = max(self.fastest_mps, abs(self.velocity.speed_mps))
        place = self.stance.outward(velocity.speed_mps * STEP_S)
        self.stance = here = Stance(place, self.stance.yaw_rad + velocity.turn_rps * STEP_S)
        now_s = self.rig.bus.now_s()
        self.send_pose(Pose(stamp_s=now_s, x_m=place.real, y_m=place.imag, yaw_rad=here.yaw_rad))
        ranges_m = np.full(len(BEAMS), math.inf, np.float32)
        for own in map(here.inward, self.posts):
            ranges_m[np.abs(BEAMS - np.angle(own)).argmin()] = abs(own)
        first_rad, step_rad = BEAMS[self.beams][0], BEAMS[1] - BEAMS[0]
        self._send_scan(Scan(first_rad, step_rad, 0.01, 50.0, ranges_m[self.beams]))
