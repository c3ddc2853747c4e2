"""Who publishes and hears a robot's velocities, as the bus has discovered it."""

from assist_common import topics
from assist_common.bus.base import Bus

TWISTS = (topics.CMD_VEL.type_name, topics.CMD_VEL_STAMPED.type_name)


class BusGraph:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    def publishers(self, topic: str) -> list[str]:
        return [end.node for end in self._bus.publishers(topic)]

    def listeners(self, topic: str) -> list[str]:
        return [end.node for end in self._bus.listeners(topic)]

    def velocities(self, node: str) -> list[str]:
        found = self._bus.published_by(node)
        return [topic for topic, types in found.items() if set(types) & set(TWISTS)]
