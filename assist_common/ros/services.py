"""Services on a ROS node."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from rclpy.node import Node, NodeNameNonExistentError

from assist_common.standard import Fields

Hear = Callable[[Any], object]


class RosServices:
    """`deliver` takes each response to the thread that made the call."""

    def __init__(
        self, node: Node, deliver: Callable[[Hear, Any], object] = lambda hear, news: hear(news)
    ) -> None:
        self._node, self._deliver = node, deliver
        self._clients: dict[tuple[str, str], Any] = {}
        self._pending: dict[Any, Any] = {}

    def offered_by(self, node: str) -> dict[str, list[str]]:
        namespace, _, name = node.rpartition("/")
        try:
            return dict(self._node.get_service_names_and_types_by_node(name, namespace or "/"))
        except NodeNameNonExistentError:  # It has just left, or its name has not arrived yet.
            return {}

    def fault(self, name: str, type_name: str) -> str:
        if (kind := _service_type(type_name)) is None:
            return f"this ROS lacks {type_name}; install it, or run `assist agent` on the robot"
        if (name, type_name) not in self._clients:
            self._clients[name, type_name] = self._node.create_client(kind, name)
        return "" if self._clients[name, type_name].service_is_ready() else f"nothing serves {name}"

    def call(self, name: str, type_name: str, fields: Fields, hear: Hear) -> None:
        client = self._clients[name, type_name]
        if (earlier := self._pending.get(client)) is not None and not earlier.done():
            client.remove_pending_request(earlier)
        future = client.call_async(_filled(client.srv_type.Request(), fields))
        future.add_done_callback(lambda done: self._deliver(hear, done.result()))
        self._pending[client] = future


def _filled(message: Any, fields: Fields) -> Any:
    for name, value in fields.items():
        if isinstance(value, dict):
            _filled(getattr(message, name), value)
        else:
            setattr(message, name, value)
    return message


@cache
def _service_type(type_name: str) -> Any | None:
    """Of a service such as `std_srvs/srv/Trigger`, or of an action's goals."""
    package, kind, name = type_name.split("/")
    try:
        found = getattr(import_module(f"{package}.{kind}"), name)
    except (ImportError, AttributeError):
        return None
    return found.Impl.SendGoalService if kind == "action" else found
