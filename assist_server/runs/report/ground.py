"""The site's picture and the robots' tracks, as a run's folder holds them."""

import json
from array import array
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from matplotlib.image import imread
from numpy.typing import NDArray

from assist_common.states import Mode
from assist_server.period import Period

MAX_PLACE_M = 1e9
_STRIDE_BYTES = 32_768
_MODES = {mode.value.encode(): mode.value for mode in Mode}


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
    return len(position) >= 2 and abs(position[0]) <= MAX_PLACE_M >= abs(position[1])


def read_tracks(folder: Path, period: Period) -> dict[str, Track]:
    path = folder / "track.csv"
    if not path.exists():
        return {}
    values: dict[str, array[float]] = defaultdict(lambda: array("d"))
    modes = defaultdict(list)
    with path.open("rb") as file:
        _skip_to(file, period.since_s)
        for line in file:
            try:
                time, name, x, y, mode = line.replace(b"\0", b"").rstrip().split(b",")
                time_s, x_m, y_m = float(time), float(x), float(y)
            except ValueError:  # The header, or a line that a kill cut short.
                continue
            if period.since_s <= time_s < period.until_s and on_map((x_m, y_m)):
                values[rover := name.decode(errors="replace")].extend((time_s, x_m, y_m))
                modes[rover].append(_MODES.get(mode, ""))
    tracks = {}
    for rover, flat in values.items():
        time_s, x_m, y_m = np.array(flat).reshape(-1, 3).T
        tracks[rover] = Track(time_s, x_m, y_m, np.array(modes[rover]))
    return tracks


def _skip_to(file: BinaryIO, since_s: float) -> None:
    """To the start of a row, shortly before the clock first reaches this time."""
    start = 0
    with suppress(ValueError):  # The end, or a damaged line.
        while True:
            file.seek(start + _STRIDE_BYTES)
            file.readline()
            at = file.tell()
            if not float(file.readline().partition(b",")[0]) < since_s:
                break
            start = at
    file.seek(start)


def read_site(folder: Path) -> SitePicture | None:
    """None for a run with no site, such as another team's robot."""
    try:
        size_m = json.loads((folder / "site.json").read_bytes())["size_m"]
        return SitePicture(imread(folder / "site.png"), size_m)
    except (OSError, ValueError, SyntaxError):  # Pillow raises the last for half a picture.
        return None
