"""Each robot's topics and limits, as the selector announces them."""

from assist_common import topics
from assist_common.records import Fleet, RoverInfo


class Robots:
    def __init__(self, fleet: Fleet | None = None) -> None:
        self._known = {info.id: info for info in fleet.rovers} if fleet else {}

    def __getitem__(self, rover: str) -> RoverInfo:
        """A run or a bag from before Fleet has only the fixed names."""
        return self._known.get(rover) or RoverInfo(
            id=rover,
            simulated=True,
            odom_topic=topics.ODOM.of(rover).name,
            camera_topics=(topics.CAMERA.of(rover).name,),
            camera_names=("camera",),
            camera_types=(topics.CAMERA.type_name,),
        )
