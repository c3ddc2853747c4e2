"""A site on disk: a folder with site.json and heights.npy."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.site import Position
from assist_common.settings import Name, Range, Seed, Share, parse
from assist_sim.site.model import SAMPLES, Grid, Place, Site
from assist_tasks.ground import Obstacle, Sand

VERSION = 1
_MAX_BYTES = 1_000_000
_CURE = "make a site with `assist terrain DEM --out FOLDER`"
Size = Annotated[float, Range(0.05, 20)]


@dataclass(frozen=True, kw_only=True)
class _Obstacle:
    x: float
    y: float
    radius_m: Size
    height_m: Size
    mapped: bool


@dataclass(frozen=True, kw_only=True)
class _Sand:
    x: float
    y: float
    radius_m: Size
    softness: Share


@dataclass(frozen=True, kw_only=True)
class _Layout:
    version: int
    size_m: Annotated[float, Range(20, 200)]
    seed: Seed
    places: Annotated[dict[Name, Position], Range(1, 100)]
    habitat: _Obstacle
    rocks: Annotated[tuple[_Obstacle, ...], Range(0, 1000)]
    sand: Annotated[tuple[_Sand, ...], Range(0, 200)]
    source: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if "habitat" not in self.places:
            raise InputError("places.habitat: missing; add it, since the rovers start there")


def write_site(site: Site, folder: Path, source: Mapping[str, Any]) -> None:
    """`source` says, for people, where the heights came from."""
    layout = {
        "version": VERSION,
        "source": dict(source),
        "size_m": site.size_m,
        "seed": site.seed,
        "places": dict(site.places),
        "habitat": asdict(site.habitat),
        "rocks": [asdict(rock) for rock in site.rocks],
        "sand": [asdict(patch) for patch in site.sand],
    }
    np.save(folder / "heights.npy", site.heights)
    (folder / "site.json").write_text(json.dumps(layout, indent=1) + "\n", encoding="utf-8")


def read_site(path: Path) -> Site:
    """`path` is the folder, or the site.json in it."""
    folder = path.parent if path.name == "site.json" else path
    layout = _read_layout(folder / "site.json")
    return Site(
        heights=_read_heights(folder / "heights.npy"),
        size_m=layout.size_m,
        seed=layout.seed,
        rocks=tuple(Obstacle(**asdict(rock)) for rock in layout.rocks),
        sand=tuple(Sand(**asdict(patch)) for patch in layout.sand),
        habitat=Obstacle(**asdict(layout.habitat)),
        places={name: Place(*position) for name, position in layout.places.items()},
    )


def _read_layout(path: Path) -> _Layout:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"larger than {_MAX_BYTES:,} bytes; {_CURE}")
        data = json.loads(path.read_bytes())
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"version {version} is newer than this release reads; upgrade assist")
        return parse(_Layout, data)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; {_CURE}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}); mend it, or {_CURE}") from None


def _read_heights(path: Path) -> Grid:
    try:
        stored = np.lib.format.open_memmap(path, mode="r")
        if stored.shape == (SAMPLES, SAMPLES) and (np.abs(stored) < 1000).all():
            return np.array(stored, dtype=float)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{path}: cannot be read ({error}); {_CURE}") from None
    raise InputError(f"{path}: expected {SAMPLES} x {SAMPLES} heights within 1000 m of 0; {_CURE}")
