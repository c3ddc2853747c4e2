import json
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_bringup.cli import main
from assist_sim.site.dem import open_dem
from assist_sim.site.store import read_site
from assist_sim.site.survey import Request, fill_voids, survey

tifffile = pytest.importorskip("tifffile", reason="assist terrain needs tifffile")

DEGREE_M = math.radians(3_396_190)
ROWS, COLUMNS = np.mgrid[:70, :90]
PLANE = (-4000 + 0.1 * 2 * COLUMNS + 0.05 * -2 * ROWS).astype("f4")  # At 2 m a pixel.


def write(path, data=PLANE, *, scale=(2, 2), top=0, keys=None, tags=(), **options):
    """`keys` are GeoTIFF keys by number."""
    directory, doubles = [], [0.0]
    for key, value in sorted((keys or {1024: 1}).items()):
        real = isinstance(value, float)
        directory += [key, 34736, 1, len(doubles)] if real else [key, 0, 1, value]
        doubles += [value] * real
    directory = [1, 1, 0, len(directory) // 4, *directory]
    tags = [
        *tags,
        (34735, "H", len(directory), directory),
        (34736, "d", len(doubles) + 1, [*doubles, 0]),
    ]
    if scale:
        tags += [(33550, "d", 3, (*scale, 0)), (33922, "d", 6, (0, 0, 0, 0, top, 0))]
    tifffile.imwrite(path, data, extratags=tags, **options)
    return path


def metadata(**roles):
    items = "".join(f'<Item sample="0" role="{k}">{v}</Item>' for k, v in roles.items())
    return [(42112, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>")]


def holed(value):
    data = PLANE.copy()
    data[30:38, 50:58] = value
    return data


SAME_GROUND = {
    "plain": {},
    "big-endian": {"byteorder": ">"},
    "tiled": {"tile": (16, 32), "compression": "zlib"},
    "strips": {"rowsperstrip": 9, "compression": "zlib", "bigtiff": True},
    "degrees at 60 north": {
        "scale": (4 / DEGREE_M, 2 / DEGREE_M),
        "top": 60,
        "keys": {1024: 2, 2057: 3_396_190.0},
    },
    "equirectangular at 60 north": {
        "scale": (4, 2),
        "top": 60 * DEGREE_M,
        "keys": {1024: 1, 3075: 17, 3078: 0.0},
    },
    "kilometres": {"scale": (0.002, 0.002), "keys": {1024: 1, 3076: 9036}},
    "heights in feet": {"data": PLANE / 0.3048, "keys": {1024: 1, 4099: 9002}},
    "heights in km": {"data": PLANE / 1000, "tags": metadata(unittype="KM")},
    "scaled integers": {
        "data": ((PLANE + 4000) * 100).round().astype("i2"),
        "tags": metadata(scale=0.01, offset=-4000),
    },
    "south up": {
        "data": PLANE[::-1],
        "scale": None,
        "tags": [(34264, "d", 16, (2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1))],
    },
    "tagged void": {"data": holed(-9999.9), "tags": [(42113, "s", 0, "-9999.9")]},
    "ISIS void": {"data": holed(-3.4028227e38)},
    "NaN void": {"data": holed(np.nan)},
}


@pytest.mark.parametrize("form", SAME_GROUND)
def test_every_form_of_a_file_gives_the_same_ground(tmp_path, form):
    with open_dem(write(tmp_path / "dem.tif", **SAME_GROUND[form])) as dem:
        found = survey(dem, Request(at=(45, 35), roughness_deg=0))
    x, y = np.mgrid[-38:39:4, -38:39:4]
    assert found.site.heights_at(x, y) == pytest.approx(0.1 * x + 0.05 * y, abs=0.02)
    assert np.mean(found.elevation_m) == pytest.approx(-3994.5, abs=0.15)
    assert found.void_share == pytest.approx(0.04 if "void" in form else 0, abs=0.005)


def test_a_scale_model_keeps_slopes(tmp_path):
    with open_dem(write(tmp_path / "dem.tif", PLANE * 10, scale=(20, 20))) as dem:
        site = survey(dem, Request(span_m=1000, roughness_deg=0)).site
    assert site.gradient_at(3, 4) == pytest.approx((0.1, 0.05), abs=0.002)


@pytest.mark.parametrize(("pixel_m", "expected_deg"), [(20, 3), (0.6, 0)])
def test_only_a_coarse_model_is_roughened(tmp_path, pixel_m, expected_deg):
    with open_dem(write(tmp_path / "dem.tif", np.zeros((200, 200))), pixel_m) as dem:
        site = survey(dem, Request()).site
    rms = np.sqrt(np.mean(np.square(np.gradient(site.heights, site.cell_m)).sum(axis=0)))
    assert math.degrees(math.atan(rms)) == pytest.approx(expected_deg, abs=0.01)


@given(st.integers(0, 999), st.integers(1, 30), st.integers(1, 30), st.floats(0, 1))
def test_filling_keeps_known_heights_and_stays_between_them(seed, rows, columns, share):
    rng = np.random.default_rng(seed)
    heights = np.where(
        rng.random((rows, columns)) < share, np.nan, rng.normal(size=(rows, columns))
    )
    heights[-1, 0] = 0.5
    filled, known = fill_voids(heights), ~np.isnan(heights)
    assert np.array_equal(filled[known], heights[known])
    assert (
        heights[known].min() - 1e-9 <= filled.min() <= filled.max() <= heights[known].max() + 1e-9
    )


def test_the_search_passes_over_voids_and_cliffs(tmp_path):
    data = np.zeros((300, 300), "f4")
    data[:, :190] = np.arange(190) * 3.0
    data[:190, 190:] = np.nan
    with open_dem(write(tmp_path / "dem.tif", data)) as dem:
        found = survey(dem, Request())
    assert min(found.column, found.row) >= 205 and found.void_share == 0


def test_a_huge_file_is_not_read_whole(tmp_path):
    path = write(tmp_path / "dem.tif", None, shape=(12_000, 12_000), dtype="f4")  # Sparse.
    tracemalloc.start()
    with open_dem(path) as dem:
        survey(dem, Request())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 20


@pytest.mark.parametrize(
    ("form", "options", "message"),
    [
        ({"scale": None}, [], "give --pixel-size"),
        ({"scale": (1e-5, 1e-5)}, [], "cannot be right"),
        ({"data": np.zeros((70, 90, 3), "u1")}, [], "is a picture"),
        ({"data": np.full((70, 90), np.nan)}, [], "100% void"),
        ({"data": PLANE * 8}, [], "add --flatten"),
        ({"tags": metadata(unittype="DN")}, [], "not heights"),
        ({}, ["--at", "2", "30"], "cross the edge"),
        ({}, ["--at", "90", "30"], "column from 0 to 89"),
        ({}, ["--span", "500"], "covers 180 x 140 m"),
    ],
)
def test_unusable_input_is_refused_and_writes_nothing(tmp_path, capsys, form, options, message):
    path = write(tmp_path / "dem.tif", **form)
    assert main(["terrain", str(path), "--out", str(tmp_path / "out"), *options]) == 2
    error = capsys.readouterr().err
    assert str(path) in error and message in error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}])
@pytest.mark.parametrize("share", [0, 0.005, 0.6])
def test_a_cut_download_is_refused(tmp_path, capsys, options, share):
    path = write(tmp_path / "dem.tif", **options)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    assert main(["terrain", str(path), "--out", str(tmp_path / "out")]) == 2
    assert "is not a whole GeoTIFF" in capsys.readouterr().err


def test_flattening_is_reported_and_nothing_is_overwritten(tmp_path, capsys):
    path = write(tmp_path / "dem.tif", PLANE * 8)
    command = ["terrain", str(path), "--flatten", "--roughness", "0", "--out", str(tmp_path / "o")]
    assert main(command) == 0
    assert "heights are 0.45 times" in capsys.readouterr().out
    assert math.degrees(read_site(tmp_path / "o").slope_at(0, 0)) == pytest.approx(22, abs=0.1)
    assert main(command) == 2


def test_gale_crater(shared_data, tmp_path, capsys):
    pytest.importorskip("imagecodecs", reason="the file is LZW-compressed")
    path = shared_data / "terrain" / "gale_ctx_dtm.tif"
    crop = ["--at", "298", "1158", "--span", "5120"]
    assert main(["terrain", str(path), *crop, "--json", "--out", str(tmp_path)]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["elevation_m"] == pytest.approx([-4422.74, -3571.75], abs=3)
    assert facts["void_share"] == 0
    assert np.ptp(read_site(tmp_path).heights) == pytest.approx(851 * 80 / 5120, abs=0.1)
    assert (tmp_path / "preview.png").is_file()
