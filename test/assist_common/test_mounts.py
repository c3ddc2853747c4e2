import cmath
import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.mounts import Frames, Mount, mount_of
from assist_common.sensors import Scan


def joint(parent, child, x=0.0, y=0.0, yaw=0.0, scale=1.0):
    turn = Fields(x=0.0, y=0.0, z=scale * math.sin(yaw / 2), w=scale * math.cos(yaw / 2))
    transform = Fields(translation=Fields(x=x, y=y, z=0.2), rotation=turn)
    return Fields(header=Fields(frame_id=parent), child_frame_id=child, transform=transform)


def mount(frame, *joints):
    frames = Frames()
    frames.hear(Fields(transforms=joints))
    return frames.mount(frame)


def hit(mount, angle_rad=0.0):
    """Where a return at 2 m is drawn."""
    (point,) = Scan(angle_rad, 1.0, 0.1, 10.0, np.array([2.0], np.float32), mount=mount).points
    return complex(*point)


def test_a_laser_turned_left_as_on_a_turtlebot_4_sees_to_the_left():
    by_tf = mount(
        "rplidar_link",
        joint("odom", "base_link", 7.0, 7.0, 1.0),
        joint("base_link", "shell_link"),
        joint("shell_link", "rplidar_link", x=-0.04, yaw=math.pi / 2),
    )
    assert hit(by_tf) == pytest.approx(-0.04 + 2j)
    assert hit(mount_of([-0.04, 0, 0.2, 0, 0, math.pi / 2])) == pytest.approx(-0.04 + 2j)


def test_an_upside_down_laser_is_mirrored_and_a_tilted_one_is_shortened():
    assert hit(mount_of([0, 0, 0, math.pi, 0, 0]), math.pi / 2) == pytest.approx(-2j)
    assert hit(mount_of([0, 0, 0, 0, math.pi / 3, math.pi / 2])) == pytest.approx(1j)


@given(st.lists(st.tuples(*[st.floats(-3, 3)] * 3), max_size=5))
def test_a_chain_of_joints_composes_as_complex_numbers_do(steps):
    names = ["r1/base_link", *map(str, range(len(steps)))]
    expected = 2 + 0j
    for x, y, yaw in reversed(steps):
        expected = complex(x, y) + cmath.rect(1, yaw) * expected
    joints = [joint(names[n], names[n + 1], *step) for n, step in enumerate(steps)]
    assert hit(mount(names[-1], *joints)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "joints",
    [
        [],
        [joint("mast", "laser")],
        [joint("mast", "laser"), joint("laser", "mast")],
        [joint("base_link", "laser", scale=0.0)],
        [joint("base_link", "laser", x=math.nan)],
    ],
)
def test_a_scan_that_cannot_be_placed_is_not_drawn_and_says_why(joints):
    assert mount("base_link", *joints) == Mount()
    scan = Scan(0.0, 1.0, 0.1, 10.0, np.array([2.0], np.float32), "laser", mount("laser", *joints))
    assert scan.points == ()
    assert scan.fault == "Scan not drawn: unknown frame 'laser'"
