"""Who publishes and hears what, as ROS has discovered it."""

from typing import Any

from rclpy.node import Node, NodeNameNonExistentError

from assist_common import topics

_TWISTS = {topics.CMD_VEL.type_name, topics.CMD_VEL_STAMPED.type_name}


class LiveGraph:
    def __init__(self, node: Node) -> None:
        self._node = node

    def publishers(self, topic: str) -> list[str]:
        return [_full_name(end) for end in self._node.get_publishers_info_by_topic(topic)]

    def listeners(self, topic: str) -> list[str]:
        return [_full_name(end) for end in self._node.get_subscriptions_info_by_topic(topic)]

    def velocities(self, node: str) -> list[str]:
        namespace, _, name = node.rpartition("/")
        try:
            found = self._node.get_publisher_names_and_types_by_node(name, namespace or "/")
        except NodeNameNonExistentError:  # It has just left, or its name has not arrived yet.
            return []
        return [topic for topic, types in found if _TWISTS.intersection(types)]


def _full_name(end: Any) -> str:
    return "/".join(["", *filter(None, end.node_namespace.split("/")), end.node_name])
