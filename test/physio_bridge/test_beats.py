import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from physio_bridge.beats import BeatScreen, heart_rate_bpm, rmssd_ms, sdnn_ms
from physio_bridge.signals import Track, beat_times_s
from physio_bridge.summary import screen_beats


def breathing(count=400, mean_ms=850.0, seed=0):
    wave = np.sin(np.arange(count) * 1.4)
    return mean_ms * (1 + 0.04 * wave + 0.015 * np.random.default_rng(seed).normal(size=count))


def screen(rr_ms, times_s=None):
    rr_ms = np.array(rr_ms, dtype=float)
    times_s = beat_times_s(rr_ms) if times_s is None else times_s
    return list(screen_beats(Track("rr_ms", times_s, rr_ms)))


def rmssd_of(beats):
    return rmssd_ms([beat.step_ms for beat in beats if beat.step_ms is not None])


def true_rmssd(rr_ms):
    return np.sqrt(np.mean(np.diff(rr_ms) ** 2))


@pytest.mark.parametrize("mean_ms", [350, 600, 850, 1500])
def test_clean_beats_give_the_closed_forms(mean_ms):
    rr_ms = breathing(mean_ms=mean_ms)
    beats = screen(rr_ms)
    normal = [beat.rr_ms for beat in beats if beat.normal]
    assert heart_rate_bpm(normal) == pytest.approx(60_000 / rr_ms.mean())
    assert sdnn_ms(normal) == pytest.approx(rr_ms.std(ddof=1))
    assert rmssd_of(beats) == pytest.approx(true_rmssd(rr_ms))


@given(st.integers(0, 1000), st.booleans())
def test_missed_or_extra_beats_leave_rmssd_within_a_tenth(seed, extra):
    rng, rr_ms = np.random.default_rng(seed), breathing(seed=seed)
    peaks, chosen = np.append(0, rr_ms.cumsum()), rng.choice(400, 20, replace=False)
    added = peaks[chosen] + rng.uniform(0.02, 0.98, 20) * rr_ms[chosen]
    peaks = np.sort(np.append(peaks, added)) if extra else np.delete(peaks, chosen)
    assert rmssd_of(screen(np.diff(peaks))) == pytest.approx(true_rmssd(rr_ms), rel=0.1)


def test_a_premature_beat_goes_with_its_pause():
    beats = screen([800, 805] * 10 + [690, 915] + [800, 805] * 10)
    assert rmssd_of(beats) == pytest.approx(5)


@pytest.mark.parametrize(
    "odd_ms",
    [[680, 920], [680, 840], [520, 480, 1400], [520, 1080] * 12, [540, 530, 520, 510, 1100]],
    ids=["with a pause", "with a short pause", "a couplet", "bigeminy", "a run"],
)
def test_premature_beats_do_not_raise_rmssd(odd_ms):
    rr_ms = 800 + 0.5 * (breathing(60, 800) - 800)
    found = rmssd_of(screen([*rr_ms, *odd_ms, *rr_ms]))
    assert found == pytest.approx(true_rmssd(rr_ms), rel=0.03)


def test_a_misplaced_peak_is_found_after_a_missed_beat():
    assert rmssd_of(screen([800, 805] * 10 + [1600, 690, 915] + [800, 805] * 10)) == 5


def test_a_sudden_real_slowing_stays():
    assert all(beat.normal for beat in screen([680, 690] * 10 + [900, 880, 800, 720]))


def test_a_new_level_is_followed():
    assert all(beat.normal for beat in screen([1000] * 20 + [500] * 20)[-10:])


def test_no_step_is_taken_across_a_gap():
    rr_ms = np.array([800.0] * 10 + [900.0] * 10)
    beats = screen(rr_ms, beat_times_s(rr_ms) + np.repeat([0, 0.85], 10))
    assert [beat.step_ms for beat in beats] == [None, *[0] * 9] * 2


@pytest.mark.parametrize("lost", [math.nan, 0, -1, math.inf, 60_000])
def test_no_step_is_taken_across_an_impossible_value(lost):
    assert rmssd_of(screen([800] * 10 + [lost] + [900] * 10)) == 0


def test_arrival_times_are_not_gaps():
    rr_ms = breathing()
    beats = screen(rr_ms, np.ceil(beat_times_s(rr_ms)))
    assert sum(not beat.follows for beat in beats) < 8
    assert rmssd_of(beats) == pytest.approx(true_rmssd(rr_ms), rel=0.01)


@given(st.lists(st.one_of(st.floats(), st.floats(200, 1500)), max_size=60))
def test_every_interval_is_released_once_and_never_revised(intervals):
    screener, released, seen = BeatScreen(), [], []
    for index, rr_ms in enumerate(intervals):
        fresh = list(screener.push(float(index), rr_ms))
        released += fresh
        seen += map(repr, fresh)
    assert list(map(repr, released)) == seen
    released += screener.finish()
    assert [beat.time_s for beat in released] == list(range(len(intervals)))
    assert all(250 <= beat.rr_ms <= 2500 for beat in released if beat.normal)
