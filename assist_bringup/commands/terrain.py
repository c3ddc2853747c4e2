"""`assist terrain`: make a site from an elevation model."""

import argparse
import json
import math
from pathlib import Path
from typing import Annotated, Any

from assist_common.settings import Range, Seed, parse
from assist_data.output import result_folder
from assist_sim.site.dem import open_dem
from assist_sim.site.picture import preview
from assist_sim.site.store import write_site
from assist_sim.site.survey import Request, Survey, survey

_LIMITS: dict[str, Any] = {
    "span": Annotated[float, Range(1, 1e6)],
    "roughness": Annotated[float, Range(0, 10)],
    "pixel_size": Annotated[float, Range(0.005, 1e5)] | None,
    "seed": Seed,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dem", type=Path, metavar="DEM", help="a GeoTIFF elevation model (HRSC, CTX, HiRISE)")
    add("--out", type=Path, metavar="DIR", help="a new folder (default: site_001, site_002, ...)")
    add(
        "--at",
        type=int,
        nargs=2,
        metavar=("COLUMN", "ROW"),
        help="the pixel in the middle of the crop (default: gentle ground near the model's middle)",
    )
    add(
        "--span",
        default=Request.span_m,
        metavar="METRES",
        help="the side of the crop; any but the default, %(default)g, makes a scale model",
    )
    add(
        "--roughness",
        default=Request.roughness_deg,
        metavar="DEGREES",
        help="RMS slope of the bumps added below the model's resolution (default: %(default)g)",
    )
    add("--flatten", action="store_true", help="scale heights down where routes are too steep")
    add("--pixel-size", metavar="METRES", help="for a file whose geotags are missing or wrong")
    add("--seed", default=0, metavar="S", help="of the rocks, sand and bumps (default: 0)")
    add("--json", action="store_true", help="report as JSON")


def run(args: argparse.Namespace) -> int:
    given = {
        name: parse(kind, getattr(args, name), "--" + name.replace("_", "-"))
        for name, kind in _LIMITS.items()
    }
    request = Request(
        at=args.at and (args.at[0], args.at[1]),
        span_m=given["span"],
        roughness_deg=given["roughness"],
        flatten=args.flatten,
        seed=given["seed"],
    )
    with open_dem(args.dem, given["pixel_size"]) as dem:
        found = survey(dem, request)
    facts = _facts(args.dem, request, found)
    with result_folder(args.out, "site") as folder:
        preview(found.site).save(folder.draft / "preview.png")
        write_site(found.site, folder.draft, facts)
    site = folder.path
    print(json.dumps({"site": str(site), **facts}) if args.json else _describe(site, facts))
    return 0


def _facts(dem: Path, request: Request, found: Survey) -> dict[str, Any]:
    return {
        "dem": dem.name,
        "column": found.column,
        "row": found.row,
        "pixel_m": found.pixel_m,
        "span_m": request.span_m,
        "scale": found.site.size_m / request.span_m,
        "elevation_m": found.elevation_m,
        "void_share": found.void_share,
        "roughness_deg": found.roughness_deg,
        "height_factor": found.height_factor,
        "route_slope_deg": math.degrees(found.route_slope_rad),
    }


def _describe(folder: Path, facts: dict[str, Any]) -> str:
    lines = [
        "Crop:      {span_m:g} m around column {column}, row {row}, at {scale:.3g} times true size",
        "Pixels:    {pixel_m[0]:.4g} x {pixel_m[1]:.4g} m; {void_share:.1%} were void and filled",
        "Elevation: {elevation_m[0]:.1f} to {elevation_m[1]:.1f} m",
        "Routes:    up to {route_slope_deg:.0f} degrees",
        "Made up:   the rocks, the sand, and bumps of {roughness_deg:.1f} degrees RMS",
    ]
    if facts["height_factor"] < 1:
        lines.append("Flattened: heights are {height_factor:.2f} times the true ones")
    return (
        "\n".join(lines).format(**facts)
        + f"\n\nSee {folder / 'preview.png'}. To drive there, put this in the mission file:"
        + f"\n  site: {{path: {json.dumps(str(folder.resolve()), ensure_ascii=False)}}}"
    )
