"""Records as the bytes that ROS sends: little-endian CDR, laid out as the message classes say.

Going through an rclpy message takes several times as long. Its bytes also come with old memory
between the fields, and a tail that `rosbags` refuses.
"""

import re
import struct
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from assist_common.convert import message_field, stamp_fields
from assist_common.ros.messages import message_type
from assist_common.standard import Fields
from assist_common.topics import Topic

T = TypeVar("T")
_Writer = Callable[[bytearray, Any], None]  # Appends a value to a message's body.
_HEADER = b"\0\1\0\0"
_GAPS = [bytes(count) for count in range(8)]
_COUNT = struct.Struct("<I").pack
_CODES = {
    **{"boolean": "?", "octet": "c", "float": "f", "double": "d"},
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q"},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q"},
}


def serialize(topic: Topic[T], record: T) -> bytes:
    if topic.fields:
        return pack(topic.type_name, topic.fields(record))
    kind: Any = type(record)
    return _whole(_record_writer(kind), record)


def pack(type_name: str, fields: Fields) -> bytes:
    """A field that is not given has the message's default."""
    return _whole(_fields_writer(type_name), fields)


def _whole(write: _Writer, value: object) -> bytes:
    try:
        write(body := bytearray(), value)
    except (struct.error, OverflowError) as error:
        raise ValueError(f"a value does not fit its field: {error}") from None
    return b"".join((_HEADER, body, _GAPS[-len(body) % 4]))


@cache
def _record_writer(kind: Any) -> _Writer:
    hints = {message_field(name): (name, hint) for name, hint in get_type_hints(kind).items()}
    writers = []
    for field, of in _declared(f"assist_msgs/msg/{kind.__name__}").items():
        name, hint = hints[field]
        item = get_args(hint)[0] if get_origin(hint) is tuple else hint
        nested = _write_stamp if name == "stamp_s" else _record_writer(item) if "/" in of else None
        writers.append((name, _writer(of, nested)))

    def write_record(body: bytearray, record: object) -> None:
        for name, write in writers:
            write(body, getattr(record, name))

    return write_record


@cache
def _fields_writer(type_name: str) -> _Writer:
    blank, declared = message_type(type_name)(), _declared(type_name)
    names = set(declared)
    writers = [
        (name, _writer(of), {} if "/" in of and of[-1] not in ">]" else getattr(blank, name))
        for name, of in declared.items()
    ]

    def write_fields(body: bytearray, fields: Fields) -> None:
        if not names.issuperset(fields):
            raise ValueError(f"{type_name} has no {', '.join(fields.keys() - names)}")
        for name, write, default in writers:
            write(body, fields.get(name, default))

    return write_fields


def _declared(type_name: str) -> dict[str, str]:
    return dict(message_type(type_name).get_fields_and_field_types())


def _writer(kind: str, nested: _Writer | None = None) -> _Writer:
    """`nested` writes the messages within it, if they are not given as fields."""
    if sequence := re.fullmatch(r"sequence<(.+?)(, \d+)?>", kind):
        return _items_writer(sequence[1], None, nested)
    if array := re.fullmatch(r"(.+)\[(\d+)\]", kind):
        return _items_writer(array[1], int(array[2]), nested)
    if "/" in kind:
        return nested or _fields_writer(kind.replace("/", "/msg/"))
    if kind.startswith("string"):
        return _write_text
    layout = struct.Struct(f"<{_CODES[kind]}")
    size, packed, whole = layout.size, layout.pack, "int" in kind

    def write_number(body: bytearray, number: Any) -> None:
        body += _GAPS[-len(body) % size] + packed(int(number) if whole else number)

    return write_number


def _items_writer(kind: str, length: int | None, nested: _Writer | None) -> _Writer:
    """With no `length`, the count goes before the items."""
    write, code = _writer(kind, nested), _CODES.get(kind, "")
    size = struct.calcsize(code)

    def write_items(body: bytearray, items: Any) -> None:
        count = len(items)
        if length is None:
            body += _GAPS[-len(body) % 4] + _COUNT(count)
        elif count != length:
            raise ValueError(f"expected {length} of {kind}, not {count}")
        if code == "B":
            body += bytes(items)
        elif code and count:
            body += _GAPS[-len(body) % size] + struct.pack(f"<{count}{code}", *items)
        else:
            for item in items:
                write(body, item)

    return write_items


def _write_text(body: bytearray, text: object) -> None:
    data = str(text).encode().partition(b"\0")[0]  # A ROS string ends at its first NUL.
    body += _GAPS[-len(body) % 4] + _COUNT(len(data) + 1) + data + b"\0"


def _write_stamp(body: bytearray, time_s: float) -> None:
    body += _GAPS[-len(body) % 4] + struct.pack("<iI", *stamp_fields(time_s).values())
