"""What one file of a bag gives, whatever its storage."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class StoredTopic:
    name: str
    type_name: str
    definition: str  # In the `ros2msg` encoding. Empty if the file has none, as Humble's have not.
    offered_qos: str

    @property
    def latched(self) -> bool:
        return bool(re.search(r"durability: (1|transient_local)\b", self.offered_qos))


@dataclass(frozen=True, slots=True)
class Stored:
    """A message. Each topic that a file declares also comes once with no `data`."""

    topic: StoredTopic
    time_ns: int = 0
    data: bytes | None = None


class DamageError(Exception):
    """Raised once all that can be read of a file has been. The text follows the file's name."""

    def __init__(self, text: str = "is cut short or damaged: its tail is lost.") -> None:
        super().__init__(text)
