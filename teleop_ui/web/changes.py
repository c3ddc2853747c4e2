"""What a page must be told to turn one view into the next, as JSON."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple, get_args

from teleop_ui.screen.pane import Feed
from teleop_ui.screen.parts import Part

Place = tuple[str | int, ...]
MAX_PICTURES = 128
DIGITS = 4


class Pictures:
    """The latest maps and questions' pictures. A view names them, and the page fetches them."""

    def __init__(self) -> None:
        self.stored: dict[str, bytes] = {}

    def address(self, picture: bytes) -> str:
        name = hashlib.sha256(picture).hexdigest()[:32]
        self.stored.pop(name, None)
        self.stored[name] = picture
        if len(self.stored) > MAX_PICTURES:
            del self.stored[next(iter(self.stored))]
        return f"api/pictures/{name}"


def changes(old: Any, new: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each place that differs, with its new value. A list of plain values goes whole."""
    if old is new or (type(old) is type(new) and old == new):
        return
    before, after = _parts(old), _parts(new)
    if before and after and type(old) is type(new) and before.keys() == after.keys():
        for key, value in after.items():
            yield from changes(before[key], value, (*place, key))
    else:
        yield place, new


def plain(value: Any, pictures: Pictures) -> Any:
    """What `json.dumps` takes. JSON has no infinity, so that becomes null."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return round(float(value), DIGITS) if math.isfinite(value) else None
    if isinstance(value, tuple | list):
        return [plain(item, pictures) for item in value]
    if isinstance(value, bytes):
        return pictures.address(value)
    if _layout(value.__class__) or isinstance(value, Mapping):
        return {key: plain(item, pictures) for key, item in _parts(value).items()}
    return value


class _Layout(NamedTuple):
    kind: dict[str, str]
    fields: tuple[str, ...]


@cache
def _layout(kind: Any) -> _Layout | None:
    part = {"part": kind.__name__} if kind in get_args(Part) else {}
    return _Layout(part, tuple(each.name for each in fields(kind))) if is_dataclass(kind) else None


def _parts(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, Feed):
        return {"source": value.source}
    if layout := _layout(value.__class__):
        return layout.kind | {name: getattr(value, name) for name in layout.fields}
    if isinstance(value, tuple | list) and value and not isinstance(value[0], tuple | float | str):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}
