"""Finds the ways in which a robot's velocity topics could let it move past its router."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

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
        chain = self._routes(self.cmd_vel)
        beside = self._routes(self.autonomy) if self.autonomy else {}
        if loop := self._loop(chain, beside):
            return [f"a velocity can circle for ever, through {' > '.join(loop)}"]
        return [*self._intruders(chain), *self._bypasses(chain, beside), *self._sharers(chain)]

    def _listeners(self, topic: str) -> list[str]:
        return [n for n in self.graph.listeners(topic) if not _is(n, _ROUTER, *_OBSERVERS)]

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

    def _loop(self, chain: dict[str, list[str]], beside: dict[str, list[str]]) -> list[str]:
        if self.autonomy in chain:
            return [*chain[self.autonomy], "the router", self.cmd_vel]
        for topic in chain | beside:
            for node in self._listeners(topic):
                for output in self._outputs(node):
                    if back := self._routes(output).get(topic):
                        return [topic, node, *back]
        return []

    def _intruders(self, chain: dict[str, list[str]]) -> Iterator[str]:
        """Only the router may publish its topic, and only the chain the topics that follow."""
        links = {node for topic in chain for node in self._listeners(topic)}
        for topic in chain:
            others = [node for node in self.graph.publishers(topic) if node not in links]
            if topic == self.cmd_vel:
                others = sorted(self.graph.publishers(topic), key=lambda n: not _is(n, _ROUTER))
                others = others[1:] if others and _is(others[0], _ROUTER) else others
            if others:
                yield f"{_names(others)} also publishes {topic}, so a stop may not hold"

    def _bypasses(self, chain: dict[str, list[str]], beside: dict[str, list[str]]) -> Iterator[str]:
        """With no listener to the router, whoever hears autonomy is probably the base."""
        links = {node for topic in chain for node in self._listeners(topic)}
        for topic in beside:
            nodes = [node for node in self._listeners(topic) if node in links or not links]
            if nodes and topic not in chain:
                yield f"{_names(nodes)} hears {topic} past the router, so a stop may not hold"

    def _sharers(self, chain: dict[str, list[str]]) -> Iterator[str]:
        for topic in filter(None, (self.autonomy, *chain)):
            routers = [node for node in self.graph.listeners(topic) if _is(node, _ROUTER)]
            if routers[1:] if topic == self.autonomy else routers:
                yield f"another robot's router also listens to {topic}, so both robots would move"


def _is(node: str, *kinds: str) -> bool:
    return node.rpartition("/")[2].startswith(kinds)


def _names(nodes: list[str]) -> str:
    return f"{', '.join(sorted(set(nodes))):.200}"
