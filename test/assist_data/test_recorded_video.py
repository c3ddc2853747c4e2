import io

import pytest
from PIL import Image

from assist_common.frame import Frame
from assist_data.bag.video import AroundRequests, to_jpeg


def test_a_frame_keeps_its_size_and_colour():
    frame = Frame(0, 16, 8, 48, "bgr8", bytes([20, 120, 240]) * 128)
    picture = Image.open(io.BytesIO(to_jpeg(frame)))
    assert (picture.format, picture.size) == ("JPEG", (16, 8))
    assert picture.getpixel((15, 7)) == pytest.approx((240, 120, 20), abs=4)


@pytest.mark.parametrize(("margin_s", "expected"), [(3, range(17, 29)), (0, range(20, 26))])
def test_only_frames_near_the_rovers_own_request_are_kept(margin_s, expected):
    held, kept = AroundRequests(), []
    for now_s in range(60):
        if now_s in (20, 25):
            held.hear({"a"} if now_s == 20 else set(), now_s)
        for rover in "ab":
            held.put(rover, (rover, now_s), now_s)
        kept += held.take(now_s, margin_s)
    assert kept == [("a", second) for second in expected]
