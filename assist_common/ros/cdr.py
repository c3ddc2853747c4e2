"""A message's bytes, with nothing in them but the message.

rclpy returns the middleware's whole buffer. Fast DDS makes that too long for a message with an
empty array of 8-byte numbers, and leaves old memory in the tail and between the fields. ROS reads
such bytes, but `rosbags` refuses them.
"""

import re
import sys
from dataclasses import dataclass
from functools import cache
from typing import Any

from rclpy.serialization import serialize_message

from assist_common.ros.messages import message_type

_HEADER_BYTES = 4
_SIZES = {
    **dict.fromkeys(("boolean", "octet", "int8", "uint8"), 1),
    **dict.fromkeys(("int16", "uint16"), 2),
    **dict.fromkeys(("float", "int32", "uint32"), 4),
    **dict.fromkeys(("double", "int64", "uint64"), 8),
}


@dataclass(frozen=True)
class _Repeated:
    item: "_Layout"
    count: int | None = None  # None: the count is stored before the items.


_Layout = int | _Repeated | list[Any]  # A number's size, an array or string, or a message's fields.


def serialize(message: Any) -> bytes:
    data = bytearray(serialize_message(message))
    end = _align(data, _pass(data, _HEADER_BYTES, _fields(message.__class__)), 4)
    return bytes(data[:end])


@cache
def _fields(kind: Any) -> list[_Layout]:
    return [_layout(field) for field in kind.get_fields_and_field_types().values()]


def _layout(kind: str) -> _Layout:
    if sequence := re.fullmatch(r"sequence<(.+?)(, \d+)?>", kind):
        return _Repeated(_layout(sequence[1]))
    if array := re.fullmatch(r"(.+)\[(\d+)\]", kind):
        return _Repeated(_layout(array[1]), int(array[2]))
    if "/" in kind:
        return _fields(message_type(kind.replace("/", "/msg/")))
    return _Repeated(1) if kind.startswith("string") else _SIZES[kind]


def _pass(data: bytearray, at: int, layout: _Layout) -> int:
    """Clear the gaps of the value that begins at `at`, and return where it ends."""
    if isinstance(layout, int):
        return _align(data, at, layout) + layout
    if isinstance(layout, _Repeated):
        count = layout.count
        if count is None:
            at = _pass(data, at, 4)
            count = int.from_bytes(data[at - 4 : at], sys.byteorder)
        if count and isinstance(layout.item, int):
            return _align(data, at, layout.item) + count * layout.item
        layout = [layout.item] * count
    for part in layout:
        at = _pass(data, at, part)
    return at


def _align(data: bytearray, at: int, size: int) -> int:
    if gap := (_HEADER_BYTES - at) % size:
        data[at : at + gap] = bytes(gap)
    return at + gap
