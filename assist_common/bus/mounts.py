"""Places a sensor by its robot's tf topics."""

from importlib.util import find_spec
from pathlib import PurePosixPath

from assist_common.bus.base import Bus
from assist_common.mounts import Frames, Mount
from assist_common.topics import Delivery, Topic

HAS_TF = find_spec("tf2_msgs") is not None  # The private runtime has none.


class MountReader:
    """Robots in namespaces often have a tf each, with the same frames, so the nearest counts.

    A fleet's `tf` is busy, and is read only while `tf_static` does not place the sensor.
    """

    def __init__(self, bus: Bus, sensor_topic: str) -> None:
        self._spaces = list(PurePosixPath(bus.resolve(sensor_topic)).parents)
        self._static, self._moving = bus.branch(), bus.branch()
        self._fixed = [Frames() for _ in self._spaces]
        self._all = [Frames() for _ in self._spaces]
        self._follows_moving = False
        for trees in (self._fixed, self._all):
            self._subscribe(self._static, "tf_static", Delivery.HISTORY, trees)

    def mount(self, frame: str) -> Mount | None:
        if mount := _first_mount(self._fixed, frame):
            self._moving.close()
        elif not self._follows_moving:
            self._subscribe(self._moving, "tf", Delivery.LOSSY, self._all)
        self._follows_moving = mount is None
        return mount or _first_mount(self._all, frame)

    def close(self) -> None:
        self._static.close()
        self._moving.close()

    def _subscribe(self, to: Bus, name: str, how: Delivery, trees: list[Frames]) -> None:
        if HAS_TF:
            for space, tree in zip(self._spaces, trees, strict=True):
                to.subscribe(Topic(str(space / name), "tf2_msgs/msg/TFMessage", how), tree.hear)


def _first_mount(trees: list[Frames], frame: str) -> Mount | None:
    return next(filter(None, (tree.mount(frame) for tree in trees)), None)
