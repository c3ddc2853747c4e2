"""The `site` section."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from assist_common.settings import Name, Range, Seed

Position = Annotated[tuple[float, ...], Range(2, 2)]


@dataclass(frozen=True, kw_only=True)
class SiteSettings:
    path: Path | None = None  # Made by `assist terrain`; None generates one from the seed.
    seed: Seed | None = None  # None takes the mission's.
    gravity_mps2: Annotated[float, Range(0.5, 12)] = 3.71
    places: Annotated[dict[Name, Position], Range(0, 100)] = field(default_factory=dict)
