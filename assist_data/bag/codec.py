"""Between a bag's bytes and today's records, by the definitions of the release that wrote them."""

import struct
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from assist_common.convert import message_field, stamp_s
from assist_common.optional import require
from assist_common.records import FORMAT_VERSION
from assist_common.resources import resource

FORMATS = Path(__file__).with_name("formats")  # N.txt lists the messages of format N.
OURS = "assist_msgs/msg/"
_TIME = "builtin_interfaces/msg/Time"
_RECORD_FIELDS = {message_field(name): name for name in ("stamp_s", "operator")}
_ARRAYS: dict[object, type] = {
    tuple[float, ...]: np.float64,
    tuple[int, ...]: np.uint32,
    tuple[bool, ...]: np.bool_,
}
Fields = dict[str, Any]  # Of a message, under the names that a record has for them.


def todays_format() -> str:
    """The messages of assist_msgs, as a file in FORMATS lists them."""
    text = ""
    for path in sorted(resource("assist_msgs", "msg").glob("*.msg")):
        lines = (line.partition("#")[0].split() for line in path.read_text("utf-8").splitlines())
        fields = (words for words in lines if "=" not in "".join(words))  # No constants.
        text += f"{path.stem}: {', '.join(' '.join(words) for words in fields if words)}\n"
    return text


@cache
def typestore(version: int = FORMAT_VERSION) -> Any:
    """The rosbags store of ROS's standard messages, and of ours in one format."""
    typesys = require("rosbags.typesys", "Reading a bag")
    text = (
        todays_format() if version == FORMAT_VERSION else (FORMATS / f"{version}.txt").read_text()
    )
    types: dict[str, Any] = {}
    for name, _, listed in (line.partition(": ") for line in text.splitlines()):
        types |= typesys.get_types_from_msg(listed.replace(", ", "\n"), OURS + name)
    store = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
    store.register(types)
    return store


@cache
def defined_store(type_name: str, definition: str) -> Any | None:
    """The store of a definition that a bag holds, or None if it cannot be used."""
    typesys = require("rosbags.typesys", "Reading a bag")
    store = typesys.get_typestore(typesys.Stores.EMPTY)
    with suppress(typesys.TypesysError, KeyError):
        store.register(typesys.get_types_from_msg(definition, type_name))
        store.get_msgdef(type_name)
        return store if definition else None
    return None


def unpack(data: bytes, type_name: str, stores: Iterable[Any]) -> Any | None:
    """By the first of the stores that leaves least unread, or None if the message fits none.

    Bytes after the message's end are ignored, as ROS ignores them: format 1 has many such.
    """
    unreadable = require("rosbags.serde", "Reading a bag").SerdeError
    fits = []
    for store in stores:
        with suppress(unreadable, struct.error, ValueError, LookupError):
            kind = store.get_msgdef(type_name)
            read = {b"\0\0": kind.deserialize_cdr_be, b"\0\1": kind.deserialize_cdr_le}[data[:2]]
            message, end = read(data[4:], 0, kind.cls, store)
            fits.append(((len(data) - end) // 4, message))
    return min(fits, key=lambda fit: fit[0])[1] if fits else None


def plain(value: Any) -> Any:
    """A message as Fields."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if not is_dataclass(value):
        return value
    members = vars(value)
    if members.get("__msgtype__") == _TIME:
        return stamp_s(value)
    return {_RECORD_FIELDS.get(k, k): plain(v) for k, v in members.items() if k != "__msgtype__"}


def encode(record: Any) -> bytes:
    """In today's format."""
    return bytes(typestore().serialize_cdr(_message(record), OURS + type(record).__name__))


def _message(record: Any) -> Any:
    types, values = typestore().types, {}
    for field in fields(record):
        value = getattr(record, field.name)
        if field.name == "stamp_s":
            value = types[_TIME](*divmod(round(value * 1e9), 10**9))
        elif isinstance(value, bytes):
            value = np.frombuffer(value, np.uint8)
        elif field.type in _ARRAYS:
            value = np.array(value, _ARRAYS[field.type])
        elif isinstance(value, tuple):
            value = [_message(item) if is_dataclass(item) else item for item in value]
        elif is_dataclass(value):
            value = _message(value)
        values[message_field(field.name)] = value
    return types[OURS + type(record).__name__](**values)
