"""ROS's message classes, by name."""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def message_type(type_name: str) -> Any:
    """The class of a type such as `nav_msgs/msg/Odometry`."""
    package, _, name = type_name.split("/")
    return getattr(import_module(f"{package}.msg"), name)
