"""Premature beats that pass the screen must not be reported as variability, live or offline."""

import numpy as np
import pytest

from physio_bridge.features import Features
from physio_bridge.heart import Heart
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import Track, beat_times_s
from physio_bridge.summary import summarise
from support.made_up_signals import wave


def sinus(rng, depth=0.015, count=600):
    return 700 * (1 + depth * (np.sin(np.arange(count) * 1.4) + 0.4 * rng.normal(size=count)))


def both_ways(rr_ms):
    track, heart = Track("rr_ms", beat_times_s(rr_ms), rr_ms), Heart()
    heart.push(track)
    live = {
        each.name: None if each.missing else each.value for each in heart.read(rr_ms.sum() / 1e3)
    }
    return live, summarise(Recording("", {"rr_ms": track})).values


@pytest.mark.parametrize("share", [0.02, 0.1, 0.2, 0.35])
def test_rmssd_among_premature_beats_is_near_the_truth_or_withheld(share):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        rr_ms = sinus(rng)
        truth = np.sqrt(np.mean(np.diff(rr_ms) ** 2))
        places = 2 * rng.choice(300, round(600 * share), replace=False)
        early_ms = rng.uniform(70, 280, len(places))
        rr_ms[places] -= early_ms
        rr_ms[places + 1] += early_ms
        for values in both_ways(rr_ms):
            if values["rmssd_ms"] is None:
                assert share > 0.02 and values["sdnn_ms"] is None
            else:
                assert share < 0.2 and values["rmssd_ms"] == pytest.approx(truth, rel=0.3)


def test_jumps_that_pass_the_screen_among_artefacts_are_withheld_but_heart_rate_is_not():
    rr_ms = sinus(np.random.default_rng(0))
    rr_ms[10::20] *= 2
    for offset, factor in enumerate((1.35, 1.2, 1.1)):
        rr_ms[offset::20] *= factor
    for values in both_ways(rr_ms):
        assert values["rmssd_ms"] is None
        assert values["heart_rate_bpm"] == pytest.approx(83, abs=3)


def test_a_lively_but_normal_heart_is_not_withheld():
    rr_ms = sinus(np.random.default_rng(0), depth=0.08)
    for values in both_ways(rr_ms):
        assert values["rmssd_ms"] == pytest.approx(np.sqrt(np.mean(np.diff(rr_ms) ** 2)), rel=0.15)


def test_no_heart_rate_is_given_from_the_quick_beats_between_long_pauses():
    rr_ms = sinus(np.random.default_rng(0))
    rr_ms[::4] *= 2.8
    assert [values["heart_rate_bpm"] for values in both_ways(rr_ms)] == [None, None]


@pytest.mark.parametrize("signal", ["ecg", "ppg"])
@pytest.mark.parametrize("depth", [0.005, 0.08])
def test_variability_is_given_from_ecg_but_never_from_a_pulse_wave(signal, depth):
    beats_s = sinus(np.random.default_rng(0), depth, 100).cumsum() / 1000
    track, live = Track(signal, *wave(signal, beats_s, 70, 125)), Features(15.0)
    live.push(track)
    summary, withheld = summarise(Recording("", {signal: track})), signal == "ppg"
    offline = summary.values
    for name in ("rmssd_ms", "sdnn_ms"):
        assert live.read(70)[name].missing == (offline[name] is None) == withheld
        assert ("pulse wave" in live.read(70)[name].note) == withheld
    assert any("pulse wave" in notice for notice in summary.notices) == withheld
    assert offline["heart_rate_bpm"] == pytest.approx(60 / 0.7, rel=0.01)
