from dataclasses import replace

import pytest

from support.panel_rig import frame
from teleop_ui.operator.video import FROZEN_S, MAX_IN_FLIGHT_BYTES, Video


def test_a_frame_is_seen_only_after_the_delay():
    video, sent = Video(), frame()
    video.put(sent, 2.0, 10.0)
    video.advance(11.9, 0.0)
    assert video.warning(0.0) == "No picture from the camera"
    video.advance(12.0, 0.1)
    assert (video.frame, video.warning(0.1)) == (sent, "")


def test_a_driver_that_repeats_one_frame_counts_as_frozen():
    video = Video()
    for now_s in (0.0, FROZEN_S):
        video.put(frame(stamp_s=3.0), 0.0, now_s)
        video.advance(now_s, now_s)
    assert "FROZEN" in video.warning(FROZEN_S)


def test_a_long_delay_thins_the_frames_and_still_delivers():
    video, large = Video(), frame(width=640, height=480)
    for tenth in range(600):
        video.put(replace(large, stamp_s=tenth / 10), 60.0, tenth / 10)
    seen = set()
    for tenth in range(600, 1200):
        video.advance(tenth / 10, 0.0)
        seen.add(video.frame.stamp_s)
    assert 0.9 < len(seen) * len(large.data) / MAX_IN_FLIGHT_BYTES < 1.05


@pytest.mark.parametrize(
    ("change", "said"),
    [({"encoding": "16UC1"}, "16UC1"), ({"data": b"x"}, "damaged"), ({"step": 3}, "damaged")],
)
def test_a_frame_that_cannot_be_drawn_is_named_and_not_kept(change, said):
    video = Video()
    video.put(replace(frame(), **change), 0.0, 1.0)
    video.advance(1.0, 1.0)
    assert video.frame is None
    assert said in video.warning(1.0)
