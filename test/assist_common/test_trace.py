"""A remote robot's last seconds, as they cross the link."""

import math

import numpy as np
import pytest

from assist_common.link.readings import all_round
from assist_common.link.trace import MAX_ROWS, PAST_S, Noted, notes_in, trace_of
from assist_common.records import Trace
from assist_common.standard import Velocity


def test_what_is_noted_comes_out_again():
    ranges = np.append(np.arange(359), math.inf).astype(np.float32)
    told, wished = (
        Noted(2.0, Velocity(speed_mps=1, side_mps=2, turn_rps=3)),
        Noted(0.5, Velocity(), True),
    )
    scan, *rest = notes_in(trace_of([wished, Noted(9.5, all_round(ranges)), told], 100.0))
    assert (scan.age_s, [*scan.reading.ranges_m], rest) == (9.5, [*ranges], [told, wished])


@pytest.mark.parametrize("seed", range(20))
def test_any_trace_gives_whole_readings_of_a_likely_age(seed):
    rng = np.random.default_rng(seed)

    def numbers():
        return tuple(rng.choice([math.nan, -1, 0, 3, 1e30], rng.integers(3000)).tolist())

    rows = {name: numbers() for name in ("velocities", "autonomy_velocities", "scan_ages_s")}
    notes = [*notes_in(Trace(**rows, scans=rng.bytes(rng.integers(5000))))]
    assert len(notes) <= 3 * MAX_ROWS and all(0 <= note.age_s <= PAST_S for note in notes)
    assert all(len(getattr(note.reading, "ranges_m", range(360))) == 360 for note in notes)
