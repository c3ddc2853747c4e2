import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.pace import STALE_INPUT_S
from assist_common.records import Command
from assist_common.repeater import TICK_S, Repeater
from assist_sim.rover.drive import HEADING_ERROR_RAD, POSE_ERROR_M, WATCHDOG_S, Drive, PoseError
from assist_sim.site import CHASSIS


def speed_after(drive, speed_mps, softness, duration_s):
    drive.command(speed_mps, 0, 0)
    for _ in range(round(duration_s / 0.1)):
        drive.roll(softness, 0.1)
    return drive.wheels(0)[0]


def test_the_watchdog_stops_the_wheels_when_commands_cease():
    drive = Drive()
    assert drive.wheels(0) == (0, 0)
    drive.command(0.5, -0.3, 10)
    assert drive.wheels(10 + WATCHDOG_S - 0.01) == (0.5, -0.3)
    assert drive.wheels(10 + WATCHDOG_S + 0.01) == (0, 0)
    drive.command(0.2, 0, 20)
    assert drive.wheels(20) == (0.2, 0)


@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats(0, 1), st.floats(-5, 5))))
def test_the_wheels_never_outdo_the_command_or_the_motors(steps):
    drive = Drive()
    for speed_mps, turn_rps, softness, duration_s in steps:
        drive.command(speed_mps, turn_rps, 0)
        drive.roll(softness, duration_s)
        speed, turn = drive.wheels(0)
        assert abs(speed) <= CHASSIS.max_speed_mps and abs(turn) <= CHASSIS.max_turn_radps
        assert speed == 0 or 0 <= speed / speed_mps <= 1


def test_firm_sand_slows_the_rover_and_soft_sand_stops_it_until_it_backs_out():
    assert speed_after(Drive(), 0.8, 0.4, 60) == pytest.approx(0.8 * (1 - 0.35 * 0.4))
    drive = Drive()
    assert speed_after(drive, 0.8, 1.0, 2) > 0.3
    assert speed_after(drive, 0.8, 1.0, 10) == 0
    assert speed_after(drive, -0.8, 1.0, 0.1) < -0.3
    assert speed_after(drive, 0.8, 0.0, 0.1) == 0.8


@given(st.floats(-40, 40), st.floats(-40, 40), st.floats(0, 1e6))
def test_the_position_error_is_bounded_and_drifts_slowly(x, y, time_s):
    error = PoseError(np.random.default_rng(3))
    east, north, yaw = error.at(x, y, time_s)
    assert max(abs(east), abs(north)) <= POSE_ERROR_M and abs(yaw) <= HEADING_ERROR_RAD
    assert 0 < math.dist((east, north), error.at(x, y, time_s + 1)[:2]) < 0.005


def test_a_held_command_never_goes_stale_and_ends_with_one_stop():
    sent = []
    repeater = Repeater(lambda command: sent.append((now_s, command)))
    for now_s in np.arange(0, 3, TICK_S):
        repeater.hold(Command(drive=1) if now_s < 2 else None, now_s)
    assert np.diff([time_s for time_s, _ in sent]).max() < STALE_INPUT_S / 2
    assert [command.drive for _, command in sent] == [1] * (len(sent) - 1) + [0]
