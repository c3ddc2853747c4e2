import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physio_bridge.features import Features
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import Track, evenly
from physio_bridge.summary import summarise
from support.made_up_signals import beat_times, wave

BEATS_S = beat_times(130)


def whole(signal, times_s, values):
    return summarise(Recording("", {signal: Track(signal, times_s, values)}))


def live(signal, times_s, values):
    """What is read after each second."""
    features, track, found = Features(15), Track(signal, times_s, values), []
    for now_s in range(1, int(times_s[-1]) + 1):
        features.push(track.between(now_s - 1, now_s))
        found.append(features.read(now_s))
    return found


def closed_forms(beats_s):
    rr_s = np.diff(beats_s)
    return 60 / rr_s.mean(), 1000 * np.sqrt(np.mean(np.diff(rr_s) ** 2))


@pytest.mark.parametrize(
    ("signal", "rate_hz", "bpm", "gain"),
    [
        ("ecg", 100, 40, 1),
        ("ecg", 250, 72, -1e-6),
        ("ecg", 1000, 170, 2000),
        ("ppg", 25, 50, 1),
        ("ppg", 64, 72, -500),
        ("ppg", 256, 120, 1),
    ],
)
def test_a_wave_gives_its_beats_at_any_rate_size_and_sign(signal, rate_hz, bpm, gain):
    beats_s = beat_times(130, bpm)
    times_s, values = wave(signal, beats_s, 130, rate_hz)
    summary, (rate, rmssd) = whole(signal, times_s, gain * (values + 50)), closed_forms(beats_s)
    assert summary.values["heart_rate_bpm"] == pytest.approx(rate, rel=0.002)
    assert summary.values["rmssd_ms"] == (
        pytest.approx(rmssd, rel=0.05) if signal == "ecg" else None
    )
    assert 0 <= len(beats_s) - len(summary.beats) <= 2 and summary.wave_quality > 0.95


@pytest.mark.parametrize("fault", ["packets", "lost samples", "a gap", "noise"])
def test_faults_of_transport_and_contact_leave_the_figures(fault):
    times_s, values = wave("ecg", BEATS_S, 130, 250)
    rng, middle = np.random.default_rng(0), (times_s > 50) & (times_s < 70)
    if fault == "packets":
        times_s = np.repeat(times_s[24::25] + rng.uniform(0, 0.03, len(times_s) // 25), 25)
    elif fault == "noise":
        values[middle] = rng.normal(size=middle.sum())
    else:
        values[middle if fault == "a gap" else rng.random(len(values)) < 0.02] = np.nan
    found, (rate, rmssd) = whole("ecg", times_s, values).values, closed_forms(BEATS_S)
    assert found["heart_rate_bpm"] == pytest.approx(rate, rel=0.005)
    assert found["rmssd_ms"] == pytest.approx(rmssd, rel=0.05)


@pytest.mark.parametrize("within_s", [0, 6e-6, 1 / 130], ids=["one stamp", "crowded", "backdated"])
def test_a_straps_packets_give_the_heart_though_one_is_late_and_one_lost(within_s):
    times_s, values = (part[: 73 * 230].reshape(-1, 73) for part in wave("ecg", BEATS_S, 130, 130))
    arrivals_s = times_s[:, -1:] + np.random.default_rng(0).uniform(0, 0.09, (230, 1))
    arrivals_s[100] += 0.4
    times_s = np.delete(arrivals_s - within_s * np.arange(73)[::-1], 170, axis=0).ravel()
    times_s, values = np.maximum.accumulate(times_s), np.delete(values, 170, axis=0).ravel()
    summary, (rate, rmssd) = whole("ecg", times_s, values), closed_forms(BEATS_S)
    assert np.sum(~summary.beats.normal) <= 2
    for found in (
        summary.values,
        {k: i.value for k, i in live("ecg", times_s, values)[-1].items()},
    ):
        assert found["heart_rate_bpm"] == pytest.approx(rate, rel=0.01)
        assert found["rmssd_ms"] == pytest.approx(rmssd, rel=0.1)


@pytest.mark.parametrize("begins_s", [0.5, 4, 20])
@pytest.mark.parametrize(("stall_s", "each_s"), [(1, 1e-4), (5, 1e-4), (5, 0.02), (9, 0.005)])
def test_a_backlog_after_a_stall_is_not_a_faster_heart(begins_s, stall_s, each_s):
    chunks = wave("ppg", beat_times(45, 100), 45, 50)[1].reshape(-1, 5)
    features, rates, arrival_s = Features(15), [], 0.0
    for number, chunk in enumerate(chunks, start=1):
        due_s, before_s = number / 10, arrival_s
        due_s = begins_s + stall_s if begins_s < due_s < begins_s + stall_s else due_s
        arrival_s = max(due_s, arrival_s + each_s)
        features.push(evenly("ppg", arrival_s, chunk, 1 / 50))
        if int(arrival_s) > int(before_s):
            rates.append(features.read(arrival_s)["heart_rate_bpm"].value)
    assert np.nanmax(np.abs(np.array(rates) - 100)) < 4 and not np.isnan(rates[-1])


@pytest.mark.parametrize("signal", ["ecg", "ppg"])
@pytest.mark.parametrize("kind", ["white", "drift", "hum", "flat", "pops"])
def test_noise_is_missing_and_not_beats(signal, kind):
    rng, times_s = np.random.default_rng(1), np.arange(128 * 30) / 128
    white = rng.normal(size=len(times_s))
    values = {
        "white": white,
        "drift": white.cumsum(),
        "hum": np.sin(2 * np.pi * 50 * times_s) + 0.05 * white,
        "flat": np.full(len(white), 512.0),
        "pops": rng.standard_t(1.5, len(white)),
    }[kind]
    summary = whole(signal, times_s, values)
    assert summary.values["heart_rate_bpm"] is None and "no figure" in summary.notices[0]
    assert all(found["heart_rate_bpm"].missing for found in live(signal, times_s, values))


@pytest.mark.parametrize("signal", ["ecg", "ppg"])
def test_a_live_wave_gives_the_heart_until_the_sensor_comes_off(signal):
    times_s, values = wave(signal, BEATS_S[BEATS_S < 66], 75, 128)
    found, (rate, rmssd) = live(signal, times_s, values), closed_forms(BEATS_S[BEATS_S < 65])
    assert found[64]["heart_rate_bpm"].value == pytest.approx(rate, rel=0.01)
    if signal == "ecg":
        assert found[64]["rmssd_ms"].value == pytest.approx(rmssd, rel=0.1)
        assert found[64]["rmssd_ms"].quality > 0.9
    else:
        assert found[64]["rmssd_ms"].missing
    assert "flat or noisy" in found[-1]["heart_rate_bpm"].note


def test_a_wave_that_is_too_slow_says_so():
    assert "50 Hz" in live("ecg", *wave("ecg", BEATS_S, 10, 20))[-1]["heart_rate_bpm"].note


@pytest.mark.parametrize("per_min", [6, 15, 35])
def test_breaths_are_counted(per_min):
    times_s = np.arange(25 * 62) / 25
    noise = 0.1 * np.random.default_rng(0).normal(size=len(times_s))
    values = np.sin(2 * np.pi * per_min / 60 * times_s) + times_s / 20 + noise
    name = "breathing_rate_per_min"
    assert whole("breathing_wave", times_s, values).values[name] == pytest.approx(per_min, rel=0.03)
    assert live("breathing_wave", times_s, values)[-1][name].value == pytest.approx(
        per_min, rel=0.03
    )
    assert whole("breathing_wave", times_s, noise).values[name] is None


def test_the_phasic_part_is_a_high_pass_filters():
    times_s = np.arange(4 * 120) / 4
    values = 5 + 0.2 * np.sin(2 * np.pi * 0.1 * times_s)
    expected = 0.2 / np.sqrt(2) * 0.1 / np.hypot(0.1, 0.05)
    assert whole("gsr_us", times_s, values).values["gsr_phasic_us"] == pytest.approx(
        expected, rel=0.05
    )
    assert live("gsr_us", times_s, values)[-1]["gsr_phasic_us"].value == pytest.approx(
        expected, rel=0.05
    )


def test_blinks_do_not_narrow_the_pupil():
    times_s = np.arange(60 * 20) / 60
    values = np.where((times_s % 3 < 0.3) | (times_s > 14), 0, 4.0)
    found = live("pupil_mm", times_s, values)
    assert found[11]["pupil_mm"].value == 4 and found[-1]["pupil_mm"].missing
    assert whole("pupil_mm", times_s, values).values["pupil_mm"] == 4


@settings(max_examples=25)
@given(
    st.sampled_from(["ecg", "ppg", "breathing_wave", "pupil_mm"]),
    st.lists(
        st.tuples(st.floats(-1, 30), st.sampled_from([0, 1e-9, 0.004, 0.1]), st.floats()),
        max_size=5,
    ),
)
def test_any_pieces_give_a_value_or_a_reason(signal, pieces):
    features, now_s = Features(15), 0.0
    for jump_s, period_s, value in pieces:
        times_s = now_s + jump_s + period_s * np.arange(900)
        values = np.where(np.arange(900) % 200 == 7, value, 1.0)
        features.push(Track(signal, times_s, values))
        now_s = times_s[-1]
        assert all(
            i.note if i.missing else np.isfinite(i.value) for i in features.read(now_s).values()
        )
