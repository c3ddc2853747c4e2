"""Each robot's topics and limits, as the selector announces them."""

from dataclasses import dataclass
from functools import cached_property

from assist_common import topics
from assist_common.records import RoverInfo


@dataclass(frozen=True)
class Robots:
    announced: tuple[RoverInfo, ...] = ()

    @cached_property
    def _by_id(self) -> dict[str, RoverInfo]:
        return {info.id: info for info in self.announced}

    def __getitem__(self, rover: str) -> RoverInfo:
        """One that is not announced, as in the first release's bags, has the Mars rover's names."""
        return self._by_id.get(rover) or RoverInfo(
            id=rover,
            simulated=True,
            odom_topic=topics.ODOM.of(rover).name,
            camera_topics=(topics.CAMERA.of(rover).name,),
            camera_names=("camera",),
            camera_types=(topics.CAMERA.type_name,),
        )
