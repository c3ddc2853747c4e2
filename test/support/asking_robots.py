"""Robots without ROS that drive, and ask for help again and again, until SIGTERM.

Run as `asking_robots.py FOLDER SERVER CA NAME=CODE...`. Each event is a line of JSON.
"""

import itertools
import json
import signal
import sys
import time
from pathlib import Path

from assist_robot.agent import Robot


def tell(robot, event, value):
    line = json.dumps({"robot": robot, "event": event, "value": value, "at_s": time.time()})
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()


class Asking:
    def __init__(self, folder, name, **joining):
        self.name, self.speed_mps, self.connected, self.result = name, None, None, None
        self.numbers = itertools.count()
        settings = {"drive": self.drive, "on_expiry": "resume", "log": lambda _: None}
        self.robot = Robot(folder / name, **settings, **joining)

    def drive(self, velocity):
        if velocity.speed_mps != self.speed_mps:
            self.speed_mps = velocity.speed_mps
            tell(self.name, "speed", self.speed_mps)

    def step(self, *, asks):
        self.robot.autonomy(0.3)
        self.robot.odometry(0.0, 0.0, 0.0)
        if self.robot.connected != self.connected:
            self.connected = self.robot.connected
            tell(self.name, "connected", self.connected)
        if self.result and self.result.done():
            tell(self.name, "ended", self.result.result().request_id)
            self.result = None
        if asks and not self.result and self.name.startswith("asker"):
            request = f"{self.name}_{next(self.numbers)}"
            self.result = self.robot.ask("docking", "blocked", request_id=request)
            tell(self.name, "asked", request)


def main(folder, server, ca, *codes):
    signals = []
    signal.signal(signal.SIGTERM, lambda *_: signals.append(True))
    pairs = (each.split("=") for each in codes)
    robots = [Asking(Path(folder), name, server=server, code=code, ca=ca) for name, code in pairs]
    while not signals or any(robot.result for robot in robots):
        for robot in robots:
            robot.step(asks=not signals)
        time.sleep(0.02)
    for robot in robots:
        robot.robot.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
