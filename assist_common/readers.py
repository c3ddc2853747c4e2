"""Subscriptions that come and go: to the stack's topics, and to a robot's own as it offers them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from assist_common import sensors, topics
from assist_common.bus.base import Bus
from assist_common.bus.mounts import MountReader
from assist_common.bus.reader import Reader, Source, camera_source
from assist_common.mounts import Mount, mount_of
from assist_common.records import RoverInfo

POSES = ("geometry_msgs/msg/PoseWithCovarianceStamped", "geometry_msgs/msg/PoseStamped")


@dataclass(frozen=True)
class Laser(Source):
    mount: Mount | None = None  # None: as the robot's transforms have it.


class LaserReader:
    """Gives each scan its place on the robot."""

    def __init__(
        self, bus: Bus, laser: Laser, receive: Callable[[Any], object], every_s: float = 0
    ) -> None:
        self._mounts = mounts = MountReader(bus, laser.name)

        def place(scan: sensors.Scan) -> None:
            receive(replace(scan, mount=laser.mount or mounts.mount(scan.frame)))

        self._scans = Reader(bus, laser, place, every_s)

    def close(self) -> None:
        self._scans.close()
        self._mounts.close()


def camera(info: RoverInfo, number: int) -> Source:
    compressed = info.camera_types[number : number + 1] == (topics.COMPRESSED_CAMERA.type_name,)
    kind = topics.COMPRESSED_CAMERA if compressed else topics.CAMERA
    return camera_source(replace(kind, name=info.camera_topics[number]))


def odometry(info: RoverInfo) -> Source:
    return Source(info.odom_topic, (topics.ODOM.type_name,), topics.ODOM.read)


def fixes(info: RoverInfo) -> Source:
    return Source(info.pose_topic, POSES, sensors.fix_of, whole=True, latched=True)


def geo_fixes(info: RoverInfo) -> Source:
    return Source(info.fix_topic, ("sensor_msgs/msg/NavSatFix",), sensors.geo_fix_of)


def grid(info: RoverInfo) -> Source:
    kind = ("nav_msgs/msg/OccupancyGrid",)
    return Source(info.map_topic, kind, sensors.map_of, whole=True, latched=True)


def laser(info: RoverInfo) -> Laser:
    mount = mount_of(info.scan_pose) if info.scan_pose else None
    return Laser(info.scan_topic, ("sensor_msgs/msg/LaserScan",), sensors.scan_of, mount=mount)


def battery(info: RoverInfo) -> Source:
    return Source(info.battery_topic, ("sensor_msgs/msg/BatteryState",), sensors.battery_of)


def instruments(info: RoverInfo) -> Iterator[Source]:
    """What an operator is shown besides the cameras and the odometry."""
    yield fixes(info)
    yield geo_fixes(info)
    yield grid(info)
    if info.scan_topic:
        yield laser(info)
    yield battery(info)


class Readers:
    """Keeps up the subscriptions that are wanted now. `receive` gets the news and its owner."""

    def __init__(self, bus: Bus, receive: Callable[[Any, Any], object], every_s: float = 0) -> None:
        self._bus, self._receive, self._every_s = bus, receive, every_s
        self._readers: dict[
            tuple[Source | topics.Topic[Any], Hashable], Reader | LaserReader | Bus
        ] = {}

    def follow(self, wanted: Iterable[tuple[Source | topics.Topic[Any], Hashable]]) -> None:
        keys = dict.fromkeys(wanted)
        for gone in self._readers.keys() - keys.keys():
            self._readers.pop(gone).close()
        for what, owner in keys:
            if (what, owner) not in self._readers:
                self._readers[what, owner] = self._open(what, partial(self._pass, owner))

    def _open(
        self, what: Source | topics.Topic[Any], receive: Callable[[Any], object]
    ) -> Reader | LaserReader | Bus:
        if isinstance(what, Laser):
            return LaserReader(self._bus, what, receive, self._every_s)
        if isinstance(what, Source):
            return Reader(self._bus, what, receive, self._every_s)
        (branch := self._bus.branch()).subscribe(what, receive)
        return branch

    def _pass(self, owner: Hashable, news: Any) -> None:
        self._receive(news, owner)
