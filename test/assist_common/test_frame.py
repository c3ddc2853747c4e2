from dataclasses import replace

import numpy as np
import pytest

from assist_common.frame import Frame

RUST = (192, 32, 16)


@pytest.mark.parametrize(
    ("encoding", "pixel", "big_endian", "rgb"),
    [
        ("rgb8", "c02010", False, RUST),
        ("bgr8", "1020c0", False, RUST),
        ("rgba8", "c0201000", False, RUST),
        ("bgra8", "1020c000", False, RUST),
        ("bgr16", "ff10ff20ffc0", False, RUST),
        ("mono8", "70", True, (112,) * 3),
        ("mono16", "c001", False, (112,) * 3),  # 448 of 10 bits.
        ("mono16", "0700", True, (112,) * 3),  # 1792 of 12.
        ("mono16", "0170", False, (112,) * 3),
        ("mono16", "7001", True, (112,) * 3),
    ],
)
def test_plain_encodings_keep_their_colours_and_padding_is_skipped(
    encoding, pixel, big_endian, rgb
):
    row = bytes.fromhex(pixel) * 3 + b"\xee" * 5
    picture = Frame(1.0, 3, 2, len(row), encoding, row * 2, big_endian).picture
    assert (np.asarray(picture) == np.full((2, 3, 3), rgb)).all()


@pytest.mark.parametrize("encoding", ["yuv422_yuy2", "yuyv", "yuv422", "uyvy"])
def test_yuv_inverts_the_equations_of_bt_601(encoding):
    for red, green, blue in np.random.default_rng(1).uniform(0, 0.8, (50, 3)):
        luma = 0.299 * red + 0.587 * green + 0.114 * blue
        y0, y1 = 16 + 219 * luma, 16 + 219 * (luma + 0.2)
        u, v = 128 + 224 * (blue - luma) / 1.772, 128 + 224 * (red - luma) / 1.402
        pair = (u, y0, v, y1) if encoding in ("yuv422", "uyvy") else (y0, u, y1, v)
        picture = Frame(1.0, 2, 2, 4, encoding, bytes(map(round, pair)) * 2).picture
        expected = 255 * (np.array([red, green, blue]) + np.array([[0.0], [0.2]]))
        assert np.abs(np.asarray(picture) - expected).max() < 2.5


@pytest.mark.parametrize("tile", ["rggb", "bggr", "gbrg", "grbg"])
def test_a_bayer_name_spells_its_first_two_rows(tile):
    data = bytes(dict(zip("rgb", RUST, strict=True))[colour] for colour in tile)
    assert Frame(1.0, 2, 2, 2, f"bayer_{tile}8", data).picture.getpixel((0, 0)) == RUST


@pytest.mark.parametrize(
    ("change", "said"),
    [({"encoding": "16UC1"}, "16UC1"), ({"data": b"x"}, "damaged"), ({"step": 3}, "damaged")],
)
def test_a_frame_that_cannot_be_drawn_is_named(change, said):
    assert said in replace(Frame(1.0, 2, 2, 6, "rgb8", bytes(12)), **change).fault


def test_any_frame_without_a_fault_can_be_drawn():
    rng, drawn = np.random.default_rng(2), 0
    for encoding in ("rgb8", "bgra16", "mono16", "yuyv", "uyvy", "bayer_grbg8", "bayer_rggb16"):
        for width, height, step, size in rng.integers(0, (6, 6, 45, 200), (200, 4)).tolist():
            odd = Frame(1.0, width, height, step, encoding, bytes(size))
            if not odd.fault:
                assert min(odd.picture.size) > 0
                drawn += 1
    assert drawn > 200
