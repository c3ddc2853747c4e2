"""Finds the ways in which a robot's velocity topics could let it move past its router."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from assist_common import robot_topics
from assist_common.mission.arm import Arm
from assist_common.mission.team import Rover

_ROUTER = "control_router"
_OBSERVERS = ("recorder", "rosbag2_recorder", "checkup", "_ros2cli", "foxglove", "rosbridge", "rqt")


class Graph(Protocol):
    """Nodes and topics go by their full names. A node is listed once for each of its endpoints."""

    def publishers(self, topic: str) -> list[str]: ...

    def listeners(self, topic: str) -> list[str]: ...

    def velocities(self, node: str) -> list[str]:
        """The Twist and TwistStamped topics that a node publishes."""


@dataclass(frozen=True, kw_only=True)
class Wiring:
    """A node that hears one velocity and publishes another is taken to pass it on.

    The exception is the publisher of the odometry: that is the base, where a velocity ends.
    """

    graph: Graph
    cmd_vel: str
    autonomy: str  # Empty if the router takes no plain velocity.
    odom: str

    def faults(self) -> list[str]:
        if self.loop:
            return [f"a velocity can circle for ever, through {' > '.join(self.loop)}"]
        return [*self._intruders(), *self._bypasses(), *self._sharers()]

    @cached_property
    def loop(self) -> list[str]:
        """The topics and nodes of a loop, through the router or beside it. Empty if none."""
        if self.autonomy in self._chain:
            return [*self._chain[self.autonomy], "the router", self.cmd_vel]
        for topic in self._chain | self._beside:
            for node in self._listeners(topic):
                for output in self._outputs(node):
                    if back := self._routes(output).get(topic):
                        return [topic, node, *back]
        return []

    @cached_property
    def _chain(self) -> dict[str, list[str]]:
        return self._routes(self.cmd_vel)

    @cached_property
    def _links(self) -> set[str]:
        return {node for topic in self._chain for node in self._listeners(topic)}

    @cached_property
    def _beside(self) -> dict[str, list[str]]:
        return self._routes(self.autonomy) if self.autonomy else {}

    def _listeners(self, topic: str) -> list[str]:
        return [n for n in self.graph.listeners(topic) if not is_ours(n)]

    def _outputs(self, node: str) -> list[str]:
        return [] if node in self.graph.publishers(self.odom) else self.graph.velocities(node)

    def _routes(self, start: str) -> dict[str, list[str]]:
        """For each topic that `start` reaches with no router, the topics and nodes on the way."""
        routes, topics = {start: [start]}, [start]
        for topic in topics:
            for node in self._listeners(topic):
                for output in self._outputs(node):
                    if output not in routes:
                        routes[output] = [*routes[topic], node, output]
                        topics.append(output)
        return routes

    def _intruders(self) -> Iterator[str]:
        """Only one router may publish its topic, and only the chain the topics that follow."""
        for topic in self._chain:
            nodes = self.graph.publishers(topic)
            if topic == self.cmd_vel:
                routers = [node for node in nodes if _is(node, _ROUTER)]
                others = routers[1:] + [node for node in nodes if node not in routers]
            else:
                others = [node for node in nodes if node not in self._links]
            if others:
                yield f"{_names(others)} also publishes {topic}, so a stop may not hold"

    def _bypasses(self) -> Iterator[str]:
        """With no listener to the router, whoever hears autonomy is probably the base."""
        for topic in self._beside:
            nodes = [n for n in self._listeners(topic) if n in self._links or not self._links]
            if nodes and topic not in self._chain:
                yield f"{_names(nodes)} hears {topic} past the router, so a stop may not hold"

    def _sharers(self) -> Iterator[str]:
        for topic in filter(None, (self.autonomy, *self._chain)):
            routers = [node for node in self.graph.listeners(topic) if _is(node, _ROUTER)]
            if routers[1:] if topic == self.autonomy else routers:
                yield f"another robot's router also listens to {topic}, so both robots would move"


def wiring_of(rover: Rover, graph: Graph, full_name: Callable[[str], str]) -> Wiring:
    """It keeps what it has found, so make a new one for each look."""
    return Wiring(
        graph=graph,
        cmd_vel=full_name(rover.cmd_vel),
        autonomy=full_name(rover.autonomy_topic) if rover.autonomy_topic else "",
        odom=full_name(robot_topics.odom(rover).name),
    )


def arm_wiring_of(arm: Arm, graph: Graph, full_name: Callable[[str], str]) -> Wiring:
    """An arm's twists end at whoever publishes its joint states, if not before."""
    return Wiring(
        graph=graph,
        cmd_vel=full_name(arm.twist_topic),
        autonomy=full_name(arm.autonomy_topic) if arm.autonomy_topic else "",
        odom=full_name(arm.joint_states_topic),
    )


def is_ours(node: str) -> bool:
    """Whether it is a router, or only looks on."""
    return _is(node, _ROUTER, *_OBSERVERS)


def _is(node: str, *kinds: str) -> bool:
    return node.rpartition("/")[2].startswith(kinds)


def _names(nodes: list[str]) -> str:
    return f"{', '.join(sorted(set(nodes))):.200}"
