"""Turn a piece of an elevation model into a site that a rover can work on."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from assist_common.errors import InputError
from assist_sim.site import relief
from assist_sim.site.dem import Dem
from assist_sim.site.generate import STEEPEST_RAD, generate
from assist_sim.site.model import SAMPLES, SIZE_M, Grid, Site, coordinates

_MAX_PIXELS = 4096
_MAX_VOID_SHARE = 0.3
_GENTLE_RAD = math.radians(15)
_CELL_M = SIZE_M / (SAMPLES - 1)


@dataclass(frozen=True, kw_only=True)
class Request:
    at: tuple[int, int] | None = None  # Column and row of the middle; None looks for one.
    span_m: float = SIZE_M  # More than the site's size makes a scale model, with true slopes.
    roughness_deg: float = 3.0
    flatten: bool = False
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Survey:
    """A site, and the facts of its making. Elevations are the model's own."""

    site: Site
    column: int
    row: int
    pixel_m: tuple[float, float]
    elevation_m: tuple[float, float]
    void_share: float
    roughness_deg: float
    height_factor: float = 1.0

    @property
    def route_slope_rad(self) -> float:
        """The steepest ground in the yard, or within 3 m of a straight way to a place."""
        site = self.site
        x, y = coordinates(site.size_m, SAMPLES)
        used = np.hypot(x + 2, y) < 6
        for place in site.places.values():
            along = np.clip((x * place.x + y * place.y) / (math.hypot(*place) ** 2 or 1), 0, 1)
            used |= np.hypot(x - along * place.x, y - along * place.y) < 3
        return float(relief.slopes(site.heights, site.cell_m)[used].max())


def survey(dem: Dem, request: Request) -> Survey:
    found = _search(dem, request) if request.at is None else _survey_at(dem, request, *request.at)
    slope = found.route_slope_rad
    if slope <= STEEPEST_RAD:
        return found
    if not request.flatten:
        raise InputError(
            f"the routes around column {found.column}, row {found.row} reach "
            f"{math.degrees(slope):.0f} degrees, and the rover works on up to "
            f"{math.degrees(STEEPEST_RAD):.0f}; choose other ground with --at, or add --flatten"
        )
    factor = math.tan(STEEPEST_RAD) / math.tan(slope)
    site = replace(found.site, heights=found.site.heights * factor)
    return replace(found, site=site, height_factor=factor)


def _search(dem: Dem, request: Request) -> Survey:
    """The gentle, whole piece nearest the middle of the model; failing that, the gentlest."""
    half_columns, half_rows = _half_extent(dem, request.span_m, dem.columns // 2, dem.rows // 2)
    centres = {
        (round(column), round(row))
        for column in _spread(dem.columns, half_columns)
        for row in _spread(dem.rows, half_rows)
    }
    middle = (dem.columns / 2, dem.rows / 2)
    usable, refusals = [], []
    for column, row in sorted(centres, key=lambda centre: (math.dist(centre, middle), centre)):
        try:
            found = _survey_at(dem, request, column, row)
        except _Unusable as refusal:
            refusals.append(refusal)
            continue
        if found.void_share == 0 and found.route_slope_rad <= _GENTLE_RAD:
            return found
        usable.append(found)
    if not usable:
        raise refusals[0]
    return min(usable, key=lambda found: found.route_slope_rad + found.void_share)


def _spread(pixels: int, half: float) -> Grid:
    """Up to nine centres along one axis, whose pieces fit and overlap by half at most."""
    room = max((pixels - 1) / 2 - abs(half) - 0.5, 0)
    steps = min(4, int(room / abs(half)))
    return (pixels - 1) / 2 + np.arange(-steps, steps + 1) * room / (steps + 0.5)


class _Unusable(InputError):
    """This piece will not do, though another may."""


def _half_extent(dem: Dem, span_m: float, column: int, row: int) -> tuple[float, float]:
    """Half the span in columns going east and in rows going north, with their signs."""
    east_m, north_m = dem.pixel_m(column, row)
    if not all(0.005 <= abs(size) <= 100_000 for size in (east_m, north_m)):
        raise InputError(
            f"its geotags give pixels of {abs(east_m):.3g} x {abs(north_m):.3g} m, "
            "which cannot be right; give --pixel-size METRES"
        )
    finest_m = min(abs(east_m), abs(north_m))
    if span_m > _MAX_PIXELS * finest_m:
        raise InputError(
            f"--span: {span_m:g} m is over {_MAX_PIXELS} pixels; stay under "
            f"{_MAX_PIXELS * finest_m:.0f} m, or coarsen the model with `gdalwarp -tr`"
        )
    width_m, height_m = abs(east_m) * dem.columns, abs(north_m) * dem.rows
    if span_m > min(width_m, height_m):
        raise InputError(
            f"covers {width_m:.0f} x {height_m:.0f} m, less than the span of {span_m:g} m; "
            "give a smaller --span"
        )
    return span_m / 2 / east_m, span_m / 2 / north_m


def _survey_at(dem: Dem, request: Request, column: int, row: int) -> Survey:
    if not (0 <= column < dem.columns and 0 <= row < dem.rows):
        raise InputError(
            f"--at: give a column from 0 to {dem.columns - 1} and a row from 0 to {dem.rows - 1}"
        )
    ground, void_share = _resample(dem, request.span_m, column, row)
    east_m, north_m = map(abs, dem.pixel_m(column, row))
    scale = SIZE_M / request.span_m
    bumps, roughness_deg = _roughness(request, max(east_m, north_m) * scale)
    return Survey(
        site=generate(request.seed, ground * scale + bumps),
        column=column,
        row=row,
        pixel_m=(east_m, north_m),
        elevation_m=(float(ground.min()), float(ground.max())),
        void_share=void_share,
        roughness_deg=roughness_deg,
    )


def _resample(dem: Dem, span_m: float, column: int, row: int) -> tuple[Grid, float]:
    """Heights on the site's grid, and the share of it that lies over voids."""
    half_columns, half_rows = _half_extent(dem, span_m, column, row)
    axes = ((row, half_rows, dem.rows), (column, half_columns, dem.columns))
    where = f"the {span_m:g} m around column {column}, row {row}"
    if any(not abs(half) - 1 <= middle <= size - abs(half) for middle, half, size in axes):
        raise _Unusable(f"{where} cross the edge; move --at inward, or give a smaller --span")
    rows, columns = (
        range(max(math.floor(middle - abs(half)) - 4, 0), min(int(middle + abs(half)) + 6, size))
        for middle, half, size in axes
    )
    heights = dem.window(rows, columns)
    x, y = coordinates(2, SAMPLES)
    at = np.array([row - rows.start + y * half_rows, column - columns.start + x * half_columns])
    void = np.isnan(heights)
    void_share = float(ndimage.map_coordinates(void, at, order=0, mode="nearest").mean())
    if void_share > _MAX_VOID_SHARE:
        raise _Unusable(f"{where} are {void_share:.0%} void; choose other ground with --at")
    pixels_a_cell = [max(int(2 * abs(half) / (SAMPLES - 1)), 1) | 1 for _, half, _ in axes]
    smooth = ndimage.uniform_filter(fill_voids(heights), pixels_a_cell, mode="nearest")
    return ndimage.map_coordinates(smooth, at, order=3, mode="nearest"), void_share


def fill_voids(heights: Grid) -> Grid:
    """Stretch a smooth skin over each void, coarse to fine. Known heights stay as they are."""
    void = np.isnan(heights)
    if not void.any():
        return heights
    padded = np.pad(heights, [(0, size % 2) for size in heights.shape], mode="edge")
    blocks = padded.reshape(padded.shape[0] // 2, 2, padded.shape[1] // 2, 2)
    with np.errstate(invalid="ignore"):
        coarse = np.nansum(blocks, axis=(1, 3)) / np.isfinite(blocks).sum(axis=(1, 3))
    i, j = np.nonzero(void)
    filled = heights.copy()
    filled[i, j] = fill_voids(coarse)[i // 2, j // 2]
    up, down = np.maximum(i - 1, 0), np.minimum(i + 1, heights.shape[0] - 1)
    left, right = np.maximum(j - 1, 0), np.minimum(j + 1, heights.shape[1] - 1)
    for _ in range(max(2, min(200, 5_000_000 // len(i)))):
        filled[i, j] = (filled[up, j] + filled[down, j] + filled[i, left] + filled[i, right]) / 4
    return filled


def _roughness(request: Request, pixel_m: float) -> tuple[Grid, float]:
    """Made-up bumps too small for the model to hold, and their RMS slope in degrees.

    A model as fine as the site's grid gets none; one ten times coarser gets the full amount.
    """
    longest = min(max(pixel_m / _CELL_M, 1.0), 32.0)
    slope_deg = request.roughness_deg * min(math.log10(longest), 1.0)
    bumps = relief.noise(np.random.default_rng([request.seed, 3]), SAMPLES, 4, longest)
    gradient = math.sqrt(np.mean(np.tan(relief.slopes(bumps, _CELL_M)) ** 2))
    return bumps * math.tan(math.radians(slope_deg)) / gradient, slope_deg
