"""Topics as the bytes that ROS sends, which is how a bag stores them."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, Protocol

from assist_common.standard import Fields
from assist_common.topics import Topic


class Heard(NamedTuple):
    topic: Topic[Any]
    time_ns: int
    data: bytes


class Wire(Protocol):
    def follow(self, topics: Collection[Topic[Any]], cameras: Collection[Topic[Any]]) -> None:
        """Hear just these from now on. A topic that stays loses none of its messages."""

    def take(self) -> Iterator[Heard]:
        """All that came on the topics since the last call."""

    def latest(self, camera: Topic[Any]) -> Heard | None:
        """Its newest frame, once."""

    def unpack(self, type_name: str, data: bytes) -> Any | None:
        """The message, or None if the bytes are not one."""

    def pack(self, type_name: str, fields: Fields) -> bytes: ...

    def definition(self, type_name: str) -> str:
        """In the `ros2msg` encoding."""
