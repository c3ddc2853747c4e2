import io
import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from assist_common.errors import InputError
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.site import SiteSettings
from assist_common.mission.team import Rover
from assist_common.mission.work import Goal, SubtaskSettings, Task
from assist_sim.site import CHASSIS, Sand, site_for
from assist_sim.site.generate import generate
from assist_sim.site.model import coordinates
from assist_sim.site.picture import site_map
from assist_sim.site.store import read_site, write_site

MISSION = read_mission(default_mission_path())
SITE = generate(1)
seeds = st.integers(0, 2**32 - 1)


@given(st.floats(-39, 39), st.floats(-39, 39))
def test_height_and_slope_on_a_plane(x, y):
    east, north = coordinates(SITE.size_m, len(SITE.heights))
    site = replace(SITE, heights=0.2 * east - 0.1 * north)
    assert site.height_at(x, y) == pytest.approx(0.2 * x - 0.1 * y, abs=1e-9)
    assert site.slope_at(x, y) == pytest.approx(math.atan(math.hypot(0.2, 0.1)))


@pytest.mark.parametrize("x", [math.nan, math.inf, -1e300])
def test_a_wild_position_still_has_a_height(x):
    with np.errstate(all="ignore"):
        assert SITE.heights.min() <= SITE.height_at(x, 0) <= SITE.heights.max()


def test_sand_softens_from_its_edge():
    site = replace(SITE, sand=(Sand(5, 5, 2, 0.8),))
    assert [site.softness_at(x, 5) for x in (5, 6.7, 7.1)] == pytest.approx([0.8, 0.4, 0])


def test_the_seed_decides_the_site():
    assert generate(1).rocks == SITE.rocks != generate(2).rocks
    assert np.array_equal(generate(1).heights, SITE.heights)
    fixed = replace(MISSION, seed=9, site=SiteSettings(seed=1))
    assert site_for(fixed).rocks == SITE.rocks


@settings(max_examples=25)
@given(seeds)
def test_every_site_can_be_driven(seed):
    site = generate(seed)
    for a, b in itertools.combinations(site.obstacles, 2):
        gap_m = math.hypot(a.x - b.x, a.y - b.y) - a.radius_m - b.radius_m
        assert gap_m > 2 * CHASSIS.radius_m
    for x, y, _ in site.start_poses(15):
        assert site.clearance_at(x, y) > CHASSIS.radius_m
        assert site.softness_at(x, y) == 0
    x, y = coordinates(2 * site.limit_m, 153)
    firm = np.ones(x.shape, bool)
    for disc in (*site.obstacles, *site.sand):
        firm &= np.hypot(x - disc.x, y - disc.y) > disc.radius_m + CHASSIS.radius_m
    regions, _ = ndimage.label(firm)
    reached = {regions.flat[np.hypot(x - p.x, y - p.y).argmin()] for p in site.places.values()}
    assert len(reached) == 1 and 0 not in reached
    assert np.hypot(*np.gradient(site.heights, site.cell_m)).max() < math.tan(math.radians(22.1))


@settings(max_examples=25)
@given(seeds)
def test_farther_sites_lie_across_more_hazards(seed):
    site = generate(seed)
    rocks, sand = [], []
    for name in ("site_1", "site_2", "site_3"):
        way = np.linspace((0, 0), site.places[name], 100)
        unmapped = [r for r in site.rocks if not r.mapped]
        gaps = [np.hypot(*(way - (r.x, r.y)).T).min() - r.radius_m for r in unmapped]
        rocks.append(sum(gap < CHASSIS.width_m / 2 for gap in gaps))
        sand.append(sum(site.softness_at(*point) for point in way))
    assert 1 <= rocks[0] <= rocks[1] <= rocks[2]
    assert sand[0] == 0 < min(sand[1:])


def test_the_orbital_map_has_north_up_and_hides_unmapped_rocks():
    record = site_map(SITE)
    image = Image.open(io.BytesIO(record.png))
    for rock in SITE.rocks:
        u, v = 0.5 + rock.x / record.size_m, 0.5 - rock.y / record.size_m
        red = image.getpixel((int(u * image.width), int(v * image.height)))[0]
        assert (red < 85) == rock.mapped


def test_a_mission_adds_places():
    goal = Goal(tasks=(Task(subtasks=(SubtaskSettings(type="navigation", to="depot"),)),))
    mission = replace(MISSION, goals=(goal,), site=SiteSettings(places={"depot": (1.0, 2.0)}))
    assert site_for(mission).places["depot"] == (1, 2)
    with pytest.raises(InputError, match=r"subtasks\[0\].to: the site has no place depot"):
        site_for(replace(mission, site=SiteSettings()))


@pytest.mark.parametrize("places", [{"a": (-10, 0)}, {"a": (0, 60)}, {"habitat": (1, 1)}])
def test_impossible_places_are_refused(places):
    with pytest.raises(InputError, match=r"site\.places\."):
        site_for(replace(MISSION, site=SiteSettings(places=places)))


def test_too_many_rovers_are_refused():
    with pytest.raises(InputError, match="parks 15 rovers"):
        site_for(replace(MISSION, rovers=tuple(Rover(id=f"r{i}") for i in range(16))))


def test_a_site_survives_storage(tmp_path):
    write_site(SITE, tmp_path, {})
    for path in (tmp_path, tmp_path / "site.json"):
        site = site_for(replace(MISSION, site=SiteSettings(path=path)))
        assert (site.rocks, site.sand, site.places) == (SITE.rocks, SITE.sand, SITE.places)
        assert np.array_equal(site.heights, SITE.heights)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2, "new": 1}, "version 2 is newer"),
        ({"places": {"a": [0, 0]}}, "places.habitat: missing"),
        ({"sand": [{"x": 0, "y": 0, "radius_m": 1, "softness": 7}]}, r"sand\[0\].softness"),
    ],
)
def test_a_bad_layout_names_its_fault(tmp_path, change, message):
    write_site(SITE, tmp_path, {})
    path = tmp_path / "site.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises(InputError, match=f"site.json: {message}"):
        read_site(tmp_path)


@pytest.mark.parametrize("name", ["site.json", "heights.npy"])
@pytest.mark.parametrize("kept", [None, 0, 200])
def test_a_missing_or_cut_file_is_named(tmp_path, name, kept):
    write_site(SITE, tmp_path, {})
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).unlink()
    if kept is not None:
        (tmp_path / name).write_bytes(data[:kept])
    with pytest.raises(InputError, match=name):
        read_site(tmp_path)
