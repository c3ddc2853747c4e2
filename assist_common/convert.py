"""Between records and anything with the same fields: rclpy messages, bag messages, JSON."""

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
_Reader = Callable[[Any], Any]


def message_field(name: str) -> str:
    """A record field's name in the message. `operator` is a keyword of C++."""
    return {"stamp_s": "stamp", "operator": "operator_id"}.get(name, name)


def stamp_s(stamp: Any) -> float:
    """A builtin_interfaces/Time in seconds."""
    return float(stamp.sec + stamp.nanosec * 1e-9)


def stamp_fields(time_s: float) -> dict[str, int]:
    sec, nanosec = divmod(round(max(time_s, 0.0) * 1e9), 1_000_000_000)
    return {"sec": sec, "nanosec": nanosec}


def from_message(record: type[T], message: Any) -> T:
    """The record that a message holds."""
    result: T = _reader(cast(Any, record), True)(message)
    return result


def from_mapping(record: type[T], fields: Mapping[str, Any]) -> T:
    """The inverse of `dataclasses.asdict`. Absent fields take defaults, and unknown ones go."""
    result: T = _reader(cast(Any, record), False)(fields)
    return result


@cache
def _reader(kind: Any, is_message: bool) -> _Reader:
    if get_origin(kind) is tuple:
        item = _reader(get_args(kind)[0], is_message)
        return lambda values: tuple(map(item, values))
    if not (isinstance(kind, type) and is_dataclass(kind)):
        plain: _Reader = kind
        return plain
    readers = {name: _reader(hint, is_message) for name, hint in get_type_hints(kind).items()}
    if not is_message:
        return lambda fields: kind(**{k: readers[k](v) for k, v in fields.items() if k in readers})
    fields = [
        (name, message_field(name), stamp_s if name == "stamp_s" else read)
        for name, read in readers.items()
    ]
    return lambda message: kind(**{to: read(getattr(message, of)) for to, of, read in fields})
