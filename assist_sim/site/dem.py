"""Read windows of a GeoTIFF elevation model, however large the file is."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from assist_common.errors import InputError
from assist_common.optional import require
from assist_sim.site.model import Grid

_MAX_BLOCK_BYTES = 256 * 2**20
_MAX_HEIGHT_M = 1e7  # Above any planet's radius, which some models store instead of height.
_UNITS_M = {
    **dict.fromkeys(("", "m", "meter", "meters", "metre", "metres"), 1.0),
    **dict.fromkeys(("km", "kilometer", "kilometers", "kilometre", "kilometres"), 1000.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("us survey foot", "us-ft", "ftus"), 1200 / 3937),
    "cm": 0.01,
}
_FIGURE = ("datum", "ellps", "R", "a", "b", "rf")  # PROJ's names for a planet's shape.
_VERTICAL = ("vunits", "vto_meter", "geoidgrids", "geoid_crs")
_CONVERT = "convert it with `gdal_translate -b 1 -co TILED=YES IN OUT.tif`"
_GIVE_SIZE = "give --pixel-size METRES"


class Dem:
    """The first band of a GeoTIFF. Rows and columns count from the file's top left, from 0."""

    def __init__(self, raster: Any, pixel_m: float | None) -> None:
        self._raster, self._given_pixel_m = raster, pixel_m
        self.rows, self.columns = int(raster.height), int(raster.width)
        kind = raster.dtypes[0]
        bands = [band for band in raster.colorinterp if band.name != "alpha"]
        if len(bands) != 1 or kind.endswith("int8") or kind.startswith("complex"):
            raise InputError("is a picture, not heights; give the elevation model (DTM or DEM)")
        if math.prod(raster.block_shapes[0]) * np.dtype(kind).itemsize > _MAX_BLOCK_BYTES:
            raise InputError(f"is packed in blocks of over 256 MB; {_CONVERT}")
        if pixel_m is None and raster.transform.is_identity:
            raise InputError(f"does not say how large a pixel is; {_GIVE_SIZE}")
        if pixel_m is None and (raster.transform.b or raster.transform.d):
            raise InputError("is rotated; turn it north-up with `gdalwarp IN OUT.tif`")
        unit = (raster.units[0] or "").strip().lower()
        if unit not in _UNITS_M:
            raise InputError(f"holds values in {unit!r:.40}, not heights; give the elevation model")
        self._unit_m = _UNITS_M[unit]

    def pixel_m(self, column: float, row: float) -> tuple[float, float]:
        """Ground metres east from one column to the next, and north from one row to the next."""
        if self._given_pixel_m is not None:
            return self._given_pixel_m, -self._given_pixel_m
        crs, step = self._raster.crs, self._raster.transform
        if not crs:
            return step.a, step.e
        if not (crs.is_geographic or crs.is_projected):  # A local grid.
            return step.a * crs.units_factor[1], step.e * crs.units_factor[1]
        # A map's scale varies, so measure on the file's own planet, in its geocentric frame.
        terms = crs.from_wkt(crs.wkt).to_dict()
        flat = {key: value for key, value in terms.items() if key not in _VERTICAL}
        planet = {"proj": "geocent"} | {key: terms[key] for key in _FIGURE if key in terms}
        x = step.c + step.a * (column + np.array([0, 1, 0.5, 0.5]))
        y = step.f + step.e * (row + np.array([0.5, 0.5, 0, 1]))
        warp = require("rasterio.warp", "assist terrain")
        try:
            corners = np.array(warp.transform(flat, planet, x, y, [0] * 4)).T
        except Exception as error:  # GDAL's errors have no public base class.
            raise InputError(f"has a projection of no use ({error!s:.100}); {_GIVE_SIZE}") from None
        east_m, north_m = math.dist(*corners[:2]), math.dist(*corners[2:])
        return math.copysign(east_m, step.a), math.copysign(north_m, step.e)

    def window(self, rows: range, columns: range) -> Grid:
        """Heights in metres, NaN in the voids."""
        raster, where = self._raster, ((rows.start, rows.stop), (columns.start, columns.stop))
        with np.errstate(over="ignore", invalid="ignore"):
            stored = raster.read(1, window=where, masked=True).astype(float).filled(np.nan)
            # ISIS and PDS mark voids with the lowest values of the type, often without a tag.
            void = ~(abs(stored) < 1e30) | np.isin(stored, (-32768, -32767))
            heights = (stored * raster.scales[0] + raster.offsets[0]) * self._unit_m
            return np.where(void | (abs(heights) > _MAX_HEIGHT_M), np.nan, heights)


@contextmanager
def open_dem(path: Path, pixel_m: float | None = None) -> Iterator[Dem]:
    """`pixel_m` overrides the geotags. Every InputError raised inside gains the file's name."""
    rasterio = require("rasterio", "assist terrain")
    if not path.is_file():  # GDAL would take some names for addresses on the network.
        raise InputError(f"{path}: No such file; give the path of a GeoTIFF")
    try:
        with rasterio.Env(GDAL_CACHEMAX=64 * 2**20), warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            with rasterio.open(path.resolve(), driver="GTiff") as raster:
                yield Dem(raster, pixel_m)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except rasterio.errors.RasterioError as error:
        raise InputError(
            f"{path}: is not a whole GeoTIFF ({error.__cause__ or error!s:.200}); "
            f"fetch it again, or {_CONVERT}"
        ) from None
