"""A record as bytes: the length of its JSON, the JSON, and then each of its fields of bytes.

A field that has its default is left out, and one that the reader does not know is ignored, so a
record may gain fields. What is read has the types that its class declares, whoever sent it.
"""

import json
import struct
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from io import BytesIO
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from assist_common.errors import InputError

T = TypeVar("T")
_LENGTH = struct.Struct("!I")
_MISREAD = (ValueError, TypeError, OverflowError, RecursionError, InputError)
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=np.generic.item)


class FormatError(ValueError):
    """Bytes that are not what they should be."""


def encode(record: Any) -> bytes:
    blobs: list[bytes] = []
    text = _to_json.encode(_plain(record, blobs)).encode()
    return b"".join([_LENGTH.pack(len(text)), text, *blobs])


def decode(kind: type[T], data: bytes) -> T:
    try:
        end = _LENGTH.size + _LENGTH.unpack_from(data)[0]
        read: Callable[[Any, BytesIO], T] = _reader(kind)  # type: ignore[arg-type]
        return read(json.loads(data[_LENGTH.size : end].decode()), BytesIO(data[end:]))
    except (struct.error, *_MISREAD) as error:
        raise FormatError(f"not a {kind.__name__}: {error!s:.100}") from None


def _plain(value: Any, blobs: list[bytes]) -> Any:
    if value is None or isinstance(value, (str, float, int, np.generic)):
        return value
    if isinstance(value, (tuple, list)):
        return [_plain(item, blobs) for item in value]
    if isinstance(value, complex):
        return [value.real, value.imag]
    if isinstance(value, (bytes, np.ndarray)):
        blobs.append(value if isinstance(value, bytes) else value.astype("<f4").tobytes())
        return [sum(map(len, blobs[:-1])), len(blobs[-1])]
    plain = {}
    for name, default in _defaults(value.__class__):
        item = getattr(value, name)
        if default is MISSING or item != default:
            plain[name] = _plain(item, blobs)
    return plain


@cache
def _defaults(kind: Any) -> list[tuple[str, Any]]:
    return [(each.name, each.default) for each in fields(kind)]


@cache
def _reader(kind: Any) -> Callable[[Any, BytesIO], Any]:
    origin, args = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _reader(args[0])
    if origin is Literal:
        return _reader(args[0].__class__)
    if origin in (Union, UnionType):  # Only `X | None`.
        some = _reader(args[0])
        return lambda value, blobs: None if value is None else some(value, blobs)
    if origin is tuple and args[-1] is Ellipsis:
        item = _reader(args[0])
        return lambda values, blobs: tuple([item(each, blobs) for each in _a(list, values)])
    if origin is tuple:
        return lambda values, blobs: tuple(
            _reader(part)(each, blobs) for part, each in zip(args, _a(list, values), strict=True)
        )
    if is_dataclass(kind):
        make: Any = kind
        readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return lambda given, blobs: make(
            **{k: readers[k](v, blobs) for k, v in _a(dict, given).items() if k in readers}
        )
    if kind in _SCALARS:
        return _SCALARS[kind]
    if "ndarray" in str(kind).lower():
        return lambda place, blobs: np.frombuffer(_bytes(place, blobs), "<f4")
    return lambda value, _: _a(kind, value)  # Such as a path, which has no place on a link.


def _a(kind: type[T], value: Any) -> T:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, found {type(value).__name__}")
    return value


def _text(value: Any, _: BytesIO) -> str:
    _a(str, value).encode()  # JSON can hold half of a character, which nothing can store.
    return str(value)


def _whole(value: Any, _: BytesIO) -> int:
    if not -(2**63) <= _a(int, value) < 2**64:
        raise ValueError("a number does not fit in 64 bits")
    return int(value)


def _bytes(place: Any, blobs: BytesIO) -> bytes:
    """Its start and its size. No byte is read twice."""
    start, size = _a(list, place)
    if start < blobs.tell() or blobs.seek(start) + len(data := blobs.read(size)) != start + size:
        raise ValueError("its bytes are cut short, or out of order")
    return data


_SCALARS: dict[Any, Callable[[Any, BytesIO], Any]] = {
    str: _text,
    int: _whole,
    bytes: _bytes,
    bool: lambda value, _: _a(bool, value),
    float: lambda value, _: float(value if type(value) is int else _a(float, value)),
    complex: lambda pair, blobs: complex(*_reader(tuple[float, float])(pair, blobs)),
}
