"""Between a picture and the ground, and the editing of a path."""

import math
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assist_common.mounts import mount_of
from assist_common.paths import MAX_PATCHES, path_fault
from assist_common.records import RobotShape
from assist_robot.camera_info import camera_info_of, info_topic
from assist_robot.path import shape
from teleop_ui.operator.lens import lens_of
from teleop_ui.operator.modes.path import view
from teleop_ui.operator.modes.path.draft import Draft

SEEDED = settings(max_examples=100, deadline=None, derandomize=True)
SHARE = st.floats(-0.95, 0.95)


def camera(pose=(0.2, 0.0, 1.0, 0.0, 0.0, 0.0), distortion=()):
    lens = 400.0, 400.0, 319.5, 239.5
    return RobotShape(pixels=(640, 480), lens=lens, distortion=distortion, camera_pose=pose)


def test_a_level_camera_sees_by_similar_triangles():
    lens = lens_of(camera())
    assert lens.spot(4.2 + 1j) == pytest.approx((-100 / 320, -100 / 240), abs=1e-3)
    assert lens.place((0.0, 0.0)) is lens.place((0.5, 0.3)) is lens.spot(-4 + 0j) is None


def test_radial_distortion_draws_a_spot_inwards():
    bent = 100 * (1 - 0.2 * (0.25**2 + 0.25**2))
    spot = lens_of(camera(distortion=(-0.2, 0, 0, 0, 0))).spot(4.2 + 1j)
    assert spot == pytest.approx((-bent / 320, -bent / 240), abs=1e-3)


@SEEDED
@given(SHARE, SHARE, st.floats(0.7, 1.5), st.floats(-3, 3), st.floats(-0.1, 0.1))
def test_a_click_is_drawn_where_it_was_made(x, y, pitch_rad, yaw_rad, k1):
    lens = lens_of(camera((0.3, -0.1, 0.8, 0.05, pitch_rad, yaw_rad), (k1, 0.01, 0.002, -0.001, 0)))
    assert lens.spot(lens.place((x, y))) == pytest.approx((x, y), abs=0.003)


def test_a_figure_that_passes_behind_the_camera_is_cut_at_the_pictures_edge():
    spots = lens_of(camera()).outline([-5 + 1j, -5 - 1j, 10.2 - 1j, 10.2 + 1j])
    assert max(abs(value) for spot in spots for value in spot) == 1
    assert max(y for _, y in spots) == pytest.approx(-40 / 240, abs=1e-3)


@pytest.mark.parametrize("pose", [(), (0, 0, -1, 0, 0, 0), (0, 0, math.nan, 0, 0, 0)])
def test_a_camera_that_cannot_be_placed_has_no_lens(pose):
    assert lens_of(camera(pose)) is None


def test_camera_info_and_an_optical_frame_give_the_shape():
    k = [400, 0, 320, 0, 410, 240, 0, 0, 1]
    fields = {"header": SimpleNamespace(frame_id="f"), "width": 640, "height": 480, "k": k}
    info = camera_info_of(SimpleNamespace(**fields, d=[0.1] * 5, distortion_model="plumb_bob"))
    assert info.lens == (400, 410, 320, 240)
    fisheye = SimpleNamespace(**fields, d=[0.1] * 4, distortion_model="equidistant")
    assert camera_info_of(fisheye).lens == ()
    optical = mount_of([0.1, 0, 0.5, -math.pi / 2 - 0.3, 0, -math.pi / 2])
    assert shape._body_pose(optical) == pytest.approx((0.1, 0, 0.5, 0, 0.3, 0))
    assert info_topic("/front/image_raw/compressed").name == "/front/camera_info"


KEYS = ["add_ahead", "reverse", "set_heading", "add_patch", "select_next", "remove", "clear"]


@SEEDED
@given(st.lists(st.sampled_from(KEYS) | st.complex_numbers(max_magnitude=3), max_size=80))
def test_any_editing_leaves_a_path_that_can_be_drawn_and_sent(edits):
    draft = Draft([], hand_back=True)
    for number, edit in enumerate(edits):
        if isinstance(edit, str):
            getattr(draft, edit)()
        elif number % 2:
            draft.click(edit, 0.5)
        else:
            draft.nudge(edit, edit.real)
    assert list(view.drafted(draft, RobotShape(length_m=1, width_m=1)))
    assert len(draft.patches) <= MAX_PATCHES
    assert draft.empty or not path_fault(replace(draft.path, odometry=(0, 0, 0)))
