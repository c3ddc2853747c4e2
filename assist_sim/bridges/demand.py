"""Topics that cost nothing while nobody reads them."""

import array
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage

from assist_common import topics
from assist_common.frame import Frame
from assist_common.ros import wire
from assist_data.bag.video import to_jpeg

_LOOK_S = 0.5


def on_demand(
    node: Node, wanted: Callable[[], bool], start: Callable[[], Callable[[], object]]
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

    wire.every(node, _LOOK_S, look)


def is_read(node: Node, wanted: Sequence[topics.Topic[Any]]) -> bool:
    return any(node.count_subscribers(node.resolve_topic_name(topic.name)) for topic in wanted)


def compressed(image: Any) -> Any:
    """A sensor_msgs/Image as JPEG."""
    frame = Frame(0.0, image.width, image.height, image.step, image.encoding, bytes(image.data))
    return CompressedImage(
        header=image.header, format="jpeg", data=array.array("B", to_jpeg(frame))
    )
