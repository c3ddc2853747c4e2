"""A toy warehouse cart that cannot dock alone. See docs/own_robot.md."""

import math
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Twist
from PIL import Image as Picture
from PIL import ImageDraw
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import Image

from assist_selector.client import HelpClient

START, DOCKED_M, STEP_S = complex(-2.0, 0.0), 0.3, 0.1  # The dock is at the origin.


class Cart(Node):
    def __init__(self) -> None:
        super().__init__("cart")
        self.place, self.heading, self.twist, self.age_s = START, 0.0, Twist(), 0.0
        self.help = HelpClient(self, "cart", judge=lambda _: self.score(), on_end=self.restart)
        self.create_subscription(Twist, "cart/cmd_vel", self.drive, 1)
        self.camera = self.create_publisher(Image, "cart/camera/image_raw", 1)
        self.create_timer(STEP_S, self.step)

    def score(self) -> tuple[float, bool]:
        docked = abs(self.place) < DOCKED_M
        return 1.0 if docked else max(0.0, 1 - abs(self.place) / abs(START)), docked

    def restart(self, _outcome: object) -> None:
        self.place, self.heading = START, 0.0

    def drive(self, twist: Twist) -> None:
        self.twist, self.age_s = twist, 0.0

    def step(self) -> None:
        self.age_s += STEP_S
        if self.age_s < 0.4:  # The drive's own watchdog, for when the router dies.
            self.heading += self.twist.angular.z * STEP_S
            self.place += self.twist.linear.x * STEP_S * math.e ** (1j * self.heading)
        if abs(self.place) < DOCKED_M:
            self.help.finish()
        else:
            self.help.ask("docking", "cannot read the dock's marker")
        dock = -self.place * math.e ** (-1j * self.heading) * 60  # Pixels ahead and to the left.
        x, y = 160 - dock.imag, 200 - dock.real
        picture = Picture.new("RGB", (320, 240), "gray")
        ImageDraw.Draw(picture).ellipse((x - 18, y - 18, x + 18, y + 18), fill="yellow")
        ImageDraw.Draw(picture).polygon((160, 185, 150, 210, 170, 210), fill="navy")
        pixels = picture.tobytes()
        self.camera.publish(Image(width=320, height=240, step=960, encoding="rgb8", data=pixels))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Cart())
