"""How commands that report print: lines to read, or one JSON document."""

import json
import math
from collections.abc import Iterable, Mapping

from assist_common.terminal import printable


def print_result(facts: object, lines: Iterable[str], *, as_json: bool) -> None:
    if as_json:
        print_json(facts)
    else:
        print_lines(lines)


def print_lines(lines: Iterable[str]) -> None:
    """Users' text in them stays text."""
    for line in lines:
        print(printable(line), flush=True)


def print_json(value: object) -> None:
    """NaN and infinity, which JSON lacks, become null. Paths become text."""
    print(json.dumps(_finite(value), indent=1, default=str))


def _finite(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
