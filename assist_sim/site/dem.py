"""Read windows of a GeoTIFF elevation model, however large the file is."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from assist_common.errors import AssistError, InputError
from assist_common.optional import require
from assist_sim.site.model import Grid

_MARS_RADIUS_M = 3_396_190.0
_MAX_BLOCK_BYTES = 256 * 2**20
_MAX_HEIGHT_M = 1e7  # Above any planet's radius, which some models store instead of height.
_GEOGRAPHIC, _EQUIRECTANGULAR = 2, 17
_UNITS_BY_CODE_M = {9001: 1.0, 9002: 0.3048, 9003: 1200 / 3937, 9036: 1000.0}
_UNITS_BY_NAME_M = {
    **dict.fromkeys(("", "m", "meter", "meters", "metre", "metres"), 1.0),
    **dict.fromkeys(("km", "kilometer", "kilometers", "kilometre", "kilometres"), 1000.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    "us survey foot": 1200 / 3937,
    "cm": 0.01,
}
_CONVERT = "convert it with `gdal_translate -b 1 -co TILED=YES IN OUT.tif`"


class Dem:
    """The first band of a GeoTIFF. Rows and columns count from the file's top left, from 0."""

    def __init__(self, tiff: Any, pixel_m: float | None) -> None:
        self._tiff, self._page, self._given_pixel_m = tiff, tiff.pages[0], pixel_m
        page = self._page
        self.rows, self.columns = int(page.imagelength), int(page.imagewidth)
        if len(page.shape) != 2 or page.dtype.kind not in "iuf" or page.dtype.itemsize == 1:
            raise InputError("is a picture, not heights; give the elevation model (DTM or DEM)")
        self._keys: dict[str, Any] = page.geotiff_tags or {}
        self._step = self._read_step()
        self._scale_m, self._offset_m = self._read_height_units()
        self._no_data = float(page.tags.valueof(42113, "nan"))
        self._block = lru_cache(maxsize=1)(self._decode_block)

    def pixel_m(self, row: float) -> tuple[float, float]:
        """Ground metres east from one column to the next, and north from one row to the next."""
        if self._given_pixel_m is not None:
            return self._given_pixel_m, -self._given_pixel_m
        keys, (east, north, top) = self._keys, self._step
        radius_m = float(keys.get("GeogSemiMajorAxisGeoKey", _MARS_RADIUS_M))
        y = top + north * (row + 0.5)
        if keys.get("GTModelTypeGeoKey") == _GEOGRAPHIC:
            degree_m = math.radians(radius_m)
            return east * degree_m * math.cos(math.radians(y)), north * degree_m
        code = int(keys.get("ProjLinearUnitsGeoKey", 9001))
        unit_m = float(_UNITS_BY_CODE_M.get(code, keys.get("ProjLinearUnitSizeGeoKey", 1.0)))
        if keys.get("ProjCoordTransGeoKey") == _EQUIRECTANGULAR:  # True only on one parallel.
            latitude = (y - keys.get("ProjFalseNorthingGeoKey", 0.0)) * unit_m / radius_m
            origin_deg = keys.get("ProjCenterLatGeoKey", 0.0)
            true_deg = keys.get("ProjStdParallel1GeoKey", origin_deg)
            if "ProjStdParallel1GeoKey" in keys:
                latitude += math.radians(origin_deg)
            east *= math.cos(latitude) / math.cos(math.radians(true_deg))
        return east * unit_m, north * unit_m

    def window(self, rows: range, columns: range) -> Grid:
        """Heights in metres, NaN in the voids."""
        with _decoding():
            stored = self._stored(rows, columns)
        with np.errstate(over="ignore", invalid="ignore"):
            no_data = self._no_data
            if self._page.dtype.kind == "f":
                no_data = float(self._page.dtype.type(no_data))
            # ISIS and PDS mark voids with the lowest values of the type, often without a tag.
            void = (stored == no_data) | ~(abs(stored) < 1e30) | np.isin(stored, (-32768, -32767))
            heights = stored * self._scale_m + self._offset_m
            return np.where(void | (abs(heights) > _MAX_HEIGHT_M), np.nan, heights)

    def _stored(self, rows: range, columns: range) -> Grid:
        page = self._page
        if page.is_final:  # Plain rows, which the system pages in as they are touched.
            kind = page.dtype.newbyteorder(self._tiff.byteorder)
            whole = np.memmap(
                self._tiff.filehandle.path, kind, "r", page.dataoffsets[0], page.shape
            )
            return np.array(whole[rows.start : rows.stop, columns.start : columns.stop], float)
        height, width = page.chunks
        if height * width * page.dtype.itemsize > _MAX_BLOCK_BYTES:
            raise InputError(f"is packed in blocks of over 256 MB; {_CONVERT}")
        stored = np.full((len(rows), len(columns)), np.nan)
        for i in range(rows.start // height, rows[-1] // height + 1):
            for j in range(columns.start // width, columns[-1] // width + 1):
                block = self._block(i * math.ceil(self.columns / width) + j)
                if block is not None:
                    (to_r, of_r), (to_c, of_c) = (
                        _overlap(rows, i, height),
                        _overlap(columns, j, width),
                    )
                    stored[to_r, to_c] = block[0, of_r, of_c, 0]
        return stored

    def _decode_block(self, index: int) -> Any:
        size, file = self._page.databytecounts[index], self._tiff.filehandle
        file.seek(self._page.dataoffsets[index])
        return self._page.decode(file.read(size) if size else None, index)[0]

    def _read_step(self) -> tuple[float, float, float]:
        """Map units a column and a row, and the y of the top edge."""
        tags = self._page.tags
        if self._given_pixel_m is not None:
            return 0.0, 0.0, 0.0
        if (scale := tags.valueof(33550)) is not None:
            tie = tags.valueof(33922, (0,) * 6)
            return scale[0], -scale[1], tie[4] + tie[1] * scale[1]
        if (matrix := tags.valueof(34264)) is not None:
            if matrix[1] or matrix[4]:
                raise InputError("is rotated; turn it north-up with `gdalwarp IN OUT.tif`")
            return matrix[0], matrix[5], matrix[7]
        raise InputError("does not say how large a pixel is; give --pixel-size METRES")

    def _read_height_units(self) -> tuple[float, float]:
        items = ElementTree.fromstring(self._page.tags.valueof(42112, "<none/>"))
        band = {item.get("role"): item.text or "" for item in items if item.get("sample") == "0"}
        name = band.get("unittype", "").strip().lower()
        if name not in _UNITS_BY_NAME_M:
            raise InputError(f"holds values in {name!r:.40}, not heights; give the elevation model")
        unit_m = _UNITS_BY_NAME_M[name]
        if not name:
            unit_m = _UNITS_BY_CODE_M.get(int(self._keys.get("VerticalUnitsGeoKey", 9001)), 1.0)
        return float(band.get("scale", 1)) * unit_m, float(band.get("offset", 0)) * unit_m


def _overlap(wanted: range, block: int, size: int) -> tuple[slice, slice]:
    """Where a block meets a window, as indices of the window and of the block."""
    first = block * size
    start, stop = max(wanted.start, first), min(wanted.stop, first + size)
    return slice(start - wanted.start, stop - wanted.start), slice(start - first, stop - first)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except AssistError:
        raise
    except OSError as error:
        raise InputError(f"{error.strerror}; give the path of a GeoTIFF") from None
    except Exception as error:  # Each codec has errors of its own.
        if "imagecodecs" in str(error):
            require("imagecodecs", "this GeoTIFF's compression")
        raise InputError(
            f"is not a whole GeoTIFF ({error!s:.100}); fetch it again, or {_CONVERT}"
        ) from None


@contextmanager
def open_dem(path: Path, pixel_m: float | None = None) -> Iterator[Dem]:
    """`pixel_m` overrides the geotags. Every InputError raised inside gains the file's name."""
    tifffile = require("tifffile", "assist terrain")
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    try:
        with _decoding():
            tiff = tifffile.TiffFile(path)
        with tiff:
            with _decoding():
                dem = Dem(tiff, pixel_m)
            yield dem
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
