"""One camera of a robot."""

from dataclasses import dataclass
from typing import Annotated

from assist_common.mission.sources import TopicName
from assist_common.settings import Range, Text


@dataclass(frozen=True, kw_only=True)
class Camera:
    topic: TopicName
    name: Text = ""
    compressed: bool | None = None  # None: whether the topic's name ends in /compressed.
    pose: Annotated[tuple[float, ...], Range(6, 6)] | None = None  # None takes it from tf.
    fov_rad: Annotated[float, Range(0.05, 3)] | None = None  # None takes it from camera_info.

    @property
    def is_compressed(self) -> bool:
        return self.topic.endswith("/compressed") if self.compressed is None else self.compressed
