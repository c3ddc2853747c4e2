"""Every topic that crosses the link, and how. To carry another, add a line.

`{}` stands for the robot's id. Of a shared topic, a robot is sent only the records that name it.
The board and the stops go down too, cut to what concerns the robot.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from assist_common import readers, sensors, topics
from assist_common.bus.reader import Source
from assist_common.link import readings
from assist_common.pose import Pose
from assist_common.records import RoverInfo
from assist_common.standard import Diagnostics, Velocity
from assist_common.topics import Topic


class Care(Enum):
    PULSE = auto()  # Sent when it changes. The gateway repeats it for as long as the link is up.
    STATE = auto()  # Sent when it changes, and at each new connection.
    KEPT = auto()  # Kept until the selector has had it, through any outage.
    LIVE = auto()  # Dropped if the link is down, or has held it up.
    TOLD = auto()  # Dropped if the link is down, since it can be asked for again.
    VIDEO = auto()  # On the second connection.


@dataclass(frozen=True, eq=False)
class Crossing:
    topic: Topic[Any]
    care: Care
    programs: bool = False  # The robot's own programs send or hear it, on its ROS graph.
    large: bool = False
    record: type[Any] | None = None  # If the topic has none of assist_msgs.

    @property
    def kind(self) -> type[Any]:
        return self.record or self.topic.record or object

    @property
    def shared(self) -> bool:
        return "{}" not in self.topic.name


@dataclass(frozen=True, eq=False)
class Sense:
    """One of the robot's own topics, which `key` of its entry names.

    It is sent once in `busy_s` while the robot has a request, and else once in `idle_s`, if it has
    changed. One with no `idle_s` is then sent only `on_demand`, while somebody listens.
    """

    key: str
    topic: Topic[Any]
    record: type[Any]
    source: Callable[[RoverInfo], Source]
    busy_s: float
    idle_s: float = math.inf
    on_demand: bool = False


SENSES = (
    Sense("odom_topic", topics.ODOM, Pose, readers.odometry, 0.045, 1.0),
    Sense("pose_topic", readings.POSE, sensors.Fix, readers.fixes, 0.2, 1.0),
    Sense("fix_topic", readings.GEO_FIX, sensors.GeoFix, readers.geo_fixes, 1.0, 2.0),
    Sense("battery_topic", readings.BATTERY, sensors.Battery, readers.battery, 2.0, 2.0),
    Sense("scan_topic", readings.SCAN, sensors.Scan, readers.laser, 0.2),
    Sense("map_topic", readings.MAP, sensors.Backdrop, readers.grid, 5.0, on_demand=True),
)
_UP = (
    Crossing(topics.SAFETY, Care.PULSE),
    Crossing(topics.CONTROL, Care.PULSE),
    Crossing(topics.DIAGNOSTICS, Care.PULSE, record=Diagnostics),
    Crossing(topics.SHAPE, Care.STATE),
    Crossing(topics.ARM_STATE, Care.STATE),
    Crossing(topics.PATHS, Care.TOLD),
    Crossing(topics.REQUESTS, Care.KEPT, programs=True, large=True),
    Crossing(topics.SCORES, Care.KEPT, programs=True),
    Crossing(topics.RELEASE, Care.LIVE, programs=True),
    Crossing(topics.CMD_VEL, Care.LIVE, record=Velocity),
    Crossing(topics.TRACE, Care.TOLD, large=True),
    Crossing(topics.VIDEO, Care.VIDEO),
    *(Crossing(s.topic, Care.TOLD, large=s.on_demand, record=s.record) for s in SENSES),
)
_DOWN = (
    Crossing(topics.OPERATOR_COMMAND, Care.LIVE),
    Crossing(topics.LOOKS, Care.TOLD),
    Crossing(topics.TO_AVOID, Care.TOLD, programs=True),
    Crossing(topics.OUTCOMES, Care.TOLD, programs=True),
    Crossing(topics.RESPONSES, Care.TOLD, programs=True),
    Crossing(topics.REFUSALS, Care.TOLD, programs=True),
)
UP = {each.topic.name: each for each in _UP}
DOWN = {each.topic.name: each for each in _DOWN}
