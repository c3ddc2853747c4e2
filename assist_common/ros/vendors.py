"""Topics cross between the makes of DDS, but services and actions do not, and nothing says so."""

from rclpy.node import Node

_VENDORS = {b"\x01\x0f": "Fast DDS", b"\x01\x10": "Cyclone DDS"}  # As their identifiers begin.


def unserved_clients(node: Node, action: str) -> str:
    """Why a client of the action that this node serves cannot be answered; empty if all can."""
    feedback = node.resolve_topic_name(f"{action}/_action/feedback")
    servers = node.get_publishers_info_by_topic(feedback)
    ours = {bytes(end.endpoint_gid[:2]) for end in servers}
    for end in node.get_subscriptions_info_by_topic(feedback):
        theirs = bytes(end.endpoint_gid[:2])
        if theirs in _VENDORS and theirs not in ours and ours & _VENDORS.keys():
            return (
                f"a client of {action} uses {_VENDORS[theirs]}, and its server another DDS, so no "
                "goal can pass; source ros.env before you start that node, or run assist agent on "
                "the robot, in the robot's own ROS"
            )
    return ""
