"""Request to offer, and operator command to cmd_vel, each beside a bare rclpy relay.

A second relay writes each request to the disk first, as the selector must. `brief` is quicker.
"""

import os
import sys
import time
from dataclasses import replace

import numpy as np
import rclpy
from geometry_msgs.msg import Twist

from assist_common import topics
from assist_common.records import Command
from assist_common.ros.messages import message_type
from assist_selector.admission import MAX_REQUESTS, REQUESTS_WINDOW_S
from live_bench import Crowd, make_mission, rig, wait
from support import wire

MISSION = make_mission(list("abcdef"), [{"id": "r1", "cameras": []}], policy="adaptive")
REQUESTS, COMMANDS = (200, 500) if "brief" in sys.argv else (500, 1500)
RELAYED = {
    "request": topics.REQUESTS,
    "durable": topics.REQUESTS,
    "command": topics.OPERATOR_COMMAND,
}


def relay():
    rclpy.init()
    node = rclpy.create_node("relay")
    file = os.open("relayed", os.O_WRONLY | os.O_CREAT | os.O_DSYNC)
    for name, topic in RELAYED.items():
        send = node.create_publisher(Twist, f"bare/{name}/out", 10).publish

        def answer(_, send=send, durable=name == "durable"):
            if durable:
                os.pwrite(file, os.urandom(512), 0)
            send(Twist())

        node.create_subscription(message_type(topic.type_name), f"bare/{name}", answer, 10)
    rclpy.spin(node)


class Probe:
    """Times from a send to the next matching twist on `answer`."""

    def __init__(self, ros, question, answer, matches=lambda twist: True):
        self.delays_s, self._ros, self._sent_s, self._matches = [], ros, None, matches
        self._send = ros.publisher(question)
        wire.subscribe(ros.node, answer, self._hear)

    def time(self, record):
        self._sent_s = time.perf_counter()
        self._send(record)
        self._ros.wait_until(lambda: self._sent_s is None, "the answer", 5)

    def _hear(self, twist):
        if self._sent_s is not None and self._matches(twist):
            self.delays_s.append(time.perf_counter() - self._sent_s)
            self._sent_s = None


def bare_probe(ros, name):
    question = replace(RELAYED[name], name=f"bare/{name}", delivery=topics.Delivery.EVENTS)
    return Probe(ros, question, replace(topics.CMD_VEL, name=f"bare/{name}/out"))


def report(name, delays_s, target=""):
    p50, p99 = np.percentile(delays_s, [50, 99]) * 1e3
    print(f"{name:28} p50 {p50:5.2f} ms  p99 {p99:5.2f} ms  n={len(delays_s)}  {target}")


def main():
    with rig() as ros:
        ros.start([sys.executable, __file__, "relay"])
        ros.start_run("--headless", mission=MISSION)
        crowd = Crowd(ros.bus, MISSION)
        bare_request, durable, bare_command = (bare_probe(ros, name) for name in RELAYED)
        command_topic, cmd_vel = topics.OPERATOR_COMMAND.of("r1"), topics.CMD_VEL.of("r1")
        routed = Probe(ros, command_topic, cmd_vel, lambda twist: twist.linear.x)
        ros.wait_until(lambda: crowd.ready)
        wait(ros, 3)
        for _ in range(REQUESTS):
            request = crowd.ask()
            ros.wait_until(lambda: not crowd.open)
            for probe in (durable, bare_request):
                wait(ros, REQUESTS_WINDOW_S / MAX_REQUESTS / 2)  # Faster, and a robot is refused.
                probe.time(request)
        crowd.scoring = False
        request = crowd.ask()
        ros.wait_until(lambda: crowd.lease and crowd.lease.request.id == request.id)
        lease = crowd.lease
        wait(ros, 0.5)
        command = Command(sender=lease.operator, lease_id=lease.lease_id, drive=1.0)
        for _ in range(COMMANDS):
            for probe in (routed, bare_command):
                probe.time(command)
                wait(ros, 0.005)
    times = np.median(crowd.offer_delays_s) / np.median(bare_request.delays_s)
    report("request to offer", crowd.offer_delays_s, f"{times:.1f} times the bare relay (target 3)")
    report("  bare relay", bare_request.delays_s)
    report("  relay that writes first", durable.delays_s)
    report("command to cmd_vel", routed.delays_s, "target: p99 under 5 ms")
    report("  bare relay", bare_command.delays_s)


if __name__ == "__main__":
    relay() if sys.argv[1:] == ["relay"] else main()
