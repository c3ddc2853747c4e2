"""Listens to a robot for a while, publishes nothing, and prints its findings as JSON."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, LivelinessPolicy, QoSProfile

from assist_common.bus.mounts import HAS_TF, MountReader
from assist_common.convert import stamp_s
from assist_common.frame import Frame
from assist_common.mission.file import read_mission
from assist_common.mission.team import Rover
from assist_common.ros.bus import RosBus
from assist_common.ros.messages import message_type
from assist_common.ros.node import ros_running
from assist_common.ros.services import RosServices
from assist_robot.bus_graph import BusGraph
from assist_robot.checkup.arm import ArmCheck
from assist_robot.checkup.findings import LATCHED, Endpoint, Seen, absolute, examine, needs_of
from assist_robot.wiring import wiring_of

DISCOVERY_S = 3.0
SLOW_DISCOVERY_S = (
    7.0  # More, while a topic is missing: a lost greeting may be repeated only after 3 s.
)
_FOR_EVER_NS = 10**18


def survey(node: Node, rover: Rover, listen_s: float, stops: list[int]) -> dict[str, Seen]:
    _spin(node, DISCOVERY_S, stops)
    topics = [absolute(name) for name in (rover.cmd_vel, *(n.topic for n in needs_of(rover)))]
    _spin(node, SLOW_DISCOVERY_S, stops, lambda: all(_ends(node, topic) for topic in topics))
    graph = {name: Seen(_ends(node, name)) for name, _ in node.get_topic_names_and_types()}
    for need in needs_of(rover):
        topic = absolute(need.topic)
        for end in node.get_publishers_info_by_topic(topic)[:1]:
            if end.topic_type in need.types:
                qos = QoSProfile(depth=5, reliability=end.qos_profile.reliability)
                if not need.flows:
                    qos.durability = end.qos_profile.durability
                hear = partial(_hear, graph.setdefault(topic, Seen(_ends(node, topic))))
                node.create_subscription(message_type(end.topic_type), topic, hear, qos)
    if rover.scan_topic and not rover.scan_pose:
        scan = graph.setdefault(absolute(rover.scan_topic), Seen())
        bus = RosBus(node)
        bus.every(0.2, partial(_place, scan, MountReader(bus, rover.scan_topic)))
    _spin(node, listen_s, stops)
    return graph


def _place(scan: Seen, mounts: MountReader) -> None:
    why = "no transform leads from it to base_link" if HAS_TF else "this runtime cannot read tf"
    fault = f"its frame {scan.frame!r} cannot be placed, since {why}; set scan_pose"
    scan.fault = fault if scan.ages_s and not mounts.mount(scan.frame) else ""


def _spin(node: Node, duration_s: float, stops: list[int], done: Callable[[], bool] = bool) -> None:
    until_s = time.monotonic() + duration_s
    while time.monotonic() < until_s and not stops and not done():
        rclpy.spin_once(node, timeout_sec=0.1)


def _ends(node: Node, topic: str) -> list[Endpoint]:
    return [
        *(_endpoint(end, publishes=True) for end in node.get_publishers_info_by_topic(topic)),
        *(_endpoint(end, publishes=False) for end in node.get_subscriptions_info_by_topic(topic)),
    ]


def _endpoint(end: Any, *, publishes: bool) -> Endpoint:
    """rclpy's own check of QoS takes the graph's infinite durations for deadlines."""
    qos = end.qos_profile
    demands = {
        LATCHED: qos.durability == DurabilityPolicy.TRANSIENT_LOCAL,
        "a deadline": 0 < qos.deadline.nanoseconds < _FOR_EVER_NS,
        "a liveliness lease": 0 < qos.liveliness_lease_duration.nanoseconds < _FOR_EVER_NS,
        "manual liveliness": qos.liveliness == LivelinessPolicy.MANUAL_BY_TOPIC,
    }
    policies = tuple(name for name, is_set in demands.items() if is_set)
    return Endpoint(
        node=end.node_name, type_name=end.topic_type, publishes=publishes, policies=policies
    )


def _hear(seen: Seen, message: Any) -> None:
    made_s = 0.0
    if hasattr(message, "header"):
        made_s, seen.frame = stamp_s(message.header.stamp), message.header.frame_id.lstrip("/")
    seen.ages_s.append(time.time() - made_s if made_s else None)
    if hasattr(message, "encoding"):
        layout = message.width, message.height, message.step, message.encoding
        seen.fault = Frame(made_s, *layout, bytes(message.data)).fault


def main(rover_id: str, mission: str, listen_s: str) -> int:
    rover = read_mission(Path(mission)).rover(rover_id) if mission else Rover(id=rover_id)
    with ros_running() as stops:
        node = Node("checkup", enable_rosout=False, start_parameter_services=False)
        arm = ArmCheck(RosBus(node), RosServices(node), rover.arm) if rover.arm else None
        graph = survey(node, rover, float(listen_s), stops)
        miswired = wiring_of(rover, BusGraph(RosBus(node)), absolute).faults()
        findings = [*examine(rover, graph, float(listen_s), miswired)]
        findings += arm.findings() if arm else []
        node.destroy_node()
    print(json.dumps([asdict(finding) for finding in findings]))
    return 130 if stops else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
