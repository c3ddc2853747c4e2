"""Build frozen dataclasses from parsed YAML, naming the key of anything wrong."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from assist_common.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Range:
    """Inclusive bounds of a number, or of the length of a list or text, for `Annotated`."""

    low: float
    high: float


@dataclass(frozen=True)
class Pattern:
    """What a text must look like, for `Annotated`."""

    regex: str
    meaning: str


Name = Annotated[
    str,
    Pattern(
        r"(?!.*__)[A-Za-z][A-Za-z0-9_]{0,63}",
        "up to 64 letters, digits and single underscores, starting with a letter",
    ),
]
Text = Annotated[str, Range(0, 200)]
Share = Annotated[float, Range(0, 1)]
SEEDS = Range(0, 2**32 - 1)
Seed = Annotated[int, SEEDS]


def parse(kind: type[T], value: object, where: str = "", folder: Path = Path()) -> T:
    """Check `value` against the annotations of `kind`. Paths are relative to `folder`.

    A dataclass may raise `InputError("key: what is wrong")` from `__post_init__`.
    """
    result: T = _parse(kind, value, where, folder)
    return result


def in_range(value: T, allowed: Range, where: str) -> T:
    """A number that is parsed already, such as an option's, if it is finite and allowed."""
    result: T = _check(allowed, _parse_scalar(type(value), value, where, Path()), where)
    return result


def unparse(value: Any) -> Any:
    """Plain data that `parse` turns back into `value`."""
    if is_dataclass(value):
        return {field.name: unparse(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: unparse(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [unparse(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def suggest(word: object, known: Iterable[str]) -> str:
    """The cure for an unknown word: the nearest known one, or all of them."""
    choices = sorted(known)
    near = difflib.get_close_matches(str(word).lower(), choices, n=1)
    return f"did you mean {near[0]}?" if near else f"use one of: {', '.join(choices)}"


def _wrong(where: str, expected: str, value: object) -> InputError:
    shown = {dict: "a section", list: "a list", type(None): "nothing"}.get(type(value))
    found = shown or f"{value!r:.60}"
    return InputError(f"{where or 'top level'}: expected {expected}, found {found}")


def _parse(kind: Any, value: Any, where: str, folder: Path) -> Any:
    origin, args = get_origin(kind), get_args(kind)
    if kind is Any:
        return value
    if origin is Annotated:
        return _check(args[1], _parse(args[0], value, where, folder), where)
    if origin in (Union, UnionType):  # Only `X | None`.
        return None if value is None else _parse(args[0], value, where, folder)
    if origin is Literal:
        for choice in args:
            if str(choice).lower() == str(value).lower():
                return choice
        raise _wrong(where, "one of " + ", ".join(map(str, args)), value)
    if origin is tuple:
        if not isinstance(value, list | tuple):
            raise _wrong(where, "a list", value)
        return tuple(_parse(args[0], v, f"{where}[{i}]", folder) for i, v in enumerate(value))
    if origin is dict or is_dataclass(kind):
        if not isinstance(value, dict):
            raise _wrong(where, "keys with values", value)
        if origin is not dict:
            return _parse_section(kind, value, where, folder)
        return {
            _parse(args[0], k, where, folder): _parse(args[1], v, f"{where}.{k}", folder)
            for k, v in value.items()
        }
    return _parse_scalar(kind, value, where, folder)


def _parse_scalar(kind: Any, value: Any, where: str, folder: Path) -> Any:
    if kind is bool:
        if not isinstance(value, bool):
            raise _wrong(where, "true or false", value)
        return value
    if kind in (str, Path):
        if type(value) not in (str, int, float):
            raise _wrong(where, "text (put it in quotes)", value)
        return str(value) if kind is str else (folder / Path(str(value)).expanduser()).resolve()
    try:  # YAML reads 1e-3 as text.
        number = float(value) if type(value) in (str, int, float) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise _wrong(where, "a whole number" if kind is int else "a number such as 0.5", value)
    return kind(number)


def _check(rule: Range | Pattern, value: Any, where: str) -> Any:
    if isinstance(rule, Pattern):
        if not re.fullmatch(rule.regex, value):
            raise _wrong(where, rule.meaning, value)
    elif isinstance(value, str | tuple | dict):
        if not rule.low <= len(value) <= rule.high:
            unit = "characters" if isinstance(value, str) else "entries"
            raise _wrong(where, f"{rule.low:g} to {rule.high:g} {unit}", len(value))
    elif not rule.low <= value <= rule.high:
        raise _wrong(where, f"a number from {rule.low:.10g} to {rule.high:.10g}", value)
    return value


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _parse_section(kind: Any, given: dict[Any, Any], where: str, folder: Path) -> Any:
    prefix = f"{where}." if where else ""
    hints = _hints(kind)
    values = {}
    for key, value in given.items():
        name = str(key).lower()
        if name not in hints:
            raise InputError(f"{prefix}{key}: unknown key; {suggest(key, hints)}")
        if name in values:
            raise InputError(f"{prefix}{key}: given twice; remove one")
        values[name] = _parse(hints[name], value, prefix + name, folder)
    for field in fields(kind):
        if field.name not in values and field.default is field.default_factory is MISSING:
            raise InputError(f"{prefix}{field.name}: missing; add this key")
    try:
        return kind(**values)
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
