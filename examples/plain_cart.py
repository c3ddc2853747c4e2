"""A toy warehouse cart with no ROS, which cannot dock alone. See docs/agent.md.

python plain_cart.py --server https://assist.example --code CODE --state ~/assist-cart
"""

import argparse
import cmath
import sys
import time
from contextlib import suppress

import numpy as np
from PIL import Image, ImageDraw

from assist_common.errors import AssistError
from assist_common.standard import Velocity
from assist_robot.agent import Robot

START, DOCKED_M, STEP_S = complex(-2.0, 0.0), 0.3, 0.1  # The dock is at the origin.


class Cart:
    """In place of a real robot's motors and camera."""

    def __init__(self) -> None:
        self.place, self.heading = START, 0.0
        self.velocity, self.driven_s = Velocity(), 0.0

    def drive(self, velocity: Velocity) -> None:
        self.velocity, self.driven_s = velocity, time.monotonic()

    def step(self) -> None:
        if time.monotonic() - self.driven_s > 0.35:  # The motors' own watchdog.
            self.velocity = Velocity()
        self.heading += self.velocity.turn_rps * STEP_S
        self.place += cmath.rect(self.velocity.speed_mps * STEP_S, self.heading)

    def picture(self) -> np.ndarray:
        dock = -self.place * cmath.rect(60, -self.heading)  # Pixels ahead and to the left.
        x, y = 160 - dock.imag, 200 - dock.real
        picture = Image.new("RGB", (320, 240), "gray")
        ImageDraw.Draw(picture).ellipse((x - 18, y - 18, x + 18, y + 18), fill="yellow")
        ImageDraw.Draw(picture).polygon((160, 185, 150, 210, 170, 210), fill="navy")
        return np.asarray(picture)


def main(**given: str) -> None:
    cart = Cart()
    with Robot(**given, drive=cart.drive, cameras=["above"], max_speed_mps=0.5) as robot:
        while True:
            asked = robot.ask("docking", "cannot see the dock", goal=(0, 0), score_within_s=60)
            while not asked.done():
                time.sleep(STEP_S)
                cart.step()
                speeds = {"speed_mps": cart.velocity.speed_mps, "turn_rps": cart.velocity.turn_rps}
                robot.odometry(cart.place.real, cart.place.imag, cart.heading, **speeds)
                robot.picture(cart.picture())
            result, away_m = asked.result(), abs(cart.place)
            print(f"{result.ending}, {away_m:.1f} m from the dock. {result.note}", flush=True)
            docked = away_m < DOCKED_M
            robot.score(result, 1.0 if docked else max(0.0, 1 - away_m / 2), complete=docked)
            cart.place, cart.heading = START, 0.0
            time.sleep(1.0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--server", "--code", "--ca"):
        parser.add_argument(option, default="")
    parser.add_argument("--state", required=True)
    try:
        with suppress(KeyboardInterrupt):
            main(**vars(parser.parse_args()))
    except AssistError as error:
        sys.exit(str(error))
