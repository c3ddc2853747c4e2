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

rasterio = pytest.importorskip("rasterio", reason="assist terrain needs rasterio")
pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

MARS = "+R=3396190"
DEGREE_M = math.radians(3_396_190)
ROWS, COLUMNS = np.mgrid[:70, :90]
PLANE = (-4000 + 0.1 * 2 * COLUMNS + 0.05 * -2 * ROWS).astype("f4")  # At 2 m a pixel.


def write(path, data=PLANE, *, scale=(2, 2), corner=(0, 0), mask=None, band=(), **options):
    """`band` has attributes such as units, and `options` go to GDAL."""
    layers = data.reshape(-1, *data.shape[-2:])
    if scale:
        options["transform"] = rasterio.Affine(scale[0], 0, corner[0], 0, -scale[1], corner[1])
    count, height, width = layers.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=data.dtype, **options) as f:
        f.write(layers)
        if mask is not None:
            f.write_mask(mask)
        for name, value in dict(band).items():
            setattr(f, name, [value])
    return path


def holed(value):
    data = PLANE.copy()
    data[30:38, 50:58] = value
    return data


SAME_GROUND = {
    "plain": {},
    "big-endian": {"endianness": "big"},
    "tiled": {"tiled": True, "blockxsize": 32, "blockysize": 16, "compress": "lzw"},
    "strips": {"blockysize": 9, "compress": "deflate", "bigtiff": "yes"},
    "degrees at 60 north": {
        "scale": (4 / DEGREE_M, 2 / DEGREE_M),
        "corner": (0, 60),
        "crs": f"+proj=longlat {MARS}",
    },
    "equirectangular at 60 north": {
        "scale": (4, 2),
        "corner": (0, 60 * DEGREE_M),
        "crs": f"+proj=eqc {MARS}",
    },
    "kilometres": {"scale": (0.002, 0.002), "crs": f"+proj=eqc +units=km {MARS}"},
    "a local grid in feet": {
        "scale": (2 / 0.3048,) * 2,
        "crs": 'LOCAL_CS["a",UNIT["foot",0.3048]]',
    },
    "EPSG:2229+6360, all in US feet": {
        "data": PLANE * 3937 / 1200,
        "scale": (2 * 3937 / 1200,) * 2,
        "corner": (6_500_000, 1_850_000),
        "crs": "EPSG:2229+6360",
    },
    "heights in km": {"data": PLANE / 1000, "band": {"units": "KM"}},
    "scaled integers": {
        "data": ((PLANE + 4000) * 100).round().astype("i2"),
        "band": {"scales": 0.01, "offsets": -4000},
    },
    "south up": {"data": PLANE[::-1], "scale": (2, -2)},
    "tagged void": {"data": holed(-9999.9), "nodata": -9999.9},
    "LERC void": {"data": holed(np.nan), "compress": "lerc"},
    "void by an internal mask": {"data": holed(0), "mask": holed(0) != 0},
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


@pytest.mark.parametrize(
    ("crs", "scale", "top", "expected_m"),
    [  # WGS 84 at 45 degrees: a degree is 78,847 m east and 111,132 m north.
        ("EPSG:4326", 1e-4, 45, (7.885, -11.113)),
        ("EPSG:4326+3855", 1e-4, 45, (7.885, -11.113)),
        ("EPSG:4979", 1e-4, 45, (7.885, -11.113)),
        ("EPSG:3395", 5, 5_591_296, (3.541, -3.541)),
        ("EPSG:3857", 5, 5_621_521, (3.536, -3.536)),  # On its sphere: 5 cos 45.
    ],
)
def test_a_pixel_is_measured_on_the_files_own_planet(tmp_path, crs, scale, top, expected_m):
    path = write(tmp_path / "dem.tif", scale=(scale, scale), corner=(0, top), crs=crs)
    with open_dem(path) as dem:
        assert dem.pixel_m(0, 0) == pytest.approx(expected_m, abs=0.002)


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
    path, side = tmp_path / "dem.tif", 12_000
    rasterio.open(path, "w", "GTiff", side, side, 1, dtype="float32", sparse_ok=True).close()
    tracemalloc.start()
    with open_dem(path, 2) as dem:
        survey(dem, Request())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * side**2 / 20


@pytest.mark.parametrize(
    ("form", "options", "message"),
    [
        ({"scale": None}, [], "give --pixel-size"),
        ({"scale": (1e-5, 1e-5)}, [], "cannot be right"),
        ({"data": np.zeros((3, 70, 90), "u1")}, [], "is a picture"),
        ({"data": np.full((70, 90), np.nan)}, [], "100% void"),
        ({"data": PLANE * 8}, [], "add --flatten"),
        ({"band": {"units": "DN"}}, [], "not heights"),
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


@pytest.mark.parametrize("options", [{}, {"compress": "deflate"}])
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
    path = shared_data / "terrain" / "gale_ctx_dtm.tif"
    crop = ["--at", "298", "1158", "--span", "5120"]
    assert main(["terrain", str(path), *crop, "--json", "--out", str(tmp_path)]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["elevation_m"] == pytest.approx([-4422.74, -3571.75], abs=3)
    assert facts["void_share"] == 0
    assert np.ptp(read_site(tmp_path).heights) == pytest.approx(851 * 80 / 5120, abs=0.1)
    assert (tmp_path / "preview.png").is_file()
