"""A robot's pictures, scans, maps and poses, good and bad."""

import io
import math
from types import SimpleNamespace as Message

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from assist_common import sensors
from assist_common.packed import Packed
from assist_common.pose import Pose
from assist_common.sensors import Fix, NoMap
from support.panel_rig import packed
from teleop_ui.trail import Trail


def grid(cells, resolution=0.05, x=0.0, **size):
    origin = Message(position=Message(x=x, y=2.0), orientation=Message(x=0, y=0, z=0, w=1))
    size = {"width": cells.shape[1], "height": cells.shape[0], **size}
    return Message(info=Message(resolution=resolution, origin=origin, **size), data=cells.ravel())


def shades(backdrop):
    return np.asarray(Image.open(io.BytesIO(backdrop.png)).convert("L"))


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_picture_keeps_its_bytes_and_is_decoded_no_larger_than_a_screen(kind):
    picture = Packed(1.0, data := packed(kind, (2400, 300)))
    assert (picture.fault, picture.data, picture.mime) == ("", data, f"image/{kind.lower()}")
    assert picture.picture.size == (1200, 150)
    assert picture.picture.getpixel((5, 5)) == pytest.approx((200, 30, 20), abs=3)


def test_sixteen_bit_grey_is_not_clipped_to_white():
    assert Packed(0, packed("PNG", mode="I;16", colour=0x4000)).picture.getpixel((0, 0))[0] == 64


def test_a_small_file_of_very_many_pixels_is_not_decoded():
    data = packed("PNG", (6000, 6000), "1", 0)
    assert len(data) < 100_000
    assert "megapixels" in Packed(0, data).fault


@pytest.mark.parametrize("data", [b"", b"<svg/>", packed("GIF"), packed("JPEG", (640, 480))[:2000]])
def test_what_is_not_a_whole_jpeg_or_png_is_named_as_damaged(data):
    assert "damaged" in Packed(0, data).fault


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["JPEG", "PNG"]), st.dictionaries(st.integers(0, 700), st.integers(0, 255)))
def test_a_corrupted_picture_has_a_fault_or_can_be_shown(kind, changes):
    data = bytearray(packed(kind))
    for place, value in changes.items():
        data[place % len(data)] = value
    picture = Packed(0, bytes(data))
    assert picture.fault or picture.picture.mode == "RGB"


def test_a_map_has_its_first_row_at_the_bottom_and_tells_free_from_unknown_and_occupied():
    backdrop = sensors.map_of(grid(np.array([[100, 0, 0], [-1, 0, 0]]), x=-1.0))
    (unknown, free, _), (wall, _, _) = shades(backdrop)
    assert wall < unknown < free
    assert (backdrop.x_m, backdrop.y_m) == (-1, 2)
    assert (backdrop.width_m, backdrop.height_m) == pytest.approx((0.15, 0.1))


def test_a_large_map_is_reduced_and_loses_no_thin_wall():
    cells = np.zeros((50, 5000), np.int8)
    cells[:, 4001] = 100
    backdrop = sensors.map_of(grid(cells))
    (column,) = set(np.nonzero(shades(backdrop) < 100)[1])
    pixel_m = backdrop.width_m / shades(backdrop).shape[1]
    assert shades(backdrop).shape[1] <= sensors.MAX_MAP_PX
    assert column * pixel_m <= 4001.5 * 0.05 <= (column + 1) * pixel_m


@pytest.mark.parametrize("change", [{"width": 9}, {"width": 0}, {"resolution": 0}, {"x": math.nan}])
def test_a_map_that_cannot_be_placed_says_so(change):
    assert isinstance(sensors.map_of(grid(np.zeros((2, 3)), **change)), NoMap)


@given(st.lists(st.floats(width=32), max_size=40), st.integers(1, 40))
def test_a_scan_keeps_its_nearest_hit_and_invents_none(ranges, repeats):
    ranges = np.repeat(np.array(ranges, np.float32), repeats)
    points = sensors.Scan(-1.0, 0.002, 0.1, 12.0, ranges).points
    hits = [
        0.1 if r == -math.inf else r for r in ranges.tolist() if 0.1 <= r < 12 or r == -math.inf
    ]
    assert len(points) <= min(len(hits), sensors.MAX_SCAN_POINTS)
    nearest = min((math.hypot(*point) for point in points), default=0)
    assert nearest == pytest.approx(min(hits, default=0))


def test_a_beam_points_anticlockwise_from_ahead():
    scan = sensors.Scan(0.0, math.pi / 2, 0.1, 10.0, np.array([math.inf, 2.0], np.float32))
    assert scan.points == (pytest.approx((0, 2)),)


@pytest.mark.parametrize(("level", "share"), [(0.4, 0.4), (40.0, 0.4), (-1.0, math.nan)])
def test_a_battery_may_give_a_share_or_a_percentage(level, share):
    battery = sensors.battery_of(Message(percentage=level, voltage=24.0, power_supply_status=1))
    assert battery.share == pytest.approx(share, nan_ok=True)


def test_odometry_carries_a_fix_on_in_the_maps_frame_and_never_stands_in_for_one():
    trail = Trail(by_fixes=True)
    trail.add(Pose(x_m=50.0))
    assert trail.pose is None
    trail.add(Fix(Pose(x_m=1.0, y_m=1.0, yaw_rad=math.pi / 2)))
    trail.add(Pose(x_m=52.0, yaw_rad=0.5))
    trail.add(Pose())  # The odometry was reset.
    pose = trail.pose
    assert (pose.x_m, pose.y_m, pose.yaw_rad) == pytest.approx((1, 3, math.pi / 2 + 0.5))
