"""ROS messages, made from records."""

import array
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from builtin_interfaces.msg import Time

from assist_common.convert import message_field, stamp_fields
from assist_common.topics import Topic

T = TypeVar("T")


@cache
def message_type(type_name: str) -> Any:
    """The class of a type such as `nav_msgs/msg/Odometry`."""
    package, _, name = type_name.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def to_stamp(time_s: float) -> Any:
    return Time(**stamp_fields(time_s))


def message_for(topic: Topic[T], record: T) -> Any:
    if topic.fields:
        return filled(message_type(topic.type_name)(), topic.fields(record))
    return to_message(record) if is_dataclass(record) else record


def filled(message: Any, fields: dict[str, Any]) -> Any:
    for name, value in fields.items():
        if isinstance(value, dict):
            filled(getattr(message, name), value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            kind = message.get_fields_and_field_types()[name].removeprefix("sequence<")[:-1]
            item = message_type(kind.replace("/", "/msg/"))
            setattr(message, name, [filled(item(), each) for each in value])
        else:
            setattr(message, name, value)
    return message


def to_message(record: Any) -> Any:
    return _writer(record.__class__)(record)


@cache
def _writer(kind: Any) -> Callable[[Any], Any]:
    if kind is bytes:
        return lambda data: array.array("B", data)
    if get_origin(kind) is tuple:
        if get_args(kind)[0] is float:
            return lambda values: array.array("d", values)
        item = _writer(get_args(kind)[0])
        return lambda values: [item(value) for value in values]
    if kind in (str, int, float, bool):
        plain: Callable[[Any], Any] = kind
        return plain
    message = message_type(f"assist_msgs/msg/{kind.__name__}")
    fields = [
        (message_field(name), name, to_stamp if name == "stamp_s" else _writer(hint))
        for name, hint in get_type_hints(kind).items()
    ]
    return lambda record: message(**{to: write(getattr(record, of)) for to, of, write in fields})
