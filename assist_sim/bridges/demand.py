"""Topics that cost nothing while nobody reads them."""

import array
from collections.abc import Callable, Sequence
from typing import Any

from sensor_msgs.msg import CompressedImage

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.standard import frame_of
from assist_data.bag.video import to_jpeg

_LOOK_S = 0.5


def on_demand(
    bus: Bus, wanted: Callable[[], bool], start: Callable[[], Callable[[], object]]
) -> None:
    """Call `start` when the work comes to be wanted, and what it returns when it no longer is."""
    stops: list[Callable[[], object]] = []

    def look() -> None:
        if wanted() == bool(stops):
            return
        if stops:
            stops.pop()()
        else:
            stops.append(start())

    bus.every(_LOOK_S, look)


def is_read(bus: Bus, wanted: Sequence[topics.Topic[Any]]) -> bool:
    return any(bus.listeners(topic.name) for topic in wanted)


def compressed(image: Any) -> Any:
    """A sensor_msgs/Image as JPEG."""
    data = array.array("B", to_jpeg(frame_of(image)))
    return CompressedImage(header=image.header, format="jpeg", data=data)
