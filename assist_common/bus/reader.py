"""A subscription to one of a robot's own topics, as the robot offers it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from assist_common.bus.base import Bus
from assist_common.topics import Delivery, Topic

MATCH_S = 0.5


@dataclass(frozen=True)
class Source:
    """One of a robot's topics. Of several types, the one that is published is read."""

    name: str
    type_names: tuple[str, ...]
    convert: Callable[[Any], Any]
    whole: bool = False  # Large or rare, so it is read reliably if it can be.
    latched: bool = False  # Its last message is wanted, however old.


def camera_source(topic: Topic[Any]) -> Source:
    return Source(topic.name, (topic.type_name,), topic.read, whole=True)


class Reader:
    """A best-effort reader loses most large messages, and a reliable one hears no best-effort
    driver. A latched map reaches only a durable reader, which hears no other kind of publisher.

    So the reader matches the publishers that it finds, and changes when they do.
    """

    def __init__(
        self, bus: Bus, source: Source, hear: Callable[[Any], object], every_s: float = 0
    ) -> None:
        self._source, self._hear, self._every_s = source, hear, every_s
        self._matching, self._reading = bus.branch(), bus.branch()
        self._topic: Topic[Any] | None = None
        if source.name:
            self._match()
            if source.whole or len(source.type_names) > 1:
                self._matching.every(MATCH_S, self._match)

    def close(self) -> None:
        self._matching.close()
        self._reading.close()

    def _match(self) -> None:
        source = self._source
        ends = self._matching.publishers(source.name)
        found = [end for end in ends if end.type_name in source.type_names]
        if not found and (self._topic or len(source.type_names) > 1):
            return
        delivery = Delivery.STREAM
        if source.whole and found and all(end.reliable for end in found):
            latched = source.latched and all(end.latched for end in found)
            delivery = Delivery.STATE if latched else Delivery.WHOLE
        kind = min((end.type_name for end in found), default=source.type_names[0])
        if self._topic != (topic := Topic(source.name, kind, delivery, source.convert)):
            self._reading.close()
            self._topic = None
            with suppress(RuntimeError):  # The process holds the topic under another type, for now.
                self._reading.subscribe(topic, self._hear, self._every_s)
                self._topic = topic
