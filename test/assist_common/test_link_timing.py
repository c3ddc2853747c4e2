import random

import pytest

from assist_common.link.timing import CREEP, Lateness, clock_lead_s


@pytest.mark.parametrize("seed", range(5))
def test_lateness_is_the_time_held_up_whatever_the_clocks_say(seed):
    rng, lateness = random.Random(seed), Lateness()
    offset_s, delay_s, stall_s = rng.uniform(-1e5, 1e5), rng.uniform(0, 5), rng.uniform(1, 60)
    for step in range(101):
        assert lateness.of(step / 10 + offset_s, step / 10 + delay_s) == pytest.approx(0, abs=1e-6)
    late_s = lateness.of(10.1 + offset_s, 10.1 + delay_s + stall_s)
    assert stall_s - CREEP - 1e-6 <= late_s <= stall_s


@pytest.mark.parametrize("seed", range(5))
def test_the_clocks_lead_follows_a_step_and_no_echo_that_was_held_up(seed):
    rng, lead_s = random.Random(seed), 0.0
    for true_s in (7200.0, -3.0):
        for number in range(50):
            up_s, down_s = rng.uniform(0, 0.1), rng.uniform(0, 0.1) + 30 * (number % 7 == 6)
            times = {"theirs_s": up_s + true_s, "ours_s": up_s + down_s}
            lead_s = clock_lead_s(lead_s, **times, round_trip_s=up_s + down_s)
            assert abs(lead_s - true_s) <= 0.1
