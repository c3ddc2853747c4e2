"""Subscriptions that come and go: to the stack's topics, and to a robot's own as it offers them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rclpy.node import Node

from assist_common import topics
from assist_common.mounts import Mount, mount_of
from assist_common.pose import pose_of
from assist_common.records import RoverInfo
from assist_common.ros import wire
from assist_common.ros.mounts import MountReader
from assist_common.ros.reader import Reader, Source, camera_source
from teleop_ui import sensors

CHECK_S = 0.5
POSES = ("geometry_msgs/msg/PoseWithCovarianceStamped", "geometry_msgs/msg/PoseStamped")


@dataclass(frozen=True)
class Laser(Source):
    mount: Mount | None = None  # None: as the robot's transforms have it.


class LaserReader:
    """Gives each scan its place on the robot."""

    def __init__(self, node: Node, laser: Laser, receive: Callable[[Any], object]) -> None:
        self._mounts = mounts = MountReader(node, laser.name)

        def place(scan: sensors.Scan) -> None:
            receive(replace(scan, mount=laser.mount or mounts.mount(scan.frame)))

        self._scans = Reader(node, laser, place)

    def match(self) -> None:
        self._scans.match()

    def close(self) -> None:
        self._scans.close()
        self._mounts.close()


def camera(info: RoverInfo, number: int) -> Source:
    compressed = info.camera_types[number : number + 1] == (topics.COMPRESSED_CAMERA.type_name,)
    return camera_source(info.camera_topics[number], compressed=compressed)


def odometry(info: RoverInfo) -> Source:
    return Source(info.odom_topic, (topics.ODOM.type_name,), pose_of)


def fixes(info: RoverInfo) -> Source:
    return Source(info.pose_topic, POSES, sensors.fix_of, whole=True, latched=True)


def grid(info: RoverInfo) -> Source:
    kind = ("nav_msgs/msg/OccupancyGrid",)
    return Source(info.map_topic, kind, sensors.map_of, whole=True, latched=True)


def instruments(info: RoverInfo) -> Iterator[Source]:
    """What an operator is shown besides the cameras and the odometry."""
    yield fixes(info)
    yield grid(info)
    if info.scan_topic:
        mount = mount_of(info.scan_pose) if info.scan_pose else None
        yield Laser(info.scan_topic, ("sensor_msgs/msg/LaserScan",), sensors.scan_of, mount=mount)
    kind = ("sensor_msgs/msg/BatteryState",)
    yield Source(info.battery_topic, kind, sensors.battery_of)


class Readers:
    """Keeps up the subscriptions that are wanted now. `receive` gets the news and its owner."""

    def __init__(
        self, node: Node, receive: Callable[[Any, Any], object], group: Any = None
    ) -> None:
        self._node, self._receive, self._group = node, receive, group
        self._readers: dict[tuple[Source, Hashable], Reader | LaserReader] = {}
        self._subscriptions: dict[tuple[topics.Topic[Any], Hashable], Any] = {}
        wire.every(node, CHECK_S, self._match)

    def follow(self, wanted: Iterable[tuple[Source | topics.Topic[Any], Hashable]]) -> None:
        keys = dict.fromkeys(wanted)
        for gone in self._readers.keys() - keys.keys():
            self._readers.pop(gone).close()
        for left in self._subscriptions.keys() - keys.keys():
            self._node.destroy_subscription(self._subscriptions.pop(left))
        for what, owner in keys:
            receive = partial(self._pass, owner)
            if isinstance(what, Source):
                if (what, owner) not in self._readers:
                    self._readers[what, owner] = self._open(what, receive)
            elif (what, owner) not in self._subscriptions:
                self._subscriptions[what, owner] = wire.subscribe(self._node, what, receive)

    def _open(self, source: Source, receive: Callable[[Any], object]) -> Reader | LaserReader:
        if isinstance(source, Laser):
            return LaserReader(self._node, source, receive)
        return Reader(self._node, source, receive, self._group)

    def _pass(self, owner: Hashable, news: Any) -> None:
        self._receive(news, owner)

    def _match(self) -> None:
        for reader in self._readers.values():
            reader.match()
