from assist_sim.world.frame_rate import LEAST_HZ, FrameRate


def rates_hz(paces):
    """`paces` gives each two seconds' times real time, from their number and the frame rate."""
    rate, mission_s, found = FrameRate(10), 0.0, []
    for number in range(100):
        mission_s += 2 * paces(number, rate.hz)
        rate.observe(mission_s, 2.0 * number)
        found.append(rate.hz)
    return found


def test_it_settles_near_what_the_machine_can_render():
    assert set(rates_hz(lambda _, hz: min(1, 6 / hz))[5:]) <= {5, 6, 7}


def test_one_stall_or_a_pause_costs_no_frames():
    assert set(rates_hz(lambda n, _: 0.2 if n == 5 else 0 if 20 < n < 30 else 1)) == {10}


def test_it_has_a_floor_and_climbs_back():
    found = rates_hz(lambda n, _: 0.1 if n < 20 else 1)
    assert min(found) == LEAST_HZ and found[-1] == 10
