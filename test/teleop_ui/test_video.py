"""The picture's age, and what it does to the rover's speed."""

import math
from dataclasses import replace

import pytest

from assist_common.records import ToolState
from support.panel_rig import ConsoleRig, frame
from teleop_ui.operator import views
from teleop_ui.operator.status import status_of
from teleop_ui.operator.video import MAX_IN_FLIGHT_BYTES, Video


def driving(task_type="navigation", **entry):
    rig = ConsoleRig(**entry)
    rig.lease(task_type)
    rig.console.press("key", "up")
    return rig


def film(rig, seconds, stamp=lambda now_s: now_s, speed=1.0, moving=True):
    for number in range(round(seconds / 0.1)):
        rig.console.on_frame(frame(stamp(rig.now_s), pixel=bytes([number % 256 * moving] * 3)))
        rig.wait(0.1, speed)


def test_a_frozen_camera_slows_the_rover_then_holds_it_and_a_held_key_creeps():
    rig = driving()
    film(rig, 1)
    assert rig.speed == 1
    rig.wait(1.4)
    assert rig.speed == pytest.approx(0.5)
    assert "SLOWED to 50%" in status_of(rig.console).detail
    rig.wait(0.6)
    assert rig.speed == 0
    assert "HELD STILL" in status_of(rig.console).detail
    rig.console.press("c", "creep")
    assert rig.speed == 0.2
    rig.safety = replace(rig.safety, creep_share=0.0)
    rig.wait()
    assert rig.speed == 0


@pytest.mark.parametrize("delay_s", [0.0, 3.0])
@pytest.mark.parametrize(("late_s", "drive"), [(0.0, 1), (4.0, 0)])
def test_only_lateness_beyond_the_link_counts_but_all_of_it_is_shown(delay_s, late_s, drive):
    rig = driving(link_delay_s=delay_s)
    film(rig, 2 * delay_s + 1, lambda now_s: now_s - late_s)
    assert rig.speed == drive
    assert f"under {delay_s + late_s + 0.5:g} s old" in views.camera(rig.console).label


@pytest.mark.parametrize(
    "stamp",
    [lambda _: 0.0, lambda _: 100.0 + 1.7, lambda t: t + 30, lambda t: 1.8e9 + 0.5 * t],
    ids=["unstamped", "stuck", "ahead", "another time base"],
)
def test_a_live_camera_with_odd_stamps_drives_and_its_end_is_noticed(stamp):
    rig = driving()
    film(rig, 6, stamp)
    assert rig.speed == 1
    rig.wait(2)
    assert rig.speed == 0


def test_a_clock_that_is_ahead_hides_no_backlog_and_its_correction_causes_none():
    rig = driving()
    film(rig, 1, lambda now_s: now_s + 30)
    start_s = rig.now_s
    film(rig, 5, lambda now_s: (now_s + start_s) / 2 + 30)
    assert rig.speed == 0
    film(rig, 0.2)
    assert rig.speed == 1


def test_a_driver_that_repeats_one_frame_counts_as_frozen():
    rig = driving()
    start_s = rig.now_s
    film(rig, 2.2, lambda _: start_s, moving=False)
    assert rig.speed == 0


def test_a_slow_simulator_ages_nothing_but_a_clock_that_stands_still_does():
    rig = driving()
    film(rig, 0.1)
    rig.wait(5, speed=0.1)
    assert rig.speed == 1
    rig.wait(2, speed=0)
    assert rig.speed == 0


def test_a_picture_from_before_the_clock_went_back_is_not_trusted():
    rig = driving()
    film(rig, 1)
    rig.now_s = 5.0
    rig.wait()
    assert rig.speed == 0
    film(rig, 0.1)
    assert rig.speed == 1


def test_the_console_scales_nothing_and_tells_the_router_that_it_has_no_picture():
    rig = driving()
    assert (rig.command.drive, rig.command.picture_age_s) == (1, math.inf)
    assert "HELD STILL" in status_of(rig.console).detail
    rig.safety = replace(rig.safety, has_camera=False)
    rig.wait()
    assert status_of(rig.console).tone == "good"


def test_a_picture_that_only_the_router_misses_is_explained():
    rig = driving()
    rig.safety = replace(rig.safety, picture_age_s=math.inf, picture_fault="It is all black")
    film(rig, 0.2)
    assert status_of(rig.console).detail.startswith("It is all black: the robot is HELD STILL.")


def test_a_picture_that_cannot_be_shown_is_no_picture():
    rig = driving()
    rig.console.on_frame(frame(rig.now_s, encoding="16UC1"))
    rig.wait()
    assert rig.speed == 0
    assert "16UC1" in status_of(rig.console).detail


def test_the_arm_needs_its_own_view_and_not_the_camera():
    rig = driving("grasping")
    rig.seat.hear(ToolState(task_type="grasping", lease_id=7), "r1")
    rig.wait(2.5)
    assert rig.command.tool_y == 1
    rig.wait(1)
    rig.tap("trigger")
    assert (rig.command.tool_y, rig.command.trigger) == (0, False)
    assert "No word from the arm" in status_of(rig.console).detail


def test_a_long_delay_thins_the_frames_and_still_delivers():
    video, large = Video(), frame(width=640, height=480)
    seen, video.expected_s = set(), 60.0
    for tenth in range(1, 1200):
        video.put(replace(large, stamp_s=tenth / 10), 60.0, tenth / 10)
        video.advance(tenth / 10, tenth / 10)
        if video.frame:
            seen.add(video.frame.stamp_s)
            assert video.excess_s < 0.2
    assert 0.9 < len(seen) * len(large.data) / MAX_IN_FLIGHT_BYTES < 1.05
