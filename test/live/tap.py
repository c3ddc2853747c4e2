"""Prints a rover's speed and its ticket's state when they change, from inside a test's host."""

import sys

import rclpy

from assist_common import topics
from support import wire


def main(rover):
    last = {}

    def tell(kind, value):
        if last.get(kind) != value:
            last[kind] = value
            print(kind, value, flush=True)

    rclpy.init()
    node = rclpy.create_node("tap")
    wire.subscribe(node, topics.CMD_VEL.of(rover), lambda twist: tell("speed", twist.linear.x))
    wire.subscribe(node, topics.CONTROL.of(rover), lambda control: tell("mode", control.mode))
    wire.subscribe(
        node, topics.BOARD, lambda board: tell("ticket", "".join(t.state for t in board.tickets))
    )
    rclpy.spin(node)


if __name__ == "__main__":
    main(sys.argv[1])
