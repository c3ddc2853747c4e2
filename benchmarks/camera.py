"""Frames that reach a panel from a reliable camera driver, by the kind of reader.

The driver is another process, at 30 Hz. The reader runs in Qt's event loop, as in a panel.
With --stock, both use Fast DDS as it comes, instead of the profile that `assist run` gives it.
"""

import array
import os
import sys
import time

import rclpy
from PyQt5.QtCore import QCoreApplication, QEventLoop, QTimer
from sensor_msgs.msg import Image

from live_bench import rig  # isort: skip (it puts test/ on the path)

from assist_common import topics
from assist_common.frame import Frame
from assist_common.readers import Readers, camera
from assist_common.ros.bus import RosBus
from support import wire
from teleop_ui.qt.executor import QtExecutor
from teleop_ui.robots import Robots

SIZES = ((640, 480), (1280, 720))
RATE_HZ, FRAMES, ROUNDS = 30, 90, 3


def drive(rover, width, height):
    """Numbers its frames in their stamps."""
    rclpy.init()
    send = wire.publisher(rclpy.create_node("driver"), topics.CAMERA.of(rover))
    image = Image(width=width, height=height, step=3 * width, encoding="rgb8")
    image.data = array.array("B", bytes(3 * width * height))
    while True:
        image.header.stamp.sec += 1
        send(image)
        time.sleep(1 / RATE_HZ)


def best_effort(node, rover, see):
    wire.subscribe(node, topics.CAMERA.of(rover), lambda image: see(image.header.stamp.sec))


def matched(node, rover, see):
    Readers(RosBus(node), lambda frame, _: see(frame.stamp_s)).follow(
        [(camera(Robots()[rover], 0), rover)]
    )


def spin(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def received(ros, rover, read):
    """Of FRAMES in a row, once the reader has settled."""
    numbers = []
    executor = QtExecutor(rclpy.create_node("panel", context=ros.node.context))
    read(executor.node, rover, numbers.append)
    spin(2)
    numbers.clear()
    spin(2 * FRAMES / RATE_HZ)
    executor.close()
    return sum(number < numbers[0] + FRAMES for number in numbers)


def decoding_ms(encoding, pixel_bytes, width, height):
    data, start_s = bytes(pixel_bytes * width * height), time.process_time()
    for _ in range(20):
        Frame(1.0, width, height, pixel_bytes * width, encoding, data).picture.tobytes()
    return (time.process_time() - start_s) / 20 * 1e3


def main():
    _application = QCoreApplication([])
    with rig() as ros:
        if "--stock" in sys.argv:
            for environment in (os.environ, ros.environment):
                del environment["FASTRTPS_DEFAULT_PROFILES_FILE"]
                environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        for width, height in SIZES:
            rover = f"camera_{width}"
            driver = ros.start([sys.executable, __file__, rover, width, height]).process
            topic = f"/{topics.CAMERA.of(rover).name}"
            ros.wait_until(lambda topic=topic: ros.node.count_publishers(topic))
            for read in (best_effort, matched):
                counts = [received(ros, rover, read) for _ in range(ROUNDS)]
                print(f"{width} x {height}  {read.__name__:12} {counts} of {FRAMES} frames")
            driver.terminate()
            for encoding, size in (("rgb8", 3), ("yuv422_yuy2", 2), ("bayer_rggb8", 1)):
                cost_ms = decoding_ms(encoding, size, width, height)
                print(f"{width} x {height}  {encoding:12} {cost_ms:.1f} ms of CPU to decode")


if __name__ == "__main__":
    drive(sys.argv[1], *map(int, sys.argv[2:])) if sys.argv[2:] else main()
