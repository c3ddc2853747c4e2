"""A simulated rover's cameras, and their topics."""

from dataclasses import dataclass, replace
from typing import Any

from assist_common import topics
from assist_common.topics import Topic
from assist_sim.world.arm_design import CAMERA_FOV_RAD
from assist_tasks.chassis import CHASSIS


@dataclass(frozen=True)
class CameraTopics:
    rover: str
    name: str  # The sensor's, in the model.
    fov_rad: float

    @property
    def source(self) -> str:
        """Jetty's topic."""
        return f"/{self.rover}/{self.name}"

    @property
    def frame(self) -> str:
        return f"{self.rover}/{self.name}_optical_frame"

    @property
    def image(self) -> Topic[Any]:
        return self._like(topics.CAMERA)

    @property
    def info(self) -> Topic[Any]:
        return self._like(topics.CAMERA_INFO)

    @property
    def jpeg(self) -> Topic[Any]:
        return self._like(topics.JPEG)

    def _like(self, topic: Topic[Any]) -> Topic[Any]:
        return replace(topic, name=topic.name.replace("/camera/", f"/{self.name}/")).of(self.rover)


def mast_camera(rover: str) -> CameraTopics:
    return CameraTopics(rover, "camera", CHASSIS.camera_fov_rad)


def wrist_camera(rover: str) -> CameraTopics:
    return CameraTopics(rover, "wrist_camera", CAMERA_FOV_RAD)
