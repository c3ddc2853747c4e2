"""The site's picture and the robots' tracks, as a run's folder holds them."""

import csv
import json
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.image import imread
from numpy.typing import NDArray

from assist_common.states import Mode
from assist_server.period import Period

MAX_PLACE_M = 1e9


@dataclass(frozen=True)
class Track:
    time_s: NDArray[np.float64]
    x_m: NDArray[np.float64]
    y_m: NDArray[np.float64]
    modes: NDArray[np.str_]


@dataclass(frozen=True)
class SitePicture:
    pixels: Any
    size_m: float


def on_map(position: Sequence[float]) -> bool:
    """Whether it is a place that can be drawn."""
    return len(position) >= 2 and all(abs(value) <= MAX_PLACE_M for value in position[:2])


def read_tracks(folder: Path, period: Period) -> dict[str, Track]:
    path = folder / "track.csv"
    if not path.exists():
        return {}
    values: dict[str, array[float]] = defaultdict(lambda: array("d"))
    modes = defaultdict(list)
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        for row in csv.DictReader(line.replace("\0", "") for line in file):
            try:
                place = [float(row[key]) for key in ("time_s", "x_m", "y_m")]
            except (KeyError, TypeError, ValueError):  # A line that a kill cut short.
                continue
            if period.since_s <= place[0] < period.until_s and on_map(place[1:]):
                values[row["rover"]].extend(place)
                modes[row["rover"]].append(row["mode"] if row["mode"] in list(Mode) else "")
    tracks = {}
    for rover, flat in values.items():
        time_s, x_m, y_m = np.array(flat).reshape(-1, 3).T
        tracks[rover] = Track(time_s, x_m, y_m, np.array(modes[rover]))
    return tracks


def read_site(folder: Path) -> SitePicture | None:
    """None for a run with no site, such as another team's robot."""
    try:
        size_m = json.loads((folder / "site.json").read_bytes())["size_m"]
        return SitePicture(imread(folder / "site.png"), size_m)
    except (OSError, ValueError, SyntaxError):  # Pillow raises the last for half a picture.
        return None
