"""What `assist doctor` reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """A `note` limits one feature; `missing` or `wrong` stops something from working."""

    name: str
    state: Literal["ok", "note", "missing", "wrong"]
    detail: str
