import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teleop_ui.operator.controls import (
    FINE_SHARE,
    HELD_ACTIONS,
    PAD_LOST_S,
    TRIGGER_HOLD_S,
    Controls,
    Stick,
)


def with_pad():
    controls = Controls()
    controls.on_pad([0.0, 0.0], [], 0.0)
    return controls


def test_an_action_holds_until_its_last_key_is_released():
    controls = Controls()
    controls.press("arrow", "up")
    controls.press("w", "up")
    controls.release("arrow")
    assert controls.stick(9.0) == Stick(up=1.0)
    controls.release("w")
    assert controls.stick(9.0) == Stick()


def test_modifiers_slow_the_arrows_and_make_them_rotate():
    controls = Controls()
    for action in ("left", "fine"):
        controls.press(action, action)
    assert controls.stick(0.0) == Stick(right=-FINE_SHARE)
    controls.press("twist", "twist")
    assert controls.stick(0.0) == Stick(spin=FINE_SHARE)


def test_a_tap_of_the_trigger_is_held_for_a_moment():
    controls = Controls()
    controls.pull_trigger(5.0)
    assert controls.stick(5.0 + TRIGGER_HOLD_S / 2).trigger
    assert not controls.stick(5.0 + TRIGGER_HOLD_S).trigger


def test_the_pad_input_is_as_old_as_its_last_message():
    controls = with_pad()
    controls.on_pad([1.0, -1.0], [], 0.1)
    assert controls.stick(0.35) == Stick(right=-1.0, up=-1.0, age_s=pytest.approx(0.25))
    assert controls.stick(0.2 + PAD_LOST_S) == Stick()


def test_a_drifting_stick_moves_nothing():
    controls = with_pad()
    controls.on_pad([0.1, -0.12], [], 0.1)
    assert controls.stick(0.1) == Stick()


@pytest.mark.parametrize("interruption", ["clear", "silence"])
def test_a_pushed_stick_must_be_centred_after_an_interruption(interruption):
    controls = with_pad()
    now_s = 0.1 if interruption == "clear" else 9.0
    if interruption == "clear":
        controls.clear()
    for up, expected in ((1.0, 0.0), (0.0, 0.0), (1.0, 1.0)):
        controls.on_pad([0.0, up], [], now_s)
        assert controls.stick(now_s).up == expected


def test_a_pad_button_counts_once_and_not_when_held_from_the_start():
    controls = Controls()
    presses = [controls.on_pad([], [a], 0.0) for a in (1, 1, 0, 1, 1)]
    assert presses == [set(), set(), set(), {"a"}, set()]


@given(
    st.sets(st.sampled_from(sorted(HELD_ACTIONS))), st.lists(st.floats()), st.floats(), st.floats()
)
def test_any_input_stays_in_range_and_clear_ends_it(held, axes, right, up):
    controls = with_pad()
    for action in held:
        controls.press(action, action)
    controls.on_pad(axes, [], 0.1)
    controls.drag(right, up)
    stick = controls.stick(0.1)
    assert all(math.isfinite(v) and abs(v) <= 1 for v in (stick.right, stick.up, stick.spin))
    controls.clear()
    assert controls.stick(0.1) == Stick()
