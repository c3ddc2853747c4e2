"""A site's map tiles, joined into one picture. A page never learns their address, or its key."""

import io
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from PIL import Image, UnidentifiedImageError

from assist_common.sensors import Point

TILE_PX, MAX_ZOOM = 256, 18
ACROSS, DOWN = 2, 1  # Tiles on each side of the middle one.
MAX_BYTES, TIMEOUT_S, RETRY_S = 1_000_000, 3.0, 30.0
MAX_MOSAICS, MAX_TILES = 32, 512
_BLANK = "#2b323d"


@dataclass(frozen=True)
class Mosaic:
    """Its lower left corner and its size are in Mercator's radians."""

    picture: bytes
    corner: Point
    width: float
    height: float


@dataclass(frozen=True)
class _Failure:
    why: str
    retry_s: float


_thread = ThreadPoolExecutor(1, "tiles")
_mosaics: dict[tuple[str, int, int, int], Future[Mosaic | _Failure]] = {}


def around(address: str, centre: Point, half: float) -> tuple[Mosaic | None, str]:
    """It never waits. Until the tiles have loaded it gives none, and any reason why not."""
    zoom = min(max(math.floor(math.log2(math.tau / half)), 0), MAX_ZOOM)
    x, y = (math.floor((0.5 + at / math.tau) * 2**zoom) for at in (centre[0], -centre[1]))
    key = address, zoom, x, y
    _mosaics[key] = loading = _mosaics.pop(key, None) or _thread.submit(_load, *key)
    if len(_mosaics) > MAX_MOSAICS:
        _mosaics.pop(next(iter(_mosaics))).cancel()
    if not loading.done():
        return None, ""
    if isinstance(loaded := loading.result(), Mosaic):
        return loaded, ""
    if time.monotonic() > loaded.retry_s:
        del _mosaics[key]
    return None, f"No map tiles: {loaded.why}"


def _load(address: str, zoom: int, x: int, y: int) -> Mosaic | _Failure:
    try:
        return _join(address, zoom, x, y)
    except HTTPError as error:
        why = f"their server answers {error.code}"
    except (ValueError, UnidentifiedImageError, Image.DecompressionBombError):
        why = "their server sends no usable picture"
    except (OSError, HTTPException):
        why = "their server cannot be reached"
    return _Failure(why, time.monotonic() + RETRY_S)


def _join(address: str, zoom: int, x: int, y: int) -> Mosaic:
    columns, rows, count = 2 * ACROSS + 1, 2 * DOWN + 1, 2**zoom
    whole = Image.new("RGB", (columns * TILE_PX, rows * TILE_PX), _BLANK)
    for row in range(rows):
        for column in range(columns):
            place = {"z": zoom, "x": (x - ACROSS + column) % count, "y": y - DOWN + row}
            middle = (row, column) == (DOWN, ACROSS)
            if 0 <= place["y"] < count and (tile := _tile(address, place, needed=middle)):
                whole.paste(tile, (column * TILE_PX, row * TILE_PX))
    whole.save(packed := io.BytesIO(), "JPEG", quality=85)
    side = math.tau / count
    corner = (x - ACROSS) * side - math.pi, math.pi - (y + DOWN + 1) * side
    return Mosaic(packed.getvalue(), corner, columns * side, rows * side)


def _tile(address: str, place: dict[str, int], *, needed: bool) -> Image.Image | None:
    """A team's own server may have only the tiles of its yard."""
    for name, value in place.items():
        address = address.replace(f"{{{name}}}", str(value))
    try:
        picture = Image.open(io.BytesIO(_fetch(address)))
    except HTTPError as error:
        if needed or error.code != 404:
            raise
        return None
    if max(picture.size) > 4 * TILE_PX:
        raise ValueError("too large")
    return picture.convert("RGB").resize((TILE_PX, TILE_PX))


@lru_cache(MAX_TILES)
def _fetch(address: str) -> bytes:
    request = Request(address, headers={"User-Agent": "assist-console"})
    with urlopen(request, timeout=TIMEOUT_S) as answer:
        data: bytes = answer.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError("too large")
    return data
