"""The wire where there is no ROS: records from the bus, in the bytes that ROS would have sent."""

import time
from collections.abc import Collection, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from assist_common.bus.base import Bus
from assist_common.bus.part import Host
from assist_common.bus.wire import Heard, Wire
from assist_common.standard import Fields
from assist_common.topics import Topic
from assist_data.bag import codec
from assist_data.thinning import Thinning

_DTYPES = {"byte": "uint8", "char": "uint8"}


def wire_of(host: Host) -> Wire:
    return host.wire or RecordWire(host.bus)


class RecordWire:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._thinning = Thinning(bus.steady_s)
        self._taps: dict[Topic[Any], Bus] = {}
        self._heard: list[tuple[Topic[Any], int, Any]] = []
        self._frames: dict[Topic[Any], tuple[int, Any]] = {}

    def follow(self, topics: Collection[Topic[Any]], cameras: Collection[Topic[Any]]) -> None:
        wanted = dict.fromkeys(topics, self._hear) | dict.fromkeys(cameras, self._see)
        for topic in self._taps.keys() - wanted.keys():
            self._taps.pop(topic).close()
            self._frames.pop(topic, None)
        for topic, hear in wanted.items():
            if topic not in self._taps:
                self._taps[topic] = self._bus.branch()
                self._taps[topic].subscribe(topic, partial(hear, topic))

    def take(self) -> Iterator[Heard]:
        heard, self._heard = self._heard, []
        return (self._written(*each) for each in heard)

    def latest(self, camera: Topic[Any]) -> Heard | None:
        frame = self._frames.pop(camera, None)
        return self._written(camera, *frame) if frame else None

    def unpack(self, type_name: str, data: bytes) -> Any | None:
        return codec.unpack(data, type_name, [codec.typestore()])

    def pack(self, type_name: str, fields: Fields) -> bytes:
        return bytes(codec.typestore().serialize_cdr(_message(type_name, fields), type_name))

    def definition(self, type_name: str) -> str:
        return _definition(type_name)

    def _hear(self, topic: Topic[Any], record: object) -> None:
        if self._thinning.keeps(topic, record):
            self._heard.append((topic, time.time_ns(), record))

    def _see(self, camera: Topic[Any], frame: object) -> None:
        self._frames[camera] = time.time_ns(), frame

    def _written(self, topic: Topic[Any], time_ns: int, record: object) -> Heard:
        if topic.fields:
            return Heard(topic, time_ns, self.pack(topic.type_name, topic.fields(record)))
        return Heard(topic, time_ns, codec.encode(record))


@cache
def _definition(type_name: str) -> str:
    return str(codec.typestore().generate_msgdef(type_name, ros_version=2)[0])


def _message(type_name: str, fields: Fields) -> Any:
    """rosbags's messages have no defaults, so what `fields` lacks is made empty here."""
    store = codec.typestore()
    values = {name: _value(kind, fields.get(name)) for name, kind in store.fielddefs[type_name][1]}
    if type_name == "geometry_msgs/msg/Quaternion" and not fields:
        values["w"] = 1.0
    return store.types[type_name](**values)


def _value(kind: tuple[Any, Any], given: Any) -> Any:
    node, detail = kind
    if node.name == "NAME":
        return _message(detail, given or {})
    if node.name == "BASE":
        if isinstance(given, bytes):  # As rclpy wants a byte.
            return given[0]
        return given or ("" if detail[0] == "string" else 0)
    item, count = detail
    items = [None] * count if given is None and node.name == "ARRAY" else given
    if item[0].name == "NAME" or item[1][0] == "string":
        return [_value(item, each) for each in items or ()]
    dtype = _DTYPES.get(item[1][0], item[1][0])
    if isinstance(given, bytes):
        return np.frombuffer(given, dtype)
    return np.zeros(len(items or ()), dtype) if given is None else np.asarray(given, dtype)
