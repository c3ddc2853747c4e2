"""Read a user's YAML file into a settings dataclass."""

from pathlib import Path
from typing import Any, TypeVar

import yaml

from assist_common.errors import InputError
from assist_common.settings import parse

T = TypeVar("T")
MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
_TOO_MUCH = f"past the limit of {MAX_DEPTH} levels or {MAX_VALUES} values; simplify the file"
_FAST_LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_settings(kind: type[T], path: Path) -> T:
    """The file as a `kind`. Paths in it are relative to the file."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES} bytes; is it the right file?")
        # libyaml is ten times as fast, but refuses an escaped surrogate, such as JSON writes.
        loader = yaml.SafeLoader if rb"\ud" in content.lower() else _FAST_LOADER
        _check_size(content, loader)
        return parse(kind, _load(loader(content)), folder=path.parent)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        if "nesting depth" in (error.problem or ""):  # libyaml reads ahead, and meets its own.
            raise InputError(f"{path}: {_TOO_MUCH}") from None
        cure = "check the quotes and the indentation, and use no tabs or non-breaking spaces"
        raise InputError(f"{path}: {line}{error.problem}; {cure}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (InputError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None


def _load(loader: Any) -> object:
    try:
        _check_keys(node := loader.get_single_node())
        return None if node is None else loader.construct_document(node)
    finally:
        loader.dispose()


def _check_size(content: bytes, loader: Any) -> None:
    """Refuse deep nesting, and aliases that expand without bound, before anything is built."""
    sizes: dict[str, int] = {}
    opened: list[tuple[str, int]] = []
    total = 0
    for event in yaml.parse(content, loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor or "", total))
            sizes[event.anchor or ""] = MAX_VALUES  # An alias of itself never ends.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = total - start
        total += sizes.get(event.anchor or "", 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH or total > MAX_VALUES:
            raise InputError(_TOO_MUCH)


def _check_keys(node: Any) -> None:
    """YAML would keep the last of two equal keys and drop the first without a word."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_keys(item)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                line = key.start_mark.line + 1
                raise InputError(f"line {line}: {key.value} is given twice; remove one")
            seen.add(str(key.value))
            _check_keys(value)
